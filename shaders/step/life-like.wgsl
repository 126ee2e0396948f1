// Any Life-like rule, on 128 cells at once. It adds up each 3×3 block as a binary number, and
// applies three gates that src/engine/gpu/codegen.rs generates from the rule. `even` and `odd` give
// the next state for sums below 8, and `correction` flips it where 8 and 9 differ from 0 and 1.

fn majority(a: vec4u, b: vec4u, c: vec4u) -> vec4u {
    return (a & b) | ((a ^ b) & c);
}

// A full adder: the number of live cells in each run of three.
fn sum_of(runs: ThreeCells) -> Sum {
    return Sum(runs.before ^ runs.after ^ runs.middle, majority(runs.before, runs.after, runs.middle));
}

// The next state of each middle cell of `runs`, given the sums of the runs on its two sides.
fn lives(runs: ThreeCells, one: Sum, other: Sum) -> vec4u {
    let own = sum_of(runs);
    let cell = runs.middle;

    // The sum of all nine cells, in the bits `ones`, `twos`, `fours` and `eights`.
    let ones = one.ones ^ other.ones ^ own.ones;
    let carry = majority(one.ones, other.ones, own.ones);
    let low_twos = one.twos ^ other.twos ^ own.twos;
    let high_twos = majority(one.twos, other.twos, own.twos);
    let twos = carry ^ low_twos;
    let fours = high_twos ^ (carry & low_twos);
    let eights = high_twos & ~fours;

    let below_eight = (ones & odd(fours, twos, cell)) | (~ones & even(fours, twos, cell));
    return below_eight ^ correction(eights, ones, cell);
}
