// What all the kernels of a soup search share. src/engine/gpu/mill/mod.rs gives their order.
//
// Each soup has a *slot*, with a board of SIDE × SIDE *places*. A place holds 24×24 cells, and gets a
// *tile* from a common pool only while something happens there. A tile has two sides, for every
// other step of four generations. The odd side lies four cells to the south-east of the even one, so
// a step reads only 2×2 tiles, and its result replaces that of eight generations before.

const PLACES = SIDE * SIDE;
const ROW_MASK = 0xffffffu;
const EVEN = 0u;
const ODD = 1u;
// A third side, for the cells that were live in any of the last five generations.
const TRACES = 2u;

// A place holds its tile's number, and a flag for each side that is listed as awake. Tile 0 is empty.
const TILE_BITS = 0x3fffffu;
const EVEN_AWAKE = 1u << 30u;
// On a tile's owner.
const VACANT = 1u << 31u;

const IDLE = 0u;
const RUNNING = 1u;
// It is counted and cleared in this round.
const ENDING = 2u;
// It waits for room in the log.
const ENDED = 3u;

// Headings 0 and 1 are south-east and north-west, and 2 and 3 north-east and south-west. Each counts
// diagonals from its far corner, from 1. A ship takes one diagonally, along the rows or along the columns.
const LAST_CELL = 24u * SIDE - 1u;
const NO_CUT = 0xffffu;
const RING = 16u;

struct Slot {
    state: u32,
    serial: u32,
    generation: u32,
    last_hash: u32,
    // For each heading, the diagonal from which ships are taken away in this round.
    cuts: array<u32, 4>,
    is_given_up: atomic<u32>,
    is_awake: atomic<u32>,
    hash: atomic<u32>,
    // For each heading and way, the outermost cell that did not move so. The fourth holds for all ways.
    misfits: array<atomic<u32>, 16>,
    // For each heading, the outermost cell that may be a ship's.
    leads: array<atomic<u32>, 4>,
    // Of the catalogue's first entries, in 16 bits each.
    counts: array<atomic<u32>, COMMON / 2u>,
    // The diagonals of the tiles that have such cells, 24 in a word, in a ring for each of headings
    // 0 and 2. Far ones that share a bit can only make a ship wait.
    diagonals: array<atomic<u32>, 2u * RING>,
}

struct Book {
    // The lengths of the lists for this step, the next and the one after.
    awake_lengths: array<atomic<u32>, 3>,
    picked_length: atomic<u32>,
    anchors_length: atomic<u32>,
    tiles_taken: atomic<u32>,
    next_serial: atomic<u32>,
    slots: array<Slot, SLOTS>,
    // The places that are awake, in two lists that take turns.
    awake: array<u32, 2u * TILES>,
    // The place of each tile, or 0.
    owners: array<u32, TILES>,
    // A stack of the tiles that are not taken. Each is XORed with its index, so that zeros are a full one.
    spare: array<u32, TILES>,
    picked: array<u32, TILES>,
    anchors: array<u32, TILES>,
}

// Soups with consecutive serial numbers and ids.
struct Batch {
    length: u32,
    // The first one's index, eight decimal digits in each, the lowest first.
    first: array<u32, 3>,
}

// `Supply` in supply.rs.
struct Supply {
    end_of_serials: u32,
    root_length: u32,
    root: array<u32, LONGEST_ROOT>,
    sha_constants: array<u32, 72>,
    // For each bit of a digest, the cells that it sets, plus one.
    images: array<u32, 256 * 8>,
    batches: array<Batch, BATCHES>,
}

// `log.rs` reads it.
struct Log {
    length: atomic<u32>,
    windows: u32,
    lanes: u32,
    records: array<u32>,
}

const SETTLED = 1u << 28u;
const GIVEN_UP = 2u << 28u;
const FOUND = 3u << 28u;
const UNKNOWN = 4u << 28u;

@group(0) @binding(0) var<storage, read_write> book: Book;
@group(0) @binding(1) var<storage, read_write> places: array<atomic<u32>>;
// Four rows in each, and six of them for each tile of each side.
@group(0) @binding(2) var<storage, read_write> cells: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> log: Log;
@group(0) @binding(4) var<storage, read> supply: Supply;
// A key, and its entry plus two; or 1 if it is too complex.
@group(0) @binding(5) var<storage, read> catalogue: array<vec4u>;
// The number of the step, modulo 6. An even one makes the odd side.
@group(1) @binding(0) var<uniform> turn: u32;

fn tile_at(place: u32) -> u32 {
    return atomicLoad(&places[place]) & TILE_BITS;
}

fn start_of(tile: u32, side: u32) -> u32 {
    return (side * TILES + tile) * 6u;
}

fn give_up(place: u32) {
    atomicStore(&book.slots[place / PLACES].is_given_up, 1u);
}

// It gives 0 if the pool is empty.
fn take_tile(place: u32) -> u32 {
    let index = atomicAdd(&book.tiles_taken, 1u) + 1u;
    if index >= TILES {
        atomicSub(&book.tiles_taken, 1u);
        give_up(place);
        return 0u;
    }
    let tile = book.spare[index] ^ index;
    book.owners[tile] = place;
    atomicOr(&places[place], tile);
    return tile;
}

// Marks a side of a place as awake, and says whether it has yet to be listed.
fn rouse(place: u32, side: u32) -> bool {
    // The board's rim stays empty, so that every window has its four places.
    if place % SIDE - 1u >= SIDE - 2u || place / SIDE % SIDE - 1u >= SIDE - 2u {
        give_up(place);
        return false;
    }
    return (atomicOr(&places[place], EVEN_AWAKE << side) & (EVEN_AWAKE << side)) == 0u;
}

fn list_as_awake(place: u32, side: u32, index: u32) {
    if index < TILES {
        book.awake[side * TILES + index] = place;
    } else {
        atomicAnd(&places[place], ~(EVEN_AWAKE << side));
        give_up(place);
    }
}

// Between rounds, wakes all that follows from the even side of a place.
fn note_edit(place: u32) {
    for (var corner = 0u; corner < 4u; corner++) {
        let other = place - corner % 2u - corner / 2u * SIDE;
        if rouse(other, ODD) {
            list_as_awake(other, ODD, atomicAdd(&book.awake_lengths[0], 1u));
        }
    }
}

// Where a record of so many words may go, or NO_ROOM.
const NO_ROOM = 0xffffffffu;
fn room_in_log(words: u32) -> u32 {
    let start = atomicAdd(&log.length, words);
    return select(NO_ROOM, start, start + words <= arrayLength(&log.records));
}

// Of a place's north-west cell, for headings 0 and 2.
fn diagonals_of(place: u32) -> vec2u {
    let x = 24u * (place % SIDE);
    let y = 24u * (place / SIDE % SIDE);
    return vec2u(x + y + 1u, x + LAST_CELL - y + 1u);
}

fn widened(row: u32) -> u32 {
    return row | (row << 1u) | (row >> 1u);
}

fn reversed(diagonal: u32) -> u32 {
    return 2u * LAST_CELL + 2u - diagonal;
}

fn cuts_of(slot: u32) -> vec4u {
    let cuts = book.slots[slot].cuts;
    return vec4u(cuts[0], cuts[1], cuts[2], cuts[3]);
}

// The cells of a place's row that lie beyond any of the cuts.
fn beyond(cuts: vec4u, place: u32, row: u32) -> u32 {
    let west = diagonals_of(place) + vec2u(row, 0u - row);
    let starts = vec4u(west.x, reversed(west.x + 23u), west.y, reversed(west.y + 23u));
    let short_by = min(cuts - min(cuts, starts), vec4u(24u));
    return ((ROW_MASK << min(short_by.x, short_by.z)) | (ROW_MASK >> min(short_by.y, short_by.w))) & ROW_MASK;
}
