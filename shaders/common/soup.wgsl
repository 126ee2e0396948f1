// The cells of a soup. Twin of src/life/soup.rs.

struct Soup {
    // 64 bits each, low word first.
    threshold: vec2u,
    seed: vec2u,
}

// Compares 32 random numbers with the threshold at once, from their top bits down.
fn random_brick(key: vec4u, column: vec2u, threshold: vec2u) -> u32 {
    var rest = threshold.x;
    // At a probability of 1, every cell.
    var live = 0u - threshold.y;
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
