// B3/S23 in 17 gates of two inputs, on 128 cells at once, for GPUs that have no gates of three.
//
// The saving comes from taking cells in pairs. Two adjacent runs of three cells lie in the 3×3
// blocks of both their middle cells, so they are added together once for the pair. The source
// spells that addition out for each cell, and the compiler merges the two copies. The CPU engine
// has the same circuit.

// A full adder: the number of live cells in each run of three.
fn sum_of(runs: ThreeCells) -> Sum {
    let unlike = runs.before ^ runs.after;
    return Sum(unlike ^ runs.middle, (unlike & runs.middle) | (runs.before & runs.after));
}

// The next state of `cell`, which is the middle of the `upper` or the `lower` run of a pair.
// `third` is the run on its other side.
fn lives(cell: vec4u, upper: Sum, lower: Sum, third: Sum) -> vec4u {
    // These five lines are the same for both cells of the pair.
    let ones = upper.ones ^ lower.ones;
    let carry = upper.ones & lower.ones;
    let unlike = upper.twos ^ lower.twos;
    let even_twos = ~(unlike ^ carry);
    let one_or_two_twos = unlike | (lower.twos ^ carry);

    // Half of the block's sum, rounded up, is 2 just when the sum is 3 or 4. The cell lives if the
    // sum is also odd, or if it is already live.
    let rounding = ones | third.ones;
    let is_even_in_twos = even_twos ^ third.twos ^ rounding;
    let two_if_even = one_or_two_twos ^ (third.twos & rounding);
    return two_if_even & is_even_in_twos & ((ones ^ third.ones) | cell);
}

// The next generation of `row`, for a sheet. Rows are paired, and `is_upper` says whether this
// row's partner is the one below it.
fn advance(above: ThreeCells, row: ThreeCells, below: ThreeCells, is_upper: bool) -> vec4u {
    if is_upper {
        return lives(row.middle, sum_of(row), sum_of(below), sum_of(above));
    }
    return lives(row.middle, sum_of(above), sum_of(row), sum_of(below));
}

// The same for a walk, which sums columns first. It pairs the components x with y, and z with w.
fn advance_by_columns(above: vec4u, row: vec4u, below: vec4u) -> vec4u {
    let sum = sum_of(ThreeCells(above, row, below));
    let ones = with_neighbours(sum.ones, 0);
    let twos = with_neighbours(sum.twos, 0);
    let third = Sum(vec4u(ones.before.x, sum.ones.zy, ones.after.w), vec4u(twos.before.x, sum.twos.zy, twos.after.w));
    return lives(row, Sum(sum.ones.xxzz, sum.twos.xxzz), Sum(sum.ones.yyww, sum.twos.yyww), third);
}
