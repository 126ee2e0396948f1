// `count_blocks` for the packed engine's tiles, which common/density.wgsl calls. step/strip.wgsl
// explains the layout.

// Counts the cells that are not dead in four blocks side by side, in the tile at `address`. The
// blocks start at the columns `edges`, the last one ends at `end`, and all span `rows`. If each
// block `is_single` cell, the result is the cells' states instead.
fn count_blocks(address: u32, edges: vec4i, end: i32, rows: vec2i, is_single: bool) -> vec4u {
    var totals = vec4u(0u);
    for (var lane = (edges.x + HALO) >> 7u; lane * 128 < end + HALO; lane++) {
        let start = lane * 128 - HALO;
        let below_1 = positions_below(edges.y - start);
        let below_2 = positions_below(edges.z - start);
        let below_3 = positions_below(edges.w - start);
        let first = below_1 & ~positions_below(edges.x - start);
        let last = positions_below(end - start) & ~below_3;
        for (var y = rows.x; y < rows.y; y++) {
            var cells = vec4u(0u);
            for (current_plane = 0u; current_plane < u32(PLANES); current_plane++) {
                let bits = textureLoad(current, texel_at(address + u32(y) * ROW_STEP + u32(lane)), 0);
                // A count takes the union of the planes, after the last. A state adds each plane at
                // its weight.
                cells = select(cells | bits, bits, is_single);
                if is_single || current_plane + 1u == u32(PLANES) {
                    let counts = vec4u(
                        count_bits(cells & first),
                        count_bits(cells & below_2 & ~below_1),
                        count_bits(cells & below_3 & ~below_2),
                        count_bits(cells & last),
                    );
                    totals += counts << vec4u(select(0u, current_plane, is_single));
                }
            }
        }
    }
    return totals;
}
