// B3/S23 for a sheet, in 17 gates of two inputs. Two rows together lie in the block of nine of each
// of their cells, so they are added up once for both. `ColumnPair` in src/engine/cpu/logic.rs is
// the same circuit.

struct Sum {
    ones: vec4u,
    twos: vec4u,
}

fn sum_of(trio: Trio) -> Sum {
    let unlike = trio.before ^ trio.after;
    return Sum(unlike ^ trio.middle, (unlike & trio.middle) | (trio.before & trio.after));
}

// The next state of a `cell` of the `upper` or the `lower` row, which has `third` on its other side.
fn lives(cell: vec4u, upper: Sum, lower: Sum, third: Sum) -> vec4u {
    let ones = upper.ones ^ lower.ones;
    let carry = upper.ones & lower.ones;
    let unlike = upper.twos ^ lower.twos;
    let even_twos = ~(unlike ^ carry);
    let one_or_two_twos = unlike | (lower.twos ^ carry);

    // Rounded up, a sum of 3 or 4 is exactly two twos. The cell lives on 3, or on 4 if it is live.
    let rounding = ones | third.ones;
    let is_even_in_twos = even_twos ^ third.twos ^ rounding;
    let two_if_even = one_or_two_twos ^ (third.twos & rounding);
    return two_if_even & is_even_in_twos & ((ones ^ third.ones) | cell);
}

// The compiler keeps what the two rows of a pair share.
fn advance(above: Trio, row: Trio, below: Trio, is_upper: bool) -> vec4u {
    if is_upper {
        return lives(row.middle, sum_of(row), sum_of(below), sum_of(above));
    }
    return lives(row.middle, sum_of(above), sum_of(row), sum_of(below));
}
