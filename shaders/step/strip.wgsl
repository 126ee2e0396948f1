// The packed step kernels, `--engine gpu`: how cells are stored, and what one workgroup is given.
//
// Cells take one bit each, and are kept in tiles of about 1000×1000. One *pass* advances them by
// several generations in registers, so memory is read and written only once for all of those. To do
// that it also loads a *halo*, a margin of the surrounding cells. The halo goes wrong from the
// outside in, by one cell a generation, and is thrown away before the errors get through it.
//
// A row of a tile is LANES texels of 128 cells, and the invocations that hold them are its *lanes*.
// A texel interleaves its cells: position p is bit p / 4 of component p % 4. So for three cells in
// four, the west or east neighbour is the same bit of another component, and needs no shift.
//
//   position   0  1  2  3  4  5  6  7  …  127
//   component  x  y  z  w  x  y  z  w  …  w
//   bit        0  0  0  0  1  1  1  1  …  31
//
//   a row      | HALO |    the tile's own cells    | HALO |
//
// The halo's positions are zero in the texture. They are filled from the neighbouring tiles as a
// row is loaded.
//
// The unit of work is a *strip*: some consecutive rows of one tile. sheet.wgsl and walk.wgsl are
// two ways to advance one, and walk-general.wgsl extends the second to every rule.
// src/engine/gpu/source.rs joins the files of a kernel, and defines the constants that they use but
// do not declare.

// The addresses of three tiles, one above another. An address is a texel's coordinates, packed as
// `x | y << 16`. Each is biased so that adding `y * ROW_STEP` gives row y as counted from the top
// of the middle tile, even when that row lies in the north or the south tile.
struct TileColumn {
    north: u32,
    middle: u32,
    south: u32,
    // Which of the bound textures holds each tile: one byte each, with the north tile's lowest.
    pages: u32,
}

// Must match `Strip` in src/engine/gpu/strips.rs.
struct Strip {
    // The strip's tile is `own.middle`, and the other eight are its neighbours.
    west: TileColumn,
    own: TileColumn,
    east: TileColumn,
    // The strip's first row within its tile, and its number of rows.
    top: i32,
    rows: i32,
    // The size of the tile in cells, and the width of its west neighbour. The last tiles of a
    // finite grid are smaller than the rest.
    width: i32,
    height: i32,
    west_width: i32,
    // The sides of the tile that are a dead edge of a bounded grid, as a mask of the constants
    // below.
    walls: u32,
    // The height of the tallest strip in the workgroup, set only in its first strip. All of a
    // workgroup's strips loop that far, so that its control flow stays uniform.
    max_rows: i32,
    // Whether the fast loads apply: all the neighbours are in the tile's own texture, and each halo
    // comes from one texel with a plain shift. Nearly every strip is regular, and a workgroup never
    // mixes the two kinds.
    is_regular: u32,
    // Where the change scan reports on this strip's tile.
    task: u32,
    // Where the tile lies, for a random rule: its x divided by 32, and its y, both modulo 2^32.
    first_brick: u32,
    first_row: u32,
}

const NORTH_WALL = 1u;
const SOUTH_WALL = 2u;
const WEST_WALL = 4u;
const EAST_WALL = 8u;

@group(0) @binding(0) var<storage, read> strips: array<Strip>;
