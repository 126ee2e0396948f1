// The packed kernels (`--engine gpu`) advance *strips* of tiles by several generations in one pass,
// all in registers. sheet.wgsl and walk.wgsl are the two ways of doing that.
//
// A row of a tile is LANES texels of 128 cells. Position p of a texel is bit p / 4 of component
// p % 4, so most cells' west and east neighbours are the same bit of the next component. The tile's
// own cells start at position HALO. The positions around them are zero in the texture, and are
// filled with the neighbouring tiles' cells as a row is loaded. Wrong cells creep in from the ends
// of a row, one position a generation, and never get past the halo.
//
// `src/engine/gpu/source.rs` puts a kernel together from these files, and supplies its constants.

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
    // A plain strip has its neighbours in its own texture, and finds each halo within one texel at
    // a whole number of bits. Nearly every strip is plain; the rest pay for their own cases.
    is_plain: u32,
    // Its task's number in the batch.
    task: u32,
}

const NORTH_WALL = 1u;
const SOUTH_WALL = 2u;
const WEST_WALL = 4u;
const EAST_WALL = 8u;

@group(0) @binding(0) var<storage, read> strips: array<Strip>;
