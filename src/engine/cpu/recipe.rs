//! How this processor is to apply a law.

use super::routine::{Arrangement, Routine};
use super::vector::{Extension, InstructionSet};
use crate::engine::circuit::{self, Circuit, Counting};
use crate::life::rule::Law;

pub(in crate::engine) enum Recipe {
    Conway,
    /// Only for the baseline instructions, where a routine would be interpreted.
    Counting(Counting),
    /// For each generation in turn, from an even one.
    Routines(Vec<Routine>),
}

impl Recipe {
    /// The law [`circuit::can_be_wired`].
    pub fn new(law: Law, arrangement: Arrangement, instructions: InstructionSet) -> Self {
        match Circuit::new(law) {
            Circuit::Conway => Self::Conway,
            Circuit::Counting(counting) if instructions.0 == Extension::Baseline => {
                Self::Counting(counting)
            }
            _ => {
                let netlists =
                    circuit::netlists(law).into_iter().take(1 + usize::from(law.alternates()));
                Self::Routines(
                    netlists
                        .map(|netlist| Routine::new(&netlist, arrangement, instructions))
                        .collect(),
                )
            }
        }
    }
}
