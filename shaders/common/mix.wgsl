// The 128-bit mixing function behind soups and digests. It must match src/life/mix.rs bit for bit.
// WGSL has no 64-bit integers, so such a number is a `vec2u` with the low word first.

fn rotate(word: u32, bits: u32) -> u32 {
    return (word << bits) | (word >> (32u - bits));
}

// Four of ChaCha's quarter-rounds, each with a constant added so that zero does not map to zero.
fn mix_words(input: vec4u) -> vec4u {
    var v = input;
    for (var turn = 0; turn < 4; turn++) {
        v.x += 0x9e3779b9u + v.y;
        v.w = rotate(v.w ^ v.x, 16u);
        v.z += v.w;
        v.y = rotate(v.y ^ v.z, 12u);
        v.x += v.y;
        v.w = rotate(v.w ^ v.x, 8u);
        v.z += v.w;
        v.y = rotate(v.y ^ v.z, 7u);
    }
    return v;
}

// The part of a hash that is the same for all of row y.
fn row_key(y: vec2u, salt: vec2u) -> vec4u {
    return mix_words(vec4u(y, salt));
}

// Hashes a `value` at a `column` of the row that `key` stands for.
fn keyed(key: vec4u, column: vec2u, value: u32) -> vec4u {
    return mix_words(key ^ vec4u(value, column, 0u));
}

// Adds a 32-bit number to a 64-bit one.
fn add64(wide: vec2u, step: u32) -> vec2u {
    return vec2u(wide.x + step, wide.y + u32(wide.x + step < step));
}

// x / 32, rounded down, for a signed 64-bit x: the index of the word of 32 cells that holds column
// x.
fn brick_of(x: vec2u) -> vec2u {
    return vec2u((x.x >> 5u) | (x.y << 27u), u32(i32(x.y) >> 5u));
}
