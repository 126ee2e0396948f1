// What the kernels that visit pieces of tiles share: one workgroup takes one piece, and its
// invocations take the rows in turn. strip.wgsl explains the layout of a tile.

// Twin of `PieceRecord` in src/engine/gpu/pieces.rs.
struct Piece {
    // The tile's top-left cell in the universe, as 64-bit numbers.
    x: vec2u,
    y: vec2u,
    // Where the tile lies in its texture, as `x | y << 16`.
    place: u32,
    top: u32,
    bottom: u32,
    left: u32,
    right: u32,
    // Where the piece's share of the kernel's buffer starts.
    offset: u32,
    // Where that holds rows: the words from one to the next, and the bricks of 32 cells in each.
    pitch: u32,
    bricks: u32,
}

const VISITORS = 32u;
const HALO_BITS = vec4u(u32(HALO) / 4u);

@group(0) @binding(0) var<storage, read> pieces: array<Piece>;

fn texel_of(piece: Piece, y: u32, lane: u32) -> vec2u {
    return texel_at(piece.place + y * ROW_STEP + lane);
}

// Where the layer in hand of a brick lies in the kernel's buffer.
fn word_of(piece: Piece, y: u32, brick: u32) -> u32 {
    return piece.offset + (y - piece.top) * piece.pitch + brick * u32(LAYERS) + layer_in_hand;
}

// Four bricks of 32 cells in natural order, from the texel that starts with their halo and the next.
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

// The 128 cells of four bricks in a texel's order, with no room yet for the halo.
fn interleaved(bricks: vec4u) -> vec4u {
    var cells = vec4u(0u);
    for (var brick = 0u; brick < 4u; brick++) {
        var bits = (vec4u(bricks[brick]) >> vec4u(0u, 1u, 2u, 3u)) & vec4u(0x11111111u);
        bits = (bits | (bits >> vec4u(3u))) & vec4u(0x03030303u);
        bits = (bits | (bits >> vec4u(6u))) & vec4u(0x000f000fu);
        bits = (bits | (bits >> vec4u(12u))) & vec4u(0xffu);
        cells |= bits << vec4u(8u * brick);
    }
    return cells;
}

// The texel that holds most of `cells` and the end of those before them.
fn with_halo(cells: vec4u, before: vec4u) -> vec4u {
    return (cells << HALO_BITS) | (before >> (32u - HALO_BITS));
}

fn cells_below(end: u32, lane: u32) -> vec4u {
    let count = vec4u(clamp(i32(end) - i32(lane) * 128 - vec4i(0, 32, 64, 96), vec4i(0), vec4i(32)));
    return select((vec4u(1u) << count) - 1u, vec4u(~0u), count == vec4u(32u));
}

// The cells of this lane's four bricks that lie within the piece.
fn within(piece: Piece, lane: u32) -> vec4u {
    return cells_below(piece.right, lane) & ~cells_below(piece.left, lane);
}
