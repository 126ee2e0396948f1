// Passes words between neighbouring lanes of walk-general.wgsl, on an adapter that has no
// subgroups. It imitates a shuffle with workgroup memory and two barriers, so it is slow. This file
// also has that kernel's entry point.

var<workgroup> passed: array<u32, WORKGROUP>;
var<private> own_index: u32;

// The `word` of the invocation that is `step` further on, cyclically.
fn from_lane(word: u32, step: u32) -> u32 {
    passed[own_index] = word;
    workgroupBarrier();
    let other = passed[(own_index + step) % WORKGROUP];
    workgroupBarrier();
    return other;
}

fn from_west(word: u32) -> u32 {
    return from_lane(word, WORKGROUP - 1u);
}

fn from_east(word: u32) -> u32 {
    return from_lane(word, 1u);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) invocation: u32) {
    own_index = invocation;
    run(workgroup.x, invocation);
}
