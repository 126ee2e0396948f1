// Where a pass that COUNTS adds up the population of each of its generations.

// Workgroups take these in turn, so that no sum passes 32 bits. The host adds them up in 64.
const BUCKETS = 16u;

// Twin of `PassTally` in src/engine/gpu/stepper.rs.
@group(1) @binding(1) var<storage, read_write> populations: array<array<atomic<u32>, BUCKETS>, 32>;

fn report(generation: i32, workgroup: u32, population: u32) {
    if population != 0u {
        atomicAdd(&populations[generation][workgroup % BUCKETS], population);
    }
}
