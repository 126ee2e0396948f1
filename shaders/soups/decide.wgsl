// For each soup: decides from the survey whether it has settled, and if not, which ships have escaped.
// src/engine/soups/escape.rs has the reasoning.

fn items() -> u32 {
    return SLOTS;
}

// Finds LEAD empty diagonals with nothing but ships beyond them.
fn cut_for(slot: u32, heading: u32) -> u32 {
    var misfits: array<u32, 4>;
    for (var way = 0; way < 4; way++) { // unrolled
        misfits[way] = atomicExchange(&book.slots[slot].misfits[4u * heading + u32(way)], 0u);
    }
    let front = max(misfits[3], min(misfits[0], min(misfits[1], misfits[2])));
    let lead = atomicExchange(&book.slots[slot].leads[heading], 0u);
    var empty = 0u;
    for (var diagonal = front + 1u; diagonal < lead; diagonal++) {
        let bit = select(reversed(diagonal), diagonal, heading % 2u == 0u) - 1u;
        let word = atomicLoad(&book.slots[slot].diagonals[heading / 2u * RING + bit / 24u % RING]);
        empty = select(empty + 1u, 0u, ((word >> (bit % 24u)) & 1u) != 0u);
        if empty == LEAD {
            // That leaves their trails beyond it too.
            return diagonal - LEAD + 3u;
        }
    }
    return NO_CUT;
}

fn run(slot: u32) {
    if slot == 0u {
        atomicStore(&book.picked_length, 0u);
        atomicStore(&book.anchors_length, 0u);
    }
    if book.slots[slot].state != RUNNING {
        return;
    }
    let hash = atomicExchange(&book.slots[slot].hash, 0u);
    let is_awake = atomicExchange(&book.slots[slot].is_awake, 0u) != 0u;
    let has_settled = !is_awake || hash == book.slots[slot].last_hash;
    book.slots[slot].last_hash = hash;
    book.slots[slot].generation += ROUND;
    if book.slots[slot].generation > OLDEST {
        give_up(slot * PLACES);
    }
    let ends = has_settled || atomicLoad(&book.slots[slot].is_given_up) != 0u;
    book.slots[slot].state = select(RUNNING, ENDING, ends);
    for (var heading = 0u; heading < 4u; heading++) {
        book.slots[slot].cuts[heading] = select(cut_for(slot, heading), 0u, ends);
    }
    for (var word = 0u; word < 2u * RING; word++) {
        atomicStore(&book.slots[slot].diagonals[word], 0u);
    }
}
