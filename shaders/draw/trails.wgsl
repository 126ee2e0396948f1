// Keeps the brightest that each block has lately been, fading.

// Twin of `TrailSettings` in src/render/live/painter.rs.
struct Settings {
    // Where this map's first block lay in the one before.
    offset: vec2i,
    // How many blocks that one had. Zero forgets it.
    size: vec2i,
    kept: vec4f,
}

@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var map: texture_2d<f32>;
@group(0) @binding(2) var before: texture_2d<f32>;

@fragment
fn paint(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let block = vec2i(position.xy);
    let old = block + settings.offset;
    let is_known = all(old >= vec2i(0)) && all(old < settings.size);
    let trail = select(0.0, textureLoad(before, old, 0).x, is_known);
    return vec4f(max(textureLoad(map, block, 0).x, trail * settings.kept.x - settings.kept.y));
}
