// Fills the canvas from the texture of block colours, and adds glow and grid lines.
//
// src/render/live/painter.rs prepends the constants HAS_GLOW, HAS_LINES, IS_BLENDED and
// IS_HEXAGONAL, so a feature that is switched off costs nothing.

// Must match `ScreenUniforms` in painter.rs.
struct Screen {
    // The position of pixel (0, 0) in the map, in blocks.
    map_origin: vec2f,
    // The offset to pixel (0, 0) from a crossing of bold grid lines, in pixels.
    lines_origin: vec2f,
    // The size of the map in blocks, less one half.
    map_size: vec2f,
    // The reciprocal of the texture's size.
    texel: vec2f,
    // The widths of a block and of a cell, in pixels.
    block_pixels: f32,
    cell_pixels: f32,
    line_strength: f32,
    // The cells from one bold grid line to the next, or 0 if there are none.
    bold_every: f32,
    dead: vec4f,
    lines: vec4f,
    bold_lines: vec4f,
    // The colour of each of the 256 tones, packed as RGBA8.
    ramp: array<vec4u, 64>,
}

@group(0) @binding(0) var<uniform> screen: Screen;
@group(0) @binding(1) var colours: texture_2d<f32>;
@group(0) @binding(2) var halo: texture_2d<f32>;
@group(0) @binding(3) var smooth_sampler: sampler;

// Returns the centre of the hexagon that holds `place` in `xy`, and the distance to its edge in
// `z`. Cells keep their positions on the square grid, so the hexagons are sheared. Each touches all
// its Moore neighbours except the north-east and the south-west.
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
    let past_bold = cell - screen.bold_every * floor(cell / max(screen.bold_every, 1.0));
    var is_on_line = any(are_on_lines);
    var is_bold = screen.bold_every > 0.0 && any(are_on_lines & (past_bold < vec2f(0.5)));
    if IS_HEXAGONAL {
        let hexagon = nearest_hexagon(place);
        place = hexagon.xy;
        is_on_line = hexagon.z * screen.cell_pixels < 0.5;
        is_bold = false;
    }
    let is_known = all(place >= vec2f(0.0)) && all(place <= screen.map_size);
    var block: vec4f;
    if IS_BLENDED {
        // Blend blocks only within half a pixel of their edges. They stay sharp, and do not shimmer
        // as the camera moves.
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
