// The render pass that reads the simulation's own textures, and counts their cells in blocks.
//
// Each piece of the grid is drawn as one rectangle of the density map. A fragment takes four
// blocks side by side, one for each channel, and pieces that share a block are added by blending.
// `count` comes from density-tiles.wgsl or density-cells.wgsl. The Rust side is
// src/render/live/gather.rs.

// Twin of `Instance` in gather.rs. Cells are counted from the piece's anchor.
struct Piece {
    // Its rectangle in clip space.
    @location(0) @interpolate(flat) corners: vec4f,
    // Its cells: left, top, right and bottom.
    @location(1) @interpolate(flat) cells: vec4i,
    // The first block that it touches, and the cell at which that block ends.
    @location(2) @interpolate(flat) first: vec4i,
    // A block's side, and what `count` needs to find the cells.
    @location(3) @interpolate(flat) side_and_place: vec2u,
    // What one cell adds to a block's byte.
    @location(4) @interpolate(flat) weight: f32,
}

struct Fragment {
    @builtin(position) position: vec4f,
    @location(1) @interpolate(flat) cells: vec4i,
    @location(2) @interpolate(flat) first: vec4i,
    @location(3) @interpolate(flat) side_and_place: vec2u,
    @location(4) @interpolate(flat) weight: f32,
}

// Enough to outlast a sampler that blends in 8 bits.
const LEAST_SHADE = 6.0;

@group(0) @binding(0) var current: texture_2d<u32>;

@vertex
fn corner(@builtin(vertex_index) index: u32, piece: Piece) -> Fragment {
    let at = select(piece.corners.xy, piece.corners.zw, (vec2u(index) & vec2u(1u, 2u)) != vec2u(0u));
    return Fragment(vec4f(at, 0.0, 1.0), piece.cells, piece.first, piece.side_and_place, piece.weight);
}

@fragment
fn paint(piece: Fragment) -> @location(0) vec4f {
    let side = i32(piece.side_and_place.x);
    let start = piece.first.zw + (vec2i(piece.position.xy) * vec2i(4, 1) - piece.first.xy - 1) * side;
    let edges = clamp(start.x + vec4i(0, 1, 2, 3) * side, piece.cells.xxxx, piece.cells.zzzz);
    let end = clamp(start.x + 4 * side, piece.cells.x, piece.cells.z);
    let rows = clamp(start.y + vec2i(0, side), piece.cells.yy, piece.cells.ww);
    let found = vec4f(count(piece.side_and_place.y, edges, end, rows, side == 1));
    // Twin of `shade` in gather.rs.
    let shade = select(max(round(found * piece.weight), vec4f(LEAST_SHADE)), 256.0 - found, side == 1);
    return select(vec4f(0.0), shade / 255.0, found > vec4f(0.0));
}
