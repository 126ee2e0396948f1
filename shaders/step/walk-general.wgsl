// The walk for the rules that walk.wgsl cannot run: those with more than two states, with a RANGE
// above 1, or that alternate between two rules (as B0 rules do). Each bit of a cell's state lies in
// its own bit plane, and there are PLANES of them.
//
// Like walk.wgsl, it goes down a strip and feeds each row through one stage for each generation.
// src/engine/gpu/codegen.rs generates `advance` from the rule. The host unrolls each loop that is
// marked so, since only constant indices keep an array in registers.
//
// It also runs asynchronous and noisy rules, one generation at a time, with random.wgsl.

// One lane's texel of a row, in every bit plane.
alias Planes = array<vec4u, PLANES>;
// The rows that decide the next generation of the middle one, from the top down.
alias Window = array<Planes, 2 * RANGE + 1>;

// Stage g holds the latest rows of generation g, and runs RANGE rows behind stage g - 1.
var<private> windows: array<Window, GENERATIONS>;
var<private> stage_populations: array<u32, GENERATIONS>;

// Shifts one component of a row as if it ran on through all the lanes: the bits that come in are
// the neighbouring lane's. The generated `advance` calls these two.
fn shifted_down(word: u32, by: u32) -> u32 {
    return (word >> by) | (from_east(word) << (32u - by));
}

fn shifted_up(word: u32, by: u32) -> u32 {
    return (word << by) | (from_west(word) >> (32u - by));
}

// Loads row n of the strip, moves it through the stages, and stores the row that comes out if that
// belongs to the strip. n is negative in the halo above the strip.
fn feed(lane: LaneState, n: i32, is_regular: bool) {
    let strip = lane.strip;
    let first_row = select(-(1 << 30u), 0, has_wall(strip, NORTH_WALL));
    let end_row = select(1 << 30u, strip.height, has_wall(strip, SOUTH_WALL));
    let y = min(strip.top + n, lane.last_row);
    var row: Planes;
    for (var plane = 0; plane < PLANES; plane++) { // unrolled
        current_plane = u32(plane);
        row[plane] = load_row(lane, y, is_regular);
    }
    for (var g = 0; g < GENERATIONS; g++) { // unrolled
        for (var r = 0; r < 2 * RANGE; r++) { // unrolled
            windows[g][r] = windows[g][r + 1];
        }
        windows[g][2 * RANGE] = row;
        row = advance(windows[g], ((g + PARITY) & 1) == 1);
        let behind = (g + 1) * RANGE;
        if IS_RANDOM && u32(n - behind) < u32(strip.rows) {
            row[0] = with_deviations(lane, y - behind, windows[g][RANGE][0], row[0]);
        }

        // Nothing may live beyond a dead edge in any generation of the pass.
        let allowed = lane.within_walls & vec4u(select(0u, ~0u, y - behind >= first_row && y - behind < end_row));
        var occupied = vec4u(0u);
        for (var plane = 0; plane < PLANES; plane++) { // unrolled
            if !is_regular && HAS_WALLS {
                row[plane] &= allowed;
            }
            occupied |= row[plane];
        }
        if COUNTS_POPULATION {
            stage_populations[g] += select(0u, count_bits(occupied & lane.own_cells), u32(n - behind) < u32(strip.rows));
        }
    }
    if u32(n - GENERATIONS * RANGE) < u32(strip.rows) {
        for (var plane = 0; plane < PLANES; plane++) { // unrolled
            current_plane = u32(plane);
            store_row(lane, strip.top + n - GENERATIONS * RANGE, row[plane]);
        }
    }
}

fn walk(strip: Strip, lane_index: u32, max_rows: i32, is_regular: bool) {
    let lane = lane_state(strip, lane_index, GENERATIONS * RANGE);
    prepare_draws(lane);
    for (var n = -GENERATIONS * RANGE; n < max_rows + GENERATIONS * RANGE; n++) {
        feed(lane, n, is_regular);
    }
}

// The cells of the strip, in any state but 0, that this lane's stage `generation` produced.
fn stage_population(generation: i32) -> u32 {
    return stage_populations[generation];
}
