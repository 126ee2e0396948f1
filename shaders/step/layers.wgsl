// Walks down a strip as walk.wgsl does, under any rule that has a circuit: one of many states, whose
// bits are LAYERS, one of a longer RANGE, or one that alternates.
//
// `source.rs` unrolls the loops that end in `unrolled`, since only constant indices keep an array in
// registers. `wiring.rs` makes `advance` from the rule.

alias Layers = array<vec4u, LAYERS>;
// The rows that one row's next generation depends on, from the top down.
alias Window = array<Layers, 2 * RANGE + 1>;

// Stage g holds the last rows of generation g, and runs RANGE rows behind stage g - 1.
var<private> windows: array<Window, GENERATIONS>;
var<private> populations_kept: array<u32, GENERATIONS>;

// Each bit takes the one so many places higher, from the next lane at the end.
fn shifted_down(word: u32, by: u32) -> u32 {
    return (word >> by) | (from_east(word) << (32u - by));
}

fn shifted_up(word: u32, by: u32) -> u32 {
    return (word << by) | (from_west(word) >> (32u - by));
}

// Feeds row n of the strip to the first stage, and stores the row that leaves the last.
fn feed(hand: Hand, n: i32, is_plain: bool) {
    let strip = hand.strip;
    let first_row = select(-(1 << 30u), 0, has_wall(strip, NORTH_WALL));
    let end_row = select(1 << 30u, strip.height, has_wall(strip, SOUTH_WALL));
    let y = min(strip.top + n, hand.last_read);
    var row: Layers;
    for (var layer = 0; layer < LAYERS; layer++) { // unrolled
        layer_in_hand = u32(layer);
        row[layer] = load_row(hand, y, is_plain);
    }
    for (var g = 0; g < GENERATIONS; g++) { // unrolled
        for (var r = 0; r < 2 * RANGE; r++) { // unrolled
            windows[g][r] = windows[g][r + 1];
        }
        windows[g][2 * RANGE] = row;
        row = advance(windows[g], ((g + PARITY) & 1) == 1);

        // Beyond a dead edge nothing may live in any generation, not only in the last.
        let behind = (g + 1) * RANGE;
        let room = hand.within_walls & vec4u(select(0u, ~0u, y - behind >= first_row && y - behind < end_row));
        var occupied = vec4u(0u);
        for (var layer = 0; layer < LAYERS; layer++) { // unrolled
            if !is_plain && HAS_WALLS {
                row[layer] &= room;
            }
            occupied |= row[layer];
        }
        if COUNTS {
            populations_kept[g] += select(0u, live_in(occupied & hand.own_cells), u32(n - behind) < u32(strip.rows));
        }
    }
    if u32(n - GENERATIONS * RANGE) < u32(strip.rows) {
        for (var layer = 0; layer < LAYERS; layer++) { // unrolled
            layer_in_hand = u32(layer);
            store_row(hand, strip.top + n - GENERATIONS * RANGE, row[layer]);
        }
    }
}

fn walk(strip: Strip, lane: u32, longest: i32, is_plain: bool) {
    let hand = hand_for(strip, lane, GENERATIONS * RANGE);
    for (var n = -GENERATIONS * RANGE; n < longest + GENERATIONS * RANGE; n++) {
        feed(hand, n, is_plain);
    }
}

fn kept_population(generation: i32) -> u32 {
    return populations_kept[generation];
}
