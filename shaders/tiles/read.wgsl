// Copies the rows of pieces from their tiles to a buffer, as bricks.
//
// With KEEPS_OUTSIDE it prepares for write.wgsl instead, which overwrites whole rows. The buffer
// then already holds the new cells, and this adds the old cells to the left and right of each
// piece.

@group(0) @binding(1) var<storage, read_write> words: array<u32>;
@group(0) @binding(2) var current: texture_2d<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let piece = pieces[group.x];
    current_plane = group.y;
    for (var index = piece.top * LANES + invocation; index < piece.bottom * LANES; index += WORKGROUP) {
        let y = index / LANES;
        let lane = index % LANES;
        let texel = textureLoad(current, texel_of(piece, y, lane), 0);
        let bricks = bricks_of(texel, textureLoad(current, texel_of(piece, y, min(lane + 1u, LANES - 1u)), 0));
        let outside = bricks & ~within(piece, lane);
        for (var brick = 0u; brick < 4u; brick++) {
            if lane * 4u + brick < piece.bricks {
                let word = word_of(piece, y, lane * 4u + brick);
                if KEEPS_OUTSIDE {
                    words[word] |= outside[brick];
                } else {
                    words[word] = bricks[brick];
                }
            }
        }
    }
}
