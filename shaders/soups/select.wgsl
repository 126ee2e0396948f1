// For each tile: lists it if it has something to be counted or cleared. Few tiles do, so without
// the list most invocations of the next kernels would be idle.

fn item_count() -> u32 {
    return TILES;
}

fn run(tile: u32) {
    let owner = search.owners[tile];
    if owner == 0u {
        return;
    }
    let slot = (owner & ~UNUSED) / PLACES;
    let cuts = cuts_of(slot);
    if owner >= UNUSED || search.slots[slot].state != RUNNING || (cells_beyond(cuts, owner, 0u) | cells_beyond(cuts, owner, 23u)) != 0u {
        search.selected[atomicAdd(&search.selected_length, 1u)] = tile;
    }
}
