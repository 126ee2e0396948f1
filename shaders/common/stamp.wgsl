// Ends every compute pass, to show that the device got through it. src/gpu/receipts.rs says why.

@group(0) @binding(0) var<storage, read_write> token: u32;

@compute @workgroup_size(1)
fn main() {
    token += 1u;
}
