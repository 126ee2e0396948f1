// Fills an area with random cells.

@group(0) @binding(1) var<storage, read> soup: Soup;
@group(0) @binding(2) var current: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let brick = nth_brick(id.x);
    let key = row_key(add64(area.origin_y, brick.y), soup.seed);
    let live = random_brick(key, brick_of(add64(area.origin_x, brick.x)), soup.threshold);
    for (var cell = brick.first; cell < brick.end; cell++) {
        textureStore(current, texel_of(brick, cell), vec4u((live >> cell) & 1u));
    }
}
