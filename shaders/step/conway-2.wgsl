// B3/S23 in 19 gates of two inputs, on 128 cells at once. AMD fuses them into 16 instructions.

fn advance(above: vec4u, row: vec4u, below: vec4u) -> vec4u {
    // Each column is added up once, without and with its middle cell.
    let pair_ones = above ^ below;
    let pair_twos = above & below;
    let ones = sides(pair_ones ^ row);
    let twos = sides(pair_twos | (pair_ones & row));

    let either_side = ones.west ^ ones.east;
    let carry = (either_side & pair_ones) | (ones.west & ones.east);

    // There are two or three neighbours where exactly one of the four bits of weight two is set.
    let one_half_has_any = (carry | pair_twos) ^ (twos.west | twos.east);
    let odd_twos = (carry ^ pair_twos) ^ (twos.west ^ twos.east);
    return one_half_has_any & odd_twos & ((either_side ^ pair_ones) | row);
}
