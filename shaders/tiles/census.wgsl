// The census of each piece.

@group(0) @binding(2) var current: texture_2d<u32>;

@compute @workgroup_size(VISITORS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) visitor: u32) {
    let piece = pieces[group.x];
    let column = brick_of(piece.x);
    var population = vec4u(0u);
    var digest = vec4u(0u);
    var extent = vec4u(0u);
    for (var y = piece.top + visitor; y < piece.bottom; y += VISITORS) {
        let key = row_key(plus(piece.y, y), DIGEST_SALT);
        var texel = textureLoad(current, texel_of(piece, y, 0u), 0);
        for (var lane = 0u; lane < LANES; lane++) {
            let following = textureLoad(current, texel_of(piece, y, min(lane + 1u, LANES - 1u)), 0);
            let bricks = bricks_of(texel, following) & within(piece, lane);
            texel = following;
            population += countOneBits(bricks);
            for (var index = 0u; index < 4u; index++) {
                let brick = lane * 4u + index;
                var bits = bricks[index];
                if EVERYTHING && bits != 0u {
                    digest += keyed(key, plus(column, brick), bits);
                    extent = max(extent, extent_of(bits, brick * 32u, y));
                }
                if SHAPE {
                    for (; bits != 0u; bits &= bits - 1u) {
                        digest += keyed(key, plus(piece.x, brick * 32u + firstTrailingBit(bits)), 1u);
                    }
                }
            }
        }
    }
    report(piece.offset, dot(population, vec4u(1u)), digest, extent);
}
