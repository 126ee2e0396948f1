//! HashLife or a dense engine: trying HashLife on a time budget. All times are in seconds.
//!
//! HashLife is slow until it has cached a pattern's behaviour, and may stay slow. So a trial may fall
//! behind the dense engine by a *budget*: a share of the time that the whole job would take there.
//! If it falls further behind, the cells go back, and the next trial must wait until it can have
//! twice the budget. A job that HashLife cannot help therefore loses only that share of its time.
//!
//! The dense engine's speed is measured before a trial begins, but a pattern grows or settles. So
//! whenever the outcome is in doubt, a spare dense engine is timed on a copy of the current cells.
//! HashLife keeps its cache meanwhile, and is left only on the strength of a recent timing.

use std::time::Duration;

use super::estimates::{DenseEstimate, seconds_to_move};
use super::timing::{LoadFilter, Progress, SpeedTest, Work};
use crate::engine::{EngineHandle, EngineKind, Options, Workload};
use crate::life::Point;
use crate::life::tree::TreeView;
use crate::platform::cancel::Canceller;
use crate::platform::clock::Instant;

/// The shortest stretch of stepping that is timed.
pub(super) const MIN_TIMING: Duration = Duration::from_micros(250);
/// Don't switch engines when the job will finish sooner than this.
const MIN_TIME_TO_SWITCH: f64 = 0.002;
/// The budget's share of the whole job.
const SHARE: f64 = 0.12;
/// The same for a soup, which is chaos at first and may always be.
const SHARE_FOR_A_SOUP: f64 = 0.06;
/// The same for a soup on a finite grid, which sends out no ships and so has far less to gain.
const SHARE_FOR_A_FINITE_SOUP: f64 = 0.03;
const MAX_BUDGET: f64 = 10.0;
/// Moving more than this would leave a run unresponsive for too long.
const MAX_MOVED_BYTES: f64 = 3e9;
const MAX_MOVED_BYTES_OF_A_FINITE_SOUP: f64 = 512e6;
/// The outcome is not in doubt while the rest of the job would take the dense engine this many times
/// as long as the trial has lasted.
const CLEAR_LEAD: f64 = 16.0;

/// Says when to begin a trial of HashLife, and when one has failed.
pub(super) struct HashLifeTrials {
    job: Workload,
    is_soup: bool,
    share: f64,
    max_moved_bytes: f64,
    /// No trial begins while the caller asks for fewer generations at a time than this.
    min_step: u64,
    /// The start of the stretch of stepping that is being timed.
    stretch: (Work, LoadFilter),
    current: Trial,
    /// How far behind the last failed trial fell, and all of them together.
    last_loss: f64,
    total_loss: f64,
    /// No trial begins before the job has taken this long.
    next_try: f64,
}

/// One stay on HashLife. The default is for cells that were loaded straight into it.
#[derive(Default)]
struct Trial {
    seconds: f64,
    generations: f64,
    /// The time taken, less what the dense engine would have taken for the same generations.
    loss: f64,
    /// A soup's budget is limited by its age at the start of the trial.
    max_budget: Option<f64>,
    /// What a generation takes on the dense engine. Until that has been timed, it is an estimate.
    dense_seconds: Option<f64>,
    /// The job's generations when the dense engine was last timed, if it has been.
    timed_at: Option<u64>,
    /// The stepping since then, or else since the trial began.
    since_timing: Work,
    /// Whether the last timing found the dense engine to be getting no faster.
    is_dense_steady: bool,
    /// What timing the dense engine again is expected to take.
    cost_of_timing: f64,
    /// What moving the cells to the dense engine would take.
    cost_of_leaving: f64,
}

impl HashLifeTrials {
    pub fn new(job: Workload, is_soup: bool, min_step: u64) -> Self {
        let (share, max_moved_bytes) = match (is_soup, job.universe.size()) {
            (false, _) => (SHARE, MAX_MOVED_BYTES),
            (true, None) => (SHARE_FOR_A_SOUP, MAX_MOVED_BYTES),
            (true, Some(_)) => (SHARE_FOR_A_FINITE_SOUP, MAX_MOVED_BYTES_OF_A_FINITE_SOUP),
        };
        Self {
            job,
            is_soup,
            share,
            max_moved_bytes,
            min_step,
            stretch: (Work::default(), LoadFilter::default()),
            current: Trial::default(),
            last_loss: 0.0,
            total_loss: 0.0,
            next_try: 0.0,
        }
    }

    /// Starts a new stretch, after time that was not spent on this engine's steps.
    pub fn restart_timing(&mut self, work: Work) {
        self.stretch = (work, LoadFilter::start());
    }

    /// Drops what was measured on cells that have been replaced.
    pub fn forget_cells(&mut self) {
        self.current = Trial::default();
    }

    /// Ends the current stretch and returns its work, if it is long enough to time.
    fn end_stretch(&mut self, engine: &EngineHandle, work: Work) -> Option<Work> {
        let (stretch, filter) = (work.since(self.stretch.0), self.stretch.1);
        let has_result = stretch.generations > 0 || engine.tree().is_some();
        if stretch.busy < MIN_TIMING || !has_result {
            return None;
        }
        let busy = filter.apply(stretch.busy, engine);
        self.restart_timing(work);
        Some(Work { busy, ..stretch })
    }

    /// How far a trial may fall behind, in a job that would take the dense engine `time_left` more.
    fn budget(&self, work: Work, time_left: f64) -> f64 {
        let budget = self.share * (work.seconds() + time_left) - self.total_loss;
        budget.min(self.current.max_budget.unwrap_or(MAX_BUDGET))
    }

    /// Whether the dense `engine` should give way to HashLife.
    pub fn should_begin(
        &mut self,
        engine: &EngineHandle,
        progress: Progress,
        options: &Options,
    ) -> bool {
        let Some(stretch) = self.end_stretch(engine, progress.work) else { return false };
        let (age, bytes) = (progress.work.seconds(), engine.bytes() as f64);
        let (dense_seconds, moving) = (stretch.pace().seconds, seconds_to_move(bytes));
        self.current = Trial {
            loss: moving,
            max_budget: self.is_soup.then(|| (age / 2.0).min(0.2).max(0.015 * age).min(MAX_BUDGET)),
            dense_seconds: Some(dense_seconds),
            timed_at: Some(progress.work.generations),
            cost_of_leaving: moving,
            ..Trial::default()
        };
        let time_left = dense_seconds * progress.generations_left(options);
        let min_budget = (4.0 * moving).max((2.0 * self.last_loss).min(MAX_BUDGET));
        let is_young_soup = self.is_soup && progress.generation / 4 < self.min_step;
        progress.step >= self.min_step
            && !is_young_soup
            && bytes <= self.max_moved_bytes
            && age >= self.next_try
            && time_left >= MIN_TIME_TO_SWITCH.max(16.0 * moving)
            && self.budget(progress.work, time_left) >= min_budget
    }

    /// Whether HashLife, which is `engine`, should give way to the engine of kind `dense`.
    pub fn has_failed(
        &mut self,
        engine: &EngineHandle,
        dense: EngineKind,
        progress: Progress,
        options: &Options,
    ) -> bool {
        let (Some(tree), Some(stretch)) = (engine.tree(), self.end_stretch(engine, progress.work))
        else {
            return false;
        };
        let (trial, rule) = (&mut self.current, self.job.rule);
        if trial.dense_seconds.is_none() && progress.work.seconds() < MIN_TIME_TO_SWITCH {
            return false;
        }
        let estimate = || DenseEstimate::of_tree(tree, rule).seconds_per_generation;
        let dense_seconds = *trial.dense_seconds.get_or_insert_with(estimate);
        trial.add(stretch, dense_seconds);

        let left = progress.generations_left(options);
        let is_over_budget = |trials: &Self| trials.is_over_budget(engine, progress.work, left);
        // A pattern changes little while it ages by a quarter.
        let new_generations = trial.since_timing.generations;
        if trial.timed_at.is_some_and(|age| new_generations <= age / 4) {
            return is_over_budget(self);
        }
        // A trial that seems to be within its budget may not be, if the pattern has been settling.
        let has_clear_lead =
            dense_seconds * (new_generations as f64 + left) >= CLEAR_LEAD * trial.seconds;
        let is_in_doubt = !has_clear_lead && !trial.is_dense_steady;
        // Timing costs about as much as leaving, so it must be rare unless leaving is likely.
        let patience = match (is_over_budget(self), is_in_doubt) {
            (true, _) => 3.0,
            (false, true) => 24.0,
            (false, false) => return false,
        };
        let options = Options { engine: dense, ..options.clone() };
        self.time_dense_engine(tree, engine.budget, patience, progress, options)
            && is_over_budget(self)
    }

    fn is_over_budget(&self, engine: &EngineHandle, work: Work, generations_left: f64) -> bool {
        let (trial, dense_seconds) = (&self.current, self.current.dense_seconds.unwrap_or(0.0));
        let budget = self.budget(work, dense_seconds * generations_left).max(trial.cost_of_leaving);
        // HashLife's current step is taken to be half done, as far as its earlier steps bear that out.
        let unfinished = dense_seconds * engine.unfinished_generations() / 2.0;
        let credible = dense_seconds * trial.generations + budget / 2.0;
        trial.loss - unfinished.min(credible) > budget
    }

    /// Times a spare dense engine on the cells of `tree`, and returns whether it did. It does not if
    /// they need too much of `memory`, or until HashLife has had `patience` times what that would take.
    fn time_dense_engine(
        &mut self,
        tree: TreeView<'_>,
        memory: u64,
        patience: f64,
        progress: Progress,
        options: Options,
    ) -> bool {
        let max_bytes = self.max_moved_bytes.min(memory as f64 / 2.0);
        let trial = &mut self.current;
        let waited = trial.since_timing.seconds();
        if waited < patience * trial.cost_of_timing {
            return false;
        }
        // Even the estimate takes a walk over the tree, so it is made at ever longer intervals.
        let estimate = DenseEstimate::of_tree(tree, self.job.rule);
        trial.cost_of_timing = estimate.seconds_to_time.max(1.5 * waited / patience);
        if waited < patience * estimate.seconds_to_time
            || estimate.bytes > max_bytes
            || !self.job.can_be_packed()
        {
            return false;
        }
        let test = SpeedTest {
            job: self.job,
            options,
            progress,
            min_time: MIN_TIMING / 2,
            ignores_load: true,
        };
        let load = |spare: &mut EngineHandle| spare.load_tree_if_it_fits(tree, Point::default());
        let started = Instant::now();
        let speed = test.run(load, &Canceller::default());
        if let Ok(speed) = speed {
            trial.correct(speed.pace.seconds, progress.work.generations);
            trial.cost_of_leaving = speed.seconds_to_load;
            trial.cost_of_timing = started.elapsed().as_secs_f64();
        }
        self.restart_timing(progress.work);
        speed.is_ok()
    }

    /// Ends the current trial. If the cells cannot leave HashLife, another begins in its place.
    pub fn end(&mut self, work: Work) {
        self.last_loss = self.current.loss.max(self.last_loss);
        self.total_loss += self.current.loss.max(0.0) + self.current.cost_of_leaving;
        self.next_try = 2.0 * work.seconds();
        self.current = Trial { cost_of_timing: self.current.seconds / 2.0, ..Trial::default() };
    }
}

impl Trial {
    /// Accounts for a stretch on HashLife, in which a dense generation would have taken `dense_seconds`.
    fn add(&mut self, stretch: Work, dense_seconds: f64) {
        self.seconds += stretch.seconds();
        self.generations += stretch.generations as f64;
        self.since_timing.busy += stretch.busy;
        self.since_timing.generations =
            self.since_timing.generations.saturating_add(stretch.generations);
        self.loss += stretch.seconds() - dense_seconds * stretch.generations as f64;
        // Time that HashLife saved long ago must not excuse it for being slower now.
        self.loss = self.loss.max(-self.seconds / 4.0);
    }

    /// Takes a new timing of the dense engine, made after `age` generations of the job, and corrects
    /// the loss since the last one.
    fn correct(&mut self, dense_seconds: f64, age: u64) {
        let change = dense_seconds - self.dense_seconds.unwrap_or(0.0);
        // A timing was right when it was made, whereas an estimate was wrong all along.
        let average_change = if self.timed_at.is_some() { change / 2.0 } else { change };
        let corrected = self.loss - average_change * self.since_timing.generations as f64;
        // The loss cannot have grown by more than the time that has passed.
        let max_loss = self.loss.max(self.since_timing.seconds());
        self.loss = corrected.min(max_loss);
        (self.dense_seconds, self.timed_at) = (Some(dense_seconds), Some(age));
        self.since_timing = Work::default();
        self.is_dense_steady = change > -0.1 * dense_seconds;
    }
}
