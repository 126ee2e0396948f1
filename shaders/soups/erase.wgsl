// For each selected tile: frees it if it is empty or its soup has ended, and otherwise erases the
// ships that have been counted.

fn item_count() -> u32 {
    return atomicLoad(&search.selected_length);
}

fn run(item: u32) {
    let tile = search.selected[item];
    let owner = search.owners[tile];
    let place = owner & ~UNUSED;
    if owner >= UNUSED || search.slots[place / PLACES].state != RUNNING {
        for (var quad = 0u; quad < 18u; quad++) {
            cells[start_of(tile, quad / 6u) + quad % 6u] = vec4u(0u);
        }
        atomicAnd(&places[place], ~TILE_BITS);
        search.owners[tile] = 0u;
        let index = atomicSub(&search.tiles_taken, 1u);
        search.free_tiles[index] = tile ^ index;
        return;
    }
    var has_changed = false;
    for (var quad = 0u; quad < 6u; quad++) {
        let erased = cells[start_of(tile, EVEN) + quad] & cells[start_of(tile, ENVELOPE) + quad];
        cells[start_of(tile, EVEN) + quad] ^= erased;
        cells[start_of(tile, ENVELOPE) + quad] = vec4u(0u);
        has_changed |= any(erased != vec4u(0u));
    }
    if has_changed {
        wake_after_edit(place);
    }
}
