// The input of the rules' circuits. A circuit is made of bitwise operations, so it advances the 128
// cells of a `vec4u` at once.

// 128 runs of three cells, all along a row or all along a column. The same bit of each field
// belongs to the same run.
struct ThreeCells {
    before: vec4u,
    middle: vec4u,
    after: vec4u,
}

// The number of live cells in each run of a `ThreeCells`, as two bits.
struct Sum {
    ones: vec4u,
    twos: vec4u,
}

// The runs along a row that are centred on each cell of an interleaved texel. The cell just west of
// the texel is the top bit of `before`, and the cell just east of it is the lowest bit of `after`.
fn runs_along_row(before: u32, cells: vec4u, after: u32) -> ThreeCells {
    return ThreeCells(
        vec4u((cells.w << 1u) | (before >> 31u), cells.xyz),
        cells,
        vec4u(cells.yzw, (cells.x >> 1u) | (after << 31u)),
    );
}
