// Copies bricks to a buffer.

@group(0) @binding(1) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let brick = brick_number(id.x);
    var layers = layers_of(brick);
    if brick.end > 0u {
        for (var layer = 0u; layer < area.layers; layer++) {
            words[id.x * area.layers + layer] = layers[layer];
        }
    }
}
