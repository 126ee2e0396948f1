// The last dispatch of every compute pass. The host reads the token back after a submission, and
// expects it to have grown by the number of passes. That catches work which a driver dropped
// without reporting an error. The Rust side is src/gpu/submission_check.rs.

@group(0) @binding(0) var<storage, read_write> token: u32;

@compute @workgroup_size(1)
fn main() {
    token += 1u;
}
