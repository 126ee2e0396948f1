// Compares the two buffers after a pass, to learn which bands of a tile may sleep. One
// workgroup takes one layer of one of the strips that the pass took.

// Twin of `Activity` in src/engine/tiles/store.rs.
struct Activity {
    occupied: atomic<u32>,
    changed: atomic<u32>,
    changed_west: atomic<u32>,
    changed_east: atomic<u32>,
}

@group(0) @binding(1) var<storage, read_write> found: array<Activity>;
@group(0) @binding(2) var before: texture_2d<u32>;
@group(0) @binding(3) var after: texture_2d<u32>;

@compute @workgroup_size(SURVEYORS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) surveyor: u32) {
    let strip = strips[group.x];
    layer_in_hand = group.y;
    var bands = vec4u(0u);
    for (var index = u32(strip.top) * LANES + surveyor; index < u32(strip.top + strip.rows) * LANES; index += SURVEYORS) {
        let y = index / LANES;
        let lane = index % LANES;
        let texel = texel_at(strip.own.level + y * ROW_STEP + lane);
        let cells = textureLoad(after, texel, 0);
        let changed = any(cells != textureLoad(before, texel, 0));
        let start = i32(lane) * 128 - HALO;
        let near_west = start < REACH;
        let near_east = start + 128 > strip.width - REACH;
        bands |= vec4u(vec4(any(cells != vec4u(0u)), changed, changed && near_west, changed && near_east)) << vec4u(y / BAND);
    }
    if any(bands != vec4u(0u)) {
        atomicOr(&found[strip.task].occupied, bands.x);
        atomicOr(&found[strip.task].changed, bands.y);
        atomicOr(&found[strip.task].changed_west, bands.z);
        atomicOr(&found[strip.task].changed_east, bands.w);
    }
}
