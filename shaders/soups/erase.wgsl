// For each selected tile: frees it if it is empty or its soup has ended, and otherwise erases the
// ships that have been counted.

fn item_count() -> u32 {
    return search.groups[group].selected_length;
}

fn run(item: u32) {
    let tile = search.groups[group].selected[item];
    let owner = search.groups[group].owners[tile];
    let place = owner & ~UNUSED;
    if owner >= UNUSED || search.groups[group].slots[place / PLACES].state != RUNNING {
        for (var part = 0u; part < 15u; part++) {
            cells[part_at(tile, part / 5u, part % 5u)] = vec4u(0u);
        }
        set_tile_at(place, 0u);
        let index = atomicSub(&search.groups[group].tiles_taken, 1u);
        search.groups[group].pool[index] = tile ^ index;
        return;
    }
    var has_changed = false;
    for (var part = 0u; part < 5u; part++) {
        let erased = cells[part_at(tile, EVEN, part)] & cells[part_at(tile, ENVELOPE, part)];
        cells[part_at(tile, EVEN, part)] ^= erased;
        cells[part_at(tile, ENVELOPE, part)] = vec4u(0u);
        has_changed |= any(erased != vec4u(0u));
    }
    if has_changed {
        wake_after_edit(place);
    }
}
