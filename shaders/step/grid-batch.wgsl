// Advances many small grids at once, for a sweep. Each workgroup keeps one whole grid in workgroup
// memory, and advances it by *strides* of STRIDE generations. It stops early when a stride leaves
// the grid as it was.
//
// A grid is HEIGHT rows of ROW *bricks*. A brick is 32 cells of a row in one word, with the
// leftmost in bit 0, and LAST_COLUMN is the last bit that a row's final brick uses. The grid is a
// torus if WRAPS is set, and otherwise has dead edges.

const BRICKS = ROW * HEIGHT;

struct Grid {
    // On input, the most strides to make. On output, the number of strides that changed the cells.
    strides: u32,
    // The cells after the latest even number of strides, and then after the latest odd number.
    cells: array<u32, 2u * BRICKS>,
}

@group(0) @binding(0) var<storage, read_write> batch: array<Grid>;

// Two copies of the grid. Each generation reads one and writes the other.
var<workgroup> cells: array<u32, 2u * BRICKS>;
var<workgroup> max_strides: u32;
// The number, counting from 1, of the last stride that changed a cell.
var<workgroup> last_change: u32;

fn load_four(copy: u32, at: vec4u) -> vec4u {
    let index = copy * BRICKS + at;
    return vec4u(cells[index.x], cells[index.y], cells[index.z], cells[index.w]);
}

// Four bricks, with each cell's west and east neighbours. `y` is the row plus one, so that the row
// above the grid is 0.
fn load_with_neighbours(copy: u32, x: vec4u, y: vec4u) -> ThreeCells {
    let row = (y + HEIGHT - 1u) % HEIGHT * ROW;
    let is_first = x == vec4u(0u);
    let is_last = x == vec4u(ROW - 1u);
    let row_mask = select(vec4u(0u), vec4u(~0u), (y - 1u < vec4u(HEIGHT)) | vec4(WRAPS));
    let own = load_four(copy, row + x);
    let west = load_four(copy, row + (x + ROW - 1u) % ROW) >> select(vec4u(31u), vec4u(LAST_COLUMN), is_first);
    let east = load_four(copy, row + (x + 1u) % ROW) & vec4u(1u);
    let before = (own << vec4u(1u)) | select(west, west * u32(WRAPS), is_first);
    let after = (own >> vec4u(1u)) | select(east << vec4u(31u), (east * u32(WRAPS)) << vec4u(LAST_COLUMN), is_last);
    return ThreeCells(before & row_mask, own & row_mask, after & row_mask);
}

// The rules' circuits need this to compile, but this kernel calls none of the code that uses it.
fn with_neighbours(row: vec4u, r: i32) -> ThreeCells {
    return ThreeCells(row << vec4u(1u), row, row >> vec4u(1u));
}

// Computes one generation from `copy` into the other copy. The circuit takes four words at once, so
// a lane takes one brick from each quarter of the grid.
fn advance_grid(copy: u32, lane: u32) {
    for (var first = lane; first < QUARTER; first += WORKGROUP) {
        let at = min(first + vec4u(0u, 1u, 2u, 3u) * QUARTER, vec4u(BRICKS - 1u));
        let x = at % ROW;
        let y = at / ROW;
        let within = select(vec4u(~0u), vec4u(~0u >> (31u - LAST_COLUMN)), x == vec4u(ROW - 1u));
        let next = advance(load_with_neighbours(copy, x, y), load_with_neighbours(copy, x, y + 1u), load_with_neighbours(copy, x, y + 2u), true) & within;
        let index = (1u - copy) * BRICKS + at;
        cells[index.x] = next.x;
        cells[index.y] = next.y;
        cells[index.z] = next.z;
        cells[index.w] = next.w;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    for (var at = lane; at < BRICKS; at += WORKGROUP) {
        cells[at] = batch[group.x].cells[at];
    }
    if lane == 0u {
        max_strides = batch[group.x].strides;
        last_change = 0u;
    }
    let limit = workgroupUniformLoad(&max_strides);
    var strides = 0u;
    while strides < limit {
        for (var count = 0u; count < STRIDE; count++) {
            advance_grid(count % 2u, lane);
            workgroupBarrier();
        }
        for (var at = lane; at < BRICKS; at += WORKGROUP) {
            if cells[at] != batch[group.x].cells[strides % 2u * BRICKS + at] {
                last_change = strides + 1u;
            }
        }
        if workgroupUniformLoad(&last_change) == strides {
            break;
        }
        strides++;
        for (var at = lane; at < BRICKS; at += WORKGROUP) {
            batch[group.x].cells[strides % 2u * BRICKS + at] = cells[at];
        }
    }
    if lane == 0u {
        batch[group.x].strides = strides;
    }
}
