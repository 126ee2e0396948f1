// Gathers from each tile what decide.wgsl needs to know of its soup: a hash of the cells, and the
// outermost cells that are not a ship's. To find those, the tile is compared with the cells of four
// generations before, moved in each way that a ship can move.

// The words in each ring of `Findings.diagonals`.
const RING = 16u;

struct Findings {
    is_awake: atomic<u32>,
    hash: atomic<u32>,
    // For each heading and motion, the outermost diagonal with a cell that did not move that way.
    // Each heading's fourth entry is a lower bound for all three.
    mismatches: array<atomic<u32>, 16>,
    // For each heading, the outermost diagonal with a cell that may be a ship's.
    leads: array<atomic<u32>, 4>,
    // A bit for each occupied diagonal of the tiles that may hold ships, 24 in a word. There is one
    // ring of words for heading 0, and one for heading 2. Distant diagonals share a bit, which can
    // only make a gap look occupied, and so delay a ship's removal.
    diagonals: array<atomic<u32>, 2u * RING>,
}

var<workgroup> findings: array<Findings, SLOTS>;

fn clear_findings(slot: u32) {
    atomicStore(&findings[slot].is_awake, 0u);
    atomicStore(&findings[slot].hash, 0u);
    for (var word = 0u; word < 2u * RING; word++) {
        atomicStore(&findings[slot].mismatches[word % 16u], 0u);
        atomicStore(&findings[slot].leads[word % 4u], 0u);
        atomicStore(&findings[slot].diagonals[word], 0u);
    }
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
    // Most tiles fit no motion, and write only the fourth entry.
    atomicMax(&findings[slot].mismatches[4u * heading + 3u], least);
    for (var motion = 0; motion < 3; motion++) { // unrolled
        if mismatch[motion] > least {
            atomicMax(&findings[slot].mismatches[4u * heading + u32(motion)], mismatch[motion]);
        }
    }
    if outermost > least {
        atomicMax(&findings[slot].leads[heading], outermost);
    }
    return outermost > least;
}

// Scans along two opposite headings. `south` is 1 if the first of them points south, and else -1.
// Returns a word of `Summary.fronts`.
fn scan_axis(slot: u32, axis: u32, south: i32, first: u32) -> u32 {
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
        atomicOr(&findings[slot].diagonals[axis * RING + word % RING], all.x);
        atomicOr(&findings[slot].diagonals[axis * RING + (word + 1u) % RING], all.y);
    }
    let fronts = max(max(outermost, vec2u(ahead.x, behind.x)), max(vec2u(ahead.y, behind.y), vec2u(ahead.z, behind.z)));
    return fronts.x | (fronts.y << 16u);
}

// Reads a tile that may have changed in this round.
fn scan(tile: u32) {
    let place = search.groups[group].owners[tile];
    let slot = place / PLACES;
    load_window(place, EVEN);
    if any_of(rows[0] | rows[1] | rows[2] | rows[3] | rows[4] | rows[5] | rows[6] | rows[7]) == 0u {
        search.groups[group].owners[tile] = place | UNUSED;
        return;
    }
    for (var r = 0; r < 12; r++) { // unrolled
        before[r] = select(rows[(r + 2) % 8].yzw, rows[(r + 2) % 8].xyz, r + 2 < 8);
    }
    let side = cells[part_at(tile, EVEN, SIDE)];
    let corner = cells[part_at(tile, EVEN, CORNER)];
    let edge = cells[part_at(tile, EVEN, EDGE)];
    let upper = cells[part_at(tile, EVEN, UPPER)];
    let lower = cells[part_at(tile, EVEN, LOWER)];
    var hashes = vec3u(place);
    for (var r = 0; r < 8; r++) { // unrolled
        let narrow = vec3u(corner[r / 4], side[r / 4], side[r / 4 + 2]) >> vec3u(u32(r % 4 * 8));
        let wide = vec3u(edge[r / 2], upper[r / 2], lower[r / 2]) >> vec3u(u32(r % 2 * 16));
        now[r] = (narrow & vec3u(0xffu)) | ((wide & vec3u(0xffffu)) << vec3u(8u));
        hashes = (hashes ^ now[r] ^ (hashes >> vec3u(15u))) * 0x9e3779b1u;
    }
    let hash = dot(hashes, vec3u(1u, 3u, 5u));
    atomicAdd(&findings[slot].hash, hash);
    search.groups[group].summaries[tile].hash = hash;
    if SHIPS_CAN_ESCAPE {
        search.groups[group].summaries[tile].fronts[0] = scan_axis(slot, 0u, 1, diagonals_of(place).x);
        search.groups[group].summaries[tile].fronts[1] = scan_axis(slot, 1u, -1, diagonals_of(place).y - 23u);
    }
}

// Reports a tile that has slept since it was last scanned. It is as it was then, and has no ship.
fn recall(tile: u32) {
    let slot = search.groups[group].owners[tile] / PLACES;
    let summary = search.groups[group].summaries[tile];
    atomicAdd(&findings[slot].hash, summary.hash);
    for (var heading = 0; heading < 4; heading++) { // unrolled
        let front = (summary.fronts[heading / 2] >> u32(heading % 2 * 16)) & 0xffffu;
        atomicMax(&findings[slot].mismatches[4 * heading + 3], front);
    }
}
