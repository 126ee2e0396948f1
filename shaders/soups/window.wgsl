// One invocation's 32×32 cells, of which the middle 24×24 are right after four generations.
//
// Row y is component y / 8 of `rows[y % 8]`. `source.rs` unrolls each loop, since only constant
// indices keep the rows in registers.

var<private> rows: array<vec4u, 8>;

// Loads the window from which a side of a place is made.
fn load_window(place: u32, side: u32) {
    let is_odd = side == ODD;
    let corner = select(place - SIDE - 1u, place, is_odd);
    let tiles = vec4u(tile_at(corner), tile_at(corner + 1u), tile_at(corner + SIDE), tile_at(corner + SIDE + 1u));
    let starts = (vec4u((1u - side) * TILES) + tiles) * 6u;
    let skipped = select(16u, 0u, is_odd);
    var quads: array<vec4u, 8>;
    for (var q = 0; q < 8; q++) { // unrolled
        let quad = u32(q) + skipped / 4u;
        let at = select(starts.zw + quad - 6u, starts.xy + quad, quad < 6u);
        quads[q] = (cells[at.x] >> vec4u(skipped)) | (cells[at.y] << vec4u(24u - skipped));
    }
    for (var r = 0; r < 8; r++) { // unrolled
        rows[r] = vec4u(quads[r / 4][r % 4], quads[r / 4 + 2][r % 4], quads[r / 4 + 4][r % 4], quads[r / 4 + 6][r % 4]);
    }
}

// The rules' circuits ask for it by this name.
fn flanked(row: vec4u, r: i32) -> Trio {
    return Trio(row << vec4u(1u), row, row >> vec4u(1u));
}

fn advance_window() {
    let last = flanked(rows[0].yzwx, 8);
    var above = flanked(rows[7].wxyz, -1);
    var middle = flanked(rows[0], 0);
    for (var r = 0; r < 8; r++) { // unrolled
        var below = last;
        if r < 7 {
            below = flanked(rows[min(r + 1, 7)], r + 1);
        }
        rows[r] = advance(above, middle, below, (r & 1) == 0);
        above = middle;
        middle = below;
    }
}

// The middle of the window, as a tile has it.
fn kept_quads() -> array<vec4u, 6> {
    var quads: array<vec4u, 6>;
    for (var q = 0; q < 6; q++) { // unrolled
        let r = (q + 1) % 2 * 4;
        let part = (q + 1) / 2;
        quads[q] = (vec4u(rows[r][part], rows[r + 1][part], rows[r + 2][part], rows[r + 3][part]) >> vec4u(4u)) & vec4u(ROW_MASK);
    }
    return quads;
}

fn any_of(quad: vec4u) -> u32 {
    return quad.x | quad.y | quad.z | quad.w;
}
