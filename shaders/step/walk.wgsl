// Advances a strip by walking down it. This needs subgroups, and no barrier.
//
// LANES invocations side by side feed each row through a pipeline with one stage for each of the
// GENERATIONS. strip.wgsl explains the layout.

// Stage g holds the last two rows of generation g, and runs one row behind stage g - 1.
var<private> above: array<vec4u, GENERATIONS>;
var<private> middle: array<vec4u, GENERATIONS>;

// The cells that a stage has made within the strip. Counting bits is slow in software, so words are
// first added bit by bit, and only the carries of weight four are counted as they come.
struct RunningCount {
    ones: u32,
    twos: u32,
    fours: u32,
}

var<private> tallies: array<RunningCount, GENERATIONS>;

fn carry_of(a: u32, b: u32, c: u32) -> u32 {
    return (a & b) | ((a ^ b) & c);
}

fn tallied(tally: RunningCount, cells: vec4u) -> RunningCount {
    let halfway = cells.x ^ cells.y ^ tally.ones;
    let first = carry_of(cells.x, cells.y, tally.ones);
    let second = carry_of(cells.z, cells.w, halfway);
    return RunningCount(
        cells.z ^ cells.w ^ halfway,
        first ^ second ^ tally.twos,
        tally.fours + countOneBits(carry_of(first, second, tally.twos)),
    );
}

// Feeds row n of the strip to the first stage, and stores the row that leaves the last.
fn feed(hand: Hand, n: i32, is_plain: bool) {
    let strip = hand.strip;
    let first_row = select(-GENERATIONS * 2, 0, has_wall(strip, NORTH_WALL));
    let end_row = select(1 << 30u, strip.height, has_wall(strip, SOUTH_WALL));
    let y = min(strip.top + n, hand.last_read);
    var row = load_row(hand, y, is_plain);
    for (var g = 0; g < GENERATIONS; g++) {
        var advanced = advance_bare(above[g], middle[g], row);
        if !is_plain && HAS_WALLS {
            // Beyond a dead edge nothing may live in any generation, not only in the last.
            let is_within = y - g - 1 >= first_row && y - g - 1 < end_row;
            advanced &= hand.within_walls & vec4u(select(0u, ~0u, is_within));
        }
        if COUNTS {
            let is_kept = u32(n - g - 1) < u32(strip.rows);
            tallies[g] = tallied(tallies[g], advanced & hand.own_cells & vec4u(select(0u, ~0u, is_kept)));
        }
        above[g] = middle[g];
        middle[g] = row;
        row = advanced;
    }
    if u32(n - GENERATIONS) < u32(strip.rows) {
        store_row(hand, strip.top + n - GENERATIONS, row);
    }
}

fn walk(strip: Strip, lane: u32, longest: i32, is_plain: bool) {
    let hand = hand_for(strip, lane, GENERATIONS);
    // Three rows a turn spare most of the moves that hand rows down the stages. Compilers do not
    // unroll a loop this large by themselves.
    let takes_three = UNROLLS && is_plain;
    for (var n = -GENERATIONS; n < longest + GENERATIONS; n += select(1, 3, takes_three)) {
        feed(hand, n, is_plain);
        if takes_three {
            feed(hand, n + 1, is_plain);
            feed(hand, n + 2, is_plain);
        }
    }
}

fn kept_population(generation: i32) -> u32 {
    let tally = tallies[generation];
    return countOneBits(tally.ones) + 2u * countOneBits(tally.twos) + 4u * tally.fours;
}
