// The census of an area.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let brick = brick_number(id.x);
    let x = plus(area.seen_x, brick.x);
    let y = plus(area.seen_y, brick.y);
    var layers = layers_of(brick);
    var live = 0u;
    var digest = vec4u(0u);
    for (var layer = 0u; layer < area.layers; layer++) {
        live |= layers[layer];
        if EVERYTHING && layers[layer] != 0u {
            digest += keyed(row_key(y, plus(DIGEST_SALT, layer)), brick_of(x), layers[layer]);
        }
        for (var bits = layers[layer]; SHAPE && bits != 0u; bits &= bits - 1u) {
            digest += keyed(row_key(y, DIGEST_SALT), plus(x, firstTrailingBit(bits)), 1u << layer);
        }
    }
    report(0u, countOneBits(live), digest, extent_of(live, brick.x, brick.y));
}
