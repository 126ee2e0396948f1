// B3/S23 in 8 gates of three inputs, on 128 cells at once. WGSL has no such gate, but NVIDIA's
// and Intel's compilers make one instruction of any expression of three values.

fn exactly_one(a: vec4u, b: vec4u, c: vec4u) -> vec4u {
    return (a ^ b ^ c) & ~(a & b);
}

fn advance(above: vec4u, row: vec4u, below: vec4u) -> vec4u {
    let own_ones = above ^ row ^ below;
    let own_twos = (above & row) | (below & (above | row));
    let ones = sides(own_ones);
    let twos = sides(own_twos);

    // A cell lives if its block of nine adds up to 3, or to 4 with the cell itself live. Those
    // sums are a single two with one or two ones; or else three ones alone, or two twos alone.
    let odd = ones.west ^ own_ones ^ ones.east;
    let one_or_two_ones = (ones.west ^ own_ones) | (ones.west ^ ones.east);
    let single_two = exactly_one(twos.west, own_twos, twos.east);
    // With no ones or three, and no single two, this holds for just those last two cases. It
    // misses two twos at the sides alone, but then the cell is dead and stays so.
    let tiebreak = exactly_one(ones.west, twos.west, twos.east);
    let three_or_four = (one_or_two_ones & single_two) | (~one_or_two_ones & ~single_two & tiebreak);
    return three_or_four & (odd | row);
}
