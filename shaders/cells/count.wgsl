// `count_blocks` and `sum_colours` for the textbook engine's texture, which common/density.wgsl
// calls. The texture has one cell in each texel, in reading order.

fn state_at(grid_width: u32, x: i32, y: i32) -> u32 {
    let width = textureDimensions(current).x;
    let index = u32(y) * grid_width + u32(x);
    return textureLoad(current, vec2u(index & (width - 1u), index >> firstTrailingBit(width)), 0).x;
}

// Counts the cells that are not dead in four blocks side by side. The blocks start at the columns
// `edges`, the last one ends at `end`, and all span `rows`. If each block `is_single` cell, the
// result is the cells' states instead.
fn count_blocks(grid_width: u32, edges: vec4i, end: i32, rows: vec2i, is_single: bool) -> vec4u {
    var totals = vec4u(0u);
    for (var y = rows.x; y < rows.y; y++) {
        for (var x = edges.x; x < end; x++) {
            let state = state_at(grid_width, x, y);
            let is_within = (vec4i(x) >= edges) & (vec4i(x) < vec4i(edges.yzw, end));
            totals += vec4u(is_within) * select(min(state, 1u), state, is_single);
        }
    }
    return totals;
}

// Adds up `state_colours` over the cells of `columns` and `rows` that are not dead.
fn sum_colours(grid_width: u32, columns: vec2i, rows: vec2i) -> vec4u {
    var sum = vec4u(0u);
    for (var y = rows.x; y < rows.y; y++) {
        for (var x = columns.x; x < columns.y; x++) {
            let state = state_at(grid_width, x, y);
            sum += state_colours[state] * min(state, 1u);
        }
    }
    return sum;
}
