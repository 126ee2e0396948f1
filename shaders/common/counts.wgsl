// Accumulates a census: a population, a digest and a bounding box. It must give the same results as
// src/life/census.rs.
//
// The population is always counted. EVERYTHING adds the digest and the box. SHAPE adds a digest
// that hashes single cells, which is slower but can be taken from any origin.

// Must match `DeviceCounts` in src/engine/gpu/counts.rs. The buffer starts as zeros, which suits
// `atomicMax` but not `atomicMin`, so the box's left and top are stored with their bits inverted.
struct Counts {
    digest: array<atomic<u32>, 4>,
    population: atomic<u32>,
    inverted_left: atomic<u32>,
    inverted_top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
}

const DIGEST_SALT = vec2u(0u, 0x6c696665u);

@group(0) @binding(1) var<storage, read_write> totals: array<Counts>;

// The bounding box of the set `bits` in a word whose first cell is at (x, y), in the form that
// `Counts` stores. `bits` must not be zero. The `max` of two such boxes is their union.
fn extent_of(bits: u32, x: u32, y: u32) -> vec4u {
    return vec4u(~(x + firstTrailingBit(bits)), ~y, x + firstLeadingBit(bits) + 1u, y + 1u);
}

// Adds one invocation's results to `totals[slot]`.
fn add_counts(slot: u32, population: u32, digest: vec4u, extent: vec4u) {
    if population == 0u && all(digest == vec4u(0u)) {
        return;
    }
    atomicAdd(&totals[slot].population, population);
    if EVERYTHING || SHAPE {
        for (var index = 0u; index < 4u; index++) {
            atomicAdd(&totals[slot].digest[index], digest[index]);
        }
    }
    if EVERYTHING {
        atomicMax(&totals[slot].inverted_left, extent.x);
        atomicMax(&totals[slot].inverted_top, extent.y);
        atomicMax(&totals[slot].right, extent.z);
        atomicMax(&totals[slot].bottom, extent.w);
    }
}
