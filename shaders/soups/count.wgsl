// For each cell that envelope.wgsl has listed: finds its cluster by a flood fill of the envelope,
// and counts it. A cluster may have several such cells, so only the fill from its first cell in
// reading order goes on to count it. Two cells are linked if dx² + dy² ≤ 5.

// The fill works in HEIGHT rows of 32 cells, and starts at bit 15 of row FIRST. It searches all but
// the top two and bottom two rows, which stay empty.
const FIRST = 4u;
const HEIGHT = 36u;
// Each invocation's rows of the envelope and of its fill, interleaved: row r is at `own + r *
// WORKGROUP`.
var<workgroup> all_envelopes: array<u32, HEIGHT * WORKGROUP>;
var<workgroup> all_found: array<u32, HEIGHT * WORKGROUP>;

fn item_count() -> u32 {
    return min(atomicLoad(&search.groups[group].fill_starts_length), TILES);
}

// The 32 cells that start at `at`, which is measured from the place to the north-west of `place`.
fn row_near(place: u32, buffer: u32, at: vec2u) -> u32 {
    let x = place % BOARD_SIDE - 1u + at.x / 24u;
    let y = place / BOARD_SIDE % BOARD_SIDE - 1u + at.y / 24u;
    let west = place / PLACES * PLACES + min(y, BOARD_SIDE - 1u) * BOARD_SIDE;
    var parts: array<u32, 3>;
    for (var part = 0; part < 3; part++) { // unrolled
        let tile = tile_at(west + min(x + u32(part), BOARD_SIDE - 1u));
        parts[part] = row_of(tile, buffer, at.y % 24u);
    }
    let skipped = at.x % 24u;
    return (parts[0] >> skipped) | (parts[1] << (24u - skipped)) | select(0u, parts[2] << ((48u - skipped) % 32u), skipped > 16u);
}

// One step of the hash. It must match `ClusterBitmap::key` in src/search/cluster_cache.rs.
fn mix_hash(words: vec2u) -> vec2u {
    let factors = vec2u(0x9e3779b1u, 0x85ebca6bu);
    let once = (words ^ (words >> vec2u(16u))) * factors;
    return (once ^ (once >> vec2u(15u))) * factors;
}

// Returns the cluster's id plus 2, or 1 if it is too complex, or 0 if it is unknown.
fn look_up(key: vec2u) -> u32 {
    var index = key.x % arrayLength(&cluster_table);
    while cluster_table[index].z != 0u && any(cluster_table[index].xy != key) {
        index = (index + 1u) % arrayLength(&cluster_table);
    }
    return cluster_table[index].z;
}

// Fills the cluster into `all_found`, and returns its last row. Returns 0 if the cluster has an
// earlier cell, or is too large.
fn flood_fill(place: u32, corner: vec2u, own: u32) -> u32 {
    for (var r = 0u; r < HEIGHT; r++) {
        all_found[own + r * WORKGROUP] = u32(r == FIRST) << 15u;
    }
    var last = FIRST;
    var loaded = FIRST - 2u;
    for (var has_grown = true; has_grown; ) {
        has_grown = false;
        for (var r = FIRST - 2u; r <= last + 2u; r++) {
            let at = own + r * WORKGROUP;
            if r == loaded {
                all_envelopes[at] = row_near(place, ENVELOPE, corner + vec2u(0u, r));
                loaded++;
            }
            let close = all_found[at - WORKGROUP] | all_found[at] | all_found[at + WORKGROUP];
            let found = all_envelopes[at] & dilate(dilate(close) | all_found[at - 2u * WORKGROUP] | all_found[at + 2u * WORKGROUP]);
            if found == all_found[at] {
                continue;
            }
            if r < FIRST || (r == FIRST && (found & 0x7fffu) != 0u) {
                return 0u;
            }
            if r >= HEIGHT - 4u || (found & 0xc0000003u) != 0u {
                give_up(place);
                return 0u;
            }
            all_found[at] = found;
            last = max(last, r);
            has_grown = true;
        }
    }
    return last;
}

fn run(item: u32) {
    let fill_start = search.groups[group].fill_starts[item];
    let place = search.groups[group].owners[fill_start >> 10u];
    let slot = place / PLACES;
    let corner = vec2u(fill_start & 31u, (fill_start >> 5u) & 31u) + vec2u(24u - 15u, 24u - FIRST);
    let own = item % WORKGROUP;
    let last = flood_fill(place, corner, own);
    if last == 0u {
        return;
    }

    // Keep only the cells that are live now, crop them, and hash them.
    var columns = 0u;
    var occupied = 0u;
    for (var r = FIRST; r <= last; r++) {
        let row = all_found[own + r * WORKGROUP] & row_near(place, EVEN, corner + vec2u(0u, r));
        all_found[own + r * WORKGROUP] = row;
        columns |= row;
        occupied |= u32(row != 0u) << r;
    }
    if occupied == 0u {
        give_up(place);
        return;
    }
    let top = firstTrailingBit(occupied);
    let height = firstLeadingBit(occupied) - top + 1u;
    let left = firstTrailingBit(columns);
    let is_ship = u32(search.groups[group].slots[slot].state == RUNNING);
    var key = vec2u(1u + is_ship, 3u);
    for (var r = top; r < top + height; r++) {
        let row = all_found[own + r * WORKGROUP] >> left;
        key = mix_hash(vec2u(key.x ^ row, key.y + row));
    }

    // A common cluster is counted in the slot. A rarer one is logged by its id, and an unknown one
    // with its cells. One that is too complex gives up the soup.
    let answer = look_up(key);
    let entry = answer - 2u;
    if entry < COMMON_IDS {
        atomicAdd(&search.groups[group].slots[slot].counts[entry / 2u], 1u << (entry % 2u * 16u));
        return;
    }
    let rows_to_send = select(0u, height, answer == 0u);
    var start = NO_ROOM;
    if answer != 1u {
        start = reserve_in_log(2u + rows_to_send);
    }
    if start == NO_ROOM {
        give_up(place);
        return;
    }
    log.records[start] = select(FOUND | entry, UNKNOWN | (height << 1u) | is_ship, answer == 0u);
    log.records[start + 1u] = search.groups[group].slots[slot].serial;
    for (var r = 0u; r < rows_to_send; r++) {
        log.records[start + 2u + r] = all_found[own + (top + r) * WORKGROUP] >> left;
    }
}
