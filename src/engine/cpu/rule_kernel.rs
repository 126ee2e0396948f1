//! Chooses the code with which the CPU computes a rule.

use std::sync::Arc;

use super::jit::{CellLayout, CompiledRule};
use super::vector::{Extension, InstructionSet};
use crate::engine::circuit::{self, Circuit, Counting};
use crate::life::rule::AlternatingRule;

/// The code that computes one generation.
pub(in crate::engine) enum RuleKernel {
    /// The circuit written by hand for B3/S23.
    Conway,
    /// Precompiled code for any Life-like rule. It is used only with the baseline instructions,
    /// where generated code would be interpreted and so slower.
    Counting(Counting),
    /// Code generated for the rule. If two rules alternate, the first is for even generations and
    /// the second for odd.
    Compiled(Vec<CompiledRule>),
}

impl RuleKernel {
    /// Panics unless the rule has a circuit, which [`circuit::has_netlist`] tells.
    pub fn new(
        rule_pair: AlternatingRule,
        arrangement: CellLayout,
        instructions: InstructionSet,
    ) -> Self {
        match Circuit::new(rule_pair) {
            Circuit::Conway => Self::Conway,
            Circuit::Counting(counting) if instructions.0 == Extension::Baseline => {
                Self::Counting(counting)
            }
            _ => {
                let netlists = circuit::netlists(rule_pair);
                let distinct = &netlists[..1 + usize::from(rule_pair.alternates())];
                let compile =
                    |netlist: &Arc<_>| CompiledRule::new(netlist, arrangement, instructions);
                Self::Compiled(distinct.iter().map(compile).collect())
            }
        }
    }
}
