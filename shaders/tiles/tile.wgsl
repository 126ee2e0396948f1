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

// Exchanges the bits of `words.zw` that `mask` selects with those `distance` higher in `words.xy`.
fn exchange_bits(words: vec4u, distance: u32, mask: u32) -> vec4u {
    let moved = ((words.xy >> vec2u(distance)) ^ words.zw) & vec2u(mask);
    return words ^ vec4u(moved << vec2u(distance), moved);
}

// Interleaves 128 cells that come as four words of 32 consecutive ones. Write a cell's place as a
// binary number, with its word above its bit. Interleaving rotates that number by two digits, and
// each exchange puts one digit where it belongs.
fn interleaved(bricks: vec4u) -> vec4u {
    var cells = exchange_bits(bricks, 16u, 0x0000ffffu);
    cells = exchange_bits(cells, 4u, 0x0f0f0f0fu);
    cells = exchange_bits(cells, 1u, 0x55555555u);
    cells = exchange_bits(cells.xzyw, 8u, 0x00ff00ffu);
    return exchange_bits(cells, 2u, 0x33333333u);
}
