// Advances a strip as one *sheet*, which a workgroup holds whole in its registers.
//
// Each invocation holds ROWS rows of one lane, and passes its first and last to the invocations
// above and below in every generation. So the halo of rows is paid once for the whole workgroup,
// and a pass may be of any length. strip.wgsl explains the layout.
//
// `source.rs` unrolls each loop over `r`, since only constant indices keep `rows` in registers.

@group(1) @binding(0) var<uniform> pass_length: i32;

var<private> rows: array<vec4u, ROWS>;
var<workgroup> first_rows: array<vec4u, WORKGROUP>;
var<workgroup> last_rows: array<vec4u, WORKGROUP>;
// The population of each generation, in parts so that few invocations wait for each other.
const PARTS = WORKGROUP / 32u;
var<workgroup> tallies: array<atomic<u32>, WORKGROUP>;

fn load_rows(hand: Hand, top: i32) {
    if HAS_PLAIN && (!HAS_OTHERS || hand.strip.is_plain != 0u) {
        if hand.takes_side {
            for (var r = 0; r < ROWS; r++) { // unrolled
                rows[r] = load_side(hand, min(top + r, hand.last_read));
            }
        }
        for (var r = 0; r < ROWS; r++) { // unrolled
            rows[r] |= load_own(hand, min(top + r, hand.last_read));
        }
    } else if HAS_OTHERS {
        // This load is long and rare, so it is there once, and the rows move up past it.
        for (var y = top; y < top + ROWS; y++) {
            for (var r = 0; r < ROWS; r++) { // unrolled
                rows[r] = rows[min(r + 1, ROWS - 1)];
            }
            rows[ROWS - 1] = load_whole(hand, min(y, hand.last_read));
        }
    }
}

// One generation. The sheet's top and bottom get each other's rows, which is harmless at the far
// end of a halo.
fn advance_rows(invocation: u32) {
    first_rows[invocation] = rows[0];
    last_rows[invocation] = rows[ROWS - 1];
    share_ends(invocation);
    workgroupBarrier();
    let row_above = last_rows[(invocation - LANES) % WORKGROUP];
    let row_below = first_rows[(invocation + LANES) % WORKGROUP];
    fetch_ends(invocation);
    workgroupBarrier();

    var above = flanked(row_above, -1);
    var middle = flanked(rows[0], 0);
    for (var r = 0; r < ROWS; r++) { // unrolled
        let below = flanked(select(row_below, rows[min(r + 1, ROWS - 1)], r + 1 < ROWS), r + 1);
        rows[r] = advance(above, middle, below, (r & 1) == 0);
        above = middle;
        middle = below;
    }
}

// Which of the ROWS rows from `top` on lie from `first` to before `end`, a bit each.
fn rows_between(top: i32, first: i32, end: i32) -> u32 {
    return (1u << u32(clamp(end - top, 0, ROWS))) - (1u << u32(clamp(first - top, 0, ROWS)));
}

fn has_row(some: u32, r: i32) -> bool {
    return (some & (1u << u32(r))) != 0u;
}

// Kills the cells just beyond a dead edge, after every generation. Whatever grows farther out
// cannot cross that line.
fn clear_walls(hand: Hand, wall_rows: u32) {
    if has_wall(hand.strip, WEST_WALL | EAST_WALL) {
        for (var r = 0; r < ROWS; r++) { // unrolled
            rows[r] &= hand.within_walls;
        }
    }
    if wall_rows != 0u {
        for (var r = 0; r < ROWS; r++) { // unrolled
            rows[r] = select(rows[r], vec4u(0u), has_row(wall_rows, r));
        }
    }
}

fn population_of(hand: Hand, kept: u32) -> u32 {
    var population = 0u;
    for (var r = 0; r < ROWS; r++) { // unrolled
        if has_row(kept, r) {
            population += live_in(rows[r] & hand.own_cells);
        }
    }
    return population;
}

fn report_tallies(workgroup: u32, invocation: u32) {
    workgroupBarrier();
    if i32(invocation) < pass_length {
        var population = 0u;
        for (var part = 0u; part < PARTS; part++) {
            population += atomicLoad(&tallies[invocation * PARTS + part]);
        }
        report(i32(invocation), workgroup, population);
    }
}

fn run(workgroup: u32, invocation: u32) {
    let strip = strips[workgroup];
    let hand = hand_for(strip, invocation % LANES, pass_length);
    let top = strip.top - pass_length + i32(invocation / LANES) * ROWS;
    let kept = rows_between(top, strip.top, strip.top + strip.rows);
    let wall_rows = select(0u, rows_between(top, -1, 0), has_wall(strip, NORTH_WALL))
        | select(0u, rows_between(top, strip.height, strip.height + 1), has_wall(strip, SOUTH_WALL));

    load_rows(hand, top);
    if COUNTS {
        atomicStore(&tallies[invocation], 0u);
    }
    for (var generation = 0; ; generation++) {
        // Straight after the circuit, NVIDIA's compiler would work out much of that a second time.
        if COUNTS && generation > 0 {
            atomicAdd(&tallies[u32(generation - 1) * PARTS + invocation % PARTS], population_of(hand, kept));
        }
        if generation == pass_length {
            break;
        }
        advance_rows(invocation);
        if HAS_WALLS {
            clear_walls(hand, wall_rows);
        }
    }
    for (var r = 0; r < ROWS; r++) { // unrolled
        if has_row(kept, r) {
            store_row(hand, top + r, rows[r]);
        }
    }
    if COUNTS {
        report_tallies(workgroup, invocation);
    }
}
