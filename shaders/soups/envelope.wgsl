// For each picked tile: draws the traces of what is to be counted, and lists as *anchors* the cells
// that may be the first of a cluster.

fn items() -> u32 {
    return atomicLoad(&book.picked_length);
}

fn run(item: u32) {
    let tile = book.picked[item];
    let place = book.owners[tile];
    if place >= VACANT {
        return;
    }
    let slot = place / PLACES;
    let state = book.slots[slot].state;
    if (state != RUNNING && state != ENDING) || atomicLoad(&book.slots[slot].is_given_up) != 0u {
        return;
    }
    load_window(place, EVEN);
    var traces = rows;
    for (var generation = 0u; generation < 4u; generation++) {
        advance_window();
        for (var r = 0; r < 8; r++) { // unrolled
            traces[r] |= rows[r];
        }
    }
    rows = traces;
    let quads = kept_quads();
    let start = start_of(tile, TRACES);
    for (var q = 0; q < 6; q++) { // unrolled
        cells[start + u32(q)] = quads[q];
    }

    let cuts = cuts_of(slot);
    var above = vec2u(0u);
    for (var y = 0u; y < 24u; y += 4u) {
        let masks = vec4u(beyond(cuts, place, y), beyond(cuts, place, y + 1u), beyond(cuts, place, y + 2u), beyond(cuts, place, y + 3u));
        var quad = cells[start + y / 4u] & masks;
        cells[start + y / 4u] = quad;
        for (var below = y; below < y + 4u; below++) {
            let row = quad.x;
            var anchors = row & ~((row << 1u) | (row << 2u) | widened(widened(above.x) | above.y));
            for (; anchors != 0u; anchors &= anchors - 1u) {
                let index = atomicAdd(&book.anchors_length, 1u);
                if index < TILES {
                    book.anchors[index] = (tile << 10u) | (below << 5u) | firstTrailingBit(anchors);
                } else {
                    give_up(place);
                }
            }
            above = vec2u(row, above.x);
            quad = quad.yzwx;
        }
    }
}
