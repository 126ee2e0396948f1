//! Rules: what they are, and how they are written.
//!
//! A [`Rule`] is a small `Copy` handle on a [`Family`], which holds one of three kinds of
//! definition:
//!
//! - A [`BlockTable`] gives the outcome for each of the 512 blocks of 3×3 live and dead cells.
//!   Life-like, Hensel and MAP rules are such tables. Generations adds dying states to one, and
//!   History and Super add the states of [`HistoryStates`].
//! - [`LargerThanLife`] is a Larger than Life rule, which tests a sum over a wide neighbourhood.
//! - A [`RuleTable`] comes from one of Golly's `.rule` files, which `format/rules/` reads.
//!
//! `parse` reads rule strings, `names` and `aliases` translate names into them, and `print` writes
//! the canonical string. An engine runs an [`AlternatingRule`], which is the rule itself unless that
//! has B0, and so gives birth in empty space. A rule also holds its [`Randomness`]: its synchrony and
//! its noise.

mod aliases;
mod b0;
mod block;
mod family;
mod hensel;
mod larger;
mod marks;
mod names;
mod neighbourhood;
mod parse;
mod print;
mod random_rule;
mod randomness;
mod range;
mod rule_pair;
mod table;
mod transitions;

pub(crate) use aliases::aliases;
pub use b0::B0Mode;
pub(crate) use block::{Block, BlockTable, CENTRE, Counts};
pub(crate) use family::Family;
pub use family::Rule;
pub(crate) use larger::LargerThanLife;
pub(crate) use marks::HistoryStates;
pub(crate) use names::{NAMED, simplified};
pub(crate) use neighbourhood::{WeightedBox, WeightedNeighbourhood};
pub(crate) use parse::split_suffix;
pub use randomness::Randomness;
pub(crate) use rule_pair::AlternatingRule;
pub(crate) use table::{DecisionTree, RuleTable, TableLookup};
pub(crate) use transitions::{BoundVariable, StateSet, TableSymmetry, Transition, TransitionList};
