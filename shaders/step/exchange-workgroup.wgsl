// How step.wgsl's lanes see each other's edge cells on an adapter with no optional feature:
// through workgroup memory.

struct Sides {
    west: vec4u,
    east: vec4u,
}

// Two halves used in turn, so that one barrier for each exchange is enough.
var<workgroup> edges: array<vec2u, 2u * WORKGROUP>;
var<private> half: u32;
var<private> own_index: u32;

// Each cell's west and east neighbour. A strip's outer lanes get some other strip's cells, which
// is harmless at the far end of a halo.
fn sides(cells: vec4u) -> Sides {
    half ^= WORKGROUP;
    edges[half + own_index] = cells.xw;
    workgroupBarrier();
    let before = edges[half + (own_index - 1u) % WORKGROUP].y;
    let after = edges[half + (own_index + 1u) % WORKGROUP].x;
    return Sides(
        vec4u((cells.w << 1u) | (before >> 31u), cells.xyz),
        vec4u(cells.yzw, (cells.x >> 1u) | (after << 31u)),
    );
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) invocation: u32) {
    own_index = invocation;
    run(workgroup.x, invocation);
}
