// B3/S23 in 8 gates of three inputs, on 128 cells at once. WGSL has no such gate, but NVIDIA's
// compiler, and Intel's from Xe-HP on, make one instruction of any bitwise expression of three
// values.

fn exactly_one(a: vec4u, b: vec4u, c: vec4u) -> vec4u {
    return (a ^ b ^ c) & ~(a & b);
}

// A full adder: the number of live cells in each run of three.
fn sum_of(runs: ThreeCells) -> Sum {
    let a = runs.before;
    return Sum(a ^ runs.middle ^ runs.after, (a & runs.middle) | (runs.after & (a | runs.middle)));
}

// The next state of each middle cell of `runs`, given the sums of the runs on its two sides.
fn lives(runs: ThreeCells, one: Sum, other: Sum) -> vec4u {
    let own = sum_of(runs);
    // A cell lives if its 3×3 block adds up to 3, or to 4 with the cell itself live. In terms of
    // the three sums' bits, 3 or 4 is a single two with one or two ones; or three ones and no twos;
    // or two twos and no ones.
    let odd = one.ones ^ own.ones ^ other.ones;
    let one_or_two_ones = (one.ones ^ own.ones) | (one.ones ^ other.ones);
    let single_two = exactly_one(one.twos, own.twos, other.twos);
    // Given no ones or three, and no single two, this holds in just those last two cases. It misses
    // two twos that are both at the sides, but then the cell is dead, and stays dead on 4.
    let tiebreak = exactly_one(one.ones, one.twos, other.twos);
    let three_or_four = (one_or_two_ones & single_two) | (~one_or_two_ones & ~single_two & tiebreak);
    return three_or_four & (odd | runs.middle);
}
