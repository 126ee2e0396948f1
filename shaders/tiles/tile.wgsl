// Helpers for every shader that touches a tile. step/strip.wgsl explains how a tile stores its
// cells.

// The bit plane that `texel_at` refers to. Plane n holds bit n of each cell's state, so a rule with
// two states has only plane 0.
var<private> current_plane = 0u;

// Turns an address in plane 0, packed as `x | y << 16`, into texture coordinates in the current
// plane.
fn texel_at(in_first_plane: u32) -> vec2u {
    let address = in_first_plane + current_plane * PLANE_STEP;
    return vec2u(address & 0xffffu, address >> 16u);
}

// A mask of the positions below `end` in an interleaved texel. `end` may lie outside 0..128.
fn positions_below(end: i32) -> vec4u {
    let count = vec4u(clamp((end + vec4i(3, 2, 1, 0)) >> vec4u(2u), vec4i(0), vec4i(32)));
    return select((vec4u(1u) << count) - 1u, vec4u(~0u), count == vec4u(32u));
}

fn count_bits(cells: vec4u) -> u32 {
    let each = countOneBits(cells);
    return each.x + each.y + each.z + each.w;
}
