// Advances a group's soups by a whole round. One workgroup makes all the steps, with a barrier
// between them, and each of its invocations takes one awake place at a time.
//
// A step mostly touches the tiles that the step before it touched. So the tiles of the workgroups
// that are running stay in the cache, however many groups wait for their turn. What the invocations
// must agree on is in workgroup memory.

// For each place, whether it is on the list of the even steps, and on that of the odd steps.
var<workgroup> awake_flags: array<atomic<u32>, SLOTS * PLACES / 16u>;
// The lengths of the lists of three steps: one is read, one is filled and one is reset.
var<workgroup> awake_lengths: array<atomic<u32>, 3>;
var<workgroup> computed: array<atomic<u32>, TILES / 32u>;

fn awake_flag(place: u32, step_number: u32) -> u32 {
    return 1u << (place % 16u * 2u + step_number % 2u);
}

// Lists the `wanted` ones of these places as awake in a step, unless they are already.
fn wake(some: vec4u, wanted: vec4<bool>, step_number: u32) {
    var is_new: array<u32, 4>;
    for (var corner = 0; corner < 4; corner++) { // unrolled
        is_new[corner] = 0u;
        if wanted[corner] {
            let flag = awake_flag(some[corner], step_number);
            is_new[corner] = u32((atomicOr(&awake_flags[some[corner] / 16u], flag) & flag) == 0u);
        }
    }
    let count = is_new[0] + is_new[1] + is_new[2] + is_new[3];
    var index = atomicAdd(&awake_lengths[step_number % 3u], count);
    if count != 0u && index + count > TILES {
        give_up(some.x);
    }
    for (var corner = 0; corner < 4; corner++) { // unrolled
        if is_new[corner] != 0u && index < TILES {
            search.groups[group].awake[step_number % 2u * TILES + index] = some[corner];
        }
        index += is_new[corner];
    }
}

// Computes `buffer` of `place`. Returns which places of the other buffer can see a change: this
// one, its horizontal neighbour, its vertical neighbour, and the diagonal one between those.
fn advance_place(place: u32, buffer: u32) -> vec4<bool> {
    var tile = load_window(place, buffer);
    if tile == 0u {
        tile = take_tile(place);
    }
    atomicOr(&computed[tile / 32u], 1u << (tile % 32u));
    for (var generation = 0; generation < GENERATIONS; generation++) { // unrolled
        advance_window();
    }
    let parts = to_parts(middle_rows(), buffer);
    var changes: array<u32, 5>;
    for (var part = 0; part < 5; part++) { // unrolled
        changes[part] = any_of(parts[part] ^ cells[part_at(tile, buffer, u32(part))]);
    }
    for (var part = 0; part < 5; part++) { // unrolled
        if changes[part] != 0u && tile != 0u {
            cells[part_at(tile, buffer, u32(part))] = parts[part];
        }
    }
    let anywhere = changes[SIDE] | changes[EDGE] | changes[UPPER] | changes[LOWER];
    return (vec4u(anywhere, changes[SIDE], changes[EDGE], 0u) | vec4u(changes[CORNER])) != vec4u(0u);
}

// Whether waking this place's neighbours could wake one of the board's outermost places. Those stay
// asleep, so that every window has its four places.
fn is_near_the_edge(place: u32) -> bool {
    return max(place % BOARD_SIDE - 2u, place / BOARD_SIDE % BOARD_SIDE - 2u) >= BOARD_SIDE - 4u;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    group = workgroup.x;
    for (var word = lane; word < SLOTS * PLACES / 16u; word += WORKGROUP) {
        atomicStore(&awake_flags[word], 0u);
    }
    for (var word = lane; word < TILES / 32u; word += WORKGROUP) {
        atomicStore(&computed[word], 0u);
    }
    if lane < 3u {
        atomicStore(&awake_lengths[lane], 0u);
    }
    workgroupBarrier();
    let carried_length = min(atomicLoad(&search.groups[group].carried_length), TILES);
    for (var item = lane; item < carried_length; item += WORKGROUP) {
        wake(vec4u(search.groups[group].carried[item]), vec4(true, false, false, false), 0u);
    }

    var windows = 0u;
    var lanes = 0u;
    for (var step_number = 0u; step_number < STEPS; step_number++) {
        storageBarrier();
        workgroupBarrier();
        let buffer = 1u - step_number % 2u;
        let length = min(atomicLoad(&awake_lengths[step_number % 3u]), TILES);
        if lane == 0u {
            atomicStore(&awake_lengths[(step_number + 2u) % 3u], 0u);
        }
        for (var item = lane; item < length; item += WORKGROUP) {
            let place = search.groups[group].awake[step_number % 2u * TILES + item];
            atomicAnd(&awake_flags[place / 16u], ~awake_flag(place, step_number));
            let sees_change = advance_place(place, buffer);
            let offsets = vec4u(0u, 1u, BOARD_SIDE, BOARD_SIDE + 1u);
            if sees_change.x && is_near_the_edge(place) {
                give_up(place);
            } else {
                wake(select(place - offsets, place + offsets, buffer == ODD), sees_change, step_number + 1u);
            }
        }
        // Invocations run in subgroups, of 32 on most GPUs, and a subgroup with no work is skipped.
        const SUBGROUP = min(WORKGROUP, 32u);
        windows += length;
        lanes += (length + SUBGROUP - 1u) / SUBGROUP * SUBGROUP;
    }

    workgroupBarrier();
    for (var word = lane; word < TILES / 32u; word += WORKGROUP) {
        search.groups[group].computed[word] = atomicLoad(&computed[word]);
    }
    if lane == 0u {
        search.groups[group].awake_length = min(atomicLoad(&awake_lengths[STEPS % 3u]), TILES);
        atomicAdd(&log.windows, windows);
        atomicAdd(&log.lanes, lanes);
    }
}
