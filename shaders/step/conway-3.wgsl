// B3/S23 in 8 gates of three inputs, on 128 cells at once. WGSL has no such gate, but NVIDIA's
// compiler, and Intel's from Xe-HP on, make one instruction of any expression of three values.

fn exactly_one(a: vec4u, b: vec4u, c: vec4u) -> vec4u {
    return (a ^ b ^ c) & ~(a & b);
}

fn sum_of(trio: Trio) -> Sum {
    let a = trio.before;
    return Sum(a ^ trio.middle ^ trio.after, (a & trio.middle) | (trio.after & (a | trio.middle)));
}

// The next state of a trio's middle, given the sums of the trios on its two sides.
fn lives(trio: Trio, one: Sum, other: Sum) -> vec4u {
    let own = sum_of(trio);
    // A cell lives if its block of nine adds up to 3, or to 4 with the cell itself live. Those
    // sums are a single two with one or two ones; or else three ones alone, or two twos alone.
    let odd = one.ones ^ own.ones ^ other.ones;
    let one_or_two_ones = (one.ones ^ own.ones) | (one.ones ^ other.ones);
    let single_two = exactly_one(one.twos, own.twos, other.twos);
    // With no ones or three, and no single two, this holds for just those last two cases. It
    // misses two twos at the sides alone, but then the cell is dead and stays so.
    let tiebreak = exactly_one(one.ones, one.twos, other.twos);
    let three_or_four = (one_or_two_ones & single_two) | (~one_or_two_ones & ~single_two & tiebreak);
    return three_or_four & (odd | trio.middle);
}
