// Builds a density map: the number of live cells in each square *block* of the grid, whose side is
// a power of two. Pictures and the window are drawn from such a map, at any zoom.
//
// To bound an invocation's work, cells are counted in *squares* of at most 32×32, and a larger
// block is the sum of several. An invocation takes a column that is four squares wide and ROWS
// cells high. tiles/count.wgsl or cells/count.wgsl defines `count_blocks`, which knows the
// texture's layout. If HAS_COLOURS, its `sum_colours` also adds up the colours of each block's cells,
// as src/life/colour_sums.rs explains.

// A rectangle to count. Must match `PatchRecord` in src/engine/gpu/density.rs.
struct Patch {
    // Left, top, right and bottom, in the coordinates that `count_blocks` uses.
    cells: vec4i,
    // The corner of the first square, the block that this square lies in, and the number of that
    // block's squares that come before it.
    start: vec2i,
    block: vec2u,
    skipped: vec2u,
    // Passed to `count_blocks`: a tile's address, or the textbook grid's width.
    address: u32,
    // A square's side is 2^square_level cells, and a block's side is 2^shift squares.
    square_level: u32,
    shift: u32,
    // The map's width, in groups of four blocks.
    groups_in_row: u32,
    // The word of the map at which the colours start. They take four words for each block.
    colours_start: u32,
}

const ROWS = 32;

@group(0) @binding(0) var<storage, read> patches: array<Patch>;
// The map's rows. A group of four blocks is one word if IS_IN_BYTES, and otherwise four words.
@group(0) @binding(1) var<storage, read_write> map: array<atomic<u32>>;
@group(0) @binding(2) var current: texture_2d<u32>;
// For each state: red, green and blue, each multiplied by the state's weight, and then the weight.
@group(0) @binding(3) var<storage, read> state_colours: array<vec4u>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let area = patches[id.z];
    let side = 1 << area.square_level;
    let corner = area.start + vec2i(id.xy) * vec2i(4 * side, ROWS);
    let edges = clamp(corner.x + vec4i(0, 1, 2, 3) * side, area.cells.xxxx, area.cells.zzzz);
    let end = min(corner.x + 4 * side, area.cells.z);
    let bottom = select(corner.y, min(corner.y + ROWS, area.cells.w), corner.x < area.cells.z);
    let columns = area.block.x + ((area.skipped.x + 4u * id.x + vec4u(0u, 1u, 2u, 3u)) >> vec4u(area.shift));

    for (var top = corner.y; top < bottom; top += side) {
        let rows = vec2i(max(top, area.cells.y), min(top + side, bottom));
        let totals = count_blocks(area.address, edges, end, rows, side == 1);
        let squares_above = u32(top - area.start.y) >> area.square_level;
        let first_group = (area.block.y + ((area.skipped.y + squares_above) >> area.shift)) * area.groups_in_row;
        if IS_IN_BYTES {
            add(first_group + columns.x / 4u, dot(totals, vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u)));
        } else {
            for (var index = 0; index < 4; index++) {
                add(4u * first_group + columns[index], totals[index]);
            }
        }
        if HAS_COLOURS {
            let ends = vec4i(edges.yzw, end);
            for (var index = 0; index < 4; index++) {
                if totals[index] != 0u {
                    let sum = sum_colours(area.address, vec2i(edges[index], ends[index]), rows);
                    add_colour(area.colours_start + 4u * (4u * first_group + columns[index]), sum, area.shift);
                }
            }
        }
    }
}

// Adds a square's colours to the four words from `first`. In a block of more than 1024×1024 cells
// they could overflow, so a square's weight is then limited to 64.
fn add_colour(first: u32, sum: vec4u, shift: u32) {
    let limited = select(sum, sum * 64u / max(sum.w, 64u), shift > 5u);
    for (var channel = 0u; channel < 4u; channel++) {
        add(first + channel, limited[channel]);
    }
}

// Adds to a word of the map, and saturates at 2^32 - 1. Any later addition to a saturated word
// overflows too, and so saturates it again.
fn add(word: u32, amount: u32) {
    if amount != 0u {
        let before = atomicAdd(&map[word], amount);
        if !IS_IN_BYTES && before + amount < before {
            atomicMax(&map[word], ~0u);
        }
    }
}
