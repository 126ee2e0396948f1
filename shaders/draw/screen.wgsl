// Colours the window's pixels from the density map. src/render/live/painter.rs supplies the
// constants, so that whatever is switched off costs nothing. The colours' twin, for pictures, is
// src/render/palette.rs.

// Twin of `Look` in painter.rs.
struct Look {
    // Where pixel (0, 0) lies in the map, in blocks, and within its cell, in pixels.
    map_origin: vec2f,
    cell_origin: vec2f,
    // The blocks in use, and the reciprocal of the texture's size.
    map_size: vec2f,
    texel: vec2f,
    block_pixels: f32,
    cell_pixels: f32,
    line_strength: f32,
    faintest: vec4f,
    dead: vec4f,
    live: vec4f,
    lines: vec4f,
    trail: vec4f,
    // The colour of each state, in a word.
    states: array<vec4u, 64>,
}

@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var map: texture_2d<f32>;
@group(0) @binding(2) var trails: texture_2d<f32>;
@group(0) @binding(3) var smooth_sampler: sampler;

// How far from dead to live a block's colour is. Even the emptiest block stands out.
fn brightness(shade: f32) -> f32 {
    if !IS_DENSITY {
        return shade;
    }
    return look.faintest.x * min(shade * 128.0, 1.0) + (1.0 - look.faintest.x) * sqrt(shade * sqrt(shade));
}

// The middle of the hexagon that holds a place, and the way to its edge. Hexagons keep their cells'
// places on the square grid, so they lean, and touch all neighbours but the north-east and south-west.
fn nearest_hexagon(place: vec2f) -> vec3f {
    let first = floor(place - 0.5) + 0.5;
    let dx = place.x - first.x - vec4f(0.0, 1.0, 0.0, 1.0);
    let dy = place.y - first.y - vec4f(0.0, 0.0, 1.0, 1.0);
    let squares = dx * dx + dy * dy - dx * dy;
    let nearer = min(squares.xz, squares.yw);
    let farther = max(squares.xz, squares.yw);
    let is_lower = nearer.y < nearer.x;
    let is_right = select(squares.y < squares.x, squares.w < squares.z, is_lower);
    let second = min(max(nearer.x, nearer.y), min(farther.x, farther.y));
    return vec3f(first + vec2f(vec2(is_right, is_lower)), (second - min(nearer.x, nearer.y)) / 2.0);
}

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var place = look.map_origin + position.xy / look.block_pixels;
    var is_on_line = any(fract((look.cell_origin + position.xy) / look.cell_pixels) * look.cell_pixels < vec2f(1.0));
    if IS_HEXAGONAL {
        let hexagon = nearest_hexagon(place);
        place = hexagon.xy;
        is_on_line = hexagon.z * look.cell_pixels < 0.5;
    }
    // Blocks are blended only within half a pixel of their edges, which keeps them crisp and still.
    let edge = round(place);
    let blended = edge + clamp((place - edge) * max(look.block_pixels, 1.0), vec2f(-0.5), vec2f(0.5));
    let is_known = f32(all(place >= vec2f(0.0)) && all(place <= look.map_size));
    var shade: f32;
    if IS_BLENDED {
        shade = textureSampleLevel(map, smooth_sampler, blended * look.texel, 0.0).x * is_known;
    } else {
        shade = textureLoad(map, vec2i(clamp(place, vec2f(0.0), look.map_size)), 0).x * is_known;
    }

    var ground = look.dead.rgb;
    if HAS_TRAILS {
        let trail = textureSampleLevel(trails, smooth_sampler, blended * look.texel, 0.0).x * is_known;
        ground = mix(ground, look.trail.rgb, brightness(max(trail - shade, 0.0)));
    }
    var colour = mix(ground, look.live.rgb, brightness(shade));
    if HAS_STATES {
        let state = (256u - u32(round(shade * 255.0))) % 256u;
        colour = unpack4x8unorm(look.states[state / 4u][state % 4u]).rgb;
    }
    if HAS_LINES {
        colour = mix(colour, look.lines.rgb, look.line_strength * f32(is_on_line));
    }
    return vec4f(colour, 1.0);
}
