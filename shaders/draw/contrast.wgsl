// Works out from a sample of the blocks which counts, and which heats, are drawn darkest and brightest.
// The twin is `Contrast` in src/render/afterimage.rs.

const INVOCATIONS = 64u;
const SAMPLES = 4096u;

// The low and the high count, then the low and the high heat.
@group(0) @binding(3) var<storage, read_write> stretches: vec4f;

// The sum of counts and of their squares, and the same of heats.
var<workgroup> sums: array<vec4f, INVOCATIONS>;
var<workgroup> filled: array<f32, INVOCATIONS>;

fn stretch(count: f32, sum: f32, squares: f32, least_high: f32) -> vec2f {
    let mean = sum / count;
    let spread = sqrt(max(squares / count - mean * mean, 0.0));
    let high = max(squares / max(sum, 1e-20) + 2.0 * spread, least_high);
    return vec2f(clamp(mean - 0.5 * spread, 0.0, 0.95 * high), high);
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(local_invocation_index) own: u32) {
    var sum = vec4f(0.0);
    var found = 0.0;
    for (var index = own; index < SAMPLES; index += INVOCATIONS) {
        let block = (((index * vec2u(0xc13fa9a9u, 0x91e10da5u)) >> vec2u(16u)) * toning.size) >> vec2u(16u);
        let count = count_of(block);
        if count != 0u {
            let heat = f32(trace_of(block, count).z) / UNIT_HEAT;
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
        let least_heat = max(0.4 * toning.per_side, 0.002);
        stretches = vec4f(stretch(found, sum.x, sum.y, 1.0), stretch(found, sum.z, sum.w, least_heat));
    }
}
