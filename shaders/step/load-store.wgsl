// Loads one lane's texel of a row, with the neighbouring tiles' cells filled into the halo, and
// stores it again without them. strip.wgsl explains the layout.

@group(0) @binding(1) var next: texture_storage_2d<rgba32uint, write>;
@group(0) @binding(2) var current: texture_2d<u32>;

// The address of row y, which is in the north tile if y < 0, and in the south tile if y >= height.
fn address_of(tiles: TileColumn, y: i32, height: i32) -> u32 {
    return select(select(tiles.middle, tiles.south, y >= height), tiles.north, y < 0) + u32(y) * ROW_STEP;
}

// One texel of row y, from whichever texture holds it. `load_from` is generated for the number of
// textures that are bound.
fn load_anywhere(tiles: TileColumn, y: i32, height: i32, lane: u32) -> vec4u {
    let page = (tiles.pages >> select(select(8u, 16u, y >= height), 0u, y < 0)) & 0xffu;
    return load_from(page, texel_at(address_of(tiles, y, height) + lane));
}

// Moves every cell of a texel up by `by` positions, or down if that is negative, and fills with
// zeros. Because cells are interleaved, that is a rotation of the components and then a shift of
// each.
fn shift_cells(cells: vec4u, by: i32) -> vec4u {
    var turned = select(cells, cells.wxyz, (by & 1) != 0);
    turned = select(turned, turned.zwxy, (by & 2) != 0);
    let bits = (by + vec4i(3, 2, 1, 0)) >> vec4u(2u);
    let keep = select(vec4u(0u), vec4u(~0u), abs(bits) < vec4i(32));
    return ((turned << vec4u(max(bits, vec4i(0)))) >> vec4u(max(-bits, vec4i(0)))) & keep;
}

// What a lane works out once, before it loads any row.
struct LaneState {
    strip: Strip,
    // Which texel of each row this lane holds.
    index: u32,
    // A mask of the positions that belong to the tile, and not to a halo.
    own_cells: vec4u,
    // A mask of the positions that are not beyond a dead edge to the west or east.
    within_walls: vec4u,
    // The last row that can affect the strip. Loads are clamped to it, since later rows may lie in
    // no tile.
    last_row: i32,
    // For a regular strip: whether this lane holds a halo, which tiles supply it, and how to shift
    // their texel into position. No lane of such a strip holds both halos.
    loads_halo: bool,
    halo_tiles: TileColumn,
    halo_shift_down: u32,
    halo_shift_up: u32,
}

// `generations` is how many rows of halo the pass needs below the strip.
fn lane_state(strip: Strip, lane: u32, generations: i32) -> LaneState {
    let start = i32(lane) * 128;
    let before_east = positions_below(HALO + strip.width - start);
    let after_west = ~positions_below(HALO - start);

    // The west halo is the end of the west tile's row, and the east halo is the start of the
    // east's.
    var halo_tiles = strip.east;
    var halo_shift = (strip.width - start) / 4;
    if lane == 0u {
        let last = u32(strip.west_width) / 128u;
        halo_tiles = TileColumn(strip.west.north + last, strip.west.middle + last, strip.west.south + last, 0u);
        halo_shift = -(strip.west_width & 127) / 4;
    }
    return LaneState(
        strip,
        lane,
        before_east & after_west,
        select(vec4u(~0u), after_west, has_wall(strip, WEST_WALL)) & select(vec4u(~0u), before_east, has_wall(strip, EAST_WALL)),
        strip.top + strip.rows + generations - 1,
        lane == 0u || lane == u32(HALO + strip.width) / 128u,
        halo_tiles,
        u32(max(-halo_shift, 0)),
        u32(max(halo_shift, 0)),
    );
}

fn has_wall(strip: Strip, walls: u32) -> bool {
    return (strip.walls & walls) != 0u;
}

// For a regular strip: this lane's texel of row y, with zeros in the halo.
fn load_own(lane: LaneState, y: i32) -> vec4u {
    return textureLoad(current, texel_at(address_of(lane.strip.own, y, lane.strip.height) + lane.index), 0);
}

// For a regular strip: the halo's cells for that texel. Only a lane that `loads_halo` may call
// this.
fn load_halo(lane: LaneState, y: i32) -> vec4u {
    let texel = textureLoad(current, texel_at(address_of(lane.halo_tiles, y, lane.strip.height)), 0);
    return (texel >> vec4u(lane.halo_shift_down)) << vec4u(lane.halo_shift_up);
}

// For any strip: this lane's texel of row y, halo included. A halo may start at any position,
// straddle two texels, or come from another texture.
fn load_irregular(lane: LaneState, y: i32) -> vec4u {
    let strip = lane.strip;
    var row = load_anywhere(strip.own, y, strip.height, lane.index);
    row |= shift_cells(load_anywhere(strip.east, y, strip.height, 0u), strip.width - i32(lane.index) * 128);
    if lane.index == 0u {
        let last = u32(strip.west_width) / 128u;
        let by = -(strip.west_width & 127);
        row |= shift_cells(load_anywhere(strip.west, y, strip.height, last), by);
        if last + 1u < LANES {
            row |= shift_cells(load_anywhere(strip.west, y, strip.height, last + 1u), by + 128);
        }
    }
    return row;
}

fn store_row(lane: LaneState, y: i32, row: vec4u) {
    textureStore(next, texel_at(lane.strip.own.middle + u32(y) * ROW_STEP + lane.index), row & lane.own_cells);
}
