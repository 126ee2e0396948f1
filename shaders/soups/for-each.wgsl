// The entry point of the kernels that need no barrier. The kernel defines `item_count` and `run`, and
// this shares a group's items among the invocations of one column of workgroups. So the host need
// not know how many items there are.

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) workgroup: vec3u,
    @builtin(num_workgroups) workgroups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    group = workgroup.x;
    let length = item_count();
    for (var item = workgroup.y * WORKGROUP + lane; item < length; item += workgroups.y * WORKGROUP) {
        run(item);
    }
}
