//! Between eight cells of one layer, and their states in a byte each.

/// The lowest bit of each byte.
const LOW_BITS: u64 = u64::MAX / 255;

/// Each of eight `bits`, as this layer of a byte.
#[inline(always)]
fn spread(bits: u8, layer: usize) -> u64 {
    ((((u64::from(bits) * LOW_BITS) & 0x8040_2010_0804_0201) + 127 * LOW_BITS) >> 7 & LOW_BITS)
        << layer
}

/// The reverse, for a brick.
#[inline(always)]
pub(in crate::engine) fn layer_of(states: &[u8; 32], layer: usize) -> u32 {
    let mut bytes = [0; 4];
    for (byte, eight) in bytes.iter_mut().zip(states.as_chunks::<8>().0) {
        *byte = ((u64::from_le_bytes(*eight) >> layer & LOW_BITS)
            .wrapping_mul(0x0102_0408_1020_4080)
            >> 56) as u8;
    }
    u32::from_le_bytes(bytes)
}

/// Adds one layer to a brick's states.
#[inline(always)]
pub(in crate::engine) fn add_layer(states: &mut [u8; 32], bits: u32, layer: usize) {
    for (eight, byte) in states.as_chunks_mut::<8>().0.iter_mut().zip(bits.to_le_bytes()) {
        *eight = (u64::from_le_bytes(*eight) | spread(byte, layer)).to_le_bytes();
    }
}
