// Generates a soup's random cells. Each depends only on the seed and its coordinates, so every
// engine makes the same soup. It must match src/life/soup.rs bit for bit.

struct Soup {
    // The probability of a live cell, times 2^32. Both fields have 64 bits, with the low word
    // first.
    threshold: vec2u,
    seed: vec2u,
}

// 32 random cells. Each is live if a random number of its own is below the threshold. The 32
// numbers are compared at once, one bit at a time from the top, and random bits are drawn only
// until every comparison is decided. So a density of 1/2 takes one draw.
fn random_brick(key: vec4u, column: vec2u, threshold: vec2u) -> u32 {
    var rest = threshold.x;
    // The threshold's high word is 1 only at a probability of 1, when every cell is live.
    var live = 0u - threshold.y;
    // The cells whose numbers have equalled the threshold so far.
    var tied = ~0u;
    for (var draw = 0u; rest != 0u && tied != 0u; draw++) {
        let words = keyed(key, column, draw);
        for (var index = 0; index < 4; index++) {
            let threshold_bit = u32(i32(rest) >> 31u);
            live |= tied & threshold_bit & ~words[index];
            tied &= ~(threshold_bit ^ words[index]);
            rest <<= 1u;
        }
    }
    return live;
}
