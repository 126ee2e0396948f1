// Inspects a group's soups at the end of a round. One workgroup scans the tiles (scan.wgsl), decides
// what becomes of each soup (decide.wgsl), and then lists the work that this leaves for the other
// kernels. It visits only the tiles that are taken, and reads the cells of only those that a step
// has computed in this round.

var<workgroup> to_scan: atomic<u32>;
var<workgroup> to_recall: atomic<u32>;
var<workgroup> kept: atomic<u32>;
var<workgroup> selected: atomic<u32>;
var<workgroup> carried: atomic<u32>;

// Puts the tiles to scan at the front of `inspected`, and the others at the back, so that
// neighbouring invocations do the same thing.
fn sort_tile(tile: u32, taken: u32) {
    if ((search.groups[group].computed[tile / 32u] >> (tile % 32u)) & 1u) != 0u {
        search.groups[group].inspected[atomicAdd(&to_scan, 1u)] = tile;
    } else {
        search.groups[group].inspected[taken - 1u - atomicAdd(&to_recall, 1u)] = tile;
    }
}

// Lists a tile if it has something to be counted or cleared. Unless erase.wgsl is to free it, it
// also goes back among the pool's taken tiles, which thus close up.
fn select_tile(tile: u32) {
    let owner = search.groups[group].owners[tile];
    let slot = (owner & ~UNUSED) / PLACES;
    let is_freed = owner >= UNUSED || search.groups[group].slots[slot].state != RUNNING;
    if !is_freed {
        let index = atomicAdd(&kept, 1u) + 1u;
        search.groups[group].pool[index] = tile ^ index;
    }
    let cuts = cuts_of(slot);
    if is_freed || (cells_beyond(cuts, owner, 0u) | cells_beyond(cuts, owner, 23u)) != 0u {
        search.groups[group].selected[atomicAdd(&selected, 1u)] = tile;
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) lane: u32) {
    group = workgroup.x;
    let taken = atomicLoad(&search.groups[group].tiles_taken);
    let awake_length = search.groups[group].awake_length;
    for (var slot = lane; slot < SLOTS; slot += WORKGROUP) {
        clear_findings(slot);
    }
    if lane == 0u {
        atomicStore(&to_scan, 0u);
        atomicStore(&to_recall, 0u);
        atomicStore(&kept, 0u);
        atomicStore(&selected, 0u);
        atomicStore(&carried, 0u);
    }
    workgroupBarrier();

    for (var index = lane + 1u; index <= taken; index += WORKGROUP) {
        sort_tile(search.groups[group].pool[index] ^ index, taken);
    }
    for (var item = lane; item < awake_length; item += WORKGROUP) {
        atomicStore(&findings[search.groups[group].awake[item] / PLACES].is_awake, 1u);
    }
    storageBarrier();
    workgroupBarrier();

    let scans = atomicLoad(&to_scan);
    for (var item = lane; item < scans; item += WORKGROUP) {
        scan(search.groups[group].inspected[item]);
    }
    for (var item = scans + lane; item < taken; item += WORKGROUP) {
        recall(search.groups[group].inspected[item]);
    }
    workgroupBarrier();

    for (var slot = lane; slot < SLOTS; slot += WORKGROUP) {
        decide(slot);
    }
    storageBarrier();

    for (var item = lane; item < taken; item += WORKGROUP) {
        select_tile(search.groups[group].inspected[item]);
    }
    for (var item = lane; item < awake_length; item += WORKGROUP) {
        let place = search.groups[group].awake[item];
        if search.groups[group].slots[place / PLACES].state == RUNNING {
            search.groups[group].carried[atomicAdd(&carried, 1u)] = place;
        }
    }
    workgroupBarrier();

    if lane == 0u {
        search.groups[group].selected_length = atomicLoad(&selected);
        atomicStore(&search.groups[group].carried_length, atomicLoad(&carried));
        atomicStore(&search.groups[group].fill_starts_length, 0u);
        atomicAdd(&log.scans, scans);
    }
}
