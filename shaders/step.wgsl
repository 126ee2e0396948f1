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

// A plain strip has no wall, has its neighbours in its own texture, and finds each halo within one
// texel at a whole number of bits. Nearly every strip is plain; the rest pay for their own cases.
fn walk(strip: Strip, lane: u32, longest: i32, is_plain: bool) {
    let start = i32(lane) * 128;
    let own_cells = positions_below(HALO + strip.width - start) & ~positions_below(HALO - start);
    let before_east_wall = select(vec4u(~0u), positions_below(HALO + strip.width - start), (strip.walls & EAST_WALL) != 0u);
    let within_walls = before_east_wall & select(vec4u(~0u), ~positions_below(HALO - start), (strip.walls & WEST_WALL) != 0u);
    let first_row = select(-GENERATIONS * 2, 0, (strip.walls & NORTH_WALL) != 0u);
    let end_row = select(1 << 30u, strip.height, (strip.walls & SOUTH_WALL) != 0u);

    // The west halo is the end of the west tile's row, and the east halo the start of the east's.
    let west_lane = u32(strip.west_width) / 128u;
    let west_move = -(strip.west_width & 127) - start;
    let east_move = strip.width - start;
    let takes_west = lane == 0u;
    let takes_east = lane == u32(HALO + strip.width) / 128u;

    // In a plain strip no lane takes both, so one load serves either.
    var side = strip.east;
    if takes_west {
        side = TileColumn(strip.west.north + west_lane, strip.west.level + west_lane, strip.west.south + west_lane, 0u);
    }
    let side_bits = select(east_move, west_move, takes_west) / 4;
    let side_up = vec4u(u32(max(side_bits, 0)));
    let side_down = vec4u(u32(max(-side_bits, 0)));

    // Stage g holds the last two rows of generation g, and runs one row behind stage g - 1.
    var above: array<vec4u, GENERATIONS>;
    var middle: array<vec4u, GENERATIONS>;
    let bottom = strip.top + strip.rows;
    for (var n = -GENERATIONS; n < longest + GENERATIONS; n++) {
        let y = min(strip.top + n, bottom + GENERATIONS - 1);
        var row: vec4u;
        if is_plain {
            row = textureLoad(current, texel_at(place_of(strip.own, y, strip.height) + lane), 0);
            if takes_west || takes_east {
                row |= (textureLoad(current, texel_at(place_of(side, y, strip.height)), 0) << side_up) >> side_down;
            }
        } else {
            row = load_anywhere(strip.own, y, strip.height, lane);
            row |= moved(load_anywhere(strip.east, y, strip.height, 0u), east_move);
            if takes_west {
                row |= moved(load_anywhere(strip.west, y, strip.height, west_lane), west_move);
                if west_lane + 1u < LANES {
                    row |= moved(load_anywhere(strip.west, y, strip.height, west_lane + 1u), west_move + 128);
                }
            }
        }

        for (var g = 0; g < GENERATIONS; g++) {
            var advanced = advance(above[g], middle[g], row);
            if !is_plain && HAS_WALLS {
                // Beyond a dead edge nothing may live in any generation, not only in the last.
                let advanced_y = y - g - 1;
                advanced &= within_walls & vec4u(select(0u, ~0u, advanced_y >= first_row && advanced_y < end_row));
            }
            above[g] = middle[g];
            middle[g] = row;
            row = advanced;
        }

        let finished = strip.top + n - GENERATIONS;
        if finished >= strip.top && finished < bottom {
            textureStore(next, texel_at(strip.own.level + u32(finished) * ROW_STEP + lane), row & own_cells);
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
