// Replaces bricks from a buffer.

@group(0) @binding(1) var<storage, read> words: array<u32>;
@group(0) @binding(2) var current: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let brick = brick_number(id.x);
    for (var cell = brick.first; cell < brick.end; cell++) {
        var state = 0u;
        for (var layer = 0u; layer < area.layers; layer++) {
            state |= ((words[id.x * area.layers + layer] >> cell) & 1u) << layer;
        }
        textureStore(current, texel_of(brick, cell), vec4u(state));
    }
}
