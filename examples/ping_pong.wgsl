// Conway's Game of Life with one cell in each texel: 1 is live, and 0 is dead.

@group(0) @binding(0) var current: texture_2d<u32>;
@group(0) @binding(1) var next: texture_storage_2d<r32uint, write>;

// Computes one cell of the next generation. The grid is a torus: its opposite edges are joined.
@compute @workgroup_size(8, 8)
fn next_generation(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(current);
    if any(id.xy >= size) {
        return;
    }
    let is_live = textureLoad(current, id.xy, 0).x == 1u;
    var neighbours = 0u;
    for (var dy = 0u; dy < 3u; dy++) {
        for (var dx = 0u; dx < 3u; dx++) {
            if dx != 1u || dy != 1u {
                // Adding `size` keeps the coordinates from going below zero.
                neighbours += textureLoad(current, (id.xy + size + vec2u(dx, dy) - 1u) % size, 0).x;
            }
        }
    }
    let will_live = neighbours == 3u || (is_live && neighbours == 2u);
    textureStore(next, id.xy, vec4u(u32(will_live)));
}

// The side of a cell in the picture. The host sets it.
override PIXELS_PER_CELL: u32;

// One triangle that covers the whole picture: (-1, -1), (3, -1) and (-1, 3).
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(f32(corner & 1u) * 4.0 - 1.0, f32(corner >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// Colours one pixel by the cell that it lies in.
@fragment
fn paint(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let is_live = textureLoad(current, vec2u(pixel.xy) / PIXELS_PER_CELL, 0).x == 1u;
    return select(vec4f(0.05, 0.06, 0.1, 1.0), vec4f(1.0, 0.85, 0.4, 1.0), is_live);
}
