// What every shader that touches a tile shares. strip.wgsl explains the layout.

// A place is `x | y << 16`.
fn texel_at(place: u32) -> vec2u {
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
