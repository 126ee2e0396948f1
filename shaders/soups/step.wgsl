// Advances every place that is awake by four generations, and lists those that this wakes.

var<workgroup> awake_length: u32;
var<workgroup> roused_in_workgroup: atomic<u32>;
var<workgroup> first_index: u32;

// Says whether the place's other side must be made anew, then the one beside it, the one above or
// below, and the one between those.
fn advance_place(place: u32, side: u32) -> vec4<bool> {
    var tile = atomicAnd(&places[place], ~(EVEN_AWAKE << side)) & TILE_BITS;
    load_window(place, side);
    if tile == 0u {
        tile = take_tile(place);
    }
    for (var generation = 0; generation < GENERATIONS; generation++) { // unrolled
        advance_window();
    }
    let quads = kept_quads();
    var changes: array<u32, 6>;
    for (var q = 0; q < 6; q++) { // unrolled
        let at = start_of(tile, side) + u32(q);
        changes[q] = any_of(quads[q] ^ cells[at]);
        if changes[q] != 0u && tile != 0u {
            cells[at] = quads[q];
        }
    }
    // The eight rows and columns that the windows of other places see.
    let in_rim_rows = select(changes[0] | changes[1], changes[4] | changes[5], side == ODD);
    let rim_columns = select(0xffu, 0xff0000u, side == ODD);
    let anywhere = changes[0] | changes[1] | changes[2] | changes[3] | changes[4] | changes[5];
    return vec4u(anywhere, anywhere & rim_columns, in_rim_rows, in_rim_rows & rim_columns) != vec4u(0u);
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let side = 1u - turn % 2u;
    if lane == 0u {
        awake_length = min(atomicLoad(&book.awake_lengths[turn % 3u]), TILES);
        atomicStore(&roused_in_workgroup, 0u);
    }
    let length = workgroupUniformLoad(&awake_length);
    if workgroup.x == 0u && lane == 0u {
        atomicStore(&book.awake_lengths[(turn + 2u) % 3u], 0u);
        log.windows += length;
        log.lanes += (length + WORKGROUP - 1u) / WORKGROUP * WORKGROUP;
    }

    for (var first = workgroup.x * WORKGROUP; first < length; first += workgroups.x * WORKGROUP) {
        var is_new = vec4(false);
        var others = vec4u(0u);
        if first + lane < length {
            let place = book.awake[side * TILES + first + lane];
            let is_due = advance_place(place, side);
            let offsets = vec4u(0u, 1u, SIDE, SIDE + 1u);
            others = select(place - offsets, place + offsets, side == ODD);
            is_new = vec4(
                is_due.x && rouse(others.x, 1u - side),
                is_due.y && rouse(others.y, 1u - side),
                is_due.z && rouse(others.z, 1u - side),
                is_due.w && rouse(others.w, 1u - side),
            );
        }
        // One counter for the whole device is worth asking only once for a workgroup.
        var index = atomicAdd(&roused_in_workgroup, dot(vec4u(is_new), vec4u(1u)));
        workgroupBarrier();
        if lane == 0u {
            first_index = atomicAdd(&book.awake_lengths[(turn + 1u) % 3u], atomicExchange(&roused_in_workgroup, 0u));
        }
        workgroupBarrier();
        index += first_index;
        for (var corner = 0; corner < 4; corner++) { // unrolled
            if is_new[corner] {
                list_as_awake(others[corner], 1u - side, index);
                index++;
            }
        }
    }
}
