//! Working on a step under a rule table for a slice of time.

use std::time::Duration;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::stepper::Unfinished;
use crate::engine::circuit;
use crate::engine::hashlife::state::HashLife;
use crate::engine::hashlife::step_input::StepInput;
use crate::error::Result;
use crate::life::tree::GcPolicy;
use crate::platform::clock::Instant;
use crate::platform::os;

/// A long step pauses after this many nodes, so that it can be compared with the circuit.
const NODES_PER_COMPARISON: u64 = 1 << 16;

impl HashLife {
    /// Like [`Self::leap`], while there is a table stepper. A step on the byte tree is of
    /// 2^`exponent` generations.
    pub(in crate::engine::hashlife) fn leap_under_table(
        &mut self,
        limit: &BigUint,
        exponent: u32,
        time: Duration,
    ) -> Result<BigUint> {
        os::leave_out_of_small_wasm!();
        let (started, no_generations) = (Instant::now(), Ok(BigUint::ZERO));
        if self.table.as_ref().is_some_and(|table| table.should_collect(&self.store)) {
            self.collect_garbage(GcPolicy::CellsOnly);
        }
        if let Some(generations) = self.follow_changes(limit, time) {
            return Ok(generations.into());
        }
        let Some(mut step) = self.begin_or_resume(exponent, started + time)? else {
            return no_generations;
        };
        let Some(table) = &mut self.table else { return no_generations };

        let (work_before, updates_before) = (table.work(), table.updates());
        let result =
            table.advance(&mut self.store, step.input, Some(started + time), NODES_PER_COMPARISON);
        let cells = result.and_then(|result| {
            let cells = step.input.cells_after(&mut self.store, result, self.universe);
            cells.map_err(|_| Unfinished::StoreIsFull)
        });
        step.spent += started.elapsed();
        step.table_work += table.work() - work_before;
        step.failed_finishes += u32::from(cells == Err(Unfinished::StoreIsFull));
        self.threads[0].updates += table.updates() - updates_before;
        self.step = Some(step);
        if let (Ok(_), Some(follower)) = (cells, &mut table.follower) {
            follower.turns.record_step(step.table_work, exponent);
        }
        if table.prefers_circuit() {
            self.table = None;
        }
        match cells {
            Ok(cells) => {
                self.finish(step, cells);
                return Ok(BigUint::from(1u8) << exponent);
            }
            Err(Unfinished::Paused) => {}
            Err(Unfinished::Collected) => self.count_collection(),
            Err(Unfinished::StoreIsFull) if step.failed_finishes == 1 => {
                self.collect_garbage(GcPolicy::CellsOnly);
            }
            // Bit planes hold cells that seldom repeat in far less memory.
            Err(_) if exponent == 0 && circuit::has_netlist(self.rule) => self.table = None,
            Err(_) => self.halve_step(exponent)?,
        }
        no_generations
    }

    /// Follows changes for about `time`, if it is their turn. Returns the generations completed.
    fn follow_changes(&mut self, limit: &BigUint, time: Duration) -> Option<u64> {
        let (table, deadline) = (self.table.as_mut()?, Instant::now() + time);
        // Any turn is over long before 2^63 generations. Only the low bits matter beyond that.
        let low_bits = limit.iter_u64_digits().next().unwrap_or(0);
        let limit = limit.to_u64().unwrap_or(low_bits | 1 << 63);
        let (store, universe) = (&mut self.store, self.universe);
        if let Some(turn) = table.follower.as_mut()?.turns.next_turn(limit) {
            // The byte tree finds the cells that change, by computing the next generation.
            let next = StepInput::new(store, self.root, universe, 0).ok().and_then(|input| {
                let result = table.advance(store, input, None, turn.max_search).ok()?;
                input.cells_after(store, result, universe).ok()
            });
            table.follower.as_mut()?.start(store, turn, self.root, next);
        }
        let followed = table.follower.as_mut()?.follow(store, self.root, limit, deadline)?;
        (self.root, self.step) = (followed.root, None);
        self.threads[0].updates += followed.changes;
        Some(followed.generations)
    }
}
