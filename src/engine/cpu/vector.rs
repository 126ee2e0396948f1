//! Detects the processor's vector instructions, and puts them behind one trait.
//!
//! Kernels are generic over [`Vector`]. A caller matches on an [`InstructionSet`] to choose the
//! type: `__m512i` for AVX-512, `__m256i` for AVX2, or `wide::u64x2`, which works everywhere.

use crate::engine::circuit::Gate;

/// A set of vector instructions that this processor has. Unsafe code relies on that, so only
/// [`Self::available`] and [`Self::best`] can make a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct InstructionSet {
    detected: (Extension,),
}

/// Lets callers read the extension as `instructions.0`, but never set it.
impl std::ops::Deref for InstructionSet {
    type Target = (Extension,);

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.detected
    }
}

/// The name of a set of vector instructions, which this processor may or may not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extension {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// What every processor of the target has: SSE2 or NEON.
    Baseline,
    /// AVX-512's width and gates in plain Rust, so that its code is tested on any processor.
    #[cfg(test)]
    Emulated,
}

impl InstructionSet {
    /// The instruction sets that this processor has, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        // Kernels use these scalar instructions too. Every real processor with AVX2 has them, but
        // a virtual machine may hide some.
        #[cfg(target_arch = "x86_64")]
        let has_avx2 = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("popcnt")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2");
        let families = [
            #[cfg(target_arch = "x86_64")]
            (has_avx2 && is_x86_feature_detected!("avx512bw")).then_some(Extension::Avx512),
            #[cfg(target_arch = "x86_64")]
            has_avx2.then_some(Extension::Avx2),
            Some(Extension::Baseline),
            #[cfg(test)]
            Some(Extension::Emulated),
        ];
        families.into_iter().flatten().map(|extension| Self { detected: (extension,) })
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self { detected: (Extension::Baseline,) })
    }

    /// Runs `work` with these instructions enabled, so that the compiler can vectorise its loops.
    /// That has an effect only if `work` is marked `#[inline(always)]`.
    #[inline(always)]
    pub(in crate::engine) fn enabled(self, work: impl FnOnce()) {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512bw,popcnt,bmi1")]
        fn avx512(work: impl FnOnce()) {
            work();
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2,popcnt,bmi1")]
        fn avx2(work: impl FnOnce()) {
            work();
        }
        match self.0 {
            // SAFETY: `available` found AVX-512BW, POPCNT and BMI1 before it made this value.
            #[cfg(target_arch = "x86_64")]
            Extension::Avx512 => unsafe { avx512(work) },
            // SAFETY: `available` found AVX2, POPCNT and BMI1 before it made this value.
            #[cfg(target_arch = "x86_64")]
            Extension::Avx2 => unsafe { avx2(work) },
            _ => work(),
        }
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Extension::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Extension::Avx2 => "avx2",
            Extension::Baseline => "baseline",
            #[cfg(test)]
            Extension::Emulated => "emulated",
        }
    }
}

/// A gate that is chosen at run time costs a jump, so it is applied to this many vectors at once.
/// More would not fit in the registers.
pub(super) const GROUP: usize = 4;
pub(super) type Group<V> = [V; GROUP];

/// A vector of 64-bit words, usually one from each of several consecutive rows. Operations act on
/// each word separately, unless they say otherwise.
pub(crate) trait Vector: bytemuck::Pod {
    /// The words in the vector.
    const ROWS: usize = size_of::<Self>() / size_of::<u64>();
    /// Whether any function of three inputs is one instruction.
    const HAS_THREE_INPUT_GATES: bool = false;

    fn splat(word: u64) -> Self;
    fn and(self, other: Self) -> Self;
    fn or(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    /// `<<`, toward the high bits.
    fn shift_up(self, bits: u32) -> Self;
    /// `>>`, toward the low bits.
    fn shift_down(self, bits: u32) -> Self;

    /// Runs `work`, which must be marked `#[inline(always)]`, as a separate function with this
    /// type's instructions enabled. Loops that are inlined into one huge function compete for
    /// registers, and lose up to a third of their speed.
    #[inline(never)]
    fn apart(work: impl FnOnce()) {
        work();
    }

    #[inline(always)]
    fn load(words: &[u64], at: usize) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[at..at + Self::ROWS]))
    }

    #[inline(always)]
    fn store(self, words: &mut [u64], at: usize) {
        words[at..at + Self::ROWS].copy_from_slice(bytemuck::cast_slice(&[self]));
    }

    /// All the vector's words ORed together.
    #[inline(always)]
    fn or_of_rows(self) -> u64 {
        bytemuck::cast_slice::<Self, u64>(&[self]).iter().fold(0, |any, word| any | word)
    }

    /// All the vector's words added together.
    #[inline(always)]
    fn sum_of_rows(self) -> u64 {
        bytemuck::cast_slice::<Self, u64>(&[self])
            .iter()
            .fold(0, |sum, word| sum.wrapping_add(*word))
    }

    /// Replaces each byte by its number of set bits, shifted left by `doublings`.
    #[inline(always)]
    fn popcount_bytes(self, doublings: u32) -> Self {
        self.add_field_pairs(1).add_field_pairs(2).add_field_pairs(4).shift_up(doublings)
    }

    /// Replaces each word by the sum of its bytes.
    #[inline(always)]
    fn sum_of_bytes(self) -> Self {
        self.add_field_pairs(8).add_field_pairs(16).add_field_pairs(32)
    }

    /// Adds adjacent fields of `bits` bits in pairs, which gives fields of twice the width.
    #[inline(always)]
    fn add_field_pairs(self, bits: u32) -> Self {
        let lower = Self::splat(u64::MAX / ((1 << bits) + 1));
        self.and(lower).add(self.shift_down(bits).and(lower))
    }

    /// Applies the three-input function whose truth table is `GATE`: bit `4a + 2b + c` is its
    /// value.
    #[inline(always)]
    fn gate<const GATE: i32>(a: Self, b: Self, c: Self) -> Self {
        let (without_a, with_a) = (GATE as Gate & 15, GATE as Gate >> 4);
        two_input(without_a, b, c).xor(a.and(two_input(without_a ^ with_a, b, c)))
    }

    /// Applies `gates[1]` to `a`, `b` and `c` where `pick` is set, and `gates[0]` elsewhere.
    ///
    /// The gates are known only at run time. Each of the four values of `pick` and `a` selects a
    /// function of `b` and `c`, which is reached by a jump, or skipped if it is 0. The jumps go the
    /// same way every time, so they are predicted and cost little.
    #[inline(always)]
    fn either_gate(
        gates: [Gate; 2],
        pick: Group<Self>,
        a: Group<Self>,
        b: Group<Self>,
        c: Group<Self>,
    ) -> Group<Self> {
        let tables = [gates[0] & 15, gates[0] >> 4, gates[1] & 15, gates[1] >> 4];
        let mut sum = [Self::splat(0); GROUP];
        seq_macro::seq!(TERM in 0..4 {
            let table = tables[TERM];
            if table != 0 {
                let values = two_inputs(table, b, c);
                for index in 0..GROUP {
                    sum[index] = sum[index].or(values[index].and(two_input(1 << TERM, pick[index], a[index])));
                }
            }
        });
        sum
    }

    #[inline(always)]
    fn parity(a: Self, b: Self, c: Self) -> Self {
        if Self::HAS_THREE_INPUT_GATES { Self::gate::<0x96>(a, b, c) } else { a.xor(b).xor(c) }
    }

    #[inline(always)]
    fn majority(a: Self, b: Self, c: Self) -> Self {
        if Self::HAS_THREE_INPUT_GATES {
            Self::gate::<0xe8>(a, b, c)
        } else {
            a.and(b).or(a.xor(b).and(c))
        }
    }

    #[inline(always)]
    fn choose(condition: Self, yes: Self, no: Self) -> Self {
        Self::gate::<0xca>(condition, yes, no)
    }
}

/// Applies the two-input function whose truth table is `table`: bit `2b + c` is its value.
#[inline(always)]
fn two_input<V: Vector>(table: u8, b: V, c: V) -> V {
    let all = V::splat(u64::MAX);
    match table {
        0 => V::splat(0),
        1 => b.or(c).xor(all),
        2 => c.and(b.xor(all)),
        3 => b.xor(all),
        4 => b.and(c.xor(all)),
        5 => c.xor(all),
        6 => b.xor(c),
        7 => b.and(c).xor(all),
        8 => b.and(c),
        9 => b.xor(c).xor(all),
        10 => c,
        11 => c.or(b.xor(all)),
        12 => b,
        13 => b.or(c.xor(all)),
        14 => b.or(c),
        _ => all,
    }
}

/// [`two_input`] for a group of vectors, with a single jump on `table`.
#[inline(always)]
pub(super) fn two_inputs<V: Vector>(table: u8, b: Group<V>, c: Group<V>) -> Group<V> {
    seq_macro::seq!(TABLE in 0..16 {
        match table {
            #(TABLE => [
                two_input(TABLE, b[0], c[0]),
                two_input(TABLE, b[1], c[1]),
                two_input(TABLE, b[2], c[2]),
                two_input(TABLE, b[3], c[3]),
            ],)*
            _ => b,
        }
    })
}

/// Implements [`Vector`]'s required methods from one expression each, in the order `splat`; `and`,
/// `or`, `xor`, `add`; `shift_up`, `shift_down`.
macro_rules! vector_operations {
    (splat($word:ident) $splat:expr; ($a:ident, $b:ident) $and:expr, $or:expr, $xor:expr, $add:expr; $up:expr, $down:expr) => {
        #[inline(always)]
        fn splat($word: u64) -> Self {
            $splat
        }
        vector_operations!(and($a, $b: Self) $and);
        vector_operations!(or($a, $b: Self) $or);
        vector_operations!(xor($a, $b: Self) $xor);
        vector_operations!(add($a, $b: Self) $add);
        vector_operations!(shift_up($a, $b: u32) $up);
        vector_operations!(shift_down($a, $b: u32) $down);
    };
    ($name:ident($a:ident, $b:ident: $other:ty) $body:expr) => {
        #[inline(always)]
        fn $name(self, $b: $other) -> Self {
            let $a = self;
            $body
        }
    };
}
pub(crate) use vector_operations;

/// A vector whose words can also be treated as two numbers of 32 bits each.
pub(super) trait HalfWords: Vector {
    /// Wrapping addition.
    fn add_halves(self, other: Self) -> Self;
    /// A rotation toward the high bits, by 1 to 31.
    fn rotate_halves(self, bits: u32) -> Self;
}

impl HalfWords for wide::u64x2 {
    #[inline(always)]
    fn add_halves(self, other: Self) -> Self {
        bytemuck::cast(
            bytemuck::cast::<_, wide::u32x4>(self) + bytemuck::cast::<_, wide::u32x4>(other),
        )
    }

    #[inline(always)]
    fn rotate_halves(self, bits: u32) -> Self {
        let halves: wide::u32x4 = bytemuck::cast(self);
        bytemuck::cast(halves << bits | halves >> (32 - bits))
    }
}

#[cfg(test)]
impl HalfWords for [u64; 8] {
    fn add_halves(self, other: Self) -> Self {
        let [a, b]: [[u32; 16]; 2] = bytemuck::cast([self, other]);
        bytemuck::cast::<[u32; 16], _>(std::array::from_fn(|half| a[half].wrapping_add(b[half])))
    }

    fn rotate_halves(self, bits: u32) -> Self {
        bytemuck::cast(bytemuck::cast::<_, [u32; 16]>(self).map(|half| half.rotate_left(bits)))
    }
}

/// A single word, so that code for vectors can also work on one row.
impl Vector for u64 {
    vector_operations!(splat(word) word; (a, b) a & b, a | b, a ^ b, a + b; a << b, a >> b);
}

impl Vector for wide::u64x2 {
    vector_operations!(splat(word) Self::from_array([word; 2]); (a, b) a & b, a | b, a ^ b, a + b; a << b, a >> b);
}

#[cfg(test)]
impl Vector for [u64; 8] {
    const HAS_THREE_INPUT_GATES: bool = true;

    vector_operations!(
        splat(word) [word; 8];
        (a, b) std::array::from_fn(|row| a[row] & b[row]), std::array::from_fn(|row| a[row] | b[row]), std::array::from_fn(|row| a[row] ^ b[row]), std::array::from_fn(|row| a[row] + b[row]);
        a.map(|word| word.unbounded_shl(b)), a.map(|word| word.unbounded_shr(b))
    );
}

// SAFETY, for every block in this module: the intrinsics touch no memory, so they need only a
// processor that has them. The compiler does not check that. A caller may use `__m256i` as a
// `Vector` only after matching an `InstructionSet` against `Avx2` or `Avx512`, and `__m512i` only
// after matching it against `Avx512`.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{HalfWords, Vector};

    macro_rules! apart_with {
        ($feature:literal) => {
            #[inline(always)]
            fn apart(work: impl FnOnce()) {
                #[inline(never)]
                #[target_feature(enable = $feature)]
                fn enabled(work: impl FnOnce()) {
                    work();
                }
                unsafe { enabled(work) }
            }
        };
    }

    /// Counts bits by looking up each half of a byte in a table, with a byte shuffle.
    macro_rules! count_with {
        ($look_up:ident, $sum_of_differences:ident) => {
            #[inline(always)]
            fn popcount_bytes(self, doublings: u32) -> Self {
                const ONES: [u8; 16] = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
                let table =
                    bytemuck::cast::<_, Self>([ONES; size_of::<Self>() / 16]).shift_up(doublings);
                let half = Self::splat(u64::MAX / 17);
                unsafe {
                    $look_up(table, self.and(half))
                        .add($look_up(table, self.shift_down(4).and(half)))
                }
            }

            #[inline(always)]
            fn sum_of_bytes(self) -> Self {
                unsafe { $sum_of_differences(self, Self::splat(0)) }
            }
        };
    }

    impl Vector for __m256i {
        apart_with!("avx2");
        count_with!(_mm256_shuffle_epi8, _mm256_sad_epu8);
        vector_operations!(
            splat(word) unsafe { _mm256_set1_epi64x(word as i64) };
            (a, b) unsafe { _mm256_and_si256(a, b) }, unsafe { _mm256_or_si256(a, b) }, unsafe { _mm256_xor_si256(a, b) }, unsafe { _mm256_add_epi64(a, b) };
            unsafe { _mm256_sllv_epi64(a, Self::splat(b.into())) }, unsafe { _mm256_srlv_epi64(a, Self::splat(b.into())) }
        );
    }

    impl HalfWords for __m256i {
        vector_operations!(add_halves(a, b: Self) unsafe { _mm256_add_epi32(a, b) });
        vector_operations!(rotate_halves(a, bits: u32) unsafe {
            let [up, down] = [bits as i32, 32 - bits as i32];
            _mm256_sllv_epi32(a, _mm256_set1_epi32(up)).or(_mm256_srlv_epi32(a, _mm256_set1_epi32(down)))
        });
    }

    impl HalfWords for __m512i {
        vector_operations!(add_halves(a, b: Self) unsafe { _mm512_add_epi32(a, b) });
        vector_operations!(rotate_halves(a, bits: u32) unsafe { _mm512_rolv_epi32(a, _mm512_set1_epi32(bits as i32)) });
    }

    impl Vector for __m512i {
        const HAS_THREE_INPUT_GATES: bool = true;

        apart_with!("avx512bw");
        count_with!(_mm512_shuffle_epi8, _mm512_sad_epu8);
        vector_operations!(
            splat(word) unsafe { _mm512_set1_epi64(word as i64) };
            (a, b) unsafe { _mm512_and_si512(a, b) }, unsafe { _mm512_or_si512(a, b) }, unsafe { _mm512_xor_si512(a, b) }, unsafe { _mm512_add_epi64(a, b) };
            unsafe { _mm512_sllv_epi64(a, Self::splat(b.into())) }, unsafe { _mm512_srlv_epi64(a, Self::splat(b.into())) }
        );

        #[inline(always)]
        fn gate<const GATE: i32>(a: Self, b: Self, c: Self) -> Self {
            unsafe { _mm512_ternarylogic_epi64::<GATE>(a, b, c) }
        }
    }
}

/// Asks the processor to fetch the cache line at `word` in the background.
#[inline(always)]
pub(super) fn prefetch(word: *const u64) {
    // SAFETY: a prefetch is only a hint. It reads nothing, and any address is allowed.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(word.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = word;
}
