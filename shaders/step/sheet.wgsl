// Advances a strip as one *sheet*: a workgroup loads the whole strip and its halo into registers,
// runs every generation of the pass there, and stores the result. strip.wgsl explains the layout.
//
// Each invocation holds ROWS rows of one lane. In every generation it trades its first and last
// rows with the invocations above and below, as trade-workgroup.wgsl or trade-subgroup.wgsl says.
// So the halo of rows is paid once for the whole workgroup, and one pipeline serves passes of any
// length.
//
// A sheet runs any rule of range 1. Each bit of a cell's state lies in its own bit plane, and there
// are PLANES of them. RULES is 2 if two rules alternate, as under B0, and PARITY is then the one
// with which the pass starts. The host supplies `advance_row`, which is the rule.
//
// The host unrolls each loop that is marked so, since only constant indices keep `rows` in
// registers.

@group(1) @binding(0) var<uniform> pass_length: i32;

// One lane's texel of a row, in every bit plane.
alias Planes = array<vec4u, PLANES>;
// The same, with each cell's west and east neighbours.
alias PlanesWithNeighbours = array<ThreeCells, PLANES>;

// The two rows just outside those that an invocation holds.
struct OuterRows {
    above: Planes,
    below: Planes,
}

var<private> rows: array<Planes, ROWS>;
// The population of each of up to 32 generations. Each is split over PARTS counters, so that few
// invocations contend for one.
const PARTS = max(WORKGROUP / 32u, 1u);
var<workgroup> counts: array<atomic<u32>, 32u * PARTS>;

// Fills `rows` with this lane's texels, from row `top` down.
fn load_rows(lane: LaneState, top: i32) {
    if HAS_REGULAR && (!HAS_IRREGULAR || lane.strip.is_regular != 0u) {
        for (var plane = 0; plane < PLANES; plane++) { // unrolled
            current_plane = u32(plane);
            if lane.loads_halo {
                for (var r = 0; r < ROWS; r++) { // unrolled
                    rows[r][plane] = load_halo(lane, min(top + r, lane.last_row));
                }
            }
            for (var r = 0; r < ROWS; r++) { // unrolled
                rows[r][plane] |= load_own(lane, min(top + r, lane.last_row));
            }
        }
    } else if HAS_IRREGULAR {
        // This load is long and rarely needed, so it is not unrolled. To keep the indices constant,
        // each row enters at the end of the array and the others move up.
        for (var y = top; y < top + ROWS; y++) {
            for (var r = 0; r < ROWS; r++) { // unrolled
                rows[r] = rows[min(r + 1, ROWS - 1)];
            }
            for (var plane = 0; plane < PLANES; plane++) { // unrolled
                current_plane = u32(plane);
                rows[ROWS - 1][plane] = load_irregular(lane, min(y, lane.last_row));
            }
        }
    }
}

// Adds the west and east neighbours to row r, where r runs from -1 to ROWS.
fn planes_with_neighbours(row: Planes, r: i32) -> PlanesWithNeighbours {
    var runs: PlanesWithNeighbours;
    for (var plane = 0; plane < PLANES; plane++) { // unrolled
        current_plane = u32(plane);
        runs[plane] = with_neighbours(row[plane], r);
    }
    return runs;
}

// Advances this invocation's rows by one generation, under the first rule or the second.
fn advance_rows(outer: OuterRows, is_second_rule: bool) {
    var above = planes_with_neighbours(outer.above, -1);
    var middle = planes_with_neighbours(rows[0], 0);
    for (var r = 0; r < ROWS - 1; r++) { // unrolled
        let below = planes_with_neighbours(rows[r + 1], r + 1);
        rows[r] = advance_row(above, middle, below, (r & 1) == 0, is_second_rule);
        above = middle;
        middle = below;
    }
    rows[ROWS - 1] = advance_row(above, middle, planes_with_neighbours(outer.below, ROWS), (ROWS & 1) == 1, is_second_rule);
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
        for (var plane = 0; plane < PLANES; plane++) { // unrolled
            for (var r = 0; r < ROWS; r++) { // unrolled
                rows[r][plane] &= lane.within_walls;
            }
        }
    }
    if wall_rows != 0u {
        for (var plane = 0; plane < PLANES; plane++) { // unrolled
            for (var r = 0; r < ROWS; r++) { // unrolled
                rows[r][plane] = select(rows[r][plane], vec4u(0u), has_row(wall_rows, r));
            }
        }
    }
}

// The cells of a row that are in any state but 0.
fn occupied_cells(row: Planes) -> vec4u {
    var occupied = vec4u(0u);
    for (var plane = 0; plane < PLANES; plane++) { // unrolled
        occupied |= row[plane];
    }
    return occupied;
}

// The population of the rows that this invocation holds, not counting any halo.
fn population_of(lane: LaneState, kept: u32) -> u32 {
    var population = 0u;
    for (var r = 0; r < ROWS; r++) { // unrolled
        if has_row(kept, r) {
            population += count_bits(occupied_cells(rows[r]) & lane.own_cells);
        }
    }
    return population;
}

fn clear_populations(invocation: u32) {
    for (var index = invocation; index < 32u * PARTS; index += WORKGROUP) {
        atomicStore(&counts[index], 0u);
    }
    workgroupBarrier();
}

// Adds the workgroup's count for each generation to the pass's total.
fn report_populations(workgroup: u32, invocation: u32) {
    workgroupBarrier();
    for (var generation = invocation; generation < u32(pass_length); generation += WORKGROUP) {
        var population = 0u;
        for (var part = 0u; part < PARTS; part++) {
            population += atomicLoad(&counts[generation * PARTS + part]);
        }
        add_population(i32(generation), workgroup, population);
    }
}

fn store_planes(lane: LaneState, y: i32, row: Planes) {
    for (var plane = 0; plane < PLANES; plane++) { // unrolled
        current_plane = u32(plane);
        store_row(lane, y, row[plane]);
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

    if COUNTS_POPULATION {
        clear_populations(invocation);
    }
    load_rows(lane, top);
    for (var generation = 0; ; generation++) {
        // Count the previous generation here, at the top of the loop. Straight after the rule's
        // circuit, NVIDIA's compiler would compute much of that circuit twice.
        if COUNTS_POPULATION && generation > 0 {
            atomicAdd(&counts[u32(generation - 1) * PARTS + invocation % PARTS], population_of(lane, kept));
        }
        if generation == pass_length {
            break;
        }
        let outer = trade_rows(invocation, u32(generation));
        for (var rule = 0; rule < RULES; rule++) { // unrolled
            if ((generation + PARITY) & (RULES - 1)) == rule {
                advance_rows(outer, rule == 1);
            }
        }
        if HAS_WALLS {
            clear_walls(lane, wall_rows);
        }
    }
    for (var r = 0; r < ROWS; r++) { // unrolled
        if has_row(kept, r) {
            store_planes(lane, top + r, rows[r]);
        }
    }
    if COUNTS_POPULATION {
        report_populations(workgroup, invocation);
    }
}
