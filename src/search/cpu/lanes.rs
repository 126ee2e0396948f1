//! Vectors of eight 32-bit lanes, for each instruction set. Each lane holds one row of 32 cells.

use wide::u32x8;

use crate::engine::InstructionSet;
#[cfg(target_arch = "x86_64")]
use crate::engine::parts::Extension;
use crate::engine::parts::{Vector, vector_operations};

pub(super) trait Lanes: Vector {
    /// Shifts each lane left, which moves its cells east.
    fn shift_east(self, bits: u32) -> Self;
    /// Shifts each lane right, which moves its cells west.
    fn shift_west(self, bits: u32) -> Self;
    /// Gives each lane the value of the one before it. The first gets the last.
    fn previous_lanes(self) -> Self;
    /// Gives each lane the value of the one after it. The last gets the first.
    fn next_lanes(self) -> Self;
    /// A bit for each lane that is not zero.
    fn occupied(self) -> u32;

    /// Advances a window four generations under B3/S23 in 512-bit vectors, if there are any.
    #[inline(always)]
    fn conway_in_512_bits(_window: [Self; 4]) -> Option<[Self; 4]> {
        None
    }

    #[inline(always)]
    fn from_rows(rows: [u32; 8]) -> Self {
        bytemuck::cast(rows)
    }

    #[inline(always)]
    fn rows(self) -> [u32; 8] {
        bytemuck::cast(self)
    }
}

/// Code that is compiled once for each instruction set. Everything that `run` calls must be
/// `#[inline(always)]`, or it is compiled without those instructions.
pub(super) trait VectorJob {
    type Output;
    fn run<V: Lanes>(self) -> Self::Output;
}

/// Runs `work` with the best vectors that `instructions` has.
pub(super) fn with_lanes<W: VectorJob>(instructions: InstructionSet, work: W) -> W::Output {
    // SAFETY: an `InstructionSet` exists only for instructions that the processor has, and one with
    // AVX2 or AVX-512 is made only if BMI1, BMI2 and LZCNT were detected too.
    match instructions.0 {
        #[cfg(target_arch = "x86_64")]
        Extension::Avx512 if is_x86_feature_detected!("avx512vl") => unsafe {
            x86::with_gates(work)
        },
        #[cfg(target_arch = "x86_64")]
        Extension::Avx512 | Extension::Avx2 => unsafe { x86::with_avx2(work) },
        _ => work.run::<u32x8>(),
    }
}

/// `Vector`'s shifts work on 32 bits here, and on 64 bits elsewhere. A window does not mind: a bit
/// that crosses between lanes lands on its edge, which is wrong anyway.
impl Vector for u32x8 {
    vector_operations!(splat(word) bytemuck::cast([word; 4]); (a, b) a & b, a | b, a ^ b, a + b; a << b, a >> b);
}

impl Lanes for u32x8 {
    vector_operations!(shift_east(a, b: u32) a << b);
    vector_operations!(shift_west(a, b: u32) a >> b);

    #[inline(always)]
    fn previous_lanes(self) -> Self {
        let [a, b, c, d, e, f, g, h] = self.rows();
        Self::from_rows([h, a, b, c, d, e, f, g])
    }

    #[inline(always)]
    fn next_lanes(self) -> Self {
        let [a, b, c, d, e, f, g, h] = self.rows();
        Self::from_rows([b, c, d, e, f, g, h, a])
    }

    #[inline(always)]
    fn occupied(self) -> u32 {
        !self.simd_eq(Self::ZERO).to_bitmask() & 0xff
    }
}

// SAFETY, for every block below: `Ymm` is private, and is used only beneath the entry points that
// enable its instructions.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Lanes, Vector, VectorJob, vector_operations};
    use crate::engine::parts::Column;

    /// A 256-bit register. `HAS_GATES` says that AVX-512's ternary logic is available.
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(transparent)]
    struct Ymm<const HAS_GATES: bool>(__m256i);

    #[target_feature(enable = "avx512vl,bmi1,bmi2,lzcnt")]
    pub(super) fn with_gates<W: VectorJob>(work: W) -> W::Output {
        work.run::<Ymm<true>>()
    }

    #[target_feature(enable = "avx2,bmi1,lzcnt")]
    pub(super) fn with_avx2<W: VectorJob>(work: W) -> W::Output {
        work.run::<Ymm<false>>()
    }

    impl<const HAS_GATES: bool> Vector for Ymm<HAS_GATES> {
        const HAS_THREE_INPUT_GATES: bool = HAS_GATES;

        vector_operations!(
            splat(word) Self(Vector::splat(word));
            (a, b) Self(a.0.and(b.0)), Self(a.0.or(b.0)), Self(a.0.xor(b.0)), Self(a.0.add(b.0));
            Self(a.0.shift_up(b)), Self(a.0.shift_down(b))
        );

        #[inline(always)]
        fn gate<const GATE: i32>(a: Self, b: Self, c: Self) -> Self {
            Self(match HAS_GATES {
                true => unsafe { _mm256_ternarylogic_epi64::<GATE>(a.0, b.0, c.0) },
                false => Vector::gate::<GATE>(a.0, b.0, c.0),
            })
        }
    }

    impl<const HAS_GATES: bool> Lanes for Ymm<HAS_GATES> {
        vector_operations!(shift_east(a, b: u32) Self(unsafe { _mm256_sllv_epi32(a.0, Self::from_rows([b; 8]).0) }));
        vector_operations!(shift_west(a, b: u32) Self(unsafe { _mm256_srlv_epi32(a.0, Self::from_rows([b; 8]).0) }));

        #[inline(always)]
        fn previous_lanes(self) -> Self {
            Self(unsafe {
                _mm256_permutevar8x32_epi32(self.0, Self::from_rows([7, 0, 1, 2, 3, 4, 5, 6]).0)
            })
        }

        #[inline(always)]
        fn next_lanes(self) -> Self {
            Self(unsafe {
                _mm256_permutevar8x32_epi32(self.0, Self::from_rows([1, 2, 3, 4, 5, 6, 7, 0]).0)
            })
        }

        #[inline(always)]
        fn occupied(self) -> u32 {
            let empty =
                unsafe { _mm256_castsi256_ps(_mm256_cmpeq_epi32(self.0, _mm256_setzero_si256())) };
            !(unsafe { _mm256_movemask_ps(empty) } as u32) & 0xff
        }

        /// One vector holds the even rows and one the odd. Each row then has one of its two
        /// neighbours in the same lane of the other vector, and needs a shuffle only for the other.
        #[inline(always)]
        fn conway_in_512_bits([a, b, c, d]: [Self; 4]) -> Option<[Self; 4]> {
            const ABOVE: [u32; 16] = [15, 8, 9, 10, 11, 12, 13, 14, 0, 1, 2, 3, 4, 5, 6, 7];
            const BELOW: [u32; 16] = [8, 9, 10, 11, 12, 13, 14, 15, 1, 2, 3, 4, 5, 6, 7, 0];
            if !HAS_GATES {
                return None;
            }
            let (mut even, mut odd) = (concatenate(a.0, c.0), concatenate(b.0, d.0));
            for _ in 0..4 {
                let even_sums = Column::of(even.shift_up(1), even, even.shift_down(1));
                let odd_sums = Column::of(odd.shift_up(1), odd, odd.shift_down(1));
                even = even_sums.conway(odd_sums, shuffled(odd_sums, ABOVE));
                odd = odd_sums.conway(even_sums, shuffled(even_sums, BELOW));
            }
            let [a, c, b, d]: [Self; 4] = bytemuck::cast([even, odd]);
            Some([a, b, c, d])
        }
    }

    /// Joins two vectors in registers. A cast would go through memory, and stall.
    #[inline(always)]
    fn concatenate(low: __m256i, high: __m256i) -> __m512i {
        unsafe { _mm512_inserti64x4::<1>(_mm512_castsi256_si512(low), high) }
    }

    #[inline(always)]
    fn shuffled(sums: Column<__m512i>, from: [u32; 16]) -> Column<__m512i> {
        Column {
            ones: unsafe { _mm512_permutexvar_epi32(bytemuck::cast(from), sums.ones) },
            twos: unsafe { _mm512_permutexvar_epi32(bytemuck::cast(from), sums.twos) },
            ..sums
        }
    }
}
