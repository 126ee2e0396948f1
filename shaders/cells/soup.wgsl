// Fills an area with a soup.

@group(0) @binding(1) var<storage, read> soup: Soup;
@group(0) @binding(2) var current: texture_storage_2d<r32uint, write>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let brick = brick_number(id.x);
    let key = row_key(plus(area.seen_y, brick.y), soup.seed);
    let live = random_brick(key, brick_of(plus(area.seen_x, brick.x)), soup.threshold);
    for (var cell = brick.first; cell < brick.end; cell++) {
        textureStore(current, texel_of(brick, cell), vec4u((live >> cell) & 1u));
    }
}
