//! What an engine can run.

use crate::life::rule::Family;
use crate::life::{Rule, Universe};

/// Every engine runs two-state rules on a torus and on a bounded grid.
#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub generations_rules: bool,
    pub infinite_plane: bool,
    /// Edges that are joined with a shift or a twist.
    pub twisted_grids: bool,
}

impl Abilities {
    pub fn cover(self, rule: Rule, universe: Universe) -> bool {
        let has_rule = match rule.family() {
            Family::TwoState(_) => true,
            Family::Generations { .. } => self.generations_rules,
        };
        has_rule
            && (self.infinite_plane || universe.size().is_some())
            && (self.twisted_grids || !universe.is_twisted())
    }
}
