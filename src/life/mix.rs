//! The 128-bit hash function from which soups, digests and noise are made.
//!
//! Every release must give the same soups, digests and noise, so these functions must never change.
//! `shaders/common/mix.wgsl` is the same code for the GPU.

/// What [`mix`] adds before each round, so that zero does not map to zero.
pub(crate) const MIX_CONSTANT: u32 = 0x9e37_79b9;

/// ChaCha's quarter round, a bijection on four words.
///
/// It uses only 32-bit additions, rotations and exclusive ors, which every GPU does at full rate.
#[inline(always)]
pub(super) fn quarter_round([mut a, mut b, mut c, mut d]: [u32; 4]) -> [u32; 4] {
    a = a.wrapping_add(b);
    d = (d ^ a).rotate_left(16);
    c = c.wrapping_add(d);
    b = (b ^ c).rotate_left(12);
    a = a.wrapping_add(b);
    d = (d ^ a).rotate_left(8);
    c = c.wrapping_add(d);
    b = (b ^ c).rotate_left(7);
    [a, b, c, d]
}

/// Four quarter rounds, each after adding a constant.
#[inline(always)]
pub(super) fn mix(mut words: [u32; 4]) -> [u32; 4] {
    for _ in 0..4 {
        words[0] = words[0].wrapping_add(MIX_CONSTANT);
        words = quarter_round(words);
    }
    words
}

/// The hash key of row `y`. `salt` is a soup's seed, or a constant for digests.
#[inline(always)]
pub(super) fn row_key(y: i64, salt: u64) -> [u32; 4] {
    mix([y as u32, (y >> 32) as u32, salt as u32, (salt >> 32) as u32])
}

/// Hashes `value` together with a brick's position: its column, and the [`row_key`] of its row.
#[inline(always)]
pub(super) fn keyed(key: [u32; 4], column: i64, value: u32) -> [u32; 4] {
    mix([key[0] ^ value, key[1] ^ column as u32, key[2] ^ (column >> 32) as u32, key[3]])
}
