// density.wgsl's `count` for the packed engine. strip.wgsl explains the layout of a tile.

// The cells that are not dead in four blocks, or the states of four single cells. The blocks start at
// the columns `edges`, and the last stops at `end`.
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
            var cells = vec4u(0u);
            for (layer_in_hand = 0u; layer_in_hand < u32(LAYERS); layer_in_hand++) {
                let bits = textureLoad(current, texel_at(place + u32(y) * ROW_STEP + u32(lane)), 0);
                cells = select(cells | bits, bits, is_single);
                if is_single || layer_in_hand + 1u == u32(LAYERS) {
                    let counts = vec4u(
                        live_in(cells & first),
                        live_in(cells & below_2 & ~below_1),
                        live_in(cells & below_3 & ~below_2),
                        live_in(cells & last),
                    );
                    found += counts << vec4u(select(0u, layer_in_hand, is_single));
                }
            }
        }
    }
    return found;
}
