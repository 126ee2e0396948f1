//! Chooses the code with which the CPU computes a rule.

use std::sync::Arc;

use super::routine::{Arrangement, Routine};
use super::vector::{Extension, InstructionSet};
use crate::engine::circuit::{self, Circuit, Counting};
use crate::life::rule::Law;

/// The code that computes one generation.
pub(in crate::engine) enum Recipe {
    /// The circuit written by hand for B3/S23.
    Conway,
    /// Precompiled code for any Life-like rule. It is used only with the baseline instructions,
    /// where a routine would be interpreted and so slower.
    Counting(Counting),
    /// Code generated for the rule. If two rules alternate, there is one routine for even
    /// generations and then one for odd.
    Routines(Vec<Routine>),
}

impl Recipe {
    /// Panics unless the rule has a circuit, which [`circuit::can_be_wired`] tells.
    pub fn new(law: Law, arrangement: Arrangement, instructions: InstructionSet) -> Self {
        match Circuit::new(law) {
            Circuit::Conway => Self::Conway,
            Circuit::Counting(counting) if instructions.0 == Extension::Baseline => {
                Self::Counting(counting)
            }
            _ => {
                let netlists = circuit::netlists(law);
                let distinct = &netlists[..1 + usize::from(law.alternates())];
                let compile = |netlist: &Arc<_>| Routine::new(netlist, arrangement, instructions);
                Self::Routines(distinct.iter().map(compile).collect())
            }
        }
    }
}
