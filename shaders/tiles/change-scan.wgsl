// The change scan: compares a tile's two buffers after a pass, to find the parts that can be
// skipped from now on. It reports on *bands*, which are the tile's rows in up to 32 groups of BAND.
//
// It runs over the same strips as the pass did, and a workgroup takes one bit plane of one strip.

// One bit for each band of a tile. Must match `Activity` in src/engine/tiles/store.rs.
struct Activity {
    // The band has a cell that is not dead.
    occupied: atomic<u32>,
    // The band differs between the buffers.
    changed: atomic<u32>,
    // It differs within REACH cells of that side, so the change may spread to the next tile.
    changed_west: atomic<u32>,
    changed_east: atomic<u32>,
}

@group(0) @binding(1) var<storage, read_write> activity: array<Activity>;
@group(0) @binding(2) var before: texture_2d<u32>;
@group(0) @binding(3) var after: texture_2d<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let strip = strips[group.x];
    current_plane = group.y;
    var bands = vec4u(0u);
    for (var index = u32(strip.top) * LANES + invocation; index < u32(strip.top + strip.rows) * LANES; index += WORKGROUP) {
        let y = index / LANES;
        let lane = index % LANES;
        let texel = texel_at(strip.own.middle + y * ROW_STEP + lane);
        let cells = textureLoad(after, texel, 0);
        let changed = any(cells != textureLoad(before, texel, 0));
        let start = i32(lane) * 128 - HALO;
        let near_west = start < REACH;
        let near_east = start + 128 > strip.width - REACH;
        bands |= vec4u(vec4(any(cells != vec4u(0u)), changed, changed && near_west, changed && near_east)) << vec4u(y / BAND);
    }
    if any(bands != vec4u(0u)) {
        atomicOr(&activity[strip.task].occupied, bands.x);
        atomicOr(&activity[strip.task].changed, bands.y);
        atomicOr(&activity[strip.task].changed_west, bands.z);
        atomicOr(&activity[strip.task].changed_east, bands.w);
    }
}
