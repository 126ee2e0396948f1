// density.wgsl's `count` for the packed engine. strip.wgsl explains the layout of a tile.

// The live cells of four blocks, which start at the columns `edges`; the last stops at `end`.
fn count(place: u32, edges: vec4i, end: i32, rows: vec2i, is_single: bool) -> vec4u {
    var found = vec4u(0u);
    for (var lane = (edges.x + HALO) >> 7u; lane * 128 < end + HALO; lane++) {
        let start = lane * 128 - HALO;
        let below_1 = positions_below(edges.y - start);
        let below_2 = positions_below(edges.z - start);
        let below_3 = positions_below(edges.w - start);
        let first = below_1 & ~positions_below(edges.x - start);
        let last = positions_below(end - start) & ~below_3;
        for (var y = rows.x; y < rows.y; y++) {
            let cells = textureLoad(current, texel_at(place + u32(y) * ROW_STEP + u32(lane)), 0);
            found += vec4u(
                live_in(cells & first),
                live_in(cells & below_2 & ~below_1),
                live_in(cells & below_3 & ~below_2),
                live_in(cells & last),
            );
        }
    }
    return found;
}
