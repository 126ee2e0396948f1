// Population, bounding box and digest of each piece. Twin of src/life/census.rs.
// A piece is small enough for 32-bit sums; the host adds them up in 64 bits.

// Twin of `PieceCensus` in src/engine/gpu/pieces.rs. Everything starts at zero, so the least
// column and row are kept inverted.
struct PieceCensus {
    digest: array<atomic<u32>, 4>,
    population: atomic<u32>,
    inverted_left: atomic<u32>,
    inverted_top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
}

const DIGEST_SALT = vec2u(0u, 0x6c696665u);

@group(0) @binding(1) var<storage, read_write> found: array<PieceCensus>;
@group(0) @binding(2) var current: texture_2d<u32>;

@compute @workgroup_size(VISITORS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) visitor: u32) {
    let piece = pieces[group.x];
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
                let bits = bricks[index];
                if EVERYTHING && bits != 0u {
                    let brick = lane * 4u + index;
                    digest += keyed(key, plus(piece.column, brick), bits);
                    let left = brick * 32u + firstTrailingBit(bits);
                    let right = brick * 32u + firstLeadingBit(bits) + 1u;
                    extent = max(extent, vec4u(~left, ~y, right, y + 1u));
                }
            }
        }
    }
    let slot = piece.offset / 9u;
    atomicAdd(&found[slot].population, dot(population, vec4u(1u)));
    if EVERYTHING {
        for (var index = 0u; index < 4u; index++) {
            atomicAdd(&found[slot].digest[index], digest[index]);
        }
        atomicMax(&found[slot].inverted_left, extent.x);
        atomicMax(&found[slot].inverted_top, extent.y);
        atomicMax(&found[slot].right, extent.z);
        atomicMax(&found[slot].bottom, extent.w);
    }
}
