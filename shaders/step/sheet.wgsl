// Advances a strip as one *sheet*: a workgroup loads the whole strip and its halo into registers,
// runs every generation of the pass there, and stores the result. strip.wgsl explains the layout.
//
// Each invocation holds ROWS rows of one lane. In every generation it trades its first and last
// rows with the invocations above and below, through workgroup memory. So the halo of rows is paid
// once for the whole workgroup, and one pipeline serves passes of any length.
//
// The host unrolls each loop that is marked so, since only constant indices keep `rows` in
// registers.

@group(1) @binding(0) var<uniform> pass_length: i32;

var<private> rows: array<vec4u, ROWS>;
var<workgroup> first_rows: array<vec4u, WORKGROUP>;
var<workgroup> last_rows: array<vec4u, WORKGROUP>;
// The population of each of up to 32 generations. Each is split over PARTS counters, so that few
// invocations contend for one.
const PARTS = WORKGROUP / 32u;
var<workgroup> counts: array<atomic<u32>, WORKGROUP>;

// Fills `rows` with this lane's texels, from row `top` down.
fn load_rows(lane: LaneState, top: i32) {
    if HAS_REGULAR && (!HAS_IRREGULAR || lane.strip.is_regular != 0u) {
        if lane.loads_halo {
            for (var r = 0; r < ROWS; r++) { // unrolled
                rows[r] = load_halo(lane, min(top + r, lane.last_row));
            }
        }
        for (var r = 0; r < ROWS; r++) { // unrolled
            rows[r] |= load_own(lane, min(top + r, lane.last_row));
        }
    } else if HAS_IRREGULAR {
        // This load is long and rarely needed, so it is not unrolled. To keep the indices constant,
        // each row enters at the end of the array and the others move up.
        for (var y = top; y < top + ROWS; y++) {
            for (var r = 0; r < ROWS; r++) { // unrolled
                rows[r] = rows[min(r + 1, ROWS - 1)];
            }
            rows[ROWS - 1] = load_irregular(lane, min(y, lane.last_row));
        }
    }
}

// Advances the sheet by one generation. Its top and bottom rows wrap around to each other, which is
// harmless at the outer edge of a halo.
fn advance_rows(invocation: u32) {
    first_rows[invocation] = rows[0];
    last_rows[invocation] = rows[ROWS - 1];
    share_ends(invocation);
    workgroupBarrier();
    let row_above = last_rows[(invocation - LANES) % WORKGROUP];
    let row_below = first_rows[(invocation + LANES) % WORKGROUP];
    fetch_ends(invocation);
    workgroupBarrier();

    var above = with_neighbours(row_above, -1);
    var middle = with_neighbours(rows[0], 0);
    for (var r = 0; r < ROWS; r++) { // unrolled
        let below = with_neighbours(select(row_below, rows[min(r + 1, ROWS - 1)], r + 1 < ROWS), r + 1);
        rows[r] = advance(above, middle, below, (r & 1) == 0);
        above = middle;
        middle = below;
    }
}

// A mask with bit r set if row `top + r` lies in `first..end`.
fn rows_between(top: i32, first: i32, end: i32) -> u32 {
    return (1u << u32(clamp(end - top, 0, ROWS))) - (1u << u32(clamp(first - top, 0, ROWS)));
}

fn has_row(some: u32, r: i32) -> bool {
    return (some & (1u << u32(r))) != 0u;
}

// Kills the cells just beyond a dead edge. This is done after every generation, so nothing that
// grows farther out can come back in.
fn clear_walls(lane: LaneState, wall_rows: u32) {
    if has_wall(lane.strip, WEST_WALL | EAST_WALL) {
        for (var r = 0; r < ROWS; r++) { // unrolled
            rows[r] &= lane.within_walls;
        }
    }
    if wall_rows != 0u {
        for (var r = 0; r < ROWS; r++) { // unrolled
            rows[r] = select(rows[r], vec4u(0u), has_row(wall_rows, r));
        }
    }
}

// The live cells that this invocation holds, not counting any halo.
fn population_of(lane: LaneState, kept: u32) -> u32 {
    var population = 0u;
    for (var r = 0; r < ROWS; r++) { // unrolled
        if has_row(kept, r) {
            population += count_bits(rows[r] & lane.own_cells);
        }
    }
    return population;
}

// Invocation g adds the workgroup's count for generation g to the pass's total.
fn report_populations(workgroup: u32, invocation: u32) {
    workgroupBarrier();
    if i32(invocation) < pass_length {
        var population = 0u;
        for (var part = 0u; part < PARTS; part++) {
            population += atomicLoad(&counts[invocation * PARTS + part]);
        }
        add_population(i32(invocation), workgroup, population);
    }
}

fn run(workgroup: u32, invocation: u32) {
    let strip = strips[workgroup];
    let lane = lane_state(strip, invocation % LANES, pass_length);
    let top = strip.top - pass_length + i32(invocation / LANES) * ROWS;
    // The rows that belong to the strip, and those that lie just beyond a dead edge.
    let kept = rows_between(top, strip.top, strip.top + strip.rows);
    let wall_rows = select(0u, rows_between(top, -1, 0), has_wall(strip, NORTH_WALL))
        | select(0u, rows_between(top, strip.height, strip.height + 1), has_wall(strip, SOUTH_WALL));

    load_rows(lane, top);
    if COUNTS_POPULATION {
        atomicStore(&counts[invocation], 0u);
    }
    for (var generation = 0; ; generation++) {
        // Count the previous generation here, at the top of the loop. Straight after the rule's
        // circuit, NVIDIA's compiler would compute much of that circuit twice.
        if COUNTS_POPULATION && generation > 0 {
            atomicAdd(&counts[u32(generation - 1) * PARTS + invocation % PARTS], population_of(lane, kept));
        }
        if generation == pass_length {
            break;
        }
        advance_rows(invocation);
        if HAS_WALLS {
            clear_walls(lane, wall_rows);
        }
    }
    for (var r = 0; r < ROWS; r++) { // unrolled
        if has_row(kept, r) {
            store_row(lane, top + r, rows[r]);
        }
    }
    if COUNTS_POPULATION {
        report_populations(workgroup, invocation);
    }
}
