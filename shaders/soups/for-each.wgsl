// Shares a kernel's items among however many invocations there are.

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(global_invocation_id) invocation: vec3u, @builtin(num_workgroups) workgroups: vec3u) {
    let length = items();
    for (var item = invocation.x; item < length; item += workgroups.x * WORKGROUP) {
        run(item);
    }
}
