// What the rules' circuits work on.

// For each of 128 cells: itself, and its two neighbours along a row or along a column.
struct Trio {
    before: vec4u,
    middle: vec4u,
    after: vec4u,
}

// Along a row. The cell before the texel is the top bit of `before`, and the cell after it the
// lowest bit of `after`.
fn trio_between(before: u32, cells: vec4u, after: u32) -> Trio {
    return Trio(
        vec4u((cells.w << 1u) | (before >> 31u), cells.xyz),
        cells,
        vec4u(cells.yzw, (cells.x >> 1u) | (after << 31u)),
    );
}
