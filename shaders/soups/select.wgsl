// For each tile: lists it if it has something to be counted or cleared, so that the next kernels have no idle lanes.

fn items() -> u32 {
    return TILES;
}

fn run(tile: u32) {
    let owner = book.owners[tile];
    if owner == 0u {
        return;
    }
    let slot = (owner & ~VACANT) / PLACES;
    let cuts = cuts_of(slot);
    if owner >= VACANT || book.slots[slot].state != RUNNING || (beyond(cuts, owner, 0u) | beyond(cuts, owner, 23u)) != 0u {
        book.picked[atomicAdd(&book.picked_length, 1u)] = tile;
    }
}
