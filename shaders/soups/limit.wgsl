// For each slot: gives up its soup if the population, with the ships that have escaped, is above the
// search's limit. The CPU then decides what becomes of it.

fn item_count() -> u32 {
    return SLOTS;
}

fn run(slot: u32) {
    let state = search.groups[group].slots[slot].state;
    if state != RUNNING && state != ENDING {
        return;
    }
    let cuts = cuts_of(slot);
    var population = search.groups[group].slots[slot].escaped_cells;
    var escaped = population;
    // inspect.wgsl has just listed every tile that is taken.
    let taken = atomicLoad(&search.groups[group].tiles_taken);
    for (var item = 0u; item < taken; item++) {
        let tile = search.groups[group].inspected[item];
        let place = search.groups[group].owners[tile] & ~UNUSED;
        for (var y = 0u; y < 24u && place / PLACES == slot; y++) {
            let row = row_of(tile, EVEN, y);
            population += countOneBits(row);
            escaped += countOneBits(row & cells_beyond(cuts, place, y));
        }
    }
    search.groups[group].slots[slot].escaped_cells = escaped;
    if population > input.max_population {
        give_up(slot * PLACES);
    }
}
