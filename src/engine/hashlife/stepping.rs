//! Choosing the size of each step, and working on a step for a slice of time.

use std::time::Duration;

use num_bigint::BigUint;

use super::evaluator::{Evaluator, SharedState};
use super::partial_step;
use super::state::{HashLife, Step};
use super::step_input::{StepInput, exponent_limit};
use super::streamlife::{StreamPair, TimedStep, advance_pairs};
use super::walls::NO_WALLS;
use super::work_queue::WorkQueue;
use crate::error::{Error, Result};
use crate::life::tree::{NodeId, Root, Writer};
use crate::platform::clock::Instant;

/// Steps double until one takes this long. Longer steps are more efficient, but nothing can be
/// saved or shown until a step has finished.
const TARGET_STEP_TIME: Duration = Duration::from_secs(4);
/// Helper threads are started only for a step that has already taken this long.
const TIME_BEFORE_THREADS: Duration = Duration::from_millis(2);
/// The recursion down the tallest tree takes 1.5 MB, and a thread may take other work on the way.
const HELPER_STACK_BYTES: usize = 16 << 20;

impl HashLife {
    /// Works for about `time` towards `limit` more generations, which is at least 1.
    ///
    /// Returns the generations completed. That is zero if the step is unfinished, and the next call
    /// then continues it. After an error the cells are unchanged.
    pub fn leap(&mut self, limit: &BigUint, time: Duration) -> Result<BigUint> {
        if self.root.id == NodeId::EMPTY && !self.rule.has_b0() {
            return Ok(limit.clone());
        }
        if let Some(period) = self.cycle.period
            && *limit >= period.into()
        {
            return Ok(limit - limit % period);
        }
        // Take the lowest set bit of the limit first, so that steps grow and end exactly on it.
        let max_exponent = self.max_exponent.min(exponent_limit(self.universe));
        let exponent = limit.trailing_zeros().unwrap_or(0).min(max_exponent.into()) as u32;
        if self.table.is_some() {
            return self.leap_under_table(limit, exponent, time);
        }
        let started = Instant::now();
        let Some(mut step) = self.begin_or_resume(exponent, started + time)? else {
            return Ok(BigUint::ZERO);
        };

        let can_use_threads = self.threads.len() > 1;
        let use_threads = can_use_threads && step.spent >= TIME_BEFORE_THREADS;
        let mut deadline = started + time;
        if can_use_threads && !use_threads {
            deadline = deadline.min(started + (TIME_BEFORE_THREADS - step.spent));
        }
        let result = self.evaluate(step, deadline, use_threads);
        let cells = result.map(|result| self.cells_after(step, result));
        step.spent += started.elapsed();
        if let Some(Ok(cells)) = cells {
            self.finish(step, cells);
            return Ok(BigUint::from(1u8) << exponent);
        }

        let failed_to_finish = matches!(cells, Some(Err(_)));
        step.failed_finishes += u32::from(failed_to_finish);
        self.step = Some(step);
        let is_out_of_memory = (failed_to_finish || self.store.is_full()) && !self.make_room();
        if step.streamlife.is_some() {
            let is_too_slow = self.streams.is_too_slow(TimedStep { exponent, spent: step.spent });
            // Merging the two trees can fail for ever, even though each collection finds some room.
            if is_out_of_memory || is_too_slow || step.failed_finishes > 1 {
                self.streams.give_up(step.spent);
                self.step = None;
            }
        } else if is_out_of_memory {
            self.halve_step(exponent)?;
        }
        Ok(BigUint::ZERO)
    }

    /// The generations that the step in progress will complete, or 0 if there is none.
    pub fn generations_in_progress(&self) -> f64 {
        self.step.map_or(0.0, |step| f64::from(step.input.exponent).exp2())
    }

    /// The cell updates that the kernel has computed since the last call.
    pub fn take_updates(&mut self) -> u128 {
        self.threads.iter_mut().map(|thread| u128::from(std::mem::take(&mut thread.updates))).sum()
    }

    /// The step in progress if it has this size, and otherwise a new one. Returns `None` if building
    /// the input passed the `deadline`, or if there is memory only for a shorter step.
    pub(super) fn begin_or_resume(
        &mut self,
        exponent: u32,
        deadline: Instant,
    ) -> Result<Option<Step>> {
        if self.step.is_some_and(|step| step.input.exponent == exponent) {
            return Ok(self.step);
        } else if self.root.level.max(exponent) + 3 > Root::MAX_LEVEL {
            return Err(Error::out_of_memory(format!(
                "the pattern has grown wider than 2^{} cells",
                Root::MAX_LEVEL - 4
            )));
        }
        let universe = self.universe;
        let input = self.retry_after_gc(|store, root| {
            store.edit_until(deadline, |store| StepInput::new(store, root, universe, exponent))
        });
        self.threads.iter_mut().for_each(|thread| thread.stack.clear());
        let input = match input {
            Ok(Some(input)) => input,
            Ok(None) => return Ok(None),
            Err(_) => return self.halve_step(exponent).map(|()| None),
        };
        // StreamLife takes more stack for each level, and no real stream needs a taller tree.
        let split = self
            .streams
            .split_for(exponent)
            .filter(|_| input.node.level <= Root::MAX_ADDRESSABLE_LEVEL);
        let unsplit = StreamPair::unsplit(input.node.id);
        let streamlife =
            split.map(|split| (split, self.padded_pair(input.node.level).unwrap_or(unsplit)));
        let spent = Duration::ZERO;
        Ok(Some(Step {
            input,
            streamlife,
            spent,
            collections: 0,
            failed_finishes: 0,
            table_work: 0,
        }))
    }

    /// The cells as the last StreamLife step split them, padded to `level`, if memory allows.
    fn padded_pair(&mut self, level: u32) -> Option<StreamPair<NodeId>> {
        self.streams.last_pair?.try_map(|root| Some(self.store.padded(root, level).ok()?.id))
    }

    /// Computes the result of a step's node. Returns `None` if time or memory runs out first.
    fn evaluate(
        &mut self,
        step: Step,
        deadline: Instant,
        use_threads: bool,
    ) -> Option<StreamPair<NodeId>> {
        let StepInput { node: Root { id, level }, exponent, bounds } = step.input;
        let walls = bounds.map_or(NO_WALLS, |grid| self.walls.add(grid, level));
        let thread_count = if use_threads { self.threads.len() } else { 1 };
        let shared = &SharedState {
            kernel: &self.kernel,
            exponent,
            is_b0: self.rule.has_b0(),
            walls: &self.walls,
            split: step.streamlife.map(|(split, _)| split),
            queue: WorkQueue::new(thread_count),
            deadline,
        };
        let (main, helpers) = self.threads[..thread_count].split_first_mut()?;
        let mut writer = Writer::new(&mut self.store);
        std::thread::scope(|scope| {
            for (number, helper) in (1..).zip(helpers) {
                let writer = writer.share();
                let help = move || Evaluator::new(writer, shared, helper, number).help();
                // If a thread cannot be started, the others do its share.
                let builder = std::thread::Builder::new().stack_size(HELPER_STACK_BYTES);
                if builder.spawn_scoped(scope, help).is_ok() {
                    shared.queue.announce_helpers();
                }
            }
            let evaluator = &mut Evaluator::new(writer, shared, main, 0);
            let stack = &mut evaluator.thread.stack;
            if let Some((_, pair)) = step.streamlife {
                let pair = pair.map(|node| stack.push(&[node]));
                let results = advance_pairs(evaluator, pair, level)?;
                return Some(results.map(|list| evaluator.thread.stack[list][0]));
            }
            let (node, walls) = (stack.push(&[id]), stack.push(&[walls]));
            let result = partial_step::advance(evaluator, node, walls, level)?;
            Some(StreamPair::unsplit(evaluator.thread.stack[result][0]))
        })
    }

    /// The cells after a step, given its `result`. If that is split, the pair is kept for the next step.
    fn cells_after(&mut self, step: Step, result: StreamPair<NodeId>) -> Result<Root> {
        let (store, universe) = (&mut self.store, self.universe);
        let rest = step.input.cells_after(store, result.rest, universe)?;
        if result.northbound == NodeId::EMPTY {
            self.streams.last_pair = None;
            return Ok(rest);
        }
        let northbound = step.input.cells_after(store, result.northbound, universe)?;
        let cells = store.merged(rest, northbound)?;
        self.streams.last_pair = Some(StreamPair { rest, northbound });
        Ok(cells)
    }

    /// Makes `cells` the current generation, and adapts the step size to how the step went.
    pub(super) fn finish(&mut self, step: Step, cells: Root) {
        let Step { input: StepInput { exponent, .. }, spent, .. } = step;
        (self.root, self.step) = (cells, None);
        let timed = TimedStep { exponent, spent };
        self.streams.record_step(timed, step.streamlife.is_some(), &self.store, cells);
        if exponent == 0 {
            self.update_parity(!self.kernel.is_odd);
        }
        if self.universe.size().is_some() {
            self.cycle.record_step(1 << exponent, self.root, self.kernel.alternates);
        }
        if spent > 8 * TARGET_STEP_TIME {
            self.max_exponent = exponent.saturating_sub(1);
        } else if spent < TARGET_STEP_TIME && step.collections < 2 {
            self.max_exponent = self.max_exponent.max(exponent + 1);
        }
    }

    /// Gives up a step that does not fit in memory. It is an error if no step is shorter.
    pub(super) fn halve_step(&mut self, exponent: u32) -> Result<()> {
        self.abandon_step();
        self.max_exponent = exponent.checked_sub(1).ok_or_else(|| self.store.out_of_memory())?;
        self.warn_of_memory();
        Ok(())
    }
}
