// Counts cells in blocks: all that a picture or the window needs of them, at any distance.
//
// Cells are counted in *squares* of at most 32 a side, so a larger block is the sum of several.
// An invocation takes a group of four squares side by side, and those below them for 32 rows.
// `count` comes from tiles/count.wgsl or cells/count.wgsl, which know the texture's layout.

// Twin of `PatchRecord` in src/engine/gpu/density.rs. Cells are counted from the patch's anchor.
struct Patch {
    // Left, top, right and bottom.
    cells: vec4i,
    // The first square's corner, the block that it lies in, and that block's squares before it.
    start: vec2i,
    block: vec2u,
    skipped: vec2u,
    // What `count` needs to find the cells.
    place: u32,
    // A square is 2^square_level cells a side, and a block 2^shift squares.
    square_level: u32,
    shift: u32,
    groups_in_row: u32,
}

const ROWS = 32;

@group(0) @binding(0) var<storage, read> patches: array<Patch>;
// Laid out as `DeviceMap` in src/engine/density.rs says.
@group(0) @binding(1) var<storage, read_write> map: array<atomic<u32>>;
@group(0) @binding(2) var current: texture_2d<u32>;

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
        let found = count(area.place, edges, end, rows, side == 1);
        let squares_above = u32(top - area.start.y) >> area.square_level;
        let first_group = (area.block.y + ((area.skipped.y + squares_above) >> area.shift)) * area.groups_in_row;
        if IS_IN_BYTES {
            add(first_group + columns.x / 4u, dot(found, vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u)));
        } else {
            for (var index = 0; index < 4; index++) {
                add(4u * first_group + columns[index], found[index]);
            }
        }
    }
}

// A sum that would pass 32 bits stops there. Whoever adds to it afterwards passes them again.
fn add(word: u32, amount: u32) {
    if amount != 0u {
        let before = atomicAdd(&map[word], amount);
        if !IS_IN_BYTES && before + amount < before {
            atomicMax(&map[word], ~0u);
        }
    }
}
