// For each selected tile: draws the *envelope* of what is to be counted, which is every cell that
// was live in any of the last five generations. It also lists the cells that may be the first of a
// cluster in reading order, from which count.wgsl starts its flood fills.

fn item_count() -> u32 {
    return atomicLoad(&search.selected_length);
}

fn run(item: u32) {
    let tile = search.selected[item];
    let place = search.owners[tile];
    if place >= UNUSED {
        return;
    }
    let slot = place / PLACES;
    let state = search.slots[slot].state;
    if (state != RUNNING && state != ENDING) || atomicLoad(&search.slots[slot].is_given_up) != 0u {
        return;
    }
    // Compute the last step again, and keep every generation.
    load_window(place, EVEN);
    var envelope = rows;
    for (var generation = 0u; generation < 4u; generation++) {
        advance_window();
        for (var r = 0; r < 8; r++) { // unrolled
            envelope[r] |= rows[r];
        }
    }
    rows = envelope;
    let quads = middle_quads();
    let start = start_of(tile, ENVELOPE);
    for (var q = 0; q < 6; q++) { // unrolled
        cells[start + u32(q)] = quads[q];
    }

    // Keep only what lies beyond the cuts.
    let cuts = cuts_of(slot);
    var above = vec2u(0u);
    for (var y = 0u; y < 24u; y += 4u) {
        let masks = vec4u(cells_beyond(cuts, place, y), cells_beyond(cuts, place, y + 1u), cells_beyond(cuts, place, y + 2u), cells_beyond(cuts, place, y + 3u));
        var quad = cells[start + y / 4u] & masks;
        cells[start + y / 4u] = quad;
        for (var below = y; below < y + 4u; below++) {
            let row = quad.x;
            // A cell is not its cluster's first if it is linked to one to its west, or in the two
            // rows above.
            var fill_starts = row & ~((row << 1u) | (row << 2u) | dilate(dilate(above.x) | above.y));
            for (; fill_starts != 0u; fill_starts &= fill_starts - 1u) {
                let index = atomicAdd(&search.fill_starts_length, 1u);
                if index < TILES {
                    search.fill_starts[index] = (tile << 10u) | (below << 5u) | firstTrailingBit(fill_starts);
                } else {
                    give_up(place);
                }
            }
            above = vec2u(row, above.x);
            quad = quad.yzwx;
        }
    }
}
