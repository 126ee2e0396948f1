// Packs a brick of 32 cells from the texture into bit planes.

@group(0) @binding(2) var current: texture_2d<u32>;

// Word n of the result holds bit n of each cell's state.
fn planes_of(brick: Brick) -> array<u32, 8> {
    var low = vec4u(0u);
    var high = vec4u(0u);
    for (var cell = brick.first; cell < brick.end; cell++) {
        let state = vec4u(textureLoad(current, texel_of(brick, cell), 0).x);
        low |= ((state >> vec4u(0u, 1u, 2u, 3u)) & vec4u(1u)) << vec4u(cell);
        high |= ((state >> vec4u(4u, 5u, 6u, 7u)) & vec4u(1u)) << vec4u(cell);
    }
    return array(low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w);
}
