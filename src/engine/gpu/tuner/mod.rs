//! Finds the fastest launch configuration of the step kernel for this GPU and this job.
//!
//! No estimate is right for every card. So a long run on a real GPU tries a few configurations on
//! its own work, in turns. They all give the same cells, so none of that work is wasted.
//!
//! - [`measured`] holds the winners on the cards that have been measured.
//! - [`forms`] takes the first guess from those, and lists the configurations that are worth trying.
//! - [`Candidates`] ties that list to an adapter.
//! - [`Comparison`] times them, and picks the fastest.
//! - The engines' [`cache`](crate::engine::cache) keeps the winner on disk for later runs.
//! - [`Autotuner`] decides when to do all that, and holds the configuration in use.
//!
//! The configuration changes only between *rounds*, the groups of passes that the tiled engine
//! plans together.

mod candidates;
mod comparison;
mod forms;
mod measured;

use std::time::Duration;

pub(crate) use candidates::Candidates;
use comparison::{Comparison, Decision, Sample};
#[cfg(test)]
pub(super) use forms::Forms;

use super::launch::LaunchConfig;
use super::{AutotuneMode, Barriers};
use crate::gpu::Pending;
use crate::life::Size;
use crate::platform::clock::Instant;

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
    /// The configuration to use whenever no other is on trial.
    usual: LaunchConfig,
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
        let config = cached.unwrap_or_else(|| candidates.forms.first_guess());
        let stage = if should_tune { Stage::Waiting(None) } else { Stage::Decided };
        Self { mode, stage, ..Self::fixed(candidates, config) }
    }

    /// An autotuner that always uses `config`.
    pub fn fixed(candidates: Candidates, config: LaunchConfig) -> Self {
        let (mode, stage) = (AutotuneMode::Off, Stage::Decided);
        Self { candidates, mode, stage, usual: config, config, is_typical: false }
    }

    /// Switches for good to the first guess among the configurations that need no subgroups.
    pub fn give_up_subgroups(&mut self) {
        self.candidates.forms.kernel = self.candidates.forms.kernel.without_subgroups();
        self.usual = self.candidates.forms.first_guess();
        (self.mode, self.stage) = (AutotuneMode::Off, Stage::Decided);
        self.abandon_config();
    }

    /// Replaces the configuration in the middle of a round. The round was planned with its passes,
    /// so if the usual one's are shorter, a plain sheet stands in until the next round.
    fn abandon_config(&mut self) {
        let (kernel, planned) = (&self.candidates.forms.kernel, self.config.generations);
        self.config = if planned <= self.usual.generations {
            self.usual
        } else {
            LaunchConfig::sheet(kernel, None, Barriers::Two, planned)
        };
    }

    /// For an infinite grid: starts again if the pattern, now of about `cells` cells, has outgrown
    /// the square that it was being tuned for.
    pub fn grow_to(&mut self, cells: u64) {
        let side = (cells.isqrt().next_power_of_two() as u32).min(Size::LONGEST_SIDE);
        if side > self.candidates.forms.size.width {
            self.candidates.forms.size = Size { width: side, height: side };
            *self = Self::new(self.candidates, self.mode);
        }
    }

    /// Chooses the configuration for the next round. The last round computed `awake_cells` cells.
    pub fn begin_round(&mut self, awake_cells: u64) {
        self.is_typical = awake_cells >= self.candidates.forms.size.area() / 8;
        self.config = self.usual;
        match &mut self.stage {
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
                    (self.usual, self.config, self.stage) = (config, config, Stage::Decided);
                }
                Decision::Inconclusive => self.stage = Stage::Decided,
            },
            Stage::Decided => {}
        }
    }

    /// Drops the configuration in use, which has failed to compile or to pass its self-test.
    /// Returns `false` if it was not merely a candidate on trial, so that there is nothing to go
    /// back to.
    pub fn reject_candidate(&mut self) -> bool {
        let Stage::Comparing(comparison) = &mut self.stage else { return false };
        let was_on_trial = comparison.withdraw(self.config);
        if was_on_trial {
            self.abandon_config();
        }
        was_on_trial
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
