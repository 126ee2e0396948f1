// The textbook kernel, `--engine gpu-cell`: each texel holds one cell, each invocation computes one
// cell, and each dispatch advances one generation. The host swaps `current` and `next` between
// dispatches. Its Rust side is src/engine/gpu/cell/.
//
// It is examples/ping_pong.wgsl with two additions: the rule is a lookup table, and the grid's edges
// can be joined in several ways.

@group(0) @binding(0) var current: texture_2d<u32>;
@group(0) @binding(1) var next: texture_storage_2d<r32uint, write>;
@group(0) @binding(2) var<uniform> settings: CellSettings;

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    // The cell that this texel holds: the inverse of `texel_of`.
    let index = i32(id.y * textureDimensions(current).x + id.x);
    let cell = vec2i(index % settings.size.x, index / settings.size.x);
    if cell.y >= settings.size.y {
        return;
    }

    // The rule. The cell and its eight neighbours make a number of nine bits, and that bit of the
    // table says whether the cell is live in the next generation.
    var block = 0u;
    for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
            block = (block << 1u) | u32(is_live(cell + vec2i(dx, dy)));
        }
    }
    let lives = ((settings.rule[block / 128u][block / 32u % 4u] >> (block % 32u)) & 1u) == 1u;

    // With two states, `aged` is always 0. Under a Generations rule, a cell that fails to survive
    // counts up through the states above 1, and can be born again only once it is back at 0.
    let state = textureLoad(current, id.xy, 0).x;
    let aged = select(state + 1u, 0u, state == 0u || state + 1u == settings.states);
    textureStore(next, id.xy, vec4u(select(aged, 1u, lives && state <= 1u)));
}

// Whether the cell at `position` is live. The position may be one step outside the grid.
fn is_live(position: vec2i) -> bool {
    let inside = all(position >= vec2i(0)) && all(position < settings.size);
    let state = textureLoad(current, texel_of(resolve(position)), 0).x;
    return state == 1u && (inside || settings.edges != DEAD);
}

// Cells fill the texture in reading order, whatever the grid's shape, so that a grid may be wider
// or taller than the largest texture. The texture's width is a power of two.
fn texel_of(cell: vec2i) -> vec2u {
    let index = u32(cell.y * settings.size.x + cell.x);
    let width = textureDimensions(current).x;
    return vec2u(index & (width - 1u), index >> firstTrailingBit(width));
}

// Must match `CellSettings` in src/engine/gpu/cell/settings.rs.
struct CellSettings {
    // 512 bits, one for each possible 3×3 block of cells.
    rule: array<vec4u, 4>,
    size: vec2i,
    states: u32,
    // DEAD, JOINED or SPHERE.
    edges: u32,
    // How far a cell slides along the top and bottom edges (x), or the sides (y), as it crosses.
    shift: vec2i,
    // Whether crossing the top or bottom mirrors x, and whether crossing a side mirrors y.
    mirror: vec2u,
}

// Everything outside the grid is dead.
const DEAD = 0u;
// Opposite edges meet: a torus, or with `mirror` a Klein bottle or a cross-surface.
const JOINED = 1u;
// The top edge meets the left, and the bottom edge meets the right.
const SPHERE = 2u;

// Follows the joined edges from a position up to one step outside the grid to the cell that it
// stands for. Must match `FiniteGrid::resolve` in src/life/universe/.
fn resolve(position: vec2i) -> vec2i {
    let size = settings.size;
    let nearest = clamp(position, vec2i(0), size - 1);
    let crossed = position - nearest;
    let mirrored = (crossed.yx != vec2i(0)) & (settings.mirror != vec2u(0u));
    if settings.edges == SPHERE || all(mirrored) {
        // Crossing one edge of a sphere swaps x and y. A corner of a sphere or of a cross-surface
        // is its own diagonal neighbour.
        return select(nearest, nearest.yx, (crossed.x == 0) != (crossed.y == 0));
    }
    var cell = select(position + crossed.yx * settings.shift, size - 1 - position - settings.shift, mirrored);
    // Wrap around, with no division.
    cell += select(vec2i(0), size, cell < vec2i(0));
    return cell - select(vec2i(0), size, cell >= size);
}
