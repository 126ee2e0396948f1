// How step.wgsl's lanes see each other's edge cells, where the adapter has subgroups: by shuffles.

struct Sides {
    west: vec4u,
    east: vec4u,
}

// Each cell's west and east neighbour. A strip's outer lanes get some other strip's cells or
// nothing at all, which is harmless at the far end of a halo.
fn sides(cells: vec4u) -> Sides {
    let before = subgroupShuffleUp(cells.w, 1u);
    let after = subgroupShuffleDown(cells.x, 1u);
    return Sides(
        vec4u((cells.w << 1u) | (before >> 31u), cells.xyz),
        vec4u(cells.yzw, (cells.x >> 1u) | (after << 31u)),
    );
}

// Lanes need not follow the invocation index, so work is handed out by lane.
@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) subgroup_size: u32,
    @builtin(subgroup_invocation_id) lane: u32,
) {
    run(workgroup.x, subgroup * subgroup_size + lane);
}
