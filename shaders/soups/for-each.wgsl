// The entry point of every kernel but the step. The kernel defines `item_count` and `run`, and this
// shares the items among the invocations. So the host need not know how many items there are.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let length = item_count();
    for (var item = invocation.x; item < length; item += workgroups.x * WORKGROUP) {
        run(item);
    }
}
