// A *window* is the 32×32 cells that one invocation holds in registers. After four generations, its
// middle 24×24 are right.
//
// Row y is component y / 8 of `rows[y % 8]`. The host unrolls the marked loops, since only constant
// indices keep the rows in registers.

var<private> rows: array<vec4u, 8>;

// Loads the window from which `buffer` of `place` is computed, from 2×2 tiles of the other buffer.
// Returns the place's own tile.
fn load_window(place: u32, buffer: u32) -> u32 {
    let is_odd = buffer == ODD;
    let source = 1u - buffer;
    let first = select(place - BOARD_SIDE - 1u, place, is_odd);
    // The north-west, north-east, south-west and south-east tiles. The window has all of the first
    // or all of the last, so those of `middle` hold its middle columns or its middle rows.
    let tiles = vec4u(tile_at(first), tile_at(first + 1u), tile_at(first + BOARD_SIDE), tile_at(first + BOARD_SIDE + 1u));
    let middle = select(tiles.ywzw, tiles.xzxy, is_odd);
    let own = select(tiles.w, tiles.x, is_odd);

    let north_west = cells[part_at(tiles.x, source, CORNER)].xy;
    let north_east = cells[part_at(tiles.y, source, CORNER)].xy;
    let south_west = cells[part_at(tiles.z, source, CORNER)].xy;
    let south_east = cells[part_at(tiles.w, source, CORNER)].xy;
    let north = cells[part_at(middle.x, source, EDGE)];
    let south = cells[part_at(middle.y, source, EDGE)];
    let west = cells[part_at(middle.z, source, SIDE)];
    let east = cells[part_at(middle.w, source, SIDE)];
    let upper = cells[part_at(own, source, UPPER)];
    let lower = cells[part_at(own, source, LOWER)];
    for (var r = 0; r < 8; r++) { // unrolled
        let left = vec4u(north_west[r / 4], west[r / 4], west[r / 4 + 2], south_west[r / 4]) >> vec4u(u32(r % 4 * 8));
        let right = vec4u(north_east[r / 4], east[r / 4], east[r / 4 + 2], south_east[r / 4]) << vec4u(u32(24 - r % 4 * 8));
        let pair = vec4u(north[r / 2], upper[r / 2], lower[r / 2], south[r / 2]);
        let between = select(pair >> vec4u(8u), pair << vec4u(8u), r % 2 == 0);
        rows[r] = merge_bits(merge_bits(left, between, 0xffu), right, 0xffffffu);
    }
    return own;
}

// The bits of `mask` from `one`, and the rest from `other`. This is one instruction on most GPUs.
fn merge_bits(one: vec4u, other: vec4u, mask: u32) -> vec4u {
    return (one & vec4u(mask)) | (other & vec4u(~mask));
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

// The window's middle 24 rows, as `to_parts` takes them.
fn middle_rows() -> array<vec3u, 8> {
    return array(rows[4].xyz, rows[5].xyz, rows[6].xyz, rows[7].xyz, rows[0].yzw, rows[1].yzw, rows[2].yzw, rows[3].yzw);
}
