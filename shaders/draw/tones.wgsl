// Gives each block its colour, with its tone as the fourth channel. The twins for pictures are
// `Afterimage::tones` in src/render/afterimage.rs and `tone` in palette.rs.

const BRIGHTEST = 250.0;
const TRAIL_TONE = 0.3;
const ASH_TONE = 0.4;
const LIVE_TONE = 0.8;

// From contrast.wgsl.
@group(0) @binding(3) var<uniform> stretches: vec4f;

struct Graded {
    @location(0) colour: vec4f,
    @location(1) trace: vec4u,
}

fn colour_of(tone: u32) -> vec3f {
    return unpack4x8unorm(toning.colours[tone / 4u][tone % 4u]).rgb;
}

fn share(value: f32, stretch: vec2f) -> f32 {
    return saturate((value - stretch.x) / (stretch.y - stretch.x));
}

fn tone_of(count: u32, heat_or_age: u32) -> f32 {
    let is_near = toning.per_side == 1.0;
    let density = share(f32(count), stretches.xy);
    let ash = select(toning.faintest - 0.18 + 0.26 * density, ASH_TONE, is_near);
    if IS_BY_ACTIVITY {
        let heat = share(f32(heat_or_age) / UNIT_HEAT, stretches.zw);
        return select(mix(ash, 1.0, heat), 0.6 * TRAIL_TONE * heat, count == 0u);
    }
    var tone = LIVE_TONE * select(mix(toning.faintest, 1.0, density), 1.0, is_near);
    if IS_BY_AGE {
        let youth = max(1.0 - log2(f32(max(heat_or_age, 1u))) / select(11.0, 6.0, is_near), 0.0);
        tone = mix(ash, 1.0, youth * select(youth, 1.0, is_near));
    }
    return select(tone, 0.0, count == 0u);
}

@fragment
fn graded(@builtin(position) position: vec4f) -> Graded {
    let count = count_of(vec2u(position.xy));
    var trace = trace_of(vec2u(position.xy), count);
    let own = tone_of(count, trace.z);
    let renewed = saturate(own / LIVE_TONE) * toning.trail_gain * f32(count != 0u);
    trace.w = max(trace.w, u32(renewed * 65535.0));
    let tone = max(own, TRAIL_TONE * f32(trace.w) / 65535.0);
    return Graded(vec4f(colour_of(u32(tone * BRIGHTEST + 0.5)), tone), trace);
}

// States, or from far away the density. Half the cells alive is the brightest.
@fragment
fn plain(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let count = count_of(vec2u(position.xy));
    let filled = saturate(2.0 * f32(count) * toning.per_side * toning.per_side);
    let far = max(u32(ceil(255.0 * sqrt(filled * sqrt(filled)))), min(count, 1u));
    return vec4f(colour_of(select(far, count, toning.per_side == 1.0)), 0.0);
}
