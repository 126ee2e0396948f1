//! Moves the simulation to another moment of the history, in slices, and in a way that can be
//! cancelled.

use std::collections::VecDeque;
use std::time::Duration;

use crate::editor::history::{BranchId, Change, History, Moment, SeekStep};
use crate::editor::undo::UndoStacks;
use crate::engine::Options;
use crate::error::Result;
use crate::simulation::{ResolvedStart, Simulation};

/// A move through the history that is in progress.
pub(super) struct Seek {
    pub destination: Moment,
    /// The steps still to do.
    pub steps: VecDeque<SeekStep>,
    pub origin: Moment,
    /// The undo stacks before the seek, to restore if it is cancelled.
    pub undo_stacks: UndoStacks,
    pub rollback: Rollback,
}

/// How to return to the origin if the seek is cancelled.
pub(super) enum Rollback {
    /// The seek has only run forwards, so it can simply stop.
    Unneeded,
    /// Load this copy of the cells.
    Copy(Box<ResolvedStart>),
    /// Swap the original simulation back in. It was too large to copy, so the seek uses a second
    /// one.
    SwapBack(Box<Simulation>),
    /// Seek back to the origin. Either there was no memory for a copy, or only patches were applied
    /// or undone.
    Replay,
}

/// The parts of a document that a seek changes.
pub(super) struct SeekContext<'a> {
    pub simulation: &'a mut Simulation,
    pub branch: &'a mut BranchId,
    pub history: &'a mut History,
    pub options: &'a Options,
}

impl SeekContext<'_> {
    /// Loads `setup` into the simulation, rebuilding it if the rule or the grid differs.
    pub fn restore(&mut self, setup: ResolvedStart, branch: BranchId) -> Result<()> {
        let simulation = &mut *self.simulation;
        if (setup.rule, setup.universe) == (simulation.start().rule, simulation.universe()) {
            simulation.rewind(&setup)?;
        } else {
            *simulation = Simulation::from_resolved(setup, self.options)?;
        }
        simulation.mark_edited();
        *self.branch = branch;
        Ok(())
    }
}

impl Seek {
    /// Does the next step, or as much of it as fits in about `slice`.
    pub fn advance(&mut self, mut seek_context: SeekContext<'_>, slice: Duration) -> Result<()> {
        let Some(step) = self.steps.pop_front() else { return Ok(()) };
        match step {
            SeekStep::Restore(setup, branch) => {
                self.restore_with_rollback(*setup, branch, seek_context)?
            }
            SeekStep::Advance(ref generation) => {
                seek_context.simulation.advance(generation.clone(), slice)?;
                if seek_context.simulation.exact_generation().0 < *generation {
                    self.steps.push_front(step);
                }
            }
            SeekStep::Apply(branch) | SeekStep::Revert(branch) => {
                if matches!(self.rollback, Rollback::Unneeded) {
                    self.rollback = Rollback::Replay;
                }
                let SeekContext { simulation, history, .. } = &mut seek_context;
                if let Change::Patch { rect, before, after } = history.change(branch) {
                    let is_back = matches!(step, SeekStep::Revert(_));
                    simulation.set_cells(*rect, if is_back { before } else { after })?;
                    *seek_context.branch =
                        history.parent(branch).filter(|_| is_back).unwrap_or(branch);
                }
            }
            SeekStep::Keyframe => {
                seek_context.history.add_keyframe(*seek_context.branch, seek_context.simulation)?
            }
        }
        Ok(())
    }

    /// Loads `setup`. If a replay will follow, first keeps the current cells so that it can be
    /// cancelled.
    fn restore_with_rollback(
        &mut self,
        setup: ResolvedStart,
        branch: BranchId,
        mut seek_context: SeekContext<'_>,
    ) -> Result<()> {
        if !matches!(self.rollback, Rollback::Unneeded) {
            return seek_context.restore(setup, branch);
        }
        self.rollback = Rollback::Replay;
        let simulation = &mut *seek_context.simulation;
        let is_at_origin = *seek_context.branch == self.origin.branch
            && simulation.exact_generation().0 == self.origin.generation;
        if !is_at_origin || setup.generation.exact() == self.destination.generation {
            return seek_context.restore(setup, branch);
        }
        if History::is_quick_to_copy(simulation) {
            self.rollback = Rollback::Copy(Box::new(simulation.replayable_from_here()?));
        } else if simulation.has_room_for_a_copy()
            && let Ok(mut second) = Simulation::from_resolved(setup.clone(), seek_context.options)
        {
            second.mark_edited();
            self.rollback = Rollback::SwapBack(Box::new(std::mem::replace(simulation, second)));
            *seek_context.branch = branch;
            return Ok(());
        }
        seek_context.restore(setup, branch)
    }
}
