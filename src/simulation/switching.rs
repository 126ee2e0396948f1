//! Changing between a tree and a dense engine, when `rivalry` says so.

use std::time::Duration;

use super::rivalry::DenseNeeds;
use super::{SLICE, Simulation};
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::format::Source;

impl Simulation {
    /// Moves to whichever engine is to work toward `target`, and gives how far that may go.
    pub(super) fn choose_an_engine(&mut self, target: u64) -> Result<u64> {
        let (work, hop, is_counting) =
            (self.work(), target.saturating_sub(self.generation), self.counts_populations());
        let Some(rivalry) = self.rivalry.as_mut().filter(|_| !is_counting && hop > 0) else {
            return Ok(target);
        };
        if let Some(every) = rivalry.forced_every {
            let (turn, dense) = (self.generation / every, rivalry.dense);
            if (turn % 2 == 1) != self.is_a_tree() {
                self.move_to(if self.is_a_tree() { dense } else { EngineKind::HashLife })?;
            }
            return Ok(target.min((turn + 1).saturating_mul(every)));
        }
        let bytes = self.built.engine.bytes();
        match self.built.as_hashlife() {
            Some(engine) => {
                if let Some(needs) =
                    rivalry.gives_up_on(engine.tree(), work, hop, engine.generations_under_way())
                {
                    self.try_a_dense_engine(needs.bytes);
                }
            }
            None if rivalry.calls_for_a_tree(work, hop, bytes) => self.try_a_tree(),
            None => {}
        }
        Ok(target)
    }

    /// The first efforts are short, so that a choice is soon made.
    pub(super) fn effort_in(&self, slice: Duration) -> Duration {
        let usual = slice.min(SLICE) / 2;
        match self.rivalry {
            Some(_) => usual.min((self.work().busy / 2).max(Duration::from_micros(500))),
            None => usual,
        }
    }

    /// If there is no memory for it, nothing changes.
    fn try_a_tree(&mut self) {
        let dense = if self.last_look.is_some() { EngineKind::Cpu } else { self.built.kind };
        let (has_moved, work) = (self.move_to(EngineKind::HashLife).is_ok(), self.work());
        let Some(rivalry) = &mut self.rivalry else { return };
        rivalry.dense = dense;
        match self.built.as_hashlife().filter(|_| has_moved) {
            Some(engine) => rivalry.note_the_move_to(engine.tree()),
            None => rivalry.note_giving_up(work),
        }
    }

    /// Says whether it could. That would take about so many `bytes`.
    fn try_a_dense_engine(&mut self, bytes: f64) -> bool {
        let work = self.work();
        let Some(rivalry) = &mut self.rivalry else { return false };
        rivalry.note_giving_up(work);
        let (dense, fits) = (rivalry.dense, 2.0 * bytes <= self.built.budget as f64);
        let can_move = fits && self.generation < u64::MAX;
        if let Some(engine) = self.built.as_hashlife().filter(|_| can_move) {
            // The two engines are in memory together for a moment.
            engine.give_up_the_step();
        }
        let has_moved = can_move && self.move_to(dense).is_ok();
        self.last_look = self.last_look.map(|_| work);
        has_moved
    }

    fn dense_needs(&mut self) -> Option<DenseNeeds> {
        self.rivalry.as_ref()?;
        let law = self.law();
        self.tree().map(|tree| DenseNeeds::of(tree, law))
    }

    /// Only a dense engine counts on its way, which is far quicker unless the pattern is vast.
    pub(super) fn leave_a_tree_to_count(&mut self) {
        const MOST_BYTES: f64 = 64e6;
        if let Some(needs) = self.dense_needs().filter(|needs| needs.bytes <= MOST_BYTES) {
            self.try_a_dense_engine(needs.bytes);
        }
    }

    /// Goes on on a dense engine if `auto` chose a tree that has run out of memory, and fails otherwise.
    pub(super) fn leave_a_full_tree(&mut self, why: String) -> Result<()> {
        // Whether it fits shows in trying.
        match self.try_a_dense_engine(0.0) {
            true => Ok(()),
            false => Err(Error::OutOfMemory(why)),
        }
    }

    /// Takes an empty tree in place of an empty dense engine, if it is free to.
    pub(super) fn start_afresh_on_a_tree(&mut self) -> Result<()> {
        if self.rivalry.is_some() && !self.is_a_tree() {
            let options = Options { engine: EngineKind::HashLife, ..self.options.clone() };
            self.install(self.cluster.build(self.setup.workload(), &options)?);
        }
        Ok(())
    }
}
