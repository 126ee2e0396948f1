// Copies an area from the texture to a buffer, as bricks.

@group(0) @binding(1) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let brick = nth_brick(id.x);
    var planes = planes_of(brick);
    if brick.end > 0u {
        for (var plane = 0u; plane < area.planes; plane++) {
            words[id.x * area.planes + plane] = planes[plane];
        }
    }
}
