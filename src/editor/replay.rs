//! Rebuilds a position of the history in a separate simulation, for saving and for crash recovery.

use crate::engine::Options;
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::life::{Cells, Rect, Rule};
use crate::simulation::{Count, ResolvedStart, Simulation};

/// A start and the edits that follow it. It owns its data, so it can be sent to another thread.
pub(super) struct Replay {
    pub start: ResolvedStart,
    /// The edits and their generations, earliest first.
    pub edits: Vec<(Generation, Edit)>,
    /// The generation at which to stop.
    pub generation: Generation,
}

pub(super) enum Edit {
    /// Replaces the cells in a rectangle.
    Cells(Rect, Cells),
    /// Replaces the rule, and keeps the cells.
    Rule(Rule),
}

impl Replay {
    /// Runs the replay. Fails as soon as `should_continue` returns `false`.
    pub fn make(self, options: &Options, should_continue: impl Fn() -> bool) -> Result<Simulation> {
        let mut simulation = Simulation::from_resolved(self.start, options)?;
        simulation.mark_edited();
        let reach = |simulation: &mut Simulation, generation: Generation| {
            let way = Count(generation.since(&simulation.now()).exact());
            simulation.leap_while(&way, &should_continue)?;
            if should_continue() { Ok(()) } else { Err(Error::failed("the replay was called off")) }
        };
        for (generation, edit) in self.edits {
            reach(&mut simulation, generation)?;
            match edit {
                Edit::Cells(rect, cells) => simulation.set_cells(rect, &cells)?,
                Edit::Rule(rule) => simulation.change_rule(rule, options)?,
            }
        }
        reach(&mut simulation, self.generation).map(|()| simulation)
    }
}
