// B3/S23 for a walk, in 19 gates of two inputs, on 128 cells at once. AMD fuses them into 16 instructions.

// The sum of a trio without its middle.
fn pair_of(trio: Trio) -> Sum {
    return Sum(trio.before ^ trio.after, trio.before & trio.after);
}

fn sum_of(trio: Trio) -> Sum {
    let pair = pair_of(trio);
    return Sum(pair.ones ^ trio.middle, pair.twos | (pair.ones & trio.middle));
}

// The next state of a trio's middle, given the sums of the trios on its two sides.
fn lives(trio: Trio, one: Sum, other: Sum) -> vec4u {
    let pair = pair_of(trio);
    let either_side = one.ones ^ other.ones;
    let carry = (either_side & pair.ones) | (one.ones & other.ones);

    // There are two or three neighbours where exactly one of the four bits of weight two is set.
    let one_half_has_any = (carry | pair.twos) ^ (one.twos | other.twos);
    let odd_twos = (carry ^ pair.twos) ^ (one.twos ^ other.twos);
    return one_half_has_any & odd_twos & ((either_side ^ pair.ones) | trio.middle);
}
