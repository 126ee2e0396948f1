// The output of a pass that counts the population of each of its generations.

// Each generation's count is spread over this many counters, so that none overflows 32 bits. The
// host adds them up in 64.
const BUCKETS = 16u;

// Must match `PassPopulations` in src/engine/gpu/stepper.rs.
@group(1) @binding(1) var<storage, read_write> populations: array<array<atomic<u32>, BUCKETS>, 32>;

fn add_population(generation: i32, workgroup: u32, population: u32) {
    if population != 0u {
        atomicAdd(&populations[generation][workgroup % BUCKETS], population);
    }
}
