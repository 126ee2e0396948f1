// The textbook kernel (`--engine gpu-cell`): one cell per texel, one invocation per cell, one
// generation per pass. Read this one first.
//
// Its Rust side is `src/engine/gpu/cell/`.

// Twin of `CellSettings` in settings.rs.
struct CellSettings {
    // One bit for each 3×3 block: is its middle cell live next?
    rule: array<vec4u, 4>,
    size: vec2i,
    states: u32,
    edges: u32,
    // How far cells move along the top and bottom edges (x) or the sides (y) as they cross them.
    shift: vec2i,
    // Whether crossing the top and bottom edges mirrors x, and crossing the sides mirrors y.
    mirror: vec2u,
}

const DEAD = 0u;
const JOINED = 1u;
const SPHERE = 2u;

@group(0) @binding(0) var current: texture_2d<u32>;
@group(0) @binding(1) var next: texture_storage_2d<r32uint, write>;
@group(0) @binding(2) var<uniform> settings: CellSettings;

// Cells fill the texture in reading order, so that a grid may be wider or taller than a texture.
// The texture's width is a power of two.
fn texel_of(cell: vec2i) -> vec2u {
    let index = u32(cell.y * settings.size.x + cell.x);
    let width = textureDimensions(current).x;
    return vec2u(index & (width - 1u), index >> firstTrailingBit(width));
}

// The cell that is seen at a place up to one step beyond the edges.
// Twin of `FiniteGrid::resolve` in src/life/universe.rs.
fn resolve(place: vec2i) -> vec2i {
    let size = settings.size;
    let nearest = clamp(place, vec2i(0), size - 1);
    let crossed = place - nearest;
    let mirrored = (crossed.yx != vec2i(0)) & (settings.mirror != vec2u(0u));
    if settings.edges == SPHERE || all(mirrored) {
        // A corner of a sphere or a cross-surface is its own neighbour.
        return select(nearest, nearest.yx, (crossed.x == 0) != (crossed.y == 0));
    }
    var seen = select(place + crossed.yx * settings.shift, size - 1 - place - settings.shift, mirrored);
    seen += select(vec2i(0), size, seen < vec2i(0));
    return seen - select(vec2i(0), size, seen >= size);
}

fn is_live(place: vec2i) -> bool {
    let inside = all(place >= vec2i(0)) && all(place < settings.size);
    let state = textureLoad(current, texel_of(resolve(place)), 0).x;
    return state == 1u && (inside || settings.edges != DEAD);
}

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = i32(id.y * textureDimensions(current).x + id.x);
    let cell = vec2i(index % settings.size.x, index / settings.size.x);
    if cell.y >= settings.size.y {
        return;
    }

    var block = 0u;
    for (var dy = -1; dy <= 1; dy++) {
        for (var dx = -1; dx <= 1; dx++) {
            block = (block << 1u) | u32(is_live(cell + vec2i(dx, dy)));
        }
    }
    let lives = ((settings.rule[block / 128u][block / 32u % 4u] >> (block % 32u)) & 1u) == 1u;

    // Under a Generations rule a cell that fails to survive ages until it is dead.
    let state = textureLoad(current, id.xy, 0).x;
    let aged = select(state + 1u, 0u, state == 0u || state + 1u == settings.states);
    textureStore(next, id.xy, vec4u(select(aged, 1u, lives && state <= 1u)));
}
