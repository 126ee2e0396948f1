// The packed kernel (`--engine gpu`): GENERATIONS generations in one pass, all in registers.
//
// A row of a tile is LANES texels of 128 cells. Position p of a texel is bit p / 4 of component
// p % 4, so most cells' west and east neighbours are the same bit of the next component. The tile's
// own cells start at position HALO. The positions around them are zero in the texture, and are
// filled with the neighbouring tiles' cells as a row is loaded.
//
// LANES invocations side by side walk down a strip of one tile, and feed each row through a
// pipeline with one stage for each generation. Wrong cells creep in from the ends of a row, one
// position a generation, and never get past the halo.
//
// `src/engine/gpu/source.rs` supplies the constants, tile.wgsl, `load_from`, `sides` (exchange-*.wgsl) and
// the rule's `advance` (conway-*.wgsl, or generated).

// Where three tiles lie, one above another. A place is `x | y << 16`, and each is offset so that
// adding `y * ROW_STEP` finds row y of the middle tile, even where y lies in one of the others.
struct TileColumn {
    north: u32,
    level: u32,
    south: u32,
    // Which bound texture holds each of the three, a byte each.
    pages: u32,
}

// Twin of `Strip` in src/engine/gpu/strips.rs.
struct Strip {
    west: TileColumn,
    own: TileColumn,
    east: TileColumn,
    top: i32,
    rows: i32,
    width: i32,
    height: i32,
    west_width: i32,
    walls: u32,
    // These two are the same for all the strips of a workgroup, which so stays in step.
    longest: i32,
    is_plain: u32,
}

const NORTH_WALL = 1u;
const SOUTH_WALL = 2u;
const WEST_WALL = 4u;
const EAST_WALL = 8u;

@group(0) @binding(0) var<storage, read> strips: array<Strip>;
@group(0) @binding(1) var next: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(2) var current: texture_2d<u32>;

fn place_of(tiles: TileColumn, y: i32, height: i32) -> u32 {
    return select(select(tiles.level, tiles.south, y >= height), tiles.north, y < 0) + u32(y) * ROW_STEP;
}

fn load_anywhere(tiles: TileColumn, y: i32, height: i32, lane: u32) -> vec4u {
    let page = (tiles.pages >> select(select(8u, 16u, y >= height), 0u, y < 0)) & 0xffu;
    return load_from(page, texel_at(place_of(tiles, y, height) + lane));
}

// Moves every cell of a texel `by` positions up, or down if that is negative.
fn moved(cells: vec4u, by: i32) -> vec4u {
    var turned = select(cells, cells.wxyz, (by & 1) != 0);
    turned = select(turned, turned.zwxy, (by & 2) != 0);
    let bits = (by + vec4i(3, 2, 1, 0)) >> vec4u(2u);
    let keep = select(vec4u(0u), vec4u(~0u), abs(bits) < vec4i(32));
    return ((turned << vec4u(max(bits, vec4i(0)))) >> vec4u(max(-bits, vec4i(0)))) & keep;
}

// What one lane works out before it walks down its strip.
//
// A plain strip has no wall, has its neighbours in its own texture, and finds each halo within one
// texel at a whole number of bits. Nearly every strip is plain; the rest pay for their own cases.
struct Walker {
    strip: Strip,
    is_plain: bool,
    lane: u32,
    own_cells: vec4u,
    // What lies between the walls.
    within_walls: vec4u,
    first_row: i32,
    end_row: i32,
    last_read: i32,
    // In a plain strip no lane takes both halos, so one load serves either.
    takes_side: bool,
    side: TileColumn,
    side_down: u32,
    side_up: u32,
}

fn walker_for(strip: Strip, lane: u32, is_plain: bool) -> Walker {
    let start = i32(lane) * 128;
    let before_east = positions_below(HALO + strip.width - start);
    let after_west = ~positions_below(HALO - start);
    let has_wall = (vec4u(strip.walls) & vec4u(NORTH_WALL, SOUTH_WALL, WEST_WALL, EAST_WALL)) != vec4u(0u);

    // The west halo is the end of the west tile's row, and the east halo the start of the east's.
    var side = strip.east;
    var side_bits = (strip.width - start) / 4;
    if lane == 0u {
        let last = u32(strip.west_width) / 128u;
        side = TileColumn(strip.west.north + last, strip.west.level + last, strip.west.south + last, 0u);
        side_bits = -(strip.west_width & 127) / 4;
    }
    return Walker(
        strip,
        is_plain,
        lane,
        before_east & after_west,
        select(vec4u(~0u), after_west, has_wall.z) & select(vec4u(~0u), before_east, has_wall.w),
        select(-GENERATIONS * 2, 0, has_wall.x),
        select(1 << 30u, strip.height, has_wall.y),
        strip.top + strip.rows + GENERATIONS - 1,
        lane == 0u || lane == u32(HALO + strip.width) / 128u,
        side,
        u32(max(-side_bits, 0)),
        u32(max(side_bits, 0)),
    );
}

// This lane's texel of row y, with the neighbours' cells in the halo.
fn load_row(walker: Walker, y: i32) -> vec4u {
    let strip = walker.strip;
    if walker.is_plain {
        var row = textureLoad(current, texel_at(place_of(strip.own, y, strip.height) + walker.lane), 0);
        if walker.takes_side {
            let side = textureLoad(current, texel_at(place_of(walker.side, y, strip.height)), 0);
            row |= (side >> vec4u(walker.side_down)) << vec4u(walker.side_up);
        }
        return row;
    }
    var row = load_anywhere(strip.own, y, strip.height, walker.lane);
    row |= moved(load_anywhere(strip.east, y, strip.height, 0u), strip.width - i32(walker.lane) * 128);
    if walker.lane == 0u {
        let last = u32(strip.west_width) / 128u;
        let by = -(strip.west_width & 127);
        row |= moved(load_anywhere(strip.west, y, strip.height, last), by);
        if last + 1u < LANES {
            row |= moved(load_anywhere(strip.west, y, strip.height, last + 1u), by + 128);
        }
    }
    return row;
}

// Stage g holds the last two rows of generation g, and runs one row behind stage g - 1.
var<private> above: array<vec4u, GENERATIONS>;
var<private> middle: array<vec4u, GENERATIONS>;

// Feeds row n of the strip to the first stage, and stores the row that leaves the last.
fn feed(walker: Walker, n: i32) {
    let strip = walker.strip;
    let y = min(strip.top + n, walker.last_read);
    var row = load_row(walker, y);
    for (var g = 0; g < GENERATIONS; g++) {
        var advanced = advance(above[g], middle[g], row);
        if !walker.is_plain && HAS_WALLS {
            // Beyond a dead edge nothing may live in any generation, not only in the last.
            let is_within = y - g - 1 >= walker.first_row && y - g - 1 < walker.end_row;
            advanced &= walker.within_walls & vec4u(select(0u, ~0u, is_within));
        }
        above[g] = middle[g];
        middle[g] = row;
        row = advanced;
    }
    if u32(n - GENERATIONS) < u32(strip.rows) {
        let place = strip.own.level + u32(strip.top + n - GENERATIONS) * ROW_STEP + walker.lane;
        textureStore(next, texel_at(place), row & walker.own_cells);
    }
}

fn walk(strip: Strip, lane: u32, longest: i32, is_plain: bool) {
    let walker = walker_for(strip, lane, is_plain);
    // Three rows a turn spare most of the moves that hand rows down the stages. Compilers do not
    // unroll a loop this large by themselves.
    let takes_three = UNROLLS && is_plain;
    for (var n = -GENERATIONS; n < longest + GENERATIONS; n += select(1, 3, takes_three)) {
        feed(walker, n);
        if takes_three {
            feed(walker, n + 1);
            feed(walker, n + 2);
        }
    }
}

fn run(workgroup: u32, invocation: u32) {
    let first = workgroup * (WORKGROUP / LANES);
    let strip = strips[first + invocation / LANES];
    if HAS_PLAIN && (!HAS_OTHERS || strips[first].is_plain != 0u) {
        walk(strip, invocation % LANES, strips[first].longest, true);
    } else if HAS_OTHERS {
        walk(strip, invocation % LANES, strips[first].longest, false);
    }
}
