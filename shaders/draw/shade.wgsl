// Turns a density map into one byte for each block, which says how bright it is.

// Twin of `Shading` in src/render/live/shades.rs.
struct Shading {
    // The map's groups of four blocks, across and down.
    groups: vec2u,
    // The words in a row of `shades`.
    stride: u32,
    is_in_bytes: u32,
    // What one cell adds to a block's byte, or 0 where blocks are single cells.
    weight: vec4f,
}

// Enough to outlast a sampler that blends in 8 bits.
const LEAST_SHADE = 6.0;

@group(0) @binding(0) var<uniform> shading: Shading;
// Laid out as `DeviceMap` in src/engine/density.rs says.
@group(0) @binding(1) var<storage, read> map: array<u32>;
@group(0) @binding(2) var<storage, read_write> shades: array<u32>;

fn values_of(group: u32) -> vec4u {
    if shading.is_in_bytes != 0u {
        return (vec4u(map[group]) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
    }
    return vec4u(map[4u * group], map[4u * group + 1u], map[4u * group + 2u], map[4u * group + 3u]);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var values = vec4u(0u);
    if id.x < shading.groups.x {
        values = values_of(id.y * shading.groups.x + id.x);
    }
    // Single cells count down from 255, so that blending live and dead gives cover.
    let counted = vec4u(clamp(round(vec4f(values) * shading.weight), vec4f(LEAST_SHADE), vec4f(255.0)));
    let shade = select(vec4u(0u), select(counted, 256u - values, shading.weight.x == 0.0), values != vec4u(0u));
    shades[id.y * shading.stride + id.x] = dot(shade, vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
}
