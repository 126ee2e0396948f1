// Any Life-like rule, on 128 cells at once. `even`, `odd` and `correction` are generated from the
// rule: see `Counting` in src/engine/circuit.rs.

fn majority(a: vec4u, b: vec4u, c: vec4u) -> vec4u {
    return (a & b) | ((a ^ b) & c);
}

fn sum_of(trio: Trio) -> Sum {
    return Sum(trio.before ^ trio.after ^ trio.middle, majority(trio.before, trio.after, trio.middle));
}

// The next state of a trio's middle, given the sums of the trios on its two sides.
fn lives(trio: Trio, one: Sum, other: Sum) -> vec4u {
    let own = sum_of(trio);
    let cell = trio.middle;

    // The sum of the block of nine.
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
