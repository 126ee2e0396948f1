// Fills the window's pixels from the blocks' colours. src/render/live/painter.rs supplies the
// constants, so that whatever is switched off costs nothing.

// Twin of `ScreenSettings` in painter.rs.
struct Screen {
    // Where pixel (0, 0) lies in the map, in blocks, and within its ten by ten cells, in pixels.
    map_origin: vec2f,
    lines_origin: vec2f,
    // The blocks in use, and the reciprocal of the texture's size.
    map_size: vec2f,
    texel: vec2f,
    block_pixels: f32,
    cell_pixels: f32,
    line_strength: f32,
    dead: vec4f,
    lines: vec4f,
    bold_lines: vec4f,
    // The colour of each tone, in a word.
    ramp: array<vec4u, 64>,
}

@group(0) @binding(0) var<uniform> screen: Screen;
@group(0) @binding(1) var colours: texture_2d<f32>;
@group(0) @binding(2) var halo: texture_2d<f32>;
@group(0) @binding(3) var smooth_sampler: sampler;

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
    let exact = screen.map_origin + position.xy / screen.block_pixels;
    var place = exact;
    let cell = (screen.lines_origin + position.xy) / screen.cell_pixels;
    let are_on_lines = fract(cell) * screen.cell_pixels < vec2f(1.0);
    let are_tenths = fract(0.1 * cell) < vec2f(0.05);
    var is_on_line = any(are_on_lines);
    var is_bold = any(are_on_lines & are_tenths);
    if IS_HEXAGONAL {
        let hexagon = nearest_hexagon(place);
        place = hexagon.xy;
        is_on_line = hexagon.z * screen.cell_pixels < 0.5;
        is_bold = false;
    }
    let is_known = all(place >= vec2f(0.0)) && all(place <= screen.map_size);
    var block: vec4f;
    if IS_BLENDED {
        // Blocks are blended only within half a pixel of their edges, which keeps them crisp and still.
        let edge = round(place);
        let blended = edge + clamp((place - edge) * max(screen.block_pixels, 1.0), vec2f(-0.5), vec2f(0.5));
        block = textureSampleLevel(colours, smooth_sampler, min(blended, screen.map_size) * screen.texel, 0.0);
    } else {
        block = textureLoad(colours, vec2i(clamp(place, vec2f(0.0), screen.map_size)), 0);
    }

    var colour = block.rgb;
    if HAS_GLOW {
        let within = min(exact, screen.map_size - 0.5) * screen.texel;
        let least = textureSampleLevel(halo, smooth_sampler, within, 0.0).r;
        let tone = u32(least * 250.0 + 0.5);
        colour = select(colour, unpack4x8unorm(screen.ramp[tone / 4u][tone % 4u]).rgb, least > block.a);
    }
    colour = select(screen.dead.rgb, colour, is_known);
    if HAS_LINES {
        let line = select(screen.lines, screen.bold_lines, is_bold);
        colour = mix(colour, line.rgb, screen.line_strength * f32(is_on_line));
    }
    return vec4f(colour, 1.0);
}
