// Any Life-like rule, on 128 cells at once. `even`, `odd` and `correction` are generated from the
// rule: see `Counting` in src/engine/circuit.rs.

fn majority(a: vec4u, b: vec4u, c: vec4u) -> vec4u {
    return (a & b) | ((a ^ b) & c);
}

fn advance(above: vec4u, row: vec4u, below: vec4u) -> vec4u {
    let own_ones = above ^ below ^ row;
    let own_twos = majority(above, below, row);
    let side_ones = sides(own_ones);
    let side_twos = sides(own_twos);

    // The sum of the block of nine.
    let ones = side_ones.west ^ side_ones.east ^ own_ones;
    let carry = majority(side_ones.west, side_ones.east, own_ones);
    let low_twos = side_twos.west ^ side_twos.east ^ own_twos;
    let high_twos = majority(side_twos.west, side_twos.east, own_twos);
    let twos = carry ^ low_twos;
    let fours = high_twos ^ (carry & low_twos);
    let eights = high_twos & ~fours;

    let below_eight = (ones & odd(fours, twos, row)) | (~ones & even(fours, twos, row));
    return below_eight ^ correction(eights, ones, row);
}
