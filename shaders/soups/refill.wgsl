// For each slot that is not running: logs the soup that has ended, and begins the next one. The file
// for the search's kind of start, such as start-soup.wgsl, defines `load_start`.

fn item_count() -> u32 {
    return SLOTS;
}

// Allocates and wakes a tile that is about to get cells of a start. Returns 0 if there is none.
fn take_starting_tile(place: u32) -> u32 {
    let tile = take_tile(place);
    if tile != 0u {
        // The cells must be overwritten even if the first step leaves nothing. A bit in one of the
        // odd buffer's unused words makes that step see a change.
        cells[part_at(tile, ODD, CORNER)] = vec4u(0u, 0u, 1u, 0u);
        wake_after_edit(place);
    }
    return tile;
}

// Logs the soup's last record and resets its counts. Returns false if the log is full.
fn log_end(slot: u32) -> bool {
    let start = reserve_in_log(2u + COMMON_IDS / 2u);
    if start == NO_ROOM {
        return false;
    }
    let is_given_up = atomicLoad(&search.groups[group].slots[slot].is_given_up) != 0u;
    log.records[start] = select(SETTLED, GIVEN_UP, is_given_up) | search.groups[group].slots[slot].generation;
    log.records[start + 1u] = search.groups[group].slots[slot].serial;
    for (var pair = 0u; pair < COMMON_IDS / 2u; pair++) {
        log.records[start + 2u + pair] = atomicExchange(&search.groups[group].slots[slot].counts[pair], 0u);
    }
    return true;
}

// Whether the host has uploaded the batch of this serial number. Serial numbers wrap.
fn is_uploaded(serial: u32) -> bool {
    return i32(input.end_of_serials - serial) > 0;
}

fn run(slot: u32) {
    let state = search.groups[group].slots[slot].state;
    if state == RUNNING {
        return;
    }
    if state != IDLE && !log_end(slot) {
        search.groups[group].slots[slot].state = ENDED;
        return;
    }
    search.groups[group].slots[slot].state = IDLE;
    if !is_uploaded(atomicLoad(&search.next_serial)) {
        return;
    }
    let serial = atomicAdd(&search.next_serial, 1u);
    if !is_uploaded(serial) {
        atomicSub(&search.next_serial, 1u);
        return;
    }
    let batch = input.batches[serial / BATCH % MAX_BATCHES];
    // A short batch leaves some of its serial numbers unused.
    if serial % BATCH >= batch.length {
        return;
    }
    search.groups[group].slots[slot].state = RUNNING;
    search.groups[group].slots[slot].serial = serial;
    search.groups[group].slots[slot].generation = 0u;
    search.groups[group].slots[slot].last_hash = 0u;
    atomicStore(&search.groups[group].slots[slot].is_given_up, 0u);
    search.groups[group].slots[slot].escaped_cells = 0u;
    load_start(slot, serial, batch);
}
