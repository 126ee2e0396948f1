// `count_blocks` and `sum_colours` for the packed engine's tiles, which common/density.wgsl calls.
// step/strip.wgsl explains the layout.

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

// Adds up `state_colours` over the cells of `columns` and `rows` that are not dead.
fn sum_colours(address: u32, columns: vec2i, rows: vec2i) -> vec4u {
    var sum = vec4u(0u);
    var planes: array<vec4u, PLANES>;
    for (var lane = (columns.x + HALO) >> 7u; lane * 128 < columns.y + HALO; lane++) {
        let start = lane * 128 - HALO;
        let within = positions_below(columns.y - start) & ~positions_below(columns.x - start);
        for (var y = rows.x; y < rows.y; y++) {
            var left = vec4u(0u);
            for (current_plane = 0u; current_plane < u32(PLANES); current_plane++) {
                let bits = textureLoad(current, texel_at(address + u32(y) * ROW_STEP + u32(lane)), 0);
                planes[current_plane] = bits;
                left |= bits & within;
            }
            while any(left != vec4u(0u)) {
                // Narrow the cells down, one plane at a time, until all have the same state.
                var same = left;
                var state = 0u;
                for (var plane = 0u; plane < u32(PLANES); plane++) {
                    if any((same & planes[plane]) != vec4u(0u)) {
                        same &= planes[plane];
                        state |= 1u << plane;
                    }
                }
                sum += state_colours[state] * count_bits(same);
                left ^= same;
            }
        }
    }
    return sum;
}
