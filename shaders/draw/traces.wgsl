// Updates each block's history from a new density map: its heat or age, and its trail. Heat is a
// moving average of how much the block's population changes between generations of the same parity.
// `ActivityBuffer::update` in src/render/activity.rs does the same on the CPU.
//
// src/render/live/colour_pass.rs prepends the constants IS_IN_BYTES, HAS_ZOOMED, IS_BY_ACTIVITY and
// IS_BY_AGE.

// Must match `ColourUniforms` in colour_pass.rs.
struct Uniforms {
    // Block b was at ((b << finer) + offset) >> coarser in the previous map, of size `old_size`.
    offset: vec2i,
    old_size: vec2i,
    finer: u32,
    coarser: u32,
    // The size of this map in blocks, and the number of groups of four blocks in a row.
    size: vec2u,
    groups_in_row: u32,
    // The generations since the previous map, and whether this one's is odd.
    elapsed: u32,
    ends_odd: u32,
    // The weight of the newest change in the moving average of the heat.
    weight: f32,
    // The factor by which trails fade.
    trail_kept: f32,
    // The reciprocal of a block's width in cells.
    inverse_side: f32,
    // The brightness of a block with only one live cell.
    faintest: f32,
    // 1 if trails are on, and otherwise 0.
    trail_gain: f32,
    // If the map has colours: the word at which they start, and the words that each block's takes.
    colours_start: u32,
    words_per_colour: u32,
    // The colour of each of the 256 tones, packed as RGBA8.
    colours: array<vec4u, 64>,
}

// The stored heat of a block whose population keeps changing by the length of its side.
const UNIT_HEAT = 16384.0;

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
// The density map: a byte for each block if IS_IN_BYTES, and otherwise a word.
@group(0) @binding(1) var<storage, read> map: array<u32>;
// Each block's history. x and y are its counts at the last even and odd generation, as 1 + their
// low 15 bits, or 0 if unknown. z is the heat or age, and w the trail.
@group(0) @binding(2) var old_history: texture_2d<u32>;

fn count_of(block: vec2u) -> u32 {
    if IS_IN_BYTES {
        return (map[block.y * uniforms.groups_in_row + block.x / 4u] >> (8u * (block.x % 4u))) & 0xffu;
    }
    return map[4u * block.y * uniforms.groups_in_row + block.x];
}

fn old_history_at(place: vec2i) -> vec4u {
    let is_known = all(place >= vec2i(0)) && all(place < uniforms.old_size);
    return select(vec4u(0u), textureLoad(old_history, select(vec2i(0), place, is_known), 0), is_known);
}

// The history that a block takes over from the previous map. After a zoom, the heat, age and trail
// carry over. The counts do not, because they were of blocks of another size.
fn inherited(block: vec2u) -> vec4u {
    let place = (vec2i(block << vec2u(uniforms.finer)) + uniforms.offset) >> vec2u(uniforms.coarser);
    if !HAS_ZOOMED {
        return old_history_at(place);
    }
    let half = i32((1u << uniforms.finer) / 2u);
    let upper = max(old_history_at(place), old_history_at(place + vec2i(half, 0)));
    let lower = max(old_history_at(place + vec2i(0, half)), old_history_at(place + vec2i(half)));
    return vec4u(0u, 0u, max(upper, lower).zw);
}

// The history of `block`, updated with its new `count`.
fn updated_history(block: vec2u, count: u32) -> vec4u {
    let old = inherited(block);
    let is_odd = uniforms.ends_odd != 0u;
    let now = (count & 0x7fffu) + 1u;
    let before = select(old.x, old.y, is_odd);
    // Counts are stored modulo 2^15, so the change is the shorter way round.
    let ahead = (now - before) & 0x7fffu;
    let change = min(ahead, 0x8000u - ahead);

    var heat_or_age: u32;
    if IS_BY_AGE {
        let is_single_cell = uniforms.inverse_side == 1.0;
        let is_new = old.z == 0u || (!is_single_cell && before != 0u && change != 0u);
        heat_or_age = select(min(old.z + uniforms.elapsed, 0xffffu), 1u, is_new);
        heat_or_age = select(heat_or_age, 0xffffu, all(old.xyz == vec3u(0u)));
        heat_or_age = select(heat_or_age, 0u, is_single_cell && count == 0u);
    } else {
        let heat = clamp(f32(change) * uniforms.inverse_side, 0.004 * f32(min(change, 1u)), 3.9) * UNIT_HEAT;
        heat_or_age = select(u32(f32(old.z) + (heat - f32(old.z)) * uniforms.weight), old.z, before == 0u);
    }
    let counts = select(vec2u(now, old.y), vec2u(old.x, now), is_odd);
    return vec4u(counts, heat_or_age, u32(f32(old.w) * uniforms.trail_kept));
}
