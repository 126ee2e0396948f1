// The data that all the kernels of a soup search share.
//
// Each running soup has a *slot*, with a board of BOARD_SIDE × BOARD_SIDE *places* of 24×24 cells.
// Most places are empty, so a place gets storage, a *tile*, only while something happens there.
// SLOTS slots make a *group*, which has a pool of TILES tiles and its own lists and counters. A
// workgroup only ever works on one group. Places are numbered across a group's boards, so that
// `place / PLACES` is the slot.
//
// A *step* is four generations. A tile has an even and an odd buffer, and each step reads one and
// writes the other. The odd buffer lies four cells to the south-east of the even one, so the 32×32
// cells that a step needs come from only 2×2 tiles. The result replaces that of eight generations
// before, and only where the two differ are places listed as *awake* for the next step.
//
// A *round* runs these kernels, each in the file of its name:
//
//   step      advances the awake places, 30 times
//   inspect   ends the soups that have settled, finds the ships that have escaped, and selects the
//             tiles that have something to count or clear
//   limit     gives up the soups that have too many cells, if the search has such a limit
//   envelope  marks the cells there that were live in any of the last five generations
//   count     finds the clusters in those envelopes, and counts them
//   erase     removes what was counted, and frees tiles
//   refill    logs the soups that have ended, and starts new ones

const PLACES = BOARD_SIDE * BOARD_SIDE;
const ROW_MASK = 0xffffffu;
const EVEN = 0u;
const ODD = 1u;
// A tile's third buffer, for the cells that were live in any of the last five generations.
const ENVELOPE = 2u;

// A flag in `owners`: the tile and its surroundings are empty, so it can be freed.
const UNUSED = 1u << 31u;

// The states of a slot.
const IDLE = 0u;
const RUNNING = 1u;
// The soup is counted and cleared in this round.
const ENDING = 2u;
// The soup's last record waits for room in the log.
const ENDED = 3u;

// Escaping ships are looked for along four *headings*: 0 is south-east, 1 north-west, 2 north-east
// and 3 south-west. Each heading numbers the diagonals from 1, starting in the corner behind it. A
// ship advances along a heading by one of three *motions*: diagonally, along the rows or along the
// columns.
const LAST_CELL = 24u * BOARD_SIDE - 1u;
// A cut beyond every diagonal, which takes nothing.
const NO_CUT = 0xffffu;

struct Slot {
    state: u32,
    // The soup's position among all that this device has been given.
    serial: u32,
    generation: u32,
    // The hash of the cells in the round before.
    last_hash: u32,
    // For each heading, the diagonal from which on cells are counted and erased in this round.
    cuts: array<u32, 4>,
    is_given_up: atomic<u32>,
    // The cells of the ships that have been erased. Only limit.wgsl counts them.
    escaped_cells: u32,
    // How often each of the common clusters was found, in 16 bits each.
    counts: array<atomic<u32>, COMMON_IDS / 2u>,
}

// What scan.wgsl remembers of a tile, so that it need not read the tile again while it sleeps.
struct Summary {
    hash: u32,
    // For each heading, in 16 bits, the outermost diagonal that the cells could keep a ship from.
    fronts: array<u32, 2>,
}

struct Group {
    tiles_taken: atomic<u32>,
    awake_length: u32,
    carried_length: atomic<u32>,
    selected_length: u32,
    fill_starts_length: atomic<u32>,
    slots: array<Slot, SLOTS>,
    // Every tile: from index 1 those that are taken, and then those that are free. Each is XORed
    // with its index, so a zeroed buffer has them all.
    pool: array<u32, TILES>,
    // The place of each tile that is taken.
    owners: array<u32, TILES>,
    summaries: array<Summary, TILES>,
    // A bit for each tile that a step of this round has computed.
    computed: array<u32, TILES / 32u>,
    // The places that are awake, in one list for the even steps and one for the odd. A round leaves
    // `awake_length` places in the first.
    awake: array<u32, 2u * TILES>,
    // The places that the next round begins with. Some may be listed twice.
    carried: array<u32, TILES>,
    // The tiles that are taken, in the order in which inspect.wgsl goes through them.
    inspected: array<u32, TILES>,
    // The tiles that have something to count or clear.
    selected: array<u32, TILES>,
    // The cells from which count.wgsl starts a flood fill, as `tile << 10 | y << 5 | x`.
    fill_starts: array<u32, TILES>,
}

struct SearchState {
    next_serial: atomic<u32>,
    groups: array<Group>,
}

// Soups with consecutive serial numbers and ids.
struct Batch {
    length: u32,
    // The number in the first soup's id, in groups of eight decimal digits, the lowest first. For
    // collisions, the first one's row of the table, and how often that row has been used before.
    first: array<u32, 3>,
}

// How to make collisions. `Collisions` in src/search/source/collisions/ explains the method.
struct Collisions {
    // The table is at the start of `data`, with three words in each row.
    rows: u32,
    gliders_in_table: u32,
    gliders: u32,
    // Where extra gliders are aimed, as x, y, width and height; and how much later they may arrive.
    aim: array<i32, 4>,
    extra_delays: u32,
    // The target's bounding box, in the same form. Its width is 0 if there is no target.
    target_box: array<i32, 4>,
    // For each phase of the target, where its segments begin in `data`; and then where the last end.
    target_phases: array<u32, MAX_TARGET_PERIOD + 1u>,
    // The cells of each shape of glider, with (x, y) of its frame in bit `4 * y + x`.
    shapes: array<u32, 16>,
    // For a shape, and for each offset of up to five cells, a bit for each shape that would share a
    // neighbour with it from there.
    near: array<u32, 16 * 11 * 11>,
}

// What the host uploads. It must match `Input` in src/search/gpu/input.rs.
struct Input {
    // The serial number after the last batch's.
    end_of_serials: u32,
    max_population: u32,
    root_length: u32,
    // The text with which every id begins, one byte in each word.
    root: array<u32, MAX_ROOT_LENGTH>,
    // SHA-256's 64 round constants, and then its 8 initial words.
    sha_constants: array<u32, 72>,
    // For each bit of a digest, up to eight cells that it sets, as `32 * y + x + 1`. A 0 ends them.
    images: array<u32, 256 * 8>,
    // A ring, indexed by `serial / BATCH`.
    batches: array<Batch, MAX_BATCHES>,
    collisions: Collisions,
    // The table of collisions and their target, or else a ring of listed starts.
    data: array<u32>,
}

// The results, whose format src/search/gpu/log.rs describes.
struct Log {
    length: atomic<u32>,
    // For the benchmark: the windows that were advanced, the invocations that ran for them, and the
    // tiles that were scanned.
    windows: atomic<u32>,
    lanes: atomic<u32>,
    scans: atomic<u32>,
    records: array<u32>,
}

const SETTLED = 1u << 28u;
const GIVEN_UP = 2u << 28u;
const FOUND = 3u << 28u;
const UNKNOWN = 4u << 28u;

@group(0) @binding(0) var<storage, read_write> search: SearchState;
// The tile of each place. Tile 0 is always empty, and stands for no tile.
@group(0) @binding(1) var<storage, read_write> places: array<u32>;
// The tiles' buffers, whose layout tile.wgsl describes.
@group(0) @binding(2) var<storage, read_write> cells: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> log: Log;
@group(0) @binding(4) var<storage, read> input: Input;
// A hash table of the known clusters. `xy` is the key. `z` is the cluster's id plus 2, or 1 if it
// is too complex, or 0 in an empty bucket.
@group(0) @binding(5) var<storage, read> cluster_table: array<vec4u>;

// The number of the group that this workgroup works on. Each entry point sets it first.
var<private> group: u32;

fn tile_at(place: u32) -> u32 {
    return places[group * SLOTS * PLACES + place];
}

fn set_tile_at(place: u32, tile: u32) {
    places[group * SLOTS * PLACES + place] = tile;
}

// Leaves the soup that owns `place` to the CPU.
fn give_up(place: u32) {
    atomicStore(&search.groups[group].slots[place / PLACES].is_given_up, 1u);
}

// Allocates a tile for `place`. If the pool is empty, it gives up the soup and returns 0.
//
// A neighbour may look the place up meanwhile. It reads dead cells whichever tile it finds, since a
// free tile is empty, and a step writes only the buffer that it does not read.
fn take_tile(place: u32) -> u32 {
    let index = atomicAdd(&search.groups[group].tiles_taken, 1u) + 1u;
    if index >= TILES {
        atomicSub(&search.groups[group].tiles_taken, 1u);
        give_up(place);
        return 0u;
    }
    let tile = search.groups[group].pool[index] ^ index;
    search.groups[group].owners[tile] = place;
    set_tile_at(place, tile);
    return tile;
}

// Has the next round begin with the four places that depend on the even buffer of `place`.
fn wake_after_edit(place: u32) {
    let first = atomicAdd(&search.groups[group].carried_length, 4u);
    for (var corner = 0u; corner < 4u; corner++) {
        if first + corner < TILES {
            search.groups[group].carried[first + corner] = place - corner % 2u - corner / 2u * BOARD_SIDE;
        } else {
            give_up(place);
        }
    }
}

const NO_ROOM = 0xffffffffu;
// Reserves `words` in the log, and returns the index of the first, or NO_ROOM.
fn reserve_in_log(words: u32) -> u32 {
    let start = atomicAdd(&log.length, words);
    return select(NO_ROOM, start, start + words <= arrayLength(&log.records));
}

// The diagonals of a place's north-west cell, along headings 0 and 2.
fn diagonals_of(place: u32) -> vec2u {
    let x = 24u * (place % BOARD_SIDE);
    let y = 24u * (place / BOARD_SIDE % BOARD_SIDE);
    return vec2u(x + y + 1u, x + LAST_CELL - y + 1u);
}

// Adds each cell's west and east neighbours.
fn dilate(row: u32) -> u32 {
    return row | (row << 1u) | (row >> 1u);
}

// The number of the same diagonal along the opposite heading.
fn reversed(diagonal: u32) -> u32 {
    return 2u * LAST_CELL + 2u - diagonal;
}

fn cuts_of(slot: u32) -> vec4u {
    let cuts = search.groups[group].slots[slot].cuts;
    return vec4u(cuts[0], cuts[1], cuts[2], cuts[3]);
}

// The mask of the cells in one row of a place that lie on or beyond any of the cuts.
fn cells_beyond(cuts: vec4u, place: u32, row: u32) -> u32 {
    let west = diagonals_of(place) + vec2u(row, 0u - row);
    let starts = vec4u(west.x, reversed(west.x + 23u), west.y, reversed(west.y + 23u));
    let short_by = min(cuts - min(cuts, starts), vec4u(24u));
    return ((ROW_MASK << min(short_by.x, short_by.z)) | (ROW_MASK >> min(short_by.y, short_by.w))) & ROW_MASK;
}
