//! A rule as a circuit of bitwise gates, which the packed engines run on many cells at once. Each bit
//! of the cells' states is a *layer* of its own.
//!
//! `rules` wires up each family as a `Netlist`, and `listing` lays that out for a row of words.

mod counting;
mod gate;
mod listing;
mod netlist;
mod rules;
mod sums;
mod synthesis;
mod tables;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

pub(super) use counting::Counting;
pub(super) use gate::{Connective, Gate, formula_text, with_inputs_swapped};
pub(super) use listing::{Listing, Operation, Value};
pub(super) use netlist::{Element, Netlist, Wire};
use rustc_hash::FxHashMap;

use crate::life::Rule;
use crate::life::rule::{Counts, Family, Law};

/// The three kinds of kernel, from the cheapest to the most general.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Circuit {
    /// B3/S23, for which each kernel has circuits written by hand.
    Conway,
    Counting(Counting),
    Wired,
}

impl Circuit {
    pub fn new(law: Law) -> Self {
        let counts = match law.first().family() {
            Family::TwoState(table) if !law.alternates() => table.counts(),
            _ => None,
        };
        match counts {
            Some(Counts::CONWAY) => Self::Conway,
            Some(counts) => Self::Counting(Counting::new(counts)),
            None => Self::Wired,
        }
    }
}

/// The rule's circuit, unless it looks too far or would be too large. Each is worked out once.
pub(super) fn netlist(rule: Rule) -> Option<Arc<Netlist>> {
    static KNOWN: LazyLock<Mutex<FxHashMap<Rule, Option<Arc<Netlist>>>>> =
        LazyLock::new(Mutex::default);
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(found) = known().get(&rule) {
        return found.clone();
    }
    let wired = rules::wire(rule).map(Arc::new);
    known().insert(rule, wired.clone());
    wired
}

/// Whether [`netlist`] has one. It does not work out those that are certain.
pub(super) fn can_be_wired(rule: Rule) -> bool {
    rule.blocks().is_some() || netlist(rule).is_some()
}

/// For the even generations and the odd, of a law that [`can_be_wired`].
pub(super) fn netlists(law: Law) -> [Arc<Netlist>; 2] {
    law.0.map(|rule| netlist(rule).expect("no engine is chosen for a rule that it cannot wire"))
}

/// About how many times as long as under Life a cell takes.
pub(crate) fn effort(law: Law) -> u64 {
    /// What a rule with no circuit is worth, in gates.
    const CELL_BY_CELL: usize = 4000;
    match Circuit::new(law) {
        Circuit::Wired => {
            netlist(law.first()).map_or(CELL_BY_CELL, |netlist| netlist.gates()).div_ceil(12).max(1)
                as u64
        }
        _ => 1,
    }
}
