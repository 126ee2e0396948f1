// The census of each piece.

@group(0) @binding(2) var current: texture_2d<u32>;

// A lane's four bricks of the layer in hand, as far as they lie within the piece.
fn bricks_at(piece: Piece, y: u32, lane: u32) -> vec4u {
    let texel = textureLoad(current, texel_of(piece, y, lane), 0);
    let following = textureLoad(current, texel_of(piece, y, min(lane + 1u, LANES - 1u)), 0);
    return bricks_of(texel, following) & within(piece, lane);
}

// A workgroup takes one layer of a piece.
@compute @workgroup_size(VISITORS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) visitor: u32) {
    let piece = pieces[group.x];
    let column = brick_of(piece.x);
    let layer = group.y;
    var population = vec4u(0u);
    var digest = vec4u(0u);
    var extent = vec4u(0u);
    for (var y = piece.top + visitor; y < piece.bottom; y += VISITORS) {
        let key = row_key(plus(piece.y, y), plus(DIGEST_SALT, select(layer, 0u, SHAPE)));
        for (var lane = 0u; lane < LANES; lane++) {
            layer_in_hand = layer;
            let bricks = bricks_at(piece, y, lane);
            // Each cell is counted in the lowest layer that has it.
            var uncounted = bricks;
            for (layer_in_hand = 0u; LAYERS > 1 && layer_in_hand < layer; layer_in_hand++) {
                uncounted &= ~bricks_at(piece, y, lane);
            }
            population += countOneBits(uncounted);
            for (var index = 0u; index < 4u; index++) {
                let brick = lane * 4u + index;
                var bits = bricks[index];
                if EVERYTHING && bits != 0u {
                    digest += keyed(key, plus(column, brick), bits);
                    extent = max(extent, extent_of(bits, brick * 32u, y));
                }
                if SHAPE {
                    for (; bits != 0u; bits &= bits - 1u) {
                        digest += keyed(key, plus(piece.x, brick * 32u + firstTrailingBit(bits)), 1u << layer);
                    }
                }
            }
        }
    }
    report(piece.offset, dot(population, vec4u(1u)), digest, extent);
}
