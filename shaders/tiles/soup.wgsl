// Fills pieces with a soup. Twin of src/life/soup.rs.

struct Soup {
    // 64 bits each, low word first.
    threshold: vec2u,
    seed: vec2u,
}

@group(0) @binding(1) var<storage, read> soup: Soup;
@group(0) @binding(2) var current: texture_storage_2d<rgba32uint, write>;

// Compares 32 random numbers with the threshold at once, from their top bits down.
fn random_brick(key: vec4u, column: vec2u, threshold: u32) -> u32 {
    var rest = threshold;
    var live = 0u;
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

@compute @workgroup_size(VISITORS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) visitor: u32) {
    let piece = pieces[group.x];
    let settings = soup;
    let certain = vec4u(0u - settings.threshold.y);
    for (var y = piece.top + visitor; y < piece.bottom; y += VISITORS) {
        let key = row_key(plus(piece.y, y), settings.seed);
        var before = vec4u(0u);
        for (var lane = 0u; lane < LANES; lane++) {
            var bricks: vec4u;
            for (var index = 0u; index < 4u; index++) {
                bricks[index] = random_brick(key, plus(piece.column, lane * 4u + index), settings.threshold.x);
            }
            let cells = interleaved((bricks | certain) & within(piece, lane));
            textureStore(current, texel_of(piece, y, lane), with_halo(cells, before));
            before = cells;
        }
    }
}
