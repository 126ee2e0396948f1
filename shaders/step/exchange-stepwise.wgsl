// How the lanes of layers.wgsl see each other's words with no optional feature: each goes through
// workgroup memory, between two barriers.

var<workgroup> passed: array<u32, WORKGROUP>;
var<private> own_place: u32;

fn from_lane(word: u32, step: u32) -> u32 {
    passed[own_place] = word;
    workgroupBarrier();
    let other = passed[(own_place + step) % WORKGROUP];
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
    own_place = invocation;
    run(workgroup.x, invocation);
}
