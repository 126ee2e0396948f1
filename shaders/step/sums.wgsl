// `advance` for a rule that depends only on the number of live neighbours. Such a rule can add up
// its 3×3 block by rows or by columns, whichever suits the kernel. conway-3.wgsl or life-like.wgsl
// defines `sum_of` and `lives`.

// The next generation of `row`, summing by rows. Each row takes part in three calls, and the
// compiler computes its sum only once. `is_upper` matters only to conway-2.wgsl.
fn advance(above: ThreeCells, row: ThreeCells, below: ThreeCells, is_upper: bool) -> vec4u {
    return lives(row, sum_of(above), sum_of(below));
}

// The same, summing by columns first. A walk uses this, since it has no registers to keep the sums
// of rows in.
fn advance_by_columns(above: vec4u, row: vec4u, below: vec4u) -> vec4u {
    let column = ThreeCells(above, row, below);
    let sum = sum_of(column);
    let ones = with_neighbours(sum.ones, 0);
    let twos = with_neighbours(sum.twos, 0);
    return lives(column, Sum(ones.before, twos.before), Sum(ones.after, twos.after));
}
