// The glow around bright blocks: a minimum brightness for each square of 2×2 blocks. Three passes
// run in turn: `light`, `across` and `down`. src/render/glow.rs does the same on the CPU.

// `xy` is the size of the map in blocks. The textures may be larger.
@group(0) @binding(0) var<uniform> size: vec4i;
@group(0) @binding(1) var source: texture_2d<f32>;

// The binomial blur kernel 1, 4, 6, 4, 1, for taps from -2 to 2.
fn weight(tap: i32) -> f32 {
    return select(select(0.0625, 0.25, abs(tap) == 1), 0.375, tap == 0);
}

// Reads a texel, or zero outside the part of the texture that is in use.
fn load(place: vec2i, end: vec2i) -> vec4f {
    let is_inside = all(place >= vec2i(0)) && all(place < end);
    return textureLoad(source, select(vec2i(0), place, is_inside), 0) * f32(is_inside);
}

// Averages the light of 2×2 blocks, whose tones are in the alpha channel. Tones up to 0.4, which is
// that of ash, give no light.
@fragment
fn light(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let first = 2 * vec2i(position.xy);
    let upper = vec2f(load(first, size.xy).a, load(first + vec2i(1, 0), size.xy).a);
    let lower = vec2f(load(first + vec2i(0, 1), size.xy).a, load(first + vec2i(1), size.xy).a);
    return vec4f(dot(max(vec4f(upper, lower) - 0.4, vec4f(0.0)), vec4f(0.25 / 0.6)));
}

fn blurred(square: vec2i, direction: vec2i) -> f32 {
    var sum = 0.0;
    for (var tap = -2; tap <= 2; tap++) {
        sum += weight(tap) * load(square + tap * direction, (size.xy + 1) / 2).r;
    }
    return sum;
}

@fragment
fn across(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(blurred(vec2i(position.xy), vec2i(1, 0)));
}

@fragment
fn down(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(min(0.8 * sqrt(blurred(vec2i(position.xy), vec2i(0, 1))), 0.6));
}
