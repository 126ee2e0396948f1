// Shared by the kernels that work on *pieces*, which are rectangles within one tile. One workgroup
// takes one piece, and its invocations share out the rows. The host may cut a tall piece in parts.
//
// Outside the GPU, cells travel as *bricks*: 32 consecutive cells of a row in one word, with the
// leftmost in bit 0. This file converts between bricks and the interleaved texels that
// step/strip.wgsl describes. Lane n of a row corresponds to bricks 4n to 4n + 3.

// Must match `PieceRecord` in src/engine/gpu/tile_ops.rs.
struct Piece {
    // The coordinates of the tile's top-left cell, as 64-bit numbers with the low word first.
    x: vec2u,
    y: vec2u,
    // The tile's first texel, as `x | y << 16`.
    address: u32,
    // The rectangle, in cells from the tile's corner. `bottom` and `right` are exclusive.
    top: u32,
    bottom: u32,
    left: u32,
    right: u32,
    // Where this piece's data starts in the kernel's buffer.
    offset: u32,
    // If that buffer holds rows: the words from one row to the next, and the bricks to copy in
    // each.
    pitch: u32,
    bricks: u32,
}

const WORKGROUP = 32u;
// The halo's width in bits of each component.
const HALO_BITS = vec4u(u32(HALO) / 4u);

@group(0) @binding(0) var<storage, read> pieces: array<Piece>;

fn texel_of(piece: Piece, y: u32, lane: u32) -> vec2u {
    return texel_at(piece.address + y * ROW_STEP + lane);
}

// The index in the kernel's buffer of a brick's word for the current bit plane.
fn word_of(piece: Piece, y: u32, brick: u32) -> u32 {
    return piece.offset + (y - piece.top) * piece.pitch + brick * u32(PLANES) + current_plane;
}

// A lane's four bricks. The halo pushes their cells along, so they start in `texel` and end in the
// `following` one.
fn bricks_of(texel: vec4u, following: vec4u) -> vec4u {
    let cells = (texel >> HALO_BITS) | (following << (32u - HALO_BITS));
    var bricks = vec4u(0u);
    for (var component = 0u; component < 4u; component++) {
        var bits = (vec4u(cells[component]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
        bits = (bits | (bits << vec4u(12u))) & vec4u(0x000f000fu);
        bits = (bits | (bits << vec4u(6u))) & vec4u(0x03030303u);
        bits = (bits | (bits << vec4u(3u))) & vec4u(0x11111111u);
        bricks |= bits << vec4u(component);
    }
    return bricks;
}

// A texel as it is stored: `cells` moved up past the halo, behind the last cells of the lane
// `before`.
fn with_halo(cells: vec4u, before: vec4u) -> vec4u {
    return (cells << HALO_BITS) | (before >> (32u - HALO_BITS));
}

// A mask of the cells in a lane's four bricks whose column is below `end`.
fn cells_below(end: u32, lane: u32) -> vec4u {
    let count = vec4u(clamp(i32(end) - i32(lane) * 128 - vec4i(0, 32, 64, 96), vec4i(0), vec4i(32)));
    return select((vec4u(1u) << count) - 1u, vec4u(~0u), count == vec4u(32u));
}

// A mask of the cells in a lane's four bricks that lie within the piece's columns.
fn within(piece: Piece, lane: u32) -> vec4u {
    return cells_below(piece.right, lane) & ~cells_below(piece.left, lane);
}
