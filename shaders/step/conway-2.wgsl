// B3/S23 in 17 gates of two inputs, on 128 cells at once. Two trios side by side lie in the block of
// nine of both their middles, so they are added up once for the two: the compiler keeps what they
// share. `ColumnPair` in src/engine/cpu/logic.rs is the same circuit.

struct Sum {
    ones: vec4u,
    twos: vec4u,
}

fn sum_of(trio: Trio) -> Sum {
    let unlike = trio.before ^ trio.after;
    return Sum(unlike ^ trio.middle, (unlike & trio.middle) | (trio.before & trio.after));
}

// The next state of a `cell` of the `upper` or the `lower` trio, which has `third` on its other side.
fn lives(cell: vec4u, upper: Sum, lower: Sum, third: Sum) -> vec4u {
    let ones = upper.ones ^ lower.ones;
    let carry = upper.ones & lower.ones;
    let unlike = upper.twos ^ lower.twos;
    let even_twos = ~(unlike ^ carry);
    let one_or_two_twos = unlike | (lower.twos ^ carry);

    // Rounded up, a sum of 3 or 4 is exactly two twos. The cell lives on 3, or on 4 if it is live.
    let rounding = ones | third.ones;
    let is_even_in_twos = even_twos ^ third.twos ^ rounding;
    let two_if_even = one_or_two_twos ^ (third.twos & rounding);
    return two_if_even & is_even_in_twos & ((ones ^ third.ones) | cell);
}

// By rows, for a sheet.
fn advance(above: Trio, row: Trio, below: Trio, is_upper: bool) -> vec4u {
    if is_upper {
        return lives(row.middle, sum_of(row), sum_of(below), sum_of(above));
    }
    return lives(row.middle, sum_of(above), sum_of(row), sum_of(below));
}

// By columns, for a walk. A texel's components are two pairs.
fn advance_bare(above: vec4u, row: vec4u, below: vec4u) -> vec4u {
    let sum = sum_of(Trio(above, row, below));
    let ones = flanked(sum.ones, 0);
    let twos = flanked(sum.twos, 0);
    let third = Sum(vec4u(ones.before.x, sum.ones.zy, ones.after.w), vec4u(twos.before.x, sum.twos.zy, twos.after.w));
    return lives(row, Sum(sum.ones.xxzz, sum.twos.xxzz), Sum(sum.ones.yyww, sum.twos.yyww), third);
}
