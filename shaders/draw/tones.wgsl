// Gives each block its colour, with its brightness in the alpha channel for the glow. It is
// appended to traces.wgsl. On the CPU, `ActivityBuffer::tones` in src/render/activity.rs does the
// work of `graded`, and `tone` in src/render/palette.rs that of `plain`.

const BRIGHTEST = 250.0;
const TRAIL_TONE = 0.3;
const ASH_TONE = 0.4;
const LIVE_TONE = 0.8;

// The low and high population, then the low and high heat, from contrast.wgsl.
@group(0) @binding(3) var<uniform> ranges: vec4f;

struct Graded {
    @location(0) colour: vec4f,
    @location(1) history: vec4u,
}

fn colour_of(tone: u32) -> vec3f {
    return unpack4x8unorm(uniforms.colours[tone / 4u][tone % 4u]).rgb;
}

// Where `value` lies in the range, from 0 to 1.
fn share(value: f32, value_range: vec2f) -> f32 {
    return saturate((value - value_range.x) / (value_range.y - value_range.x));
}

// A block's brightness from 0 to 1, without its trail.
fn tone_of(count: u32, heat_or_age: u32) -> f32 {
    let is_single_cell = uniforms.inverse_side == 1.0;
    let density = share(f32(count), ranges.xy);
    let ash = select(uniforms.faintest - 0.18 + 0.26 * density, ASH_TONE, is_single_cell);
    if IS_BY_ACTIVITY {
        let heat = share(f32(heat_or_age) / UNIT_HEAT, ranges.zw);
        return select(mix(ash, 1.0, heat), 0.6 * TRAIL_TONE * heat, count == 0u);
    }
    var tone = LIVE_TONE * select(mix(uniforms.faintest, 1.0, density), 1.0, is_single_cell);
    if IS_BY_AGE {
        let youth = max(1.0 - log2(f32(max(heat_or_age, 1u))) / select(11.0, 6.0, is_single_cell), 0.0);
        tone = mix(ash, 1.0, youth * select(youth, 1.0, is_single_cell));
    }
    return select(tone, 0.0, count == 0u);
}

// Colours a block from the gradient, and writes its updated history.
@fragment
fn graded(@builtin(position) position: vec4f) -> Graded {
    let count = count_of(vec2u(position.xy));
    var history = updated_history(vec2u(position.xy), count);
    let own = tone_of(count, history.z);
    let renewed = saturate(own / LIVE_TONE) * uniforms.trail_gain * f32(count != 0u);
    history.w = max(history.w, u32(renewed * 65535.0));
    let tone = max(own, TRAIL_TONE * f32(history.w) / 65535.0);
    return Graded(vec4f(colour_of(u32(tone * BRIGHTEST + 0.5)), tone), history);
}

// How full a block of many cells looks, from 0 to 1. A half-full block is the brightest.
fn fullness(count: u32) -> f32 {
    let filled = saturate(2.0 * f32(count) * uniforms.inverse_side * uniforms.inverse_side);
    return sqrt(filled * sqrt(filled));
}

// Colours a cell by its state, or a larger block by its density.
@fragment
fn plain(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let count = count_of(vec2u(position.xy));
    let far = max(u32(ceil(255.0 * fullness(count))), min(count, 1u));
    return vec4f(colour_of(select(far, count, uniforms.inverse_side == 1.0)), 0.0);
}

// Gives a block the mean colour of its cells, which fades toward the background as it gets emptier.
// src/render/mixed_colours.rs does the same on the CPU.
@fragment
fn mixed(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let block = vec2u(position.xy);
    let first = uniforms.colours_start + uniforms.words_per_colour * (4u * block.y * uniforms.groups_in_row + block.x);
    // The CPU uploads the mean itself. A GPU leaves sums of red, green, blue and their weights.
    var mean = unpack4x8unorm(map[first]).rgb;
    if uniforms.words_per_colour == 4u {
        let sum = vec4f(vec4u(map[first], map[first + 1u], map[first + 2u], map[first + 3u]));
        mean = sum.rgb / (255.0 * max(sum.w, 1.0));
    }
    let count = count_of(block);
    let strength = mix(uniforms.faintest, 1.0, fullness(count)) * f32(count != 0u);
    return vec4f(mix(colour_of(0u), mean, strength), 0.0);
}
