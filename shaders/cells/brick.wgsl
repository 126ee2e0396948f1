// Shared by the kernels that move cells into and out of the textbook engine's texture, which has
// one cell in each texel. Each invocation takes one *brick*: 32 consecutive cells of a row, which
// the host keeps in one word for each bit of their states.

// Must match `BrickArea` in src/engine/gpu/cell/bricks.rs.
struct Area {
    // The rectangle to work on: left, top, right and bottom. The last two are exclusive.
    cells: vec4u,
    // The coordinates that soups and digests give to the grid's top-left cell, as 64-bit numbers.
    origin_x: vec2u,
    origin_y: vec2u,
    grid_width: u32,
    // The number of bits in a state, and so of words in a brick.
    planes: u32,
}

const WORKGROUP = 64u;

@group(0) @binding(0) var<uniform> area: Area;

struct Brick {
    // The brick's first cell.
    x: u32,
    y: u32,
    // The range of its 32 cells that lies within the area.
    first: u32,
    end: u32,
}

// The area's bricks are numbered in reading order. A number past the last gives an empty range.
fn nth_brick(number: u32) -> Brick {
    let first_column = area.cells.x / 32u;
    let across = (area.cells.z + 31u) / 32u - first_column;
    let x = 32u * (first_column + number % across);
    let y = area.cells.y + number / across;
    return Brick(x, y, max(x, area.cells.x) - x, select(0u, min(area.cells.z - x, 32u), y < area.cells.w));
}

// Cells fill the texture in reading order, as in step/cell.wgsl. Its width is a power of two.
fn texel_of(brick: Brick, cell: u32) -> vec2u {
    let index = brick.y * area.grid_width + brick.x + cell;
    let width = textureDimensions(current).x;
    return vec2u(index & (width - 1u), index >> firstTrailingBit(width));
}
