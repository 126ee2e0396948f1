// Compares the two buffers after a pass, to learn which bands of a tile may sleep.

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

@compute @workgroup_size(VISITORS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) visitor: u32) {
    let piece = pieces[group.x];
    var bands = vec4u(0u);
    for (var index = piece.top * LANES + visitor; index < piece.bottom * LANES; index += VISITORS) {
        let y = index / LANES;
        let lane = index % LANES;
        let cells = textureLoad(after, texel_of(piece, y, lane), 0);
        let changed = any(cells != textureLoad(before, texel_of(piece, y, lane), 0));
        let start = i32(lane) * 128 - HALO;
        let near_west = start < REACH;
        let near_east = start + 128 > i32(piece.right) - REACH;
        bands |= vec4u(vec4(any(cells != vec4u(0u)), changed, changed && near_west, changed && near_east)) << vec4u(y / BAND);
    }
    let slot = piece.offset;
    atomicOr(&found[slot].occupied, bands.x);
    atomicOr(&found[slot].changed, bands.y);
    atomicOr(&found[slot].changed_west, bands.z);
    atomicOr(&found[slot].changed_east, bands.w);
}
