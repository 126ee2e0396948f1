// Trades the first and last rows of a sheet's invocations through workgroup memory.
//
// Each invocation writes its two rows, waits at a barrier, and reads its neighbours'. The next
// generation must not overwrite a row that a slower invocation has yet to read, and there are two
// ways to make sure of that:
//
// - With one copy of the memory, a second barrier follows the reads.
// - With two COPIES, generations use them by turns, and one barrier is enough. A copy is written
//   again only after the next generation's barrier, which nobody reaches before it has read.

const SLOTS = COPIES * u32(PLANES) * WORKGROUP;
var<workgroup> first_rows: array<vec4u, SLOTS>;
var<workgroup> last_rows: array<vec4u, SLOTS>;

// Where an invocation's row is kept. Invocations wrap around, so the sheet's top and bottom rows
// are neighbours, which is harmless at the outer edge of a halo.
fn slot_of(invocation: u32, plane: i32, generation: u32) -> u32 {
    return (generation % COPIES * u32(PLANES) + u32(plane)) * WORKGROUP + invocation % WORKGROUP;
}

fn trade_rows(invocation: u32, generation: u32) -> OuterRows {
    for (var plane = 0; plane < PLANES; plane++) { // unrolled
        first_rows[slot_of(invocation, plane, generation)] = rows[0][plane];
        last_rows[slot_of(invocation, plane, generation)] = rows[ROWS - 1][plane];
        share_ends(invocation, plane, generation);
    }
    workgroupBarrier();
    var outer: OuterRows;
    for (var plane = 0; plane < PLANES; plane++) { // unrolled
        outer.above[plane] = last_rows[slot_of(invocation - LANES, plane, generation)];
        outer.below[plane] = first_rows[slot_of(invocation + LANES, plane, generation)];
        fetch_ends(invocation, plane, generation);
    }
    if COPIES == 1u {
        workgroupBarrier();
    }
    return outer;
}
