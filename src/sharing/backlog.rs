//! The items of a job that no core has taken yet, and those of them that a GPU has borrowed.
//!
//! Items are numbers, and are handled in ranges. Each is in exactly one state: unstarted, on loan to
//! the GPU, or waiting with the GPU's output. It leaves the backlog only when [`Backlog::take`]
//! gives it to a core, so none is lost and none is done twice.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::error::Error;

/// Results are used in order, so one slow loan would hold up all that follow it. After this long,
/// the cores prefer its items to unstarted ones.
const MAX_LOAN_TIME: Duration = Duration::from_secs(5);

/// What a core should do next.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Job<T> {
    /// Do these items from the start.
    Whole(Range<u64>),
    /// Finish these items from the GPU's output. That may also have earlier items, which a core
    /// took back.
    Finish(Range<u64>, T),
}

/// Counts the work that the cores do by themselves, in any unit.
#[derive(Default)]
pub(crate) struct WorkMeter(AtomicU64);

#[derive(Clone, Copy)]
pub(super) struct MeterReading {
    pub time: Instant,
    work: u64,
}

impl WorkMeter {
    pub fn add(&self, work: u64) {
        self.0.fetch_add(work, Ordering::Relaxed);
    }

    pub(super) fn read(&self) -> MeterReading {
        MeterReading { time: Instant::now(), work: self.0.load(Ordering::Relaxed) }
    }

    pub(super) fn work_since(&self, reading: MeterReading) -> u64 {
        self.read().work.wrapping_sub(reading.work)
    }
}

impl MeterReading {
    /// The work a second, if this much was done since the reading.
    pub fn rate(self, work: u64) -> f64 {
        work as f64 / self.time.elapsed().as_secs_f64()
    }
}

struct Loan {
    /// The first item that no core has taken back.
    start: u64,
    since: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum GpuRole {
    /// The GPU works beside the cores, or may do so later.
    Helping,
    /// The cores only finish the GPU's output.
    Alone,
    Dismissed,
}

/// Each map is keyed by the ends of its ranges, which stay put as items are taken from their fronts.
struct State<T> {
    /// The values are the ranges' starts.
    unstarted: BTreeMap<u64, u64>,
    loans: BTreeMap<u64, Loan>,
    outputs: BTreeMap<u64, (u64, T)>,
    role: GpuRole,
    adapter: Option<String>,
    has_used_output: bool,
    notice: Option<String>,
    is_closed: bool,
}

/// Any thread may use it. `T` is the GPU's output for a range of items.
pub(crate) struct Backlog<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
    /// The GPU borrows nothing while this many outputs wait for a core.
    max_outputs: usize,
    pub meter: WorkMeter,
}

impl<T> State<T> {
    fn add(&mut self, items: Range<u64>) {
        let start = self.unstarted.remove(&items.start).unwrap_or(items.start);
        self.unstarted.insert(items.end, start);
    }

    fn return_loans(&mut self) {
        for (end, loan) in std::mem::take(&mut self.loans) {
            self.add(loan.start..end);
        }
    }

    fn take_unstarted(&mut self, most: impl FnOnce(u64) -> u64) -> Option<Range<u64>> {
        let (end, start) = self.unstarted.pop_first()?;
        let cut = start + most(start).min(end - start);
        if cut < end {
            self.unstarted.insert(end, cut);
        }
        Some(start..cut)
    }

    /// Takes items back from the earliest loan. The GPU's output still serves for the rest of it.
    fn take_back(&mut self, most: impl FnOnce(u64) -> u64) -> Option<Range<u64>> {
        let (end, Loan { start, since }) = self.loans.pop_first()?;
        let cut = start + most(start).min(end - start);
        if cut < end {
            self.loans.insert(end, Loan { start: cut, since });
        }
        Some(start..cut)
    }

    fn has_a_job(&self) -> bool {
        let has_items = !self.unstarted.is_empty() || !self.loans.is_empty();
        !self.outputs.is_empty() || (has_items && self.role != GpuRole::Alone)
    }

    fn wants_gpu(&self) -> bool {
        !self.is_closed && self.role != GpuRole::Dismissed
    }
}

impl<T> Backlog<T> {
    pub fn new(max_outputs: usize) -> Self {
        let state = State {
            unstarted: BTreeMap::new(),
            loans: BTreeMap::new(),
            outputs: BTreeMap::new(),
            role: GpuRole::Helping,
            adapter: None,
            has_used_output: false,
            notice: None,
            is_closed: false,
        };
        Self {
            state: Mutex::new(state),
            changed: Condvar::new(),
            max_outputs,
            meter: WorkMeter::default(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change(&self, change: impl FnOnce(&mut State<T>)) {
        change(&mut self.state());
        self.changed.notify_all();
    }

    /// Waits until the state `is_ready`, for at most `patience`.
    fn wait_until(
        &self,
        patience: Duration,
        is_ready: impl Fn(&State<T>) -> bool,
    ) -> MutexGuard<'_, State<T>> {
        let waited = self.changed.wait_timeout_while(self.state(), patience, |it| !is_ready(it));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    /// Adds items that are not in the backlog. The range must not be empty.
    pub fn add(&self, items: Range<u64>) {
        self.change(|state| state.add(items));
    }

    /// How many items nobody has begun.
    pub fn unstarted(&self) -> u64 {
        self.state().unstarted.iter().map(|(end, start)| end - start).sum()
    }

    /// Forgets every item.
    pub fn clear(&self) {
        self.change(|state| {
            state.unstarted.clear();
            state.loans.clear();
            state.outputs.clear();
        });
    }

    /// Ends the job, and wakes every thread that waits.
    pub fn close(&self) {
        self.change(|state| state.is_closed = true);
    }

    /// Gives a core its next job, unless there is none within `patience` or the backlog is closed.
    /// `most` says how many items the core wants to do whole, given the first of them.
    pub fn take(&self, patience: Duration, most: impl FnOnce(u64) -> u64) -> Option<Job<T>> {
        let mut state = self.wait_until(patience, |state| state.is_closed || state.has_a_job());
        if state.is_closed || !state.has_a_job() {
            return None;
        }
        if let Some((end, (start, output))) = state.outputs.pop_first() {
            // The GPU may be waiting for this room.
            self.changed.notify_all();
            return Some(Job::Finish(start..end, output));
        }
        let earliest = state.loans.values().next();
        let is_overdue = earliest.is_some_and(|loan| loan.since.elapsed() > MAX_LOAN_TIME);
        if is_overdue || state.unstarted.is_empty() {
            state.take_back(most).map(Job::Whole)
        } else {
            state.take_unstarted(most).map(Job::Whole)
        }
    }

    /// Lends the GPU some items, as many as `most` says given the first of them. If the GPU
    /// `is_idle`, this waits a while for items.
    pub fn borrow(&self, is_idle: bool, most: impl FnOnce(u64) -> u64) -> Option<Range<u64>> {
        let can_lend = |state: &State<T>| {
            !state.unstarted.is_empty() && state.outputs.len() < self.max_outputs
        };
        let patience = if is_idle { Duration::from_millis(100) } else { Duration::ZERO };
        let mut state = self.wait_until(patience, |state| !state.wants_gpu() || can_lend(state));
        if !state.wants_gpu() || !can_lend(&state) {
            return None;
        }
        let items = state.take_unstarted(most)?;
        state.loans.insert(items.end, Loan { start: items.start, since: Instant::now() });
        Some(items)
    }

    /// The part of a borrowed range of `items` that the GPU still has on loan.
    pub fn still_on_loan(&self, items: &Range<u64>) -> Range<u64> {
        let start = self.state().loans.get(&items.end).map(|loan| loan.start);
        start.filter(|start| items.contains(start)).unwrap_or(items.end)..items.end
    }

    /// Takes the GPU's output for some borrowed `items`, and drops it if none is still on loan.
    pub fn hand_in(&self, items: Range<u64>, output: T) {
        self.change(|state| {
            if let Some(&Loan { start, .. }) = state.loans.get(&items.end)
                && items.contains(&start)
            {
                state.loans.remove(&items.end);
                state.outputs.insert(items.end, (start, output));
            }
        });
    }

    /// A core calls this before it uses what it made of the GPU's output. If the GPU has been
    /// dismissed meanwhile, this returns false, and the core must [`add`](Self::add) the items again.
    pub fn accept_output(&self) -> bool {
        let mut state = self.state();
        let is_trusted = state.role != GpuRole::Dismissed;
        state.has_used_output |= is_trusted;
        is_trusted
    }

    /// Leaves the rest of the job to the cores, with all that the GPU has borrowed or handed in.
    pub fn dismiss_gpu(&self, why: &Error) {
        self.change(|state| {
            if state.wants_gpu() {
                let verb = if state.has_used_output { "goes on" } else { "runs" };
                state.notice = Some(format!("{why}, so this {verb} on the CPU"));
            }
            state.role = GpuRole::Dismissed;
            state.return_loans();
            for (end, (start, _)) in std::mem::take(&mut state.outputs) {
                state.add(start..end);
            }
        });
    }

    /// Why the GPU was dismissed. It is returned only once.
    pub fn take_notice(&self) -> Option<String> {
        self.state().notice.take()
    }

    /// The GPU's name, if any of its output has been used.
    pub fn adapter(&self) -> Option<String> {
        let state = self.state();
        state.adapter.clone().filter(|_| state.has_used_output)
    }

    /// Whether the job goes on, and the GPU has not been dismissed.
    pub fn wants_gpu(&self) -> bool {
        self.state().wants_gpu()
    }

    /// Records that a GPU is ready. If it `works_alone`, the cores only finish its output.
    pub(super) fn admit_gpu(&self, adapter: String, works_alone: bool) {
        let role = if works_alone { GpuRole::Alone } else { GpuRole::Helping };
        self.change(|state| (state.adapter, state.role) = (Some(adapter), role));
    }

    pub(super) fn return_loans(&self) {
        self.change(State::return_loans);
    }

    /// Waits for this long, or until the GPU is not wanted. Returns whether it still is.
    pub(super) fn sleep(&self, time: Duration) -> bool {
        self.wait_until(time, |state| !state.wants_gpu()).wants_gpu()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(backlog: &Backlog<Range<u64>>, most: u64) -> Option<Job<Range<u64>>> {
        backlog.take(Duration::ZERO, |_| most)
    }

    #[test]
    fn a_core_never_waits_for_a_loan_and_the_rest_of_the_loan_is_not_wasted() {
        let backlog = Backlog::new(1);
        backlog.add(0..60);
        backlog.add(60..100);
        assert_eq!(backlog.borrow(false, |_| 1000), Some(0..100));
        assert_eq!(take(&backlog, 30), Some(Job::Whole(0..30)));
        assert_eq!(backlog.still_on_loan(&(0..100)), 30..100);
        backlog.hand_in(0..100, 0..100);
        backlog.add(100..200);
        assert_eq!(backlog.borrow(false, |_| 1000), None, "its output has not been finished");
        assert_eq!(take(&backlog, 30), Some(Job::Finish(30..100, 0..100)));
    }

    #[test]
    fn a_gpu_that_was_asked_for_works_alone_until_it_fails() {
        let backlog = Backlog::new(9);
        backlog.admit_gpu("card".into(), true);
        backlog.add(0..30);
        let [first, _] = [0; 2].map(|_| backlog.borrow(false, |_| 10).unwrap());
        assert_eq!(take(&backlog, 99), None);
        backlog.hand_in(first.clone(), first);
        backlog.dismiss_gpu(&Error::failed("it broke"));
        assert_eq!(backlog.unstarted(), 30);
        assert!(!backlog.accept_output() && backlog.adapter().is_none());
        assert_eq!(backlog.take_notice().unwrap(), "it broke, so this runs on the CPU");
        assert_eq!(take(&backlog, 5), Some(Job::Whole(0..5)));
    }

    #[test]
    fn every_item_is_given_out_once_whatever_the_gpu_does() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (backlog, mut on_the_gpu, mut done) = (Backlog::new(3), Vec::new(), Vec::new());
            backlog.add(0..500);
            while done.len() < 500 {
                let most = random.u64(1..20);
                match random.u32(..200) {
                    0 => backlog.dismiss_gpu(&Error::failed("it broke")),
                    1..10 => backlog.return_loans(),
                    10..90 => on_the_gpu.extend(backlog.borrow(false, |_| most)),
                    90..130 if !on_the_gpu.is_empty() => {
                        let items = on_the_gpu.swap_remove(random.usize(..on_the_gpu.len()));
                        backlog.hand_in(items.clone(), items);
                    }
                    _ => match take(&backlog, most).expect("an item is left") {
                        Job::Whole(items) => done.extend(items),
                        Job::Finish(items, output) => {
                            assert!(output.start <= items.start && output.end == items.end);
                            done.extend(items);
                        }
                    },
                }
            }
            done.sort_unstable();
            assert!(done.into_iter().eq(0..500) && take(&backlog, 1).is_none(), "seed {seed}");
        }
    }
}
