// The part that walk.wgsl and walk-general.wgsl share. Each of those defines `walk` and
// `stage_population`.

// This lane's texel of row y, halo included.
fn load_row(lane: LaneState, y: i32, is_regular: bool) -> vec4u {
    if !is_regular {
        return load_irregular(lane, y);
    }
    var row = load_own(lane, y);
    if lane.loads_halo {
        row |= load_halo(lane, y);
    }
    return row;
}

// A workgroup takes WORKGROUP / LANES strips, which are all regular or all irregular. `walk` is
// called with a constant for that, so that each copy of it is compiled for just one kind.
fn run(workgroup: u32, invocation: u32) {
    let first = workgroup * (WORKGROUP / LANES);
    let strip = strips[first + invocation / LANES];
    if HAS_REGULAR && (!HAS_IRREGULAR || strips[first].is_regular != 0u) {
        walk(strip, invocation % LANES, strips[first].max_rows, true);
    } else if HAS_IRREGULAR {
        walk(strip, invocation % LANES, strips[first].max_rows, false);
    }
    for (var g = 0; COUNTS_POPULATION && g < GENERATIONS; g++) {
        add_population(g, workgroup, stage_population(g));
    }
}
