// For each picked tile: erases what has been counted, and gives the tile back if its soup has no more use for it.

fn items() -> u32 {
    return atomicLoad(&book.picked_length);
}

fn run(item: u32) {
    let tile = book.picked[item];
    let owner = book.owners[tile];
    let place = owner & ~VACANT;
    if owner >= VACANT || book.slots[place / PLACES].state != RUNNING {
        for (var quad = 0u; quad < 18u; quad++) {
            cells[start_of(tile, quad / 6u) + quad % 6u] = vec4u(0u);
        }
        atomicAnd(&places[place], ~TILE_BITS);
        book.owners[tile] = 0u;
        let index = atomicSub(&book.tiles_taken, 1u);
        book.spare[index] = tile ^ index;
        return;
    }
    var has_changed = false;
    for (var quad = 0u; quad < 6u; quad++) {
        let gone = cells[start_of(tile, EVEN) + quad] & cells[start_of(tile, TRACES) + quad];
        cells[start_of(tile, EVEN) + quad] ^= gone;
        cells[start_of(tile, TRACES) + quad] = vec4u(0u);
        has_changed |= any(gone != vec4u(0u));
    }
    if has_changed {
        note_edit(place);
    }
}
