// Passes the cells at the ends of a texel between neighbouring lanes, by subgroup shuffles. This
// file also has the entry point of every step kernel that uses subgroups.

// Each cell of a texel with its west and east neighbours. A strip's outermost lanes get another
// row's cells, or undefined ones, which is harmless at the outer edge of a halo. `r` is needed only
// by exchange-workgroup.wgsl.
fn with_neighbours(cells: vec4u, r: i32) -> ThreeCells {
    return runs_along_row(subgroupShuffleUp(cells.w, 1u), cells, subgroupShuffleDown(cells.x, 1u));
}

// The value of `word` in the neighbouring lanes, for walk-general.wgsl.
fn from_west(word: u32) -> u32 {
    return subgroupShuffleUp(word, 1u);
}

fn from_east(word: u32) -> u32 {
    return subgroupShuffleDown(word, 1u);
}

// A sheet calls these around its barrier. Shuffles need no preparation.
fn share_ends(invocation: u32, plane: i32, generation: u32) {}
fn fetch_ends(invocation: u32, plane: i32, generation: u32) {}

// Nothing promises that a subgroup's invocations have consecutive local indices. So invocations are
// numbered by their place in the subgroup, which is what shuffles go by.
@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) subgroup_size: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    run(workgroup.x, (subgroup * subgroup_size + lane) % WORKGROUP);
}
