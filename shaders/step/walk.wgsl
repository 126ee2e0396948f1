// Advances a strip by a *walk*: LANES invocations, side by side, go down the strip one row at a
// time. It needs subgroups, but no barrier. strip.wgsl explains the layout.
//
// Each row goes through a pipeline with one stage for each of the GENERATIONS. A stage remembers
// the last two rows that it was given. With a third, it can compute the next generation of the
// middle one, which it hands to the next stage. So the rows that leave the last stage have been
// advanced by the whole pass, and lag GENERATIONS rows behind the rows being loaded.

// The two rows that stage g remembers, both of generation g.
var<private> above: array<vec4u, GENERATIONS>;
var<private> middle: array<vec4u, GENERATIONS>;

// A count of the live cells that a stage has produced. Counting bits is slow on a software adapter,
// so words go through carry-save adders, and only the carries of weight four are counted as they
// come. `ones` and `twos` hold 32 bits of that weight each, and `fours` is a number.
struct RunningCount {
    ones: u32,
    twos: u32,
    fours: u32,
}

var<private> counts: array<RunningCount, GENERATIONS>;

fn carry_of(a: u32, b: u32, c: u32) -> u32 {
    return (a & b) | ((a ^ b) & c);
}

fn add_to_count(count: RunningCount, cells: vec4u) -> RunningCount {
    let halfway = cells.x ^ cells.y ^ count.ones;
    let first = carry_of(cells.x, cells.y, count.ones);
    let second = carry_of(cells.z, cells.w, halfway);
    return RunningCount(
        cells.z ^ cells.w ^ halfway,
        first ^ second ^ count.twos,
        count.fours + countOneBits(carry_of(first, second, count.twos)),
    );
}

// Loads row n of the strip, moves it through the stages, and stores the row that comes out if that
// belongs to the strip. n is negative in the halo above the strip.
fn feed(lane: LaneState, n: i32, is_regular: bool) {
    let strip = lane.strip;
    let first_row = select(-GENERATIONS * 2, 0, has_wall(strip, NORTH_WALL));
    let end_row = select(1 << 30u, strip.height, has_wall(strip, SOUTH_WALL));
    let y = min(strip.top + n, lane.last_row);
    var row = load_row(lane, y, is_regular);
    for (var g = 0; g < GENERATIONS; g++) {
        var advanced = advance_by_columns(above[g], middle[g], row);
        if !is_regular && HAS_WALLS {
            // Nothing may live beyond a dead edge in any generation of the pass.
            let is_within = y - g - 1 >= first_row && y - g - 1 < end_row;
            advanced &= lane.within_walls & vec4u(select(0u, ~0u, is_within));
        }
        if COUNTS_POPULATION {
            let is_kept = u32(n - g - 1) < u32(strip.rows);
            counts[g] = add_to_count(counts[g], advanced & lane.own_cells & vec4u(select(0u, ~0u, is_kept)));
        }
        above[g] = middle[g];
        middle[g] = row;
        row = advanced;
    }
    if u32(n - GENERATIONS) < u32(strip.rows) {
        store_row(lane, strip.top + n - GENERATIONS, row);
    }
}

fn walk(strip: Strip, lane_index: u32, max_rows: i32, is_regular: bool) {
    let lane = lane_state(strip, lane_index, GENERATIONS);
    // Feeding three rows in each iteration lets the compiler rename registers where it would have
    // moved rows from `middle` to `above`. It does not unroll a loop this large by itself.
    let is_unrolled = UNROLLS_WALK && is_regular;
    for (var n = -GENERATIONS; n < max_rows + GENERATIONS; n += select(1, 3, is_unrolled)) {
        feed(lane, n, is_regular);
        if is_unrolled {
            feed(lane, n + 1, is_regular);
            feed(lane, n + 2, is_regular);
        }
    }
}

// The live cells of the strip that this lane's stage `generation` produced.
fn stage_population(generation: i32) -> u32 {
    let count = counts[generation];
    return countOneBits(count.ones) + 2u * countOneBits(count.twos) + 4u * count.fours;
}
