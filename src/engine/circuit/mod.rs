//! Turns a rule into a circuit of logic gates, so that an engine can apply it to many cells at
//! once.
//!
//! # Bit slicing
//!
//! Store one cell in each bit of a word. One bitwise instruction then acts as the same logic gate
//! for 64 cells, or for 512 in a vector register. Load the words that hold each cell's eight
//! neighbours, and a circuit that computes one cell's next state computes all of theirs, with no
//! branch and no table. For example, this adds up a column of three cells, in every bit at once:
//!
//! ```text
//! ones = above ^ cell ^ below
//! twos = (above & cell) | (below & (above | cell))
//! ```
//!
//! Adding three such columns gives the sum of the 3×3 block, and a few more gates give Life. A
//! rule's speed depends on its number of gates, so this folder's job is to find small circuits.
//!
//! A rule with more than two states keeps each bit of the state in a *bit plane* of its own, laid
//! out like Life's cells. Its circuit has one output for each bit plane.
//!
//! # From a rule to code
//!
//! [`Circuit`] sorts rules into three classes. B3/S23 has circuits written by hand. Other Life-like
//! rules can share one adder, followed by the three gates of a [`Counting`]. Any other rule goes
//! through these steps:
//!
//! 1. `rules` builds a [`Netlist`]: the gates that compute one cell. Each [`Gate`] is any function
//!    of three inputs, because AVX-512 and some GPUs do that in one instruction. `synthesis`
//!    searches for the circuit of a function of the 3×3 block, `tables` translates the decision
//!    tree of a rule table, and `larger_than_life` builds adders for large neighbourhoods.
//! 2. A [`Listing`] lowers the netlist to loads, shifts and bitwise operations on a row's words.
//! 3. The CPU engine compiles the listing to machine code or interprets it, and the GPU engine
//!    prints it as WGSL.

mod counting;
mod gate;
mod larger_than_life;
mod listing;
mod netlist;
mod rules;
mod synthesis;
mod tables;

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

pub(crate) use counting::Counting;
#[cfg(target_arch = "x86_64")]
pub(super) use gate::swap_inputs;
pub(super) use gate::{BinaryOp, Gate, GateProgram, MAJORITY, PARITY, formula_text};
pub(super) use listing::{Listing, Operation, Value};
pub(super) use netlist::{Element, Netlist, Wire};
use rustc_hash::FxHashMap;

use crate::life::Rule;
use crate::life::rule::{AlternatingRule, Counts, Family};

/// The kind of circuit that a rule needs, from the cheapest to the most general.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Circuit {
    /// B3/S23, for which each kernel has circuits written by hand.
    Conway,
    /// Any other Life-like rule.
    Counting(Counting),
    /// Any other rule, which needs a [`Netlist`].
    General,
}

impl Circuit {
    pub fn new(rule_pair: AlternatingRule) -> Self {
        let counts = match rule_pair.first().family() {
            Family::TwoState(table) if !rule_pair.alternates() => table.counts(),
            _ => None,
        };
        match counts {
            Some(Counts::CONWAY) => Self::Conway,
            Some(counts) => Self::Counting(Counting::new(counts)),
            None => Self::General,
        }
    }
}

/// The rule's netlist, which is built once and then cached.
///
/// Returns `None` for a rule table that needs too many gates, and for Larger than Life with a long
/// range, very large sums, a triangular grid or weighted states.
pub(super) fn netlist(rule: Rule) -> Option<Arc<Netlist>> {
    static KNOWN: LazyLock<Mutex<FxHashMap<Rule, Option<Arc<Netlist>>>>> =
        LazyLock::new(Mutex::default);
    let rule = rule.deterministic();
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(found) = known().get(&rule) {
        return found.clone();
    }
    // Building takes milliseconds, so the lock is not held meanwhile.
    let wired = rules::build(rule).map(Arc::new);
    known().insert(rule, wired.clone());
    wired
}

/// Whether [`netlist`] returns one. Rules of the 3×3 block always have one, so it is not built.
pub(super) fn has_netlist(rule: Rule) -> bool {
    rule.blocks().is_some() || netlist(rule).is_some()
}

/// The netlists for even and for odd generations. Panics unless the rules [`has_netlist`].
pub(crate) fn netlists(rule_pair: AlternatingRule) -> [Arc<Netlist>; 2] {
    rule_pair
        .0
        .map(|rule| netlist(rule).expect("no engine is chosen for a rule that it cannot wire"))
}

/// Roughly how many times as long as under Life it takes to update a cell.
pub(crate) fn cost_relative_to_life(rule_pair: AlternatingRule) -> u64 {
    const GATES_OF_LIFE: usize = 12;
    /// Updating cells one by one is about as slow as a circuit of this size.
    const GATES_WITHOUT_CIRCUIT: usize = 4000;
    const COST_OF_RANDOM_BITS: u64 = 15;
    let random_bits = if rule_pair.first().is_random() { COST_OF_RANDOM_BITS } else { 0 };
    if Circuit::new(rule_pair) != Circuit::General {
        return 1 + random_bits;
    }
    let gates = netlist(rule_pair.first()).map_or(GATES_WITHOUT_CIRCUIT, |netlist| netlist.gates());
    gates.div_ceil(GATES_OF_LIFE).max(1) as u64 + random_bits
}
