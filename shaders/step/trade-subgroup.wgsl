// Trades the first and last rows of a sheet's invocations by shuffles, for a sheet that one subgroup
// holds. It needs no barrier and no workgroup memory, but so small a sheet has a larger share of
// halo.

// The sheet's top and bottom invocations get undefined rows, which is harmless at the outer edge of
// a halo.
fn trade_rows(invocation: u32, generation: u32) -> OuterRows {
    var outer: OuterRows;
    for (var plane = 0; plane < PLANES; plane++) { // unrolled
        outer.above[plane] = subgroupShuffleUp(rows[ROWS - 1][plane], LANES);
        outer.below[plane] = subgroupShuffleDown(rows[0][plane], LANES);
    }
    return outer;
}
