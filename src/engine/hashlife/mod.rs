//! The `hashlife` engine: Gosper's algorithm, on the quadtree of `life/tree/`.
//!
//! `foresight` and `noted` are the algorithm, and `kernel` its base case, which alone knows the rule. `framing`
//! sets a universe up for a step, `stepping` chooses and takes steps, and `state` keeps all that
//! within its memory. `streams` is a shortcut for gliders that pass each other, and `access` the interface
//! that every engine has.

mod access;
mod foresight;
mod four;
mod framing;
mod kernel;
mod lookup;
mod market;
mod noted;
mod recurrence;
mod saplings;
mod state;
mod stepping;
mod streams;

pub(crate) use state::HashLife;
pub(super) use streams::Streaming;

use crate::life::{Rule, Universe};

pub(super) fn can_run(rule: Rule, universe: Universe) -> bool {
    rule.range() == 1
        && !universe.is_twisted()
        && universe.channel.is_none()
        && (rule.as_table().is_some() || super::circuit::can_be_wired(rule))
}
