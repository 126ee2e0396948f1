// Overwrites the whole rows of pieces with bricks from a buffer. A workgroup takes one bit plane of
// one piece.

@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var current: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let piece = pieces[group.x];
    current_plane = group.y;
    for (var y = piece.top + invocation; y < piece.bottom; y += WORKGROUP) {
        var before = vec4u(0u);
        for (var lane = 0u; lane < LANES; lane++) {
            // This is an array because FXC, DirectX's older compiler, cannot assign to a vector's
            // component by a variable index.
            var bricks = array(0u, 0u, 0u, 0u);
            for (var brick = 0u; brick < 4u; brick++) {
                if lane * 4u + brick < piece.bricks {
                    bricks[brick] = words[word_of(piece, y, lane * 4u + brick)];
                }
            }
            let cells = interleaved(vec4u(bricks[0], bricks[1], bricks[2], bricks[3]));
            textureStore(current, texel_of(piece, y, lane), with_halo(cells, before));
            before = cells;
        }
    }
}
