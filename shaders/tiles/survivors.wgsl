// Counts the cells of each piece that are alive in both of its tile's buffers. With the two
// populations, that gives the host the births and deaths between them.

@group(0) @binding(1) var<storage, read_write> survivors: array<atomic<u32>>;
@group(0) @binding(2) var current: texture_2d<u32>;
@group(0) @binding(3) var before: texture_2d<u32>;

// A texel's cells that have a state other than 0 in both buffers.
fn live_in_both(piece: Piece, y: u32, lane: u32) -> vec4u {
    var now = vec4u(0u);
    var then = vec4u(0u);
    for (current_plane = 0u; current_plane < u32(PLANES); current_plane++) {
        now |= textureLoad(current, texel_of(piece, y, lane), 0);
        then |= textureLoad(before, texel_of(piece, y, lane), 0);
    }
    return now & then;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
    let piece = pieces[group.x];
    var count = vec4u(0u);
    for (var y = piece.top + invocation; y < piece.bottom; y += WORKGROUP) {
        for (var lane = 0u; lane < LANES; lane++) {
            let bricks = bricks_of(live_in_both(piece, y, lane), live_in_both(piece, y, min(lane + 1u, LANES - 1u)));
            count += countOneBits(bricks & within(piece, lane));
        }
    }
    atomicAdd(&survivors[piece.offset], dot(count, vec4u(1u)));
}
