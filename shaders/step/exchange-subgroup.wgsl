// How lanes see each other's end cells, where the adapter has subgroups: by shuffles.

// A texel with each cell's west and east neighbour. A strip's outer lanes get some other row's
// cells or nothing at all, which is harmless at the far end of a halo.
fn flanked(cells: vec4u, r: i32) -> Trio {
    return trio_between(subgroupShuffleUp(cells.w, 1u), cells, subgroupShuffleDown(cells.x, 1u));
}

// The same word of the lanes to each side.
fn from_west(word: u32) -> u32 {
    return subgroupShuffleUp(word, 1u);
}

fn from_east(word: u32) -> u32 {
    return subgroupShuffleDown(word, 1u);
}

// Shuffles need nothing to be made ready.
fn share_ends(invocation: u32) {}
fn fetch_ends(invocation: u32) {}

// Lanes need not follow the invocation index, so work is handed out by lane.
@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) subgroup_size: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    run(workgroup.x, (subgroup * subgroup_size + lane) % WORKGROUP);
}
