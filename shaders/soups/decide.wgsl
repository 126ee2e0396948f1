// Decides from the scan's findings whether a soup has settled, and if not, which ships have
// escaped. Ships have escaped if they all move the same way, and a gap of empty diagonals separates
// them from everything else. Nothing can then overtake them.

// Looks for ESCAPE_GAP empty diagonals with nothing but ships beyond them. Returns the diagonal
// from which to remove cells, or NO_CUT.
fn cut_for(slot: u32, heading: u32) -> u32 {
    var mismatches: array<u32, 4>;
    for (var motion = 0; motion < 4; motion++) { // unrolled
        mismatches[motion] = atomicLoad(&findings[slot].mismatches[4u * heading + u32(motion)]);
    }
    // Beyond this diagonal, everything moves the same way.
    let front = max(mismatches[3], min(mismatches[0], min(mismatches[1], mismatches[2])));
    let lead = atomicLoad(&findings[slot].leads[heading]);
    var empty = 0u;
    for (var diagonal = front + 1u; diagonal < lead; diagonal++) {
        let bit = select(reversed(diagonal), diagonal, heading % 2u == 0u) - 1u;
        let word = atomicLoad(&findings[slot].diagonals[heading / 2u * RING + bit / 24u % RING]);
        empty = select(empty + 1u, 0u, ((word >> (bit % 24u)) & 1u) != 0u);
        if empty == ESCAPE_GAP {
            // Cut two diagonals into the gap, which leaves the ships' whole envelope beyond the
            // cut.
            return diagonal - ESCAPE_GAP + 3u;
        }
    }
    return NO_CUT;
}

fn decide(slot: u32) {
    if search.groups[group].slots[slot].state != RUNNING {
        return;
    }
    let hash = atomicLoad(&findings[slot].hash);
    let is_awake = atomicLoad(&findings[slot].is_awake) != 0u;
    let has_settled = !is_awake || hash == search.groups[group].slots[slot].last_hash;
    search.groups[group].slots[slot].last_hash = hash;
    search.groups[group].slots[slot].generation += ROUND;
    if search.groups[group].slots[slot].generation > MAX_GENERATIONS {
        give_up(slot * PLACES);
    }
    let ends = has_settled || atomicLoad(&search.groups[group].slots[slot].is_given_up) != 0u;
    search.groups[group].slots[slot].state = select(RUNNING, ENDING, ends);
    for (var heading = 0u; heading < 4u; heading++) {
        // A cut at 0 takes the whole soup.
        search.groups[group].slots[slot].cuts[heading] = select(cut_for(slot, heading), 0u, ends);
    }
}
