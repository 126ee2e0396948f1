// Estimates, from a sample of the blocks, the ranges of population and of heat that are stretched
// from the darkest tone to the brightest. It runs as one workgroup, and is appended to traces.wgsl.
// `Contrast` in src/render/activity.rs does the same on the CPU.

const INVOCATIONS = 64u;
const SAMPLES = 4096u;

// The output: the low and high population, then the low and high heat.
@group(0) @binding(3) var<storage, read_write> ranges: vec4f;

// Each invocation's sums of population, population², heat and heat².
var<workgroup> sums: array<vec4f, INVOCATIONS>;
// The number of non-empty blocks that each invocation sampled.
var<workgroup> filled: array<f32, INVOCATIONS>;

// The low and high end of the range, from the number of values, their sum and the sum of their
// squares.
fn value_range(count: f32, sum: f32, squares: f32, min_high: f32) -> vec2f {
    let mean = sum / count;
    let deviation = sqrt(max(squares / count - mean * mean, 0.0));
    let high = max(squares / max(sum, 1e-20) + 2.0 * deviation, min_high);
    return vec2f(clamp(mean - 0.5 * deviation, 0.0, 0.95 * high), high);
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(local_invocation_index) own: u32) {
    var sum = vec4f(0.0);
    var found = 0.0;
    for (var index = own; index < SAMPLES; index += INVOCATIONS) {
        // A low-discrepancy sequence, because a regular lattice could line up with a periodic
        // pattern.
        let block = (((index * vec2u(0xc13fa9a9u, 0x91e10da5u)) >> vec2u(16u)) * uniforms.size) >> vec2u(16u);
        let count = count_of(block);
        if count != 0u {
            let heat = f32(updated_history(block, count).z) / UNIT_HEAT;
            sum += vec4f(f32(count), f32(count) * f32(count), heat, heat * heat);
            found += 1.0;
        }
    }
    sums[own] = sum;
    filled[own] = found;
    workgroupBarrier();
    if own == 0u {
        for (var other = 1u; other < INVOCATIONS; other++) {
            sum += sums[other];
            found += filled[other];
        }
        found = max(found, 1.0);
        let least_heat = max(0.4 * uniforms.inverse_side, 0.002);
        ranges = vec4f(value_range(found, sum.x, sum.y, 1.0), value_range(found, sum.z, sum.w, least_heat));
    }
}
