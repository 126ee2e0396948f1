// Takes the census of an area: its population and, if asked, its digest and bounding box.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let brick = nth_brick(id.x);
    let x = add64(area.origin_x, brick.x);
    let y = add64(area.origin_y, brick.y);
    var planes = planes_of(brick);
    var live = 0u;
    var digest = vec4u(0u);
    for (var plane = 0u; plane < area.planes; plane++) {
        live |= planes[plane];
        if EVERYTHING && planes[plane] != 0u {
            digest += keyed(row_key(y, add64(DIGEST_SALT, plane)), brick_of(x), planes[plane]);
        }
        for (var bits = planes[plane]; SHAPE && bits != 0u; bits &= bits - 1u) {
            digest += keyed(row_key(y, DIGEST_SALT), add64(x, firstTrailingBit(bits)), 1u << plane);
        }
    }
    add_counts(0u, countOneBits(live), digest, extent_of(live, brick.x, brick.y));
}
