// For each selected tile: draws the *envelope* of what is to be counted, which is every cell that
// was live in any of the last five generations. It also lists the cells that may be the first of a
// cluster in reading order, from which count.wgsl starts its flood fills.

fn item_count() -> u32 {
    return search.groups[group].selected_length;
}

fn run(item: u32) {
    let tile = search.groups[group].selected[item];
    let place = search.groups[group].owners[tile];
    if place >= UNUSED {
        return;
    }
    let slot = place / PLACES;
    let state = search.groups[group].slots[slot].state;
    if (state != RUNNING && state != ENDING) || atomicLoad(&search.groups[group].slots[slot].is_given_up) != 0u {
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

    // Keep only what lies beyond the cuts.
    let cuts = cuts_of(slot);
    var kept = middle_rows();
    for (var r = 0; r < 8; r++) { // unrolled
        let y = u32(r);
        kept[r] &= vec3u(cells_beyond(cuts, place, y), cells_beyond(cuts, place, y + 8u), cells_beyond(cuts, place, y + 16u)) << vec3u(4u);
    }
    let parts = to_parts(kept, ENVELOPE);
    for (var part = 0; part < 5; part++) { // unrolled
        cells[part_at(tile, ENVELOPE, u32(part))] = parts[part];
    }

    var above = vec2u(0u);
    for (var y = 0u; y < 24u; y++) {
        let row = row_of(tile, ENVELOPE, y);
        // A cell is not its cluster's first if it is linked to one to its west, or in the two rows
        // above.
        var fill_starts = row & ~((row << 1u) | (row << 2u) | dilate(dilate(above.x) | above.y));
        for (; fill_starts != 0u; fill_starts &= fill_starts - 1u) {
            let index = atomicAdd(&search.groups[group].fill_starts_length, 1u);
            if index < TILES {
                search.groups[group].fill_starts[index] = (tile << 10u) | (y << 5u) | firstTrailingBit(fill_starts);
            } else {
                give_up(place);
            }
        }
        above = vec2u(row, above.x);
    }
}
