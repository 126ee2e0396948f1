// What each block of a density map has lately done. The twin for pictures is `Afterimage::take` in
// src/render/afterimage.rs, which explains it.

// Twin of `Toning` in src/render/live/toning.rs.
struct Toning {
    // Block b lay at ((b << finer) + offset) >> coarser in the map before, which had `old_size`.
    offset: vec2i,
    old_size: vec2i,
    finer: u32,
    coarser: u32,
    size: vec2u,
    groups_in_row: u32,
    elapsed: u32,
    ends_odd: u32,
    weight: f32,
    trail_kept: f32,
    // The reciprocal of a block's side.
    per_side: f32,
    faintest: f32,
    // 1 with trails, and else 0.
    trail_gain: f32,
    // The colour of each tone, in a word.
    colours: array<vec4u, 64>,
}

const UNIT_HEAT = 16384.0;

@group(0) @binding(0) var<uniform> toning: Toning;
// Laid out as `DeviceMap` in src/engine/density.rs says.
@group(0) @binding(1) var<storage, read> map: array<u32>;
// A texel is a `Trace`: the counts at the last even and odd generation, the heat or age, and the trail.
@group(0) @binding(2) var old_traces: texture_2d<u32>;

fn count_of(block: vec2u) -> u32 {
    if IS_IN_BYTES {
        return (map[block.y * toning.groups_in_row + block.x / 4u] >> (8u * (block.x % 4u))) & 0xffu;
    }
    return map[4u * block.y * toning.groups_in_row + block.x];
}

fn old_trace(place: vec2i) -> vec4u {
    let is_known = all(place >= vec2i(0)) && all(place < toning.old_size);
    return select(vec4u(0u), textureLoad(old_traces, select(vec2i(0), place, is_known), 0), is_known);
}

// Heat, age and trail outlast a zoom. Counts of other blocks say nothing of these.
fn inherited(block: vec2u) -> vec4u {
    let place = (vec2i(block << vec2u(toning.finer)) + toning.offset) >> vec2u(toning.coarser);
    if !HAS_ZOOMED {
        return old_trace(place);
    }
    let half = i32((1u << toning.finer) / 2u);
    let upper = max(old_trace(place), old_trace(place + vec2i(half, 0)));
    let lower = max(old_trace(place + vec2i(0, half)), old_trace(place + vec2i(half)));
    return vec4u(0u, 0u, max(upper, lower).zw);
}

fn trace_of(block: vec2u, count: u32) -> vec4u {
    let old = inherited(block);
    let is_odd = toning.ends_odd != 0u;
    let now = (count & 0x7fffu) + 1u;
    let before = select(old.x, old.y, is_odd);
    let ahead = (now - before) & 0x7fffu;
    let change = min(ahead, 0x8000u - ahead);

    var heat_or_age: u32;
    if IS_BY_AGE {
        let is_near = toning.per_side == 1.0;
        let is_new = old.z == 0u || (!is_near && before != 0u && change != 0u);
        heat_or_age = select(min(old.z + toning.elapsed, 0xffffu), 1u, is_new);
        heat_or_age = select(heat_or_age, 0xffffu, all(old.xyz == vec3u(0u)));
        heat_or_age = select(heat_or_age, 0u, is_near && count == 0u);
    } else {
        let heat = clamp(f32(change) * toning.per_side, 0.004 * f32(min(change, 1u)), 3.9) * UNIT_HEAT;
        heat_or_age = select(u32(f32(old.z) + (heat - f32(old.z)) * toning.weight), old.z, before == 0u);
    }
    let counts = select(vec2u(now, old.y), vec2u(old.x, now), is_odd);
    return vec4u(counts, heat_or_age, u32(f32(old.w) * toning.trail_kept));
}
