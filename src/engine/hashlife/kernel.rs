//! The base case: advances four leaves by up to 16 generations, and returns the leaf at their centre.
//!
//! Apart from `tables`, only this applies the rule. The 64×64 cells are advanced with no
//! regard for what lies around them. Wrong cells creep in from the edges by one cell a generation,
//! and never reach the central 32×32.
//!
//! | Rule | How it is computed |
//! |---|---|
//! | B3/S23 | Bitwise adders, on several jobs at once, in `adders` |
//! | Another Life-like rule, without AVX2 | The same adders, followed by gates chosen at run time |
//! | Any other rule | Its circuit, compiled for the CPU as a `CompiledRule` |

use std::sync::OnceLock;

use super::adders::{self, Conway};
use super::leaf_job::LeafJob;
use crate::engine::cpu::jit::{CellLayout, CompiledRule, SpillArea};
use crate::engine::cpu::rule_kernel::RuleKernel;
#[cfg(target_arch = "x86_64")]
use crate::engine::cpu::vector::Extension;
use crate::engine::cpu::vector::InstructionSet;
use crate::life::rule::AlternatingRule;
use crate::life::tree::{Leaf, StoredLeaf};

/// A compiled circuit takes each bit plane as 64 rows in order, and its last vector may run past them.
const PITCH: usize = 72;

/// The rule, prepared for the base case. All threads share it.
pub(super) struct LeafKernel {
    rule_pair: AlternatingRule,
    /// This is compiled at its first use, since most rule tables never need it.
    rule_kernel: OnceLock<RuleKernel>,
    /// The number of bits in a cell's state.
    pub bitplanes: usize,
    /// Whether two rules take turns, which is how B0 is run on the infinite plane.
    pub alternates: bool,
    /// Whether cells are born in empty space.
    is_b0: bool,
    /// If two rules take turns: whether the current generation, where all results start, is odd.
    pub is_odd: bool,
    pub instructions: InstructionSet,
}

/// One thread's working memory for the base case.
#[derive(Default)]
pub(super) struct Scratch {
    rows: Vec<[u64; PITCH]>,
    spill: SpillArea,
}

impl LeafKernel {
    pub fn new(rule_pair: AlternatingRule, instructions: InstructionSet) -> Self {
        Self {
            rule_pair,
            rule_kernel: OnceLock::new(),
            bitplanes: rule_pair.first().bit_planes(),
            alternates: rule_pair.alternates(),
            is_b0: rule_pair.first().has_b0(),
            is_odd: false,
            instructions,
        }
    }

    /// Does all the `jobs`, which have the same number of generations. `output` gets the lowest bit
    /// planes of all their results, then the second ones, and so on.
    pub fn advance_all(
        &self,
        jobs: &mut dyn Iterator<Item = LeafJob<'_>>,
        scratch: &mut Scratch,
        output: &mut [StoredLeaf],
    ) {
        let stride = output.len() / self.bitplanes;
        let rule_kernel = self.rule_kernel.get_or_init(|| {
            RuleKernel::new(
                self.rule_pair,
                CellLayout { strands: 1, pitch: PITCH, row_stride: 1 },
                self.instructions,
            )
        });
        match (rule_kernel, self.instructions.0) {
            (RuleKernel::Compiled(compiled_rules), _) => {
                for (index, job) in jobs.enumerate() {
                    let output = &mut output[index..];
                    self.instructions.enabled(
                        #[inline(always)]
                        || self.run_routines(compiled_rules, &job, scratch, output, stride),
                    );
                }
            }
            (&RuleKernel::Counting(rule), _) => {
                adders::advance_all::<wide::u64x2>(rule, self.is_b0, jobs, output);
            }
            #[cfg(target_arch = "x86_64")]
            (_, Extension::Avx512) => {
                adders::advance_all::<std::arch::x86_64::__m512i>(Conway, false, jobs, output);
            }
            #[cfg(target_arch = "x86_64")]
            (_, Extension::Avx2) => {
                adders::advance_all::<std::arch::x86_64::__m256i>(Conway, false, jobs, output);
            }
            _ => adders::advance_all::<wide::u64x2>(Conway, false, jobs, output),
        }
    }

    /// Advances with compiled circuits: one, or two that take turns.
    #[inline(always)]
    fn run_routines(
        &self,
        compiled_rules: &[CompiledRule],
        job: &LeafJob<'_>,
        Scratch { rows, spill, .. }: &mut Scratch,
        output: &mut [StoredLeaf],
        stride: usize,
    ) {
        const SIDE: usize = Leaf::SIDE;
        rows.resize(self.bitplanes, [0; PITCH]);
        // Only rows that can still affect the centre are computed. `top` is the first of those, and
        // is kept at index 0: each generation drops a row at both ends and moves the rest up by one.
        let generations = job.generations as usize;
        let (mut leaves, mut top) = (job.leaves, SIDE / 2 - generations);
        for rows in rows.iter_mut() {
            let [nw, ne, sw, se] = leaves.map(|leaf| job.store.leaf(leaf));
            let mut all = [0; 2 * SIDE];
            for y in 0..SIDE {
                all[y] = u64::from(nw.lowest.row(y)) | u64::from(ne.lowest.row(y)) << SIDE;
                all[SIDE + y] = u64::from(sw.lowest.row(y)) | u64::from(se.lowest.row(y)) << SIDE;
            }
            rows[..2 * SIDE - top].copy_from_slice(&all[top..]);
            leaves = [nw.higher, ne.higher, sw.higher, se.higher];
        }
        let mask = job.bounds.map(|_| job.row_masks());
        for generation in 0..generations {
            top += 1;
            let compiled_rule = &compiled_rules
                [(generation + usize::from(self.is_odd)) & (compiled_rules.len() - 1)];
            compiled_rule.run(rows.as_flattened_mut(), 2 * (SIDE - top), spill);
            let Some(mask) = &mask else { continue };
            for rows in rows.iter_mut() {
                for (row, mask) in rows.iter_mut().zip(&mask[top..]) {
                    *row &= mask;
                }
            }
        }
        for (leaf, rows) in output.iter_mut().step_by(stride).zip(&*rows) {
            leaf.lowest = Leaf::from_rows(|y| (rows[y] >> (SIDE / 2)) as u32);
        }
    }
}
