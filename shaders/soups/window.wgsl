// A *window* is the 32×32 cells that one invocation holds in registers. After four generations, its
// middle 24×24 are right.
//
// Row y is component y / 8 of `rows[y % 8]`. The host unrolls the marked loops, since only constant
// indices keep the rows in registers.

var<private> rows: array<vec4u, 8>;

// Loads the window from which `buffer` of `place` is computed, from 2×2 tiles of the other buffer.
fn load_window(place: u32, buffer: u32) {
    let is_odd = buffer == ODD;
    let corner = select(place - BOARD_SIDE - 1u, place, is_odd);
    let tiles = vec4u(tile_at(corner), tile_at(corner + 1u), tile_at(corner + BOARD_SIDE), tile_at(corner + BOARD_SIDE + 1u));
    let starts = (vec4u((1u - buffer) * TILES) + tiles) * 6u;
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

// Each cell with its west and east neighbours. The rules' circuits call it by this name.
fn with_neighbours(row: vec4u, r: i32) -> ThreeCells {
    return ThreeCells(row << vec4u(1u), row, row >> vec4u(1u));
}

// Advances one generation. Rotating a vector's components gives the rows eight above or below.
fn advance_window() {
    let last = with_neighbours(rows[0].yzwx, 8);
    var above = with_neighbours(rows[7].wxyz, -1);
    var middle = with_neighbours(rows[0], 0);
    for (var r = 0; r < 8; r++) { // unrolled
        var below = last;
        if r < 7 {
            below = with_neighbours(rows[min(r + 1, 7)], r + 1);
        }
        rows[r] = advance(above, middle, below, (r & 1) == 0);
        above = middle;
        middle = below;
    }
}

// The middle 24×24 cells of the window, laid out as a tile.
fn middle_quads() -> array<vec4u, 6> {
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
