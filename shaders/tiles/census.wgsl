// Takes the census of each piece of a tile: its population and, if asked, its digest and bounding
// box.

@group(0) @binding(2) var current: texture_2d<u32>;

// A lane's four bricks in the current bit plane, with the cells outside the piece cleared.
fn bricks_at(piece: Piece, y: u32, lane: u32) -> vec4u {
    let texel = textureLoad(current, texel_of(piece, y, lane), 0);
    let following = textureLoad(current, texel_of(piece, y, min(lane + 1u, LANES - 1u)), 0);
    return bricks_of(texel, following) & within(piece, lane);
}

// A workgroup takes one bit plane of one piece.
@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let piece = pieces[group.x];
    let column = brick_of(piece.x);
    let plane = group.y;
    var population = vec4u(0u);
    var digest = vec4u(0u);
    var extent = vec4u(0u);
    for (var y = piece.top + invocation; y < piece.bottom; y += WORKGROUP) {
        let key = row_key(add64(piece.y, y), add64(DIGEST_SALT, select(plane, 0u, SHAPE)));
        for (var lane = 0u; lane < LANES; lane++) {
            current_plane = plane;
            let bricks = bricks_at(piece, y, lane);
            // A cell may be set in several planes, and is counted only in the lowest of them.
            var uncounted = bricks;
            for (current_plane = 0u; PLANES > 1 && current_plane < plane; current_plane++) {
                uncounted &= ~bricks_at(piece, y, lane);
            }
            population += countOneBits(uncounted);
            for (var index = 0u; index < 4u; index++) {
                let brick = lane * 4u + index;
                var bits = bricks[index];
                if EVERYTHING && bits != 0u {
                    digest += keyed(key, add64(column, brick), bits);
                    extent = max(extent, extent_of(bits, brick * 32u, y));
                }
                if SHAPE {
                    for (; bits != 0u; bits &= bits - 1u) {
                        digest += keyed(key, add64(piece.x, brick * 32u + firstTrailingBit(bits)), 1u << plane);
                    }
                }
            }
        }
    }
    add_counts(piece.offset, dot(population, vec4u(1u)), digest, extent);
}
