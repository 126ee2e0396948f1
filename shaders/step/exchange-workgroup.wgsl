// Passes the cells at the ends of a texel between neighbouring lanes of a sheet, on an adapter that
// has no subgroups. They go through workgroup memory, with the rows that trade-workgroup.wgsl
// passes there anyway. This file also has that kernel's entry point.

// For each invocation and bit plane, the first cell (x) and the last cell (y) of each of its rows.
// Row r is bit r.
var<workgroup> ends: array<vec2u, SLOTS>;
// For each bit plane, the cells just west and just east of this invocation's rows. Row r is bit
// r + 1, and r runs from -1 to ROWS, to take in the rows above and below.
var<private> west: array<u32, PLANES>;
var<private> east: array<u32, PLANES>;

// Publishes this invocation's end cells. It is called before the barrier.
fn share_ends(invocation: u32, plane: i32, generation: u32) {
    var own = vec2u(0u);
    for (var r = 0; r < ROWS; r++) { // unrolled
        own |= vec2u(rows[r][plane].x & 1u, rows[r][plane].w >> 31u) << vec2u(u32(r));
    }
    ends[slot_of(invocation, plane, generation)] = own;
}

// An invocation's end cells, extended by one row from the invocations above and below it.
fn ends_around(invocation: u32, plane: i32, generation: u32) -> vec2u {
    return (ends[slot_of(invocation - LANES, plane, generation)] >> vec2u(u32(ROWS) - 1u))
        | (ends[slot_of(invocation, plane, generation)] << vec2u(1u))
        | (ends[slot_of(invocation + LANES, plane, generation)] << vec2u(u32(ROWS) + 1u));
}

// Reads the neighbours' end cells, after the barrier. A strip's outermost lanes get another row's
// cells, which is harmless at the outer edge of a halo.
fn fetch_ends(invocation: u32, plane: i32, generation: u32) {
    west[plane] = ends_around(invocation - 1u, plane, generation).y;
    east[plane] = ends_around(invocation + 1u, plane, generation).x;
}

// Each cell of row r, in the current bit plane, with its west and east neighbours.
fn with_neighbours(cells: vec4u, r: i32) -> ThreeCells {
    return runs_along_row(west[current_plane] << u32(30 - r), cells, east[current_plane] >> u32(r + 1));
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) invocation: u32) {
    run(workgroup.x, invocation);
}
