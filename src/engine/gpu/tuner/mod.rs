//! Finds the fastest launch configuration of the step kernel for this GPU and this job.
//!
//! No estimate is right for every card. So a long run on a real GPU tries a few configurations on
//! its own work, in turns. They all give the same cells, so none of that work is wasted.
//!
//! - [`Candidates`] lists the configurations that are worth trying.
//! - [`Comparison`] times them, and picks the fastest.
//! - [`cache`] keeps the winner on disk for later runs.
//! - [`Autotuner`] decides when to do all that, and holds the configuration in use.
//!
//! The configuration changes only between *rounds*, the groups of passes that the tiled engine
//! plans together.

mod cache;
mod candidates;
mod comparison;

use std::time::{Duration, Instant};

pub(crate) use candidates::Candidates;
use comparison::{Comparison, Decision, Sample};

use super::AutotuneMode;
use super::launch::LaunchConfig;
use crate::gpu::Pending;
use crate::life::Size;

/// How long a run must last before it is tuned. A shorter one would not repay compiling the
/// candidates.
const MIN_RUN_TIME: Duration = Duration::from_secs(2);

enum Stage {
    /// Waiting for [`MIN_RUN_TIME`] to pass, from the first round whose work was typical.
    Waiting(Option<Instant>),
    /// Timing only the configuration in use. If even that gives no timings, no other is compiled.
    TimingBaseline(Comparison),
    Comparing(Comparison),
    Decided,
}

pub(super) struct Autotuner {
    candidates: Candidates,
    mode: AutotuneMode,
    stage: Stage,
    /// The configuration for the current round.
    pub config: LaunchConfig,
    /// Whether enough of the grid is being computed for timings to be representative of its size.
    is_typical: bool,
}

impl Autotuner {
    pub fn new(candidates: Candidates, mode: AutotuneMode) -> Self {
        let cached = if mode == AutotuneMode::Off { None } else { candidates.cached() };
        let should_tune =
            cached.is_none() && matches!(mode, AutotuneMode::IfLong | AutotuneMode::Immediately);
        let config =
            cached.unwrap_or_else(|| LaunchConfig::guess(&candidates.kernel, candidates.size));
        let stage = if should_tune { Stage::Waiting(None) } else { Stage::Decided };
        Self { candidates, mode, stage, config, is_typical: false }
    }

    /// An autotuner that always uses `config`.
    pub fn fixed(candidates: Candidates, config: LaunchConfig) -> Self {
        Self { config, ..Self::new(candidates, AutotuneMode::Off) }
    }

    /// Switches for good to the estimated best configuration that needs no subgroups.
    pub fn give_up_subgroups(&mut self) {
        // The current round may have been planned with passes of the greatest length. The first
        // guess can run those, but a cached winner might not.
        let kernel = self.candidates.kernel.without_subgroups();
        *self = Self::new(Candidates { kernel, ..self.candidates }, AutotuneMode::Off);
    }

    /// For an infinite grid: starts again if the pattern, now of about `cells` cells, has outgrown
    /// the square that it was being tuned for.
    pub fn grow_to(&mut self, cells: u64) {
        let side = (cells.isqrt().next_power_of_two() as u32).min(Size::LONGEST_SIDE);
        if side > self.candidates.size.width {
            let size = Size { width: side, height: side };
            *self = Self::new(Candidates { size, ..self.candidates }, self.mode);
        }
    }

    /// Chooses the configuration for the next round. The last round computed `awake_cells` cells.
    pub fn begin_round(&mut self, awake_cells: u64) {
        self.is_typical = awake_cells >= self.candidates.size.area() / 8;
        match &mut self.stage {
            Stage::Comparing(comparison) if !self.is_typical => self.config = comparison.baseline(),
            _ if !self.is_typical => {}
            Stage::Waiting(since) => {
                let is_long = since.get_or_insert_with(Instant::now).elapsed() >= MIN_RUN_TIME;
                if is_long || self.mode == AutotuneMode::Immediately {
                    self.stage =
                        Stage::TimingBaseline(Comparison::new(vec![self.config], self.mode));
                }
            }
            Stage::TimingBaseline(alone) => match alone.decide() {
                Decision::Try(_) => {}
                Decision::Winner(_) => {
                    self.stage =
                        Stage::Comparing(Comparison::new(self.candidates.shortlist(), self.mode))
                }
                Decision::Inconclusive => self.stage = Stage::Decided,
            },
            Stage::Comparing(comparison) => match comparison.decide() {
                Decision::Try(config) => self.config = config,
                Decision::Winner(config) => {
                    // If the cache cannot be written, the next run just tunes again.
                    let _ = self.candidates.remember(config);
                    (self.config, self.stage) = (config, Stage::Decided);
                }
                Decision::Inconclusive => *self = Self::new(self.candidates, AutotuneMode::Off),
            },
            Stage::Decided => {}
        }
    }

    /// Drops the configuration in use, which has failed to compile or to pass its self-test.
    /// Returns `false` if it was not merely a candidate on trial, so that there is nothing to go
    /// back to.
    pub fn reject_candidate(&mut self) -> bool {
        let Stage::Comparing(comparison) = &mut self.stage else { return false };
        // The baseline has the longest passes, so it can finish the current round.
        let candidate = std::mem::replace(&mut self.config, comparison.baseline());
        comparison.withdraw(candidate)
    }

    /// Whether submissions are being timed. The caller must then wait for each before the next.
    pub fn is_timing(&self) -> bool {
        self.is_typical && matches!(self.stage, Stage::TimingBaseline(_) | Stage::Comparing(_))
    }

    /// Offers a submission of `updates` cell updates, which has just been made, as a timing sample.
    pub fn record_submission(&mut self, updates: f64, done: Pending<()>) {
        if let Stage::TimingBaseline(comparison) | Stage::Comparing(comparison) = &mut self.stage
            && self.is_typical
        {
            let submitted = Instant::now();
            comparison.start_sample(Sample { config: self.config, updates, submitted, done });
        }
    }
}
