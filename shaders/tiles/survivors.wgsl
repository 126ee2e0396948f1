// Counts the cells of each piece that are dead in neither texture.

@group(0) @binding(1) var<storage, read_write> found: array<atomic<u32>>;
@group(0) @binding(2) var current: texture_2d<u32>;
@group(0) @binding(3) var before: texture_2d<u32>;

// The texel's cells that are not dead in any layer, now and before.
fn lasting(piece: Piece, y: u32, lane: u32) -> vec4u {
    var now = vec4u(0u);
    var then = vec4u(0u);
    for (layer_in_hand = 0u; layer_in_hand < u32(LAYERS); layer_in_hand++) {
        now |= textureLoad(current, texel_of(piece, y, lane), 0);
        then |= textureLoad(before, texel_of(piece, y, lane), 0);
    }
    return now & then;
}

@compute @workgroup_size(VISITORS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) visitor: u32) {
    let piece = pieces[group.x];
    var count = vec4u(0u);
    for (var y = piece.top + visitor; y < piece.bottom; y += VISITORS) {
        for (var lane = 0u; lane < LANES; lane++) {
            let bricks = bricks_of(lasting(piece, y, lane), lasting(piece, y, min(lane + 1u, LANES - 1u)));
            count += countOneBits(bricks & within(piece, lane));
        }
    }
    atomicAdd(&found[piece.offset], dot(count, vec4u(1u)));
}
