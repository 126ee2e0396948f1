//! Trying HashLife on a time budget. All times are in seconds.
//!
//! HashLife is slow until it has cached a pattern's behaviour, and may stay slow. So a trial gets a
//! budget: a share of the time that the job would take on a dense engine. Each generation that
//! HashLife completes adds what the dense engine would have spent on it, and the time that HashLife
//! takes is subtracted. If the balance falls below zero the job returns to the dense engine, and the
//! next trial must wait until it can have twice the budget. So a job that HashLife cannot help loses
//! only that share of its time.

use std::time::Duration;

use super::costs::{DenseCost, Occupancy, SECONDS_PER_MOVED_BYTE};
use super::device::Workload;
use crate::life::rule::AlternatingRule;
use crate::life::tree::TreeView;

/// Don't switch engines when the job will finish sooner than this.
const MIN_TIME_TO_SWITCH: f64 = 0.002;
/// The least budget of a job that starts on HashLife.
const MIN_FIRST_BUDGET: f64 = 0.05;
const MAX_BUDGET: f64 = 10.0;
/// Moving more than this would leave a run unresponsive for too long.
const MAX_MOVED_BYTES: f64 = 3e9;
/// The same for a soup on a finite grid, which has far less to gain.
const MAX_MOVED_SOUP_BYTES: f64 = 512e6;

/// How much stepping a simulation has done, and how long that took.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub generations: u64,
    /// Cells really computed, times generations. Halos and sleeping regions do not count.
    pub updates: u128,
    /// From each step's start until the device was seen to have finished. Compiling does not count.
    pub busy: Duration,
}

/// Says when to begin a trial of HashLife, and when one has failed.
pub(super) struct HashLifeTrial {
    rule_pair: AlternatingRule,
    is_soup: bool,
    /// No trial begins while the caller asks for fewer generations at a time than this.
    min_step: u64,
    max_moved_bytes: f64,
    expected_generations: Option<u64>,
    /// The work that had been done when the balance or `dense_cost` was last updated.
    accounted: Work,
    /// What a generation takes on the dense engine, as measured or estimated.
    dense_cost: f64,
    /// The measured cost divided by the estimate for the same cells.
    correction: f64,
    generations_since_estimate: f64,
    /// The budget of the current or the last trial.
    budget: f64,
    balance: f64,
    /// The part of the balance that stands for the time to move the cells back.
    credited_for_moving: f64,
    /// The sum of the budgets of the trials that failed.
    lost: f64,
    /// No trial begins before the job has taken this long.
    next_try: f64,
}

impl HashLifeTrial {
    pub fn new(
        job: Workload,
        is_soup: bool,
        min_step: u64,
        expected_generations: Option<u64>,
    ) -> Self {
        let is_finite_soup = is_soup && job.universe.size().is_some();
        Self {
            rule_pair: AlternatingRule::new(job.rule, job.universe),
            is_soup,
            min_step,
            max_moved_bytes: if is_finite_soup { MAX_MOVED_SOUP_BYTES } else { MAX_MOVED_BYTES },
            expected_generations,
            accounted: Work::default(),
            dense_cost: 0.0,
            correction: 1.0,
            generations_since_estimate: 0.0,
            budget: 0.0,
            balance: 0.0,
            credited_for_moving: 0.0,
            lost: 0.0,
            next_try: 0.0,
        }
    }

    /// The time that the rest of the job, or at least the next `step`, would take on the dense engine.
    fn dense_time_left(&self, work: Work, step: u64) -> f64 {
        let expected =
            self.expected_generations.map_or(0, |all| all.saturating_sub(work.generations));
        self.dense_cost * expected.max(step) as f64
    }

    fn affordable_budget(&self, work: Work, step: u64) -> f64 {
        let elapsed = work.busy.as_secs_f64();
        let whole_job = elapsed + self.dense_time_left(work, step);
        let budget = if self.is_soup {
            // A soup is chaos at first and may always be, so its budget grows only as it ages.
            let for_its_age = elapsed.min(0.2).max(0.015 * elapsed);
            (0.03 * whole_job - self.lost).min(for_its_age)
        } else {
            0.15 * whole_job - self.lost
        };
        budget.min(MAX_BUDGET)
    }

    /// Whether a dense engine that holds `bytes`, and has been asked for `step` more generations,
    /// should give way to HashLife. If so, the trial's budget is set.
    pub fn should_begin(&mut self, work: Work, step: u64, bytes: u64) -> bool {
        let seconds = work.busy.saturating_sub(self.accounted.busy).as_secs_f64();
        let generations = work.generations.saturating_sub(self.accounted.generations);
        if seconds < MIN_TIME_TO_SWITCH / 4.0 || generations == 0 {
            return false;
        }
        self.dense_cost = seconds / generations as f64;
        self.accounted = work;

        let moving = 1e-4 + SECONDS_PER_MOVED_BYTE * bytes as f64;
        let budget = self.affordable_budget(work, step);
        let is_worth_it = step >= self.min_step
            && bytes as f64 <= self.max_moved_bytes
            && work.busy.as_secs_f64() >= self.next_try
            && self.dense_time_left(work, step) >= MIN_TIME_TO_SWITCH.max(8.0 * moving)
            && budget >= (2.0 * moving).max((2.0 * self.budget).min(MAX_BUDGET));
        if is_worth_it {
            self.budget = budget;
            self.balance = budget - moving;
            self.credited_for_moving = moving;
        }
        is_worth_it
    }

    /// Compares the dense engine's measured speed with the estimate for the cells that it has just
    /// handed over, so that later estimates suit this machine.
    pub fn calibrate(&mut self, tree: TreeView<'_>) {
        if self.dense_cost > 0.0 {
            self.correction = self.dense_cost / self.estimate(tree).seconds_per_generation;
        }
        self.generations_since_estimate = 0.0;
    }

    fn estimate(&self, tree: TreeView<'_>) -> DenseCost {
        DenseCost::of(Occupancy::of_tree(tree), self.rule_pair)
    }

    /// Updates the balance. If the trial has failed, gives what `tree` would cost a dense engine.
    /// `unfinished` is the number of generations in the step that HashLife is working on.
    pub fn check(
        &mut self,
        tree: TreeView<'_>,
        work: Work,
        step: u64,
        unfinished: f64,
    ) -> Option<DenseCost> {
        let seconds = work.busy.saturating_sub(self.accounted.busy).as_secs_f64();
        let generations = work.generations.saturating_sub(self.accounted.generations) as f64;
        self.accounted = work;
        self.generations_since_estimate += generations;
        // What was gained long ago is no reason to go on losing.
        let max_balance = self.budget.max(work.busy.as_secs_f64() / 4.0) + self.credited_for_moving;
        self.balance = (self.balance + self.dense_cost * generations - seconds).min(max_balance);
        if self.is_ahead(unfinished) {
            return None;
        }

        // The pattern may have grown, and with it what a dense engine would have taken.
        let cost = self.estimate(tree);
        let dense_cost = self.correction * cost.seconds_per_generation;
        let growth = (dense_cost - self.dense_cost).max(0.0);
        self.balance += growth * self.generations_since_estimate / 2.0;
        self.generations_since_estimate = 0.0;
        self.dense_cost = dense_cost;
        if self.budget == 0.0 {
            // The job started on HashLife, so this is the first estimate.
            self.budget = self.affordable_budget(work, step).max(MIN_FIRST_BUDGET);
            self.balance += self.budget;
        }
        // Staying is better than leaving until it has also lost the time that the move would take.
        let moving = cost.seconds_to_load();
        self.balance += (moving - self.credited_for_moving).max(0.0);
        self.credited_for_moving = self.credited_for_moving.max(moving);
        if cost.bytes > self.max_moved_bytes {
            // The dense engine would be too large for any later trial to leave it again.
            self.balance = self.budget.max(work.busy.as_secs_f64() / 4.0);
        }
        if self.is_ahead(unfinished) { None } else { Some(cost) }
    }

    /// An unfinished step is taken to be half done.
    fn is_ahead(&self, unfinished: f64) -> bool {
        self.balance + self.dense_cost * unfinished / 2.0 >= 0.0
    }

    /// Ends a trial that has failed. The balance is renewed in case the cells cannot leave HashLife.
    pub fn end(&mut self, work: Work) {
        self.lost += self.budget;
        self.next_try = 2.0 * work.busy.as_secs_f64();
        self.balance = self.budget.max(work.busy.as_secs_f64());
        self.accounted = work;
    }
}
