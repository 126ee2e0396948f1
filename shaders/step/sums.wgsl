// A rule that only counts neighbours treats rows and columns alike, so it may add up either first.
// `sum_of` and `lives` come from conway-3.wgsl or counting.wgsl.

// The live cells of a trio.
struct Sum {
    ones: vec4u,
    twos: vec4u,
}

// By rows. The compiler keeps each row's sum for the next two calls.
fn advance(above: Trio, row: Trio, below: Trio, is_upper: bool) -> vec4u {
    return lives(row, sum_of(above), sum_of(below));
}

// By columns, for a walk, which has no registers to keep sums in.
fn advance_bare(above: vec4u, row: vec4u, below: vec4u) -> vec4u {
    let column = Trio(above, row, below);
    let sum = sum_of(column);
    let ones = flanked(sum.ones, 0);
    let twos = flanked(sum.twos, 0);
    return lives(column, Sum(ones.before, twos.before), Sum(ones.after, twos.after));
}
