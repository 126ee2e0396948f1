// Draws a start on its slot's board, a *segment* at a time. That is up to 32 cells of one row.

// Sets cells of row `y` of a place.
fn draw_in_place(place: u32, y: u32, row: u32) {
    var tile = tile_at(place);
    if tile == 0u {
        tile = take_starting_tile(place);
    }
    if tile == 0u {
        return;
    }
    // This is the reverse of `row_of` in tile.wgsl.
    const WORDS = vec4u(0u, 1u, 2u, 3u);
    let narrow = vec4u((row & 0xffu) << (y % 4u * 8u));
    let is_narrow_word = WORDS == vec4u(select(y - 8u, y, y < 8u) / 4u);
    cells[part_at(tile, EVEN, select(SIDE, CORNER, y < 8u))] |= select(vec4u(0u), narrow, is_narrow_word);
    let wide = vec4u((row >> 8u) << (y % 2u * 16u));
    cells[part_at(tile, EVEN, EDGE + y / 8u)] |= select(vec4u(0u), wide, WORDS == vec4u(y % 8u / 2u));
}

// Sets the cells from `at` eastward, with the first in bit 0. The origin is the middle of a place
// near the middle of the board.
fn draw_segment(slot: u32, at: vec2i, bits: u32) {
    let cell = vec2u(at + vec2i(i32(12u * BOARD_SIDE + 12u)));
    var place = slot * PLACES + cell.y / 24u * BOARD_SIDE + cell.x / 24u;
    var shift = cell.x % 24u;
    for (var rest = bits; rest != 0u; place++) {
        let row = (rest << shift) & ROW_MASK;
        if row != 0u {
            draw_in_place(place, cell.y % 24u, row);
        }
        rest >>= 24u - shift;
        shift = 0u;
    }
}

// Draws the segments in some words of `input.data`. Each takes two: x and y in 16 bits each, with
// signs, and then the cells.
fn draw_segments(slot: u32, first: u32, end: u32) {
    for (var word = first; word < end; word += 2u) {
        let at = vec2i(i32(input.data[word] << 16u), i32(input.data[word])) >> vec2u(16u);
        draw_segment(slot, at, input.data[word + 1u]);
    }
}
