//! Moves the document to another position of its history, in slices, and in a way that can be
//! cancelled.

use std::time::Duration;

use super::{Document, Rollback, Seek};
use crate::editor::history::{BranchId, Change, History, Position, SeekStep};
use crate::editor::undo::UndoStacks;
use crate::error::Result;
use crate::platform::clock::Instant;
use crate::simulation::{ResolvedStart, Simulation};

impl Document {
    /// Starts a seek to the position that `choose` returns, given the undo stacks and the current
    /// position.
    pub(super) fn seek_to(
        &mut self,
        choose: impl FnOnce(&mut UndoStacks, Position) -> Option<Position>,
    ) -> Result<()> {
        let (undo_stacks, now) = (self.undo_stacks.clone(), self.position());
        let Some(destination) = choose(&mut self.undo_stacks, now) else { return Ok(()) };
        self.player.pause();
        let origin = self.now();
        let steps = self.history.route(origin.clone(), destination.clone());
        self.seek = Some(match self.seek.take() {
            Some(begun) => Seek { destination, steps, ..begun },
            None => Seek { destination, steps, origin, undo_stacks, rollback: Rollback::Unneeded },
        });
        self.simulation().count_populations(false)?;
        self.work(self.blocking_time)
    }

    /// Continues the seek for about `slice`. If a step fails, the seek is cancelled.
    pub(super) fn continue_seek(&mut self, slice: Duration) -> Result<()> {
        let started = Instant::now();
        let Some(mut seek) = self.seek.take() else { return Ok(()) };
        while let Some(step) = seek.steps.pop_front() {
            if let Err(error) = self.take_step(step, &mut seek, slice) {
                // Replaying back to the origin would probably fail in the same way.
                if matches!(seek.rollback, Rollback::Replay) {
                    seek.rollback = Rollback::Unneeded;
                }
                self.seek = Some(seek);
                return self.cancel_seek().and(Err(error));
            }
            if started.elapsed() >= slice && !seek.steps.is_empty() {
                self.seek = Some(seek);
                return Ok(());
            }
        }
        self.end_seek();
        Ok(())
    }

    /// Does one step of `seek`, or as much of it as fits in about `slice`.
    fn take_step(&mut self, step: SeekStep, seek: &mut Seek, slice: Duration) -> Result<()> {
        let simulation = &mut self.player.run.simulation;
        match step {
            SeekStep::Restore(start, branch) => self.restore_with_rollback(*start, branch, seek)?,
            SeekStep::Advance(ref generation) => {
                simulation.advance(generation.clone(), slice)?;
                if simulation.now() < *generation {
                    seek.steps.push_front(step);
                }
            }
            SeekStep::Apply(branch) | SeekStep::Revert(branch) => {
                if matches!(seek.rollback, Rollback::Unneeded) {
                    seek.rollback = Rollback::Replay;
                }
                let is_back = matches!(step, SeekStep::Revert(_));
                match self.history.change(branch) {
                    Change::Patch { rect, before, after } => {
                        simulation.set_cells(*rect, if is_back { before } else { after })?
                    }
                    Change::Randomness { before, after } => simulation
                        .change_rule(if is_back { *before } else { *after }, &self.options)?,
                    Change::Begin(_) => {
                        unreachable!("a route restores a branch that begins afresh")
                    }
                }
                self.branch = self.history.parent(branch).filter(|_| is_back).unwrap_or(branch);
            }
            SeekStep::Keyframe => self.history.add_keyframe(self.branch, simulation)?,
        }
        Ok(())
    }

    /// Loads `start` into the simulation, rebuilding it if the rule or the grid differs.
    fn restore(&mut self, start: ResolvedStart, branch: BranchId) -> Result<()> {
        if (start.rule, start.universe) == (self.rule(), self.universe()) {
            self.simulation().rewind(&start)?;
        } else {
            self.player.run.simulation = Simulation::from_resolved(start, &self.options)?;
        }
        self.simulation().mark_edited();
        self.branch = branch;
        Ok(())
    }

    /// Loads `start`. If a replay will follow, first keeps the current cells so that `seek` can be
    /// cancelled.
    fn restore_with_rollback(
        &mut self,
        start: ResolvedStart,
        branch: BranchId,
        seek: &mut Seek,
    ) -> Result<()> {
        if !matches!(seek.rollback, Rollback::Unneeded) {
            return self.restore(start, branch);
        }
        seek.rollback = Rollback::Replay;
        if self.now() != seek.origin || start.generation == seek.destination.generation {
            return self.restore(start, branch);
        }
        let simulation = &mut self.player.run.simulation;
        if History::is_quick_to_copy(simulation) {
            seek.rollback = Rollback::Copy(Box::new(simulation.replayable_from_here()?));
        } else if simulation.has_room_for_a_copy()
            && let Ok(mut second) = Simulation::from_resolved(start.clone(), &self.options)
        {
            second.mark_edited();
            seek.rollback = Rollback::SwapBack(Box::new(std::mem::replace(simulation, second)));
            self.branch = branch;
            return Ok(());
        }
        self.restore(start, branch)
    }

    /// Cancels the seek, if there is one.
    pub(super) fn cancel_seek(&mut self) -> Result<()> {
        let Some(Seek { destination, origin, undo_stacks, rollback, .. }) = self.seek.take() else {
            return Ok(());
        };
        self.undo_stacks = undo_stacks;
        match rollback {
            Rollback::Copy(start) => self.restore(*start, origin.branch)?,
            Rollback::SwapBack(simulation) => {
                (self.player.run.simulation, self.branch) = (*simulation, origin.branch)
            }
            Rollback::Replay if destination != origin => return self.seek_to(|_, _| Some(origin)),
            Rollback::Replay | Rollback::Unneeded => {}
        }
        self.end_seek();
        Ok(())
    }

    fn end_seek(&mut self) {
        if let Change::Begin(start) = self.history.change(self.branch) {
            self.player.run.simulation.set_origin(start.clone());
        }
        self.changed();
    }
}
