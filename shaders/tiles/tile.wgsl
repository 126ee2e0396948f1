// What every shader that touches a tile shares. strip.wgsl explains the layout.

// Which bit of the cells' states is read and written. Each is a layer, LAYER_STEP after the last.
var<private> layer_in_hand = 0u;

// A place is `x | y << 16`.
fn texel_at(in_first_layer: u32) -> vec2u {
    let place = in_first_layer + layer_in_hand * LAYER_STEP;
    return vec2u(place & 0xffffu, place >> 16u);
}

// The bits of a texel whose positions lie below `end`.
fn positions_below(end: i32) -> vec4u {
    let count = vec4u(clamp((end + vec4i(3, 2, 1, 0)) >> vec4u(2u), vec4i(0), vec4i(32)));
    return select((vec4u(1u) << count) - 1u, vec4u(~0u), count == vec4u(32u));
}

fn live_in(cells: vec4u) -> u32 {
    let each = countOneBits(cells);
    return each.x + each.y + each.z + each.w;
}
