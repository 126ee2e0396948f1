//! Converts between bit planes, which hold one bit of each cell's state, and one byte for each
//! cell. Multiplications move the bits of eight cells at once.

/// The lowest bit of each byte.
const LOW_BITS: u64 = u64::MAX / 255;

/// Moves bit n of `bits` to bit `plane` of byte n.
#[inline(always)]
fn spread(bits: u8, plane: usize) -> u64 {
    // Copy `bits` to every byte, and keep bit n of byte n. Adding 127 carries it to the top.
    let isolated = (u64::from(bits) * LOW_BITS) & 0x8040_2010_0804_0201;
    ((isolated + 127 * LOW_BITS) >> 7 & LOW_BITS) << plane
}

/// Gathers bit `plane` of 32 states into a word, with the first cell as the lowest bit.
#[inline(always)]
pub(in crate::engine) fn extract_plane(states: &[u8; 32], plane: usize) -> u32 {
    let mut bytes = [0; 4];
    for (byte, eight) in bytes.iter_mut().zip(states.as_chunks::<8>().0) {
        let low_bits = u64::from_le_bytes(*eight) >> plane & LOW_BITS;
        // The product has the low bit of byte n at bit 56 + n.
        *byte = (low_bits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    }
    u32::from_le_bytes(bytes)
}

/// Sets bit `plane` in each of 32 states whose bit is set in `bits`.
#[inline(always)]
pub(in crate::engine) fn insert_plane(states: &mut [u8; 32], bits: u32, plane: usize) {
    for (eight, byte) in states.as_chunks_mut::<8>().0.iter_mut().zip(bits.to_le_bytes()) {
        *eight = (u64::from_le_bytes(*eight) | spread(byte, plane)).to_le_bytes();
    }
}
