// Fills pieces of empty tiles with random cells.

@group(0) @binding(1) var<storage, read> soup: Soup;
@group(0) @binding(2) var current: texture_storage_2d<rgba32uint, write>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let piece = pieces[group.x];
    let settings = soup;
    let column = brick_of(piece.x);
    for (var y = piece.top + invocation; y < piece.bottom; y += WORKGROUP) {
        let key = row_key(add64(piece.y, y), settings.seed);
        var before = vec4u(0u);
        for (var lane = 0u; lane < LANES; lane++) {
            // This is an array because FXC, DirectX's older compiler, cannot assign to a vector's
            // component by a variable index.
            var bricks: array<u32, 4>;
            for (var index = 0u; index < 4u; index++) {
                bricks[index] = random_brick(key, add64(column, lane * 4u + index), settings.threshold);
            }
            let cells = interleaved(vec4u(bricks[0], bricks[1], bricks[2], bricks[3]) & within(piece, lane));
            textureStore(current, texel_of(piece, y, lane), with_halo(cells, before));
            before = cells;
        }
    }
}
