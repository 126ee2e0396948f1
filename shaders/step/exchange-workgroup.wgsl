// How a sheet's lanes see each other's end cells with no optional feature: through workgroup
// memory, between the barriers that a sheet has anyway.

// For each invocation, the first and the last cell of its row r, as bit r.
var<workgroup> ends: array<vec2u, WORKGROUP>;
// The cells west and east of this invocation's row r, as bit r + 1. The row above it is row -1.
var<private> west: u32;
var<private> east: u32;

fn share_ends(invocation: u32) {
    var own = vec2u(0u);
    for (var r = 0; r < ROWS; r++) { // unrolled
        own |= vec2u(rows[r].x & 1u, rows[r].w >> 31u) << vec2u(u32(r));
    }
    ends[invocation] = own;
}

// An invocation's ends, between those of the rows above and below it.
fn ends_around(invocation: u32) -> vec2u {
    return (ends[(invocation - LANES) % WORKGROUP] >> vec2u(u32(ROWS) - 1u))
        | (ends[invocation % WORKGROUP] << vec2u(1u))
        | (ends[(invocation + LANES) % WORKGROUP] << vec2u(u32(ROWS) + 1u));
}

// A strip's outer lanes get some other row's cells, which is harmless at the far end of a halo.
fn fetch_ends(invocation: u32) {
    west = ends_around(invocation - 1u).y;
    east = ends_around(invocation + 1u).x;
}

// Row r, with each cell's west and east neighbour.
fn flanked(cells: vec4u, r: i32) -> Trio {
    return trio_between(west << u32(30 - r), cells, east >> u32(r + 1));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) invocation: u32) {
    run(workgroup.x, invocation);
}
