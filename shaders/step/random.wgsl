// Synchrony and noise, for walk-general.wgsl. It must match src/life/draws.rs bit for bit.
//
// Chance can do only one thing to a cell: leave it in the state that the rule does not give it. That
// is a *deviation*. A cell tosses a coin until it gets a 1. If that takes k tosses, it deviates if
// the k-th binary digit of its probability is 1. A random word holds one toss for each cell of a
// *brick*, which is 32 cells side by side.
//
// A pass is one generation long, so no cell of a halo needs a draw. The halo is one brick wide, so a
// texel holds four whole bricks. They are hashed side by side, one in each component of a `vec4u`.

// Which rows of the whole grid this engine's rows are. Must match `RowMap` in src/life/draws.rs.
struct RowMap {
    offsets: vec2u,
    split: u32,
    height: u32,
}

// Must match `DrawsRecord` in src/engine/gpu/stepper.rs.
struct Draws {
    // The hash of the seed and the generation.
    key: vec4u,
    rows: RowMap,
    // The first 64 binary digits of the probability of deviating, with the low word first: for a
    // cell that the rule changes, and for one that it leaves alone.
    if_changing: vec2u,
    otherwise: vec2u,
}

@group(1) @binding(0) var<uniform> draws: Draws;

const ROW_TAG = 8u;
const COLUMN_TAG = 9u;

// The four words of a hash, for each of four bricks.
struct Words {
    a: vec4u,
    b: vec4u,
    c: vec4u,
    d: vec4u,
}

// The keys of the columns of this lane's bricks.
var<private> column_keys: Words;

fn rotate_each(words: vec4u, bits: u32) -> vec4u {
    return (words << vec4u(bits)) | (words >> vec4u(32u - bits));
}

// ChaCha's quarter round, for each brick.
fn quarter_round(input: Words) -> Words {
    var v = input;
    v.a += v.b;
    v.d = rotate_each(v.d ^ v.a, 16u);
    v.c += v.d;
    v.b = rotate_each(v.b ^ v.c, 12u);
    v.a += v.b;
    v.d = rotate_each(v.d ^ v.a, 8u);
    v.c += v.d;
    v.b = rotate_each(v.b ^ v.c, 7u);
    return v;
}

// A lane calls this once, before it walks down its strip.
fn prepare_draws(lane: LaneState) {
    // The first brick of lane 0 is the west halo.
    let first = lane.strip.first_brick + 4u * lane.index - 1u;
    let w = keyed(draws.key, vec2u(first, 0u), COLUMN_TAG);
    let x = keyed(draws.key, vec2u(first + 1u, 0u), COLUMN_TAG);
    let y = keyed(draws.key, vec2u(first + 2u, 0u), COLUMN_TAG);
    let z = keyed(draws.key, vec2u(first + 3u, 0u), COLUMN_TAG);
    column_keys = Words(
        vec4u(w.x, x.x, y.x, z.x),
        vec4u(w.y, x.y, y.y, z.y),
        vec4u(w.z, x.z, y.z, z.z),
        vec4u(w.w, x.w, y.w, z.w),
    );
}

fn grid_row(y: u32) -> u32 {
    let row = y + select(draws.rows.offsets.x, draws.rows.offsets.y, y >= draws.rows.split);
    return select(row, row - draws.rows.height, row >= draws.rows.height);
}

// For each cell, the one of the top four `digits` that goes with its first 1 in these four tosses.
// It is 0 if the cell has no 1.
fn digit_for(tosses: Words, digits: u32) -> vec4u {
    let masks = vec4u(vec4i(vec4u(digits) << vec4u(0u, 1u, 2u, 3u)) >> vec4u(31u));
    var digit = tosses.d & vec4u(masks.w);
    digit ^= tosses.c & (digit ^ vec4u(masks.z));
    digit ^= tosses.b & (digit ^ vec4u(masks.y));
    digit ^= tosses.a & (digit ^ vec4u(masks.x));
    return digit;
}

fn without_four_digits(digits: vec2u) -> vec2u {
    return vec2u(digits.x << 4u, (digits.y << 4u) | (digits.x >> 28u));
}

// The next generation of this lane's texel in row y of the tile, given its cells `now` and what they
// become `by_rule`.
fn with_deviations(lane: LaneState, y: i32, now: vec4u, by_rule: vec4u) -> vec4u {
    let row = keyed(draws.key, vec2u(grid_row(lane.strip.first_row + u32(y)), 0u), ROW_TAG);
    var tosses = Words(column_keys.a ^ row.xxxx, column_keys.b ^ row.yyyy, column_keys.c ^ row.zzzz, column_keys.d ^ row.wwww);
    var changing_digits = draws.if_changing;
    var other_digits = draws.otherwise;
    var if_changing = vec4u(0u);
    var otherwise = vec4u(0u);
    var undecided = vec4u(~0u);
    loop {
        tosses = quarter_round(quarter_round(tosses));
        if_changing |= undecided & digit_for(tosses, changing_digits.y);
        if HAS_NOISE && IS_ASYNCHRONOUS {
            otherwise |= undecided & digit_for(tosses, other_digits.y);
        }
        undecided &= ~(tosses.a | tosses.b | tosses.c | tosses.d);
        changing_digits = without_four_digits(changing_digits);
        other_digits = without_four_digits(other_digits);
        let digits_left = changing_digits | other_digits;
        if (digits_left.x | digits_left.y) == 0u || (undecided.x | undecided.y | undecided.z | undecided.w) == 0u {
            break;
        }
    }
    // At full synchrony the two probabilities are the same, and without noise the second is 0.
    var deviating = interleaved(if_changing);
    if IS_ASYNCHRONOUS {
        let changing = now ^ by_rule;
        deviating &= changing;
        if HAS_NOISE {
            deviating |= interleaved(otherwise) & ~changing;
        }
    }
    return by_rule ^ deviating;
}
