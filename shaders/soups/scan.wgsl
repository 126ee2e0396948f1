// For each tile: compares it with four generations before, as if it had moved in each way that a ship
// can, and tells its soup of the outermost cells that do not fit.

fn items() -> u32 {
    return TILES;
}

// A tile's diagonals for one heading: the first 24, and the rest. Each of the `thirds` is eight rows.
fn joined(thirds: vec3u) -> vec2u {
    return vec2u((thirds.x | (thirds.y << 8u) | (thirds.z << 16u)) & ROW_MASK, (thirds.x >> 24u) | (thirds.y >> 16u) | (thirds.z >> 8u));
}

// The outermost of them for a heading and for its opposite, or zeros.
fn ends(diagonals: vec2u, first: u32) -> vec2u {
    let highest = select(firstLeadingBit(diagonals.x), 24u + firstLeadingBit(diagonals.y), diagonals.y != 0u);
    let lowest = select(24u + firstTrailingBit(diagonals.y), firstTrailingBit(diagonals.x), diagonals.x != 0u);
    return select(vec2u(0u), vec2u(first + highest, reversed(first + lowest)), any(diagonals != vec2u(0u)));
}

// A tile's row y is component y / 8 of `now[y % 8]`.
var<private> now: array<vec3u, 8>;
// The same for the window's rows, from two above to two below.
var<private> before: array<vec3u, 12>;

// The diagonals of the cells that did not come by moving `right` and `down`, which are all where `is_moved` is 0.
fn misfits(right: i32, down: i32, is_moved: u32, is_rising: bool) -> vec2u {
    var thirds = vec3u(0u);
    for (var r = 0; r < 8; r++) { // unrolled
        let came = select(select(before[r + 2], before[r + 1], down == 1), before[r], down == 2);
        let went = select(select(came, before[r + 3], down == -1), before[r + 4], down == -2);
        let differing = now[r] ^ ((went >> vec3u(u32(4 - right))) & vec3u(is_moved * ROW_MASK));
        thirds |= differing << vec3u(u32(select(7 - r, r, is_rising)));
    }
    return joined(select(thirds.zyx, thirds, is_rising));
}

// Says whether there are cells beyond those that fit no way.
fn report(slot: u32, heading: u32, misfit: vec3u, outermost: u32) -> bool {
    let least = min(misfit.x, min(misfit.y, misfit.z));
    if least > atomicLoad(&book.slots[slot].misfits[4u * heading + 3u]) {
        atomicMax(&book.slots[slot].misfits[4u * heading + 3u], least);
    }
    for (var way = 0; way < 3; way++) { // unrolled
        if misfit[way] > least {
            atomicMax(&book.slots[slot].misfits[4u * heading + u32(way)], misfit[way]);
        }
    }
    if outermost > least {
        atomicMax(&book.slots[slot].leads[heading], outermost);
    }
    return outermost > least;
}

// `south` is the sign of the first of the axis's two headings.
fn survey_axis(slot: u32, axis: u32, south: i32, first: u32) {
    let is_rising = south > 0;
    let all = misfits(0, 0, 0u, is_rising);
    let outermost = ends(all, first);
    let ahead = vec3u(
        ends(misfits(1, south, 1u, is_rising), first).x,
        ends(misfits(2, 0, 1u, is_rising), first).x,
        ends(misfits(0, 2 * south, 1u, is_rising), first).x,
    );
    let behind = vec3u(
        ends(misfits(-1, -south, 1u, is_rising), first).y,
        ends(misfits(-2, 0, 1u, is_rising), first).y,
        ends(misfits(0, -2 * south, 1u, is_rising), first).y,
    );
    let leads_ahead = report(slot, 2u * axis, ahead, outermost.x);
    let leads_behind = report(slot, 2u * axis + 1u, behind, outermost.y);
    if leads_ahead || leads_behind {
        let word = (first - 1u) / 24u;
        atomicOr(&book.slots[slot].diagonals[axis * RING + word % RING], all.x);
        atomicOr(&book.slots[slot].diagonals[axis * RING + (word + 1u) % RING], all.y);
    }
}

fn run(tile: u32) {
    let place = book.owners[tile];
    let slot = place / PLACES;
    if place == 0u || book.slots[slot].state != RUNNING {
        return;
    }
    if atomicLoad(&places[place]) >= EVEN_AWAKE {
        atomicStore(&book.slots[slot].is_awake, 1u);
    }
    load_window(place, EVEN);
    if any_of(rows[0] | rows[1] | rows[2] | rows[3] | rows[4] | rows[5] | rows[6] | rows[7]) == 0u {
        book.owners[tile] = place | VACANT;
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
    atomicAdd(&book.slots[slot].hash, dot(hash, vec3u(1u, 3u, 5u)));
    if SHIPS_CAN_ESCAPE {
        survey_axis(slot, 0u, 1, diagonals_of(place).x);
        survey_axis(slot, 1u, -1, diagonals_of(place).y - 23u);
    }
}
