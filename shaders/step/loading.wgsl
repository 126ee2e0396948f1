// How one lane loads the rows of a strip, with the neighbours' cells in the halo, and stores them.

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

// What one lane works out before it begins.
struct Hand {
    strip: Strip,
    lane: u32,
    own_cells: vec4u,
    // What lies between the west and the east wall.
    within_walls: vec4u,
    // The last row that can matter. Those below it may lie in no tile.
    last_read: i32,
    // In a plain strip no lane takes both halos, so one load serves either.
    takes_side: bool,
    side: TileColumn,
    side_down: u32,
    side_up: u32,
}

fn hand_for(strip: Strip, lane: u32, generations: i32) -> Hand {
    let start = i32(lane) * 128;
    let before_east = positions_below(HALO + strip.width - start);
    let after_west = ~positions_below(HALO - start);

    // The west halo is the end of the west tile's row, and the east halo the start of the east's.
    var side = strip.east;
    var side_bits = (strip.width - start) / 4;
    if lane == 0u {
        let last = u32(strip.west_width) / 128u;
        side = TileColumn(strip.west.north + last, strip.west.level + last, strip.west.south + last, 0u);
        side_bits = -(strip.west_width & 127) / 4;
    }
    return Hand(
        strip,
        lane,
        before_east & after_west,
        select(vec4u(~0u), after_west, has_wall(strip, WEST_WALL)) & select(vec4u(~0u), before_east, has_wall(strip, EAST_WALL)),
        strip.top + strip.rows + generations - 1,
        lane == 0u || lane == u32(HALO + strip.width) / 128u,
        side,
        u32(max(-side_bits, 0)),
        u32(max(side_bits, 0)),
    );
}

fn has_wall(strip: Strip, walls: u32) -> bool {
    return (strip.walls & walls) != 0u;
}

// This lane's texel of row y of a plain strip, without the halo.
fn load_own(hand: Hand, y: i32) -> vec4u {
    return textureLoad(current, texel_at(place_of(hand.strip.own, y, hand.strip.height) + hand.lane), 0);
}

// The halo of that texel, for a lane that takes a side.
fn load_side(hand: Hand, y: i32) -> vec4u {
    let side = textureLoad(current, texel_at(place_of(hand.side, y, hand.strip.height)), 0);
    return (side >> vec4u(hand.side_down)) << vec4u(hand.side_up);
}

// Both together, in any strip.
fn load_whole(hand: Hand, y: i32) -> vec4u {
    let strip = hand.strip;
    var row = load_anywhere(strip.own, y, strip.height, hand.lane);
    row |= moved(load_anywhere(strip.east, y, strip.height, 0u), strip.width - i32(hand.lane) * 128);
    if hand.lane == 0u {
        let last = u32(strip.west_width) / 128u;
        let by = -(strip.west_width & 127);
        row |= moved(load_anywhere(strip.west, y, strip.height, last), by);
        if last + 1u < LANES {
            row |= moved(load_anywhere(strip.west, y, strip.height, last + 1u), by + 128);
        }
    }
    return row;
}

fn store_row(hand: Hand, y: i32, row: vec4u) {
    textureStore(next, texel_at(hand.strip.own.level + u32(y) * ROW_STEP + hand.lane), row & hand.own_cells);
}
