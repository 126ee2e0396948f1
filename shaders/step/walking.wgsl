// What the two walks share. `walk` and `kept_population` come from walk.wgsl or layers.wgsl.

fn load_row(hand: Hand, y: i32, is_plain: bool) -> vec4u {
    if !is_plain {
        return load_whole(hand, y);
    }
    var row = load_own(hand, y);
    if hand.takes_side {
        row |= load_side(hand, y);
    }
    return row;
}

fn run(workgroup: u32, invocation: u32) {
    let first = workgroup * (WORKGROUP / LANES);
    let strip = strips[first + invocation / LANES];
    if HAS_PLAIN && (!HAS_OTHERS || strips[first].is_plain != 0u) {
        walk(strip, invocation % LANES, strips[first].longest, true);
    } else if HAS_OTHERS {
        walk(strip, invocation % LANES, strips[first].longest, false);
    }
    for (var g = 0; COUNTS && g < GENERATIONS; g++) {
        report(g, workgroup, kept_population(g));
    }
}
