// Overwrites an area of the texture with bricks from a buffer.

@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var current: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let brick = nth_brick(id.x);
    for (var cell = brick.first; cell < brick.end; cell++) {
        var state = 0u;
        for (var plane = 0u; plane < area.planes; plane++) {
            state |= ((words[id.x * area.planes + plane] >> cell) & 1u) << plane;
        }
        textureStore(current, texel_of(brick, cell), vec4u(state));
    }
}
