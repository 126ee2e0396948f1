//! The `hashlife` engine: Gosper's algorithm, on the quadtree of `life/tree/`.
//!
//! `foresight` and `noted` are the algorithm, and `kernel` its base case, which alone knows the rule. `framing`
//! sets a universe up for a step, `stepping` chooses and takes steps, and `state` keeps all that
//! within its memory. `access` is the interface that every engine has.

mod access;
mod foresight;
mod framing;
mod kernel;
mod market;
mod noted;
mod recurrence;
mod state;
mod stepping;

pub(crate) use state::HashLife;

use super::abilities::Abilities;

pub(super) const ABILITIES: Abilities =
    Abilities { generations_rules: false, infinite_plane: true, twisted_grids: false };
