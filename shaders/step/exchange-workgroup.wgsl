// Passes the cells at the ends of a texel between neighbouring lanes of a sheet, on an adapter that
// has no subgroups. They go through workgroup memory, between the barriers that a sheet has anyway.
// This file also has that kernel's entry point.

// For each invocation, the first cell (x) and the last cell (y) of each of its rows. Row r is bit
// r.
var<workgroup> ends: array<vec2u, WORKGROUP>;
// The cells just west and just east of this invocation's rows. Row r is bit r + 1, and r runs from
// -1 to ROWS, to take in the rows above and below.
var<private> west: u32;
var<private> east: u32;

// Publishes this invocation's end cells. It is called before the barrier.
fn share_ends(invocation: u32) {
    var own = vec2u(0u);
    for (var r = 0; r < ROWS; r++) { // unrolled
        own |= vec2u(rows[r].x & 1u, rows[r].w >> 31u) << vec2u(u32(r));
    }
    ends[invocation] = own;
}

// An invocation's end cells, extended by one row from the invocations above and below it.
fn ends_around(invocation: u32) -> vec2u {
    return (ends[(invocation - LANES) % WORKGROUP] >> vec2u(u32(ROWS) - 1u))
        | (ends[invocation % WORKGROUP] << vec2u(1u))
        | (ends[(invocation + LANES) % WORKGROUP] << vec2u(u32(ROWS) + 1u));
}

// Reads the neighbours' end cells, after the barrier. A strip's outermost lanes get another row's
// cells, which is harmless at the outer edge of a halo.
fn fetch_ends(invocation: u32) {
    west = ends_around(invocation - 1u).y;
    east = ends_around(invocation + 1u).x;
}

// Each cell of row r with its west and east neighbours.
fn with_neighbours(cells: vec4u, r: i32) -> ThreeCells {
    return runs_along_row(west << u32(30 - r), cells, east >> u32(r + 1));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) invocation: u32) {
    run(workgroup.x, invocation);
}
