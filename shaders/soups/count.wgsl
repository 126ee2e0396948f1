// For each anchor: finds its cluster, and counts that if the anchor is its first cell.

// The anchor is bit 15 of row FIRST. Two rows on each side of those that are searched stay empty.
const FIRST = 4u;
const HEIGHT = 36u;
var<workgroup> all_traces: array<u32, HEIGHT * WORKGROUP>;
var<workgroup> all_found: array<u32, HEIGHT * WORKGROUP>;

fn items() -> u32 {
    return min(atomicLoad(&book.anchors_length), TILES);
}

// 32 cells from `at`, which counts from the place to the north-west of this one.
fn row_near(place: u32, side: u32, at: vec2u) -> u32 {
    let x = place % SIDE - 1u + at.x / 24u;
    let y = place / SIDE % SIDE - 1u + at.y / 24u;
    let west = place / PLACES * PLACES + min(y, SIDE - 1u) * SIDE;
    var parts: array<u32, 3>;
    for (var way = 0; way < 3; way++) { // unrolled
        let tile = tile_at(west + min(x + u32(way), SIDE - 1u));
        parts[way] = cells[start_of(tile, side) + at.y % 24u / 4u][at.y % 4u];
    }
    let skipped = at.x % 24u;
    return (parts[0] >> skipped) | (parts[1] << (24u - skipped)) | select(0u, parts[2] << ((48u - skipped) % 32u), skipped > 16u);
}

// As `Outline::key` has it.
fn stirred(words: vec2u) -> vec2u {
    let factors = vec2u(0x9e3779b1u, 0x85ebca6bu);
    let once = (words ^ (words >> vec2u(16u))) * factors;
    return (once ^ (once >> vec2u(15u))) * factors;
}

fn look_up(key: vec2u) -> u32 {
    var index = key.x % arrayLength(&catalogue);
    while catalogue[index].z != 0u && any(catalogue[index].xy != key) {
        index = (index + 1u) % arrayLength(&catalogue);
    }
    return catalogue[index].z;
}

// Fills in the rows of `all_found` from `own`, and gives the last that is not empty; or 0 if this is not to be counted.
fn flood(place: u32, corner: vec2u, own: u32) -> u32 {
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
                all_traces[at] = row_near(place, TRACES, corner + vec2u(0u, r));
                loaded++;
            }
            let close = all_found[at - WORKGROUP] | all_found[at] | all_found[at + WORKGROUP];
            let found = all_traces[at] & widened(widened(close) | all_found[at - 2u * WORKGROUP] | all_found[at + 2u * WORKGROUP]);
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
    let anchor = book.anchors[item];
    let place = book.owners[anchor >> 10u];
    let slot = place / PLACES;
    let corner = vec2u(anchor & 31u, (anchor >> 5u) & 31u) + vec2u(24u - 15u, 24u - FIRST);
    let own = item % WORKGROUP;
    let last = flood(place, corner, own);
    if last == 0u {
        return;
    }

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
    let is_ship = u32(book.slots[slot].state == RUNNING);
    var key = vec2u(1u + is_ship, 3u);
    for (var r = top; r < top + height; r++) {
        let row = all_found[own + r * WORKGROUP] >> left;
        key = stirred(vec2u(key.x ^ row, key.y + row));
    }

    let answer = look_up(key);
    let entry = answer - 2u;
    if entry < COMMON {
        atomicAdd(&book.slots[slot].counts[entry / 2u], 1u << (entry % 2u * 16u));
        return;
    }
    let rows_to_send = select(0u, height, answer == 0u);
    var start = NO_ROOM;
    if answer != 1u {
        start = room_in_log(2u + rows_to_send);
    }
    if start == NO_ROOM {
        give_up(place);
        return;
    }
    log.records[start] = select(FOUND | entry, UNKNOWN | (height << 1u) | is_ship, answer == 0u);
    log.records[start + 1u] = book.slots[slot].serial;
    for (var r = 0u; r < rows_to_send; r++) {
        log.records[start + 2u + r] = all_found[own + (top + r) * WORKGROUP] >> left;
    }
}
