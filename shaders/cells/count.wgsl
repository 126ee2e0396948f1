// density.wgsl's `count` for the textbook engine. cell.wgsl explains the layout.

// The cells that are not dead in four blocks, or the states of four single cells. The blocks start
// at the columns `edges`, and the last stops at `end`.
fn count(grid_width: u32, edges: vec4i, end: i32, rows: vec2i, is_single: bool) -> vec4u {
    let width = textureDimensions(current).x;
    var found = vec4u(0u);
    for (var y = rows.x; y < rows.y; y++) {
        for (var x = edges.x; x < end; x++) {
            let index = u32(y) * grid_width + u32(x);
            let state = textureLoad(current, vec2u(index & (width - 1u), index >> firstTrailingBit(width)), 0).x;
            let is_within = (vec4i(x) >= edges) & (vec4i(x) < vec4i(edges.yzw, end));
            found += vec4u(is_within) * select(min(state, 1u), state, is_single);
        }
    }
    return found;
}
