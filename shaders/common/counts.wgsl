// Taking a census. Twin of src/life/census.rs. The constants EVERYTHING and SHAPE say which `Tally`
// it is. The sums have 32 bits, and the host adds them up in 64.

// Twin of `DeviceCounts` in src/engine/gpu/counts.rs. Everything starts at zero, so the least
// column and row are kept inverted.
struct Counts {
    digest: array<atomic<u32>, 4>,
    population: atomic<u32>,
    inverted_left: atomic<u32>,
    inverted_top: atomic<u32>,
    right: atomic<u32>,
    bottom: atomic<u32>,
}

const DIGEST_SALT = vec2u(0u, 0x6c696665u);

@group(0) @binding(1) var<storage, read_write> found: array<Counts>;

// The extent of a brick that is not empty, whose first cell is at `x` and `y`. Extents join by `max`.
fn extent_of(bits: u32, x: u32, y: u32) -> vec4u {
    return vec4u(~(x + firstTrailingBit(bits)), ~y, x + firstLeadingBit(bits) + 1u, y + 1u);
}

// Adds what one invocation has counted.
fn report(slot: u32, population: u32, digest: vec4u, extent: vec4u) {
    if population == 0u && all(digest == vec4u(0u)) {
        return;
    }
    atomicAdd(&found[slot].population, population);
    if EVERYTHING || SHAPE {
        for (var index = 0u; index < 4u; index++) {
            atomicAdd(&found[slot].digest[index], digest[index]);
        }
    }
    if EVERYTHING {
        atomicMax(&found[slot].inverted_left, extent.x);
        atomicMax(&found[slot].inverted_top, extent.y);
        atomicMax(&found[slot].right, extent.z);
        atomicMax(&found[slot].bottom, extent.w);
    }
}
