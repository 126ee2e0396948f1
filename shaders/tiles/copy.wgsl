// Copies rectangles of cells from one buffer of bricks to another, perhaps mirrored or transposed.
// This is how the edges of a twisted grid are joined without leaving the device: read.wgsl fills the
// first buffer from tiles, and write.wgsl moves the second into other tiles.
//
// A brick is 32 consecutive cells of a row in one word, with the leftmost in bit 0. Both buffers
// hold whole rows of tiles, each of BRICKS bricks, with the bit planes of a brick side by side. A
// workgroup takes one bit plane of one rectangle.

// Must match `CopyRecord` in src/engine/gpu/tile_copy.rs.
struct RectCopy {
    // The cell that goes to the rectangle's top-left corner, as its column in a tile and its row
    // from `source`. Then how far that cell moves for a step right in the rectangle, and a step down.
    first: vec2i,
    step_right: vec2i,
    step_down: vec2i,
    // Where the first row starts in `sources`, and in `results`.
    source: u32,
    result: u32,
    // The rectangle's columns in the tile that it goes to, and its height.
    left: i32,
    right: i32,
    rows: i32,
    padding: u32,
}

const WORKGROUP = 32;

@group(0) @binding(0) var<storage, read> copies: array<RectCopy>;
// Starts as zeros. Two rectangles may share a brick, so each adds its own cells.
@group(0) @binding(1) var<storage, read_write> results: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> sources: array<u32>;

// A brick of the source. The cells of one that lies beside the tile are never used, so any will do.
fn source_brick(copy: RectCopy, brick: i32, row: i32) -> u32 {
    return sources[copy.source + u32((row * BRICKS + clamp(brick, 0, BRICKS - 1)) * PLANES) + current_plane];
}

// The 32 cells of the source from `start` eastward.
fn along_row(copy: RectCopy, start: vec2i) -> u32 {
    let shift = u32(start.x & 31);
    let low = source_brick(copy, start.x >> 5u, start.y);
    let high = source_brick(copy, (start.x >> 5u) + 1, start.y);
    return (low >> shift) | ((high << 1u) << (31u - shift));
}

// The bits `bits.x..bits.y` of a brick whose bit 0 comes from `start`, and whose next ones come from
// the cells above or below that.
fn along_column(copy: RectCopy, start: vec2i, bits: vec2i) -> u32 {
    var cells = 0u;
    for (var bit = bits.x; bit < bits.y; bit++) {
        let brick = source_brick(copy, start.x >> 5u, start.y + bit * copy.step_right.y);
        cells |= ((brick >> u32(start.x & 31)) & 1u) << u32(bit);
    }
    return cells;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let copy = copies[group.x];
    current_plane = group.y;
    for (var row = i32(invocation); row < copy.rows; row += WORKGROUP) {
        for (var brick = copy.left >> 5u; brick * 32 < copy.right; brick++) {
            // The bits of this brick that lie in the rectangle, and the source of its bit 0.
            let bits = clamp(vec2i(copy.left, copy.right) - brick * 32, vec2i(0), vec2i(32));
            let start = copy.first + copy.step_right * (brick * 32 - copy.left) + copy.step_down * row;
            var cells: u32;
            if copy.step_right.x == 0 {
                cells = along_column(copy, start, bits);
            } else {
                let is_mirrored = copy.step_right.x < 0;
                cells = along_row(copy, start - vec2i(select(0, 31, is_mirrored), 0));
                cells = select(cells, reverseBits(cells), is_mirrored);
            }
            let within = (~0u << u32(bits.x)) & (~0u >> u32(32 - bits.y));
            atomicOr(&results[copy.result + u32((row * BRICKS + brick) * PLANES) + current_plane], cells & within);
        }
    }
}
