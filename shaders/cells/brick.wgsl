// What the kernels that serve the textbook engine share: one invocation takes one brick of 32 cells.
// step/cell.wgsl explains the layout.

// Twin of `Area` in src/engine/gpu/cell/bricks.rs.
struct Area {
    // The cells to take: left, top, right and bottom.
    cells: vec4u,
    // Where the grid's top-left cell is seen, as 64-bit numbers.
    seen_x: vec2u,
    seen_y: vec2u,
    grid_width: u32,
    // The bits of a state, and so the words of a brick.
    layers: u32,
}

const WORKGROUP = 64u;

@group(0) @binding(0) var<uniform> area: Area;

struct Brick {
    // Its first cell.
    x: u32,
    y: u32,
    // Those of its 32 cells that lie within the area.
    first: u32,
    end: u32,
}

// The area's bricks are numbered in reading order. Past the last, they hold no cell.
fn brick_number(number: u32) -> Brick {
    let first_column = area.cells.x / 32u;
    let across = (area.cells.z + 31u) / 32u - first_column;
    let x = 32u * (first_column + number % across);
    let y = area.cells.y + number / across;
    return Brick(x, y, max(x, area.cells.x) - x, select(0u, min(area.cells.z - x, 32u), y < area.cells.w));
}

fn texel_of(brick: Brick, cell: u32) -> vec2u {
    let index = brick.y * area.grid_width + brick.x + cell;
    let width = textureDimensions(current).x;
    return vec2u(index & (width - 1u), index >> firstTrailingBit(width));
}
