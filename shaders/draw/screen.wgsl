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
    // The dying states, less one.
    dying_span: f32,
    faintest: vec4f,
    dead: vec4f,
    live: vec4f,
    first_dying: vec4f,
    last_dying: vec4f,
    lines: vec4f,
    trail: vec4f,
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

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let place = look.map_origin + position.xy / look.block_pixels;
    // Blocks are blended only within half a pixel of their edges, which keeps them crisp and still.
    let edge = round(place);
    let blended = edge + clamp((place - edge) * max(look.block_pixels, 1.0), vec2f(-0.5), vec2f(0.5));
    let is_known = f32(all(place >= vec2f(0.0)) && all(place < look.map_size));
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
        let age = 254.0 - round(shade * 255.0);
        let dying = mix(look.first_dying.rgb, look.last_dying.rgb, age / look.dying_span);
        colour = select(colour, dying, age >= 0.0 && shade > 0.0);
    }
    if HAS_LINES {
        let within = fract((look.cell_origin + position.xy) / look.cell_pixels) * look.cell_pixels;
        colour = mix(colour, look.lines.rgb, look.line_strength * f32(any(within < vec2f(1.0))));
    }
    return vec4f(colour, 1.0);
}
