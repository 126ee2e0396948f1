// Advances every awake place of every soup by four generations, and lists the places that this
// wakes.

var<workgroup> awake_length: u32;
var<workgroup> woken_in_workgroup: atomic<u32>;
var<workgroup> first_index: u32;

// Computes `buffer` of `place`. Returns which places of the other buffer can see a change: this
// one, its horizontal neighbour, its vertical neighbour, and the diagonal one between those.
fn advance_place(place: u32, buffer: u32) -> vec4<bool> {
    var tile = atomicAnd(&places[place], ~(EVEN_AWAKE << buffer)) & TILE_BITS;
    load_window(place, buffer);
    if tile == 0u {
        tile = take_tile(place);
    }
    for (var generation = 0; generation < GENERATIONS; generation++) { // unrolled
        advance_window();
    }
    let quads = middle_quads();
    var changes: array<u32, 6>;
    for (var q = 0; q < 6; q++) { // unrolled
        let at = start_of(tile, buffer) + u32(q);
        changes[q] = any_of(quads[q] ^ cells[at]);
        if changes[q] != 0u && tile != 0u {
            cells[at] = quads[q];
        }
    }
    // The windows of the neighbouring places read eight rows or columns of this tile.
    let in_shared_rows = select(changes[0] | changes[1], changes[4] | changes[5], buffer == ODD);
    let shared_columns = select(0xffu, 0xff0000u, buffer == ODD);
    let anywhere = changes[0] | changes[1] | changes[2] | changes[3] | changes[4] | changes[5];
    return vec4u(anywhere, anywhere & shared_columns, in_shared_rows, in_shared_rows & shared_columns) != vec4u(0u);
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let buffer = 1u - step_number % 2u;
    if lane == 0u {
        awake_length = min(atomicLoad(&search.awake_lengths[step_number % 3u]), TILES);
        atomicStore(&woken_in_workgroup, 0u);
    }
    let length = workgroupUniformLoad(&awake_length);
    if workgroup.x == 0u && lane == 0u {
        atomicStore(&search.awake_lengths[(step_number + 2u) % 3u], 0u);
        log.windows += length;
        log.lanes += (length + WORKGROUP - 1u) / WORKGROUP * WORKGROUP;
    }

    for (var first = workgroup.x * WORKGROUP; first < length; first += workgroups.x * WORKGROUP) {
        var is_new = vec4(false);
        var others = vec4u(0u);
        if first + lane < length {
            let place = search.awake[buffer * TILES + first + lane];
            let sees_change = advance_place(place, buffer);
            let offsets = vec4u(0u, 1u, BOARD_SIDE, BOARD_SIDE + 1u);
            others = select(place - offsets, place + offsets, buffer == ODD);
            is_new = vec4(
                sees_change.x && wake(others.x, 1u - buffer),
                sees_change.y && wake(others.y, 1u - buffer),
                sees_change.z && wake(others.z, 1u - buffer),
                sees_change.w && wake(others.w, 1u - buffer),
            );
        }
        // The list's length is one atomic for the whole device, so the workgroup first adds up its
        // own entries, and then reserves room for all of them at once.
        var index = atomicAdd(&woken_in_workgroup, dot(vec4u(is_new), vec4u(1u)));
        workgroupBarrier();
        if lane == 0u {
            first_index = atomicAdd(&search.awake_lengths[(step_number + 1u) % 3u], atomicExchange(&woken_in_workgroup, 0u));
        }
        workgroupBarrier();
        index += first_index;
        for (var corner = 0; corner < 4; corner++) { // unrolled
            if is_new[corner] {
                list_as_awake(others[corner], 1u - buffer, index);
                index++;
            }
        }
    }
}
