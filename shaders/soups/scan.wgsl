// For each tile: gathers in its slot what decide.wgsl needs. That is whether the tile is awake, a
// hash of its cells, and the outermost cells that are not a ship's. To find those, the tile is
// compared with the cells of four generations before, moved in each way that a ship can move.

fn item_count() -> u32 {
    return TILES;
}

// Merges the diagonals of a tile's three groups of eight rows into a bit for each of its 47
// diagonals: the first 24 in `x`, and the rest in `y`.
fn merge_thirds(thirds: vec3u) -> vec2u {
    return vec2u((thirds.x | (thirds.y << 8u) | (thirds.z << 16u)) & ROW_MASK, (thirds.x >> 24u) | (thirds.y >> 16u) | (thirds.z >> 8u));
}

// The outermost of these diagonals along a heading and along its opposite, or zeros if there are
// none. `first` is the number of the tile's first diagonal.
fn outermost_diagonals(diagonals: vec2u, first: u32) -> vec2u {
    let highest = select(firstLeadingBit(diagonals.x), 24u + firstLeadingBit(diagonals.y), diagonals.y != 0u);
    let lowest = select(24u + firstTrailingBit(diagonals.y), firstTrailingBit(diagonals.x), diagonals.x != 0u);
    return select(vec2u(0u), vec2u(first + highest, reversed(first + lowest)), any(diagonals != vec2u(0u)));
}

// The tile's row y is component y / 8 of `now[y % 8]`.
var<private> now: array<vec3u, 8>;
// The rows of four generations before: `before[r + 2]` matches `now[r]`, with two more on each
// side.
var<private> before: array<vec3u, 12>;

// The diagonals on which the cells differ from the earlier cells moved `right` and `down`. If
// `is_moved` is 0, they are compared with nothing, which gives every occupied diagonal.
fn mismatches(right: i32, down: i32, is_moved: u32, is_rising: bool) -> vec2u {
    var thirds = vec3u(0u);
    for (var r = 0; r < 8; r++) { // unrolled
        let from_above = select(select(before[r + 2], before[r + 1], down == 1), before[r], down == 2);
        let source = select(select(from_above, before[r + 3], down == -1), before[r + 4], down == -2);
        let differing = now[r] ^ ((source >> vec3u(u32(4 - right))) & vec3u(is_moved * ROW_MASK));
        thirds |= differing << vec3u(u32(select(7 - r, r, is_rising)));
    }
    return merge_thirds(select(thirds.zyx, thirds, is_rising));
}

// Records the tile's outermost mismatch for each motion along one heading. Returns whether the tile
// has cells beyond the mismatches of some motion, which may be a ship.
fn report(slot: u32, heading: u32, mismatch: vec3u, outermost: u32) -> bool {
    let least = min(mismatch.x, min(mismatch.y, mismatch.z));
    // Most tiles fit no motion. They share the fourth entry, and mostly need no write at all.
    if least > atomicLoad(&search.slots[slot].mismatches[4u * heading + 3u]) {
        atomicMax(&search.slots[slot].mismatches[4u * heading + 3u], least);
    }
    for (var motion = 0; motion < 3; motion++) { // unrolled
        if mismatch[motion] > least {
            atomicMax(&search.slots[slot].mismatches[4u * heading + u32(motion)], mismatch[motion]);
        }
    }
    if outermost > least {
        atomicMax(&search.slots[slot].leads[heading], outermost);
    }
    return outermost > least;
}

// Scans along two opposite headings. `south` is 1 if the first of them points south, and else -1.
fn scan_axis(slot: u32, axis: u32, south: i32, first: u32) {
    let is_rising = south > 0;
    let all = mismatches(0, 0, 0u, is_rising);
    let outermost = outermost_diagonals(all, first);
    let ahead = vec3u(
        outermost_diagonals(mismatches(1, south, 1u, is_rising), first).x,
        outermost_diagonals(mismatches(2, 0, 1u, is_rising), first).x,
        outermost_diagonals(mismatches(0, 2 * south, 1u, is_rising), first).x,
    );
    let behind = vec3u(
        outermost_diagonals(mismatches(-1, -south, 1u, is_rising), first).y,
        outermost_diagonals(mismatches(-2, 0, 1u, is_rising), first).y,
        outermost_diagonals(mismatches(0, -2 * south, 1u, is_rising), first).y,
    );
    let leads_ahead = report(slot, 2u * axis, ahead, outermost.x);
    let leads_behind = report(slot, 2u * axis + 1u, behind, outermost.y);
    if leads_ahead || leads_behind {
        let word = (first - 1u) / 24u;
        atomicOr(&search.slots[slot].diagonals[axis * RING + word % RING], all.x);
        atomicOr(&search.slots[slot].diagonals[axis * RING + (word + 1u) % RING], all.y);
    }
}

fn run(tile: u32) {
    let place = search.owners[tile];
    let slot = place / PLACES;
    if place == 0u || search.slots[slot].state != RUNNING {
        return;
    }
    if atomicLoad(&places[place]) >= EVEN_AWAKE {
        atomicStore(&search.slots[slot].is_awake, 1u);
    }
    load_window(place, EVEN);
    if any_of(rows[0] | rows[1] | rows[2] | rows[3] | rows[4] | rows[5] | rows[6] | rows[7]) == 0u {
        search.owners[tile] = place | UNUSED;
        return;
    }
    for (var r = 0; r < 12; r++) { // unrolled
        before[r] = select(rows[(r + 2) % 8].yzw, rows[(r + 2) % 8].xyz, r + 2 < 8);
    }
    let start = start_of(tile, EVEN);
    let quads = array(cells[start], cells[start + 1u], cells[start + 2u], cells[start + 3u], cells[start + 4u], cells[start + 5u]);
    var hash = vec3u(place);
    for (var r = 0; r < 8; r++) { // unrolled
        now[r] = vec3u(quads[r / 4][r % 4], quads[r / 4 + 2][r % 4], quads[r / 4 + 4][r % 4]);
        hash = (hash ^ now[r] ^ (hash >> vec3u(15u))) * 0x9e3779b1u;
    }
    atomicAdd(&search.slots[slot].hash, dot(hash, vec3u(1u, 3u, 5u)));
    if SHIPS_CAN_ESCAPE {
        scan_axis(slot, 0u, 1, diagonals_of(place).x);
        scan_axis(slot, 1u, -1, diagonals_of(place).y - 23u);
    }
}
