// `count_blocks` for the textbook engine's texture, which common/density.wgsl calls. The texture
// has one cell in each texel, in reading order.

// Counts the cells that are not dead in four blocks side by side. The blocks start at the columns
// `edges`, the last one ends at `end`, and all span `rows`. If each block `is_single` cell, the
// result is the cells' states instead.
fn count_blocks(grid_width: u32, edges: vec4i, end: i32, rows: vec2i, is_single: bool) -> vec4u {
    let width = textureDimensions(current).x;
    var totals = vec4u(0u);
    for (var y = rows.x; y < rows.y; y++) {
        for (var x = edges.x; x < end; x++) {
            let index = u32(y) * grid_width + u32(x);
            let state = textureLoad(current, vec2u(index & (width - 1u), index >> firstTrailingBit(width)), 0).x;
            let is_within = (vec4i(x) >= edges) & (vec4i(x) < vec4i(edges.yzw, end));
            totals += vec4u(is_within) * select(min(state, 1u), state, is_single);
        }
    }
    return totals;
}
