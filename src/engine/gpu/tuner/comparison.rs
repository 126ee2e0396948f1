//! Times several launch configurations on a run's real work, and picks the fastest.
//!
//! The caller alternates between [`Comparison::decide`], which names the configuration to use next,
//! and [`Comparison::start_sample`] for each submission. Meanwhile the device must get one
//! submission at a time, so that the time from submitting to finishing is that submission's own.

use std::time::Duration;

use crate::engine::gpu::AutotuneMode;
use crate::engine::gpu::launch::LaunchConfig;
use crate::gpu::Pending;
use crate::platform::clock::Instant;

/// The samples that each candidate needs. It is judged by their median.
const MIN_SAMPLES: usize = 5;
/// Give up after this many turns for each candidate. A caller that never blocks on the device, such
/// as the window, produces no samples.
const MAX_TURNS: usize = 16;
/// A shorter submission measures the host more than the device.
const MIN_SAMPLE_TIME: Duration = Duration::from_millis(2);

pub(super) enum Decision {
    /// Use this configuration next, and ask again.
    Try(LaunchConfig),
    Winner(LaunchConfig),
    /// Too few samples could be taken.
    Inconclusive,
}

/// A submission that is being timed.
pub(super) struct Sample {
    pub config: LaunchConfig,
    pub updates: f64,
    pub submitted: Instant,
    pub done: Pending<()>,
}

struct Candidate {
    config: LaunchConfig,
    /// The cell updates a second in each sample.
    rates: Vec<f64>,
}

pub(super) struct Comparison {
    candidates: Vec<Candidate>,
    turns: usize,
    /// The submission that is being timed now.
    sample: Option<Sample>,
    min_sample_time: Duration,
}

impl Comparison {
    /// The first of `configs` is the baseline, which the run was already using.
    pub fn new(configs: Vec<LaunchConfig>, mode: AutotuneMode) -> Self {
        let candidates =
            configs.into_iter().map(|config| Candidate { config, rates: Vec::new() }).collect();
        let min_sample_time =
            if mode == AutotuneMode::Immediately { Duration::ZERO } else { MIN_SAMPLE_TIME };
        Self { candidates, turns: 0, sample: None, min_sample_time }
    }

    /// Removes a candidate, unless it is the baseline. Returns whether it did.
    pub fn withdraw(&mut self, config: LaunchConfig) -> bool {
        match self.candidates.iter().position(|candidate| candidate.config == config) {
            None | Some(0) => false,
            Some(index) => {
                self.candidates.remove(index);
                true
            }
        }
    }

    /// Starts timing a submission. The one before it must have finished.
    pub fn start_sample(&mut self, sample: Sample) {
        self.finish_sample();
        self.sample = Some(sample);
    }

    /// Records the current sample. Its end is known only if a thread was waiting for it at the
    /// time.
    fn finish_sample(&mut self) {
        if let Some(sample) = self.sample.take()
            && let Some(took) = sample.done.finished_at().map(|ended| ended - sample.submitted)
            && took >= self.min_sample_time
            && let Some(candidate) =
                self.candidates.iter_mut().find(|candidate| candidate.config == sample.config)
        {
            candidate.rates.push(sample.updates / took.as_secs_f64());
        }
    }

    /// Candidates take turns, so that a drift in the work or in the clock speed favours none.
    pub fn decide(&mut self) -> Decision {
        self.finish_sample();
        self.turns += 1;
        if self.candidates.iter().all(|candidate| candidate.rates.len() >= MIN_SAMPLES) {
            let median = |candidate: &Candidate| {
                let mut rates = candidate.rates.clone();
                rates.sort_by(f64::total_cmp);
                rates[rates.len() / 2]
            };
            let fastest = self.candidates.iter().max_by(|a, b| median(a).total_cmp(&median(b)));
            return fastest
                .map_or(Decision::Inconclusive, |candidate| Decision::Winner(candidate.config));
        }
        if self.turns > MAX_TURNS * self.candidates.len() {
            return Decision::Inconclusive;
        }
        Decision::Try(self.candidates[(self.turns - 1) % self.candidates.len()].config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::{Barriers, Exchange, Method};
    use crate::error::Result;
    use crate::gpu::Signal;

    struct Ended(Option<Instant>);

    impl Signal for Ended {
        fn is_done(&self) -> Result<bool> {
            Ok(true)
        }

        fn wait(&self) -> Result<()> {
            Ok(())
        }

        fn finished_at(&self) -> Option<Instant> {
            self.0
        }
    }

    /// The winner when sheets of 7 rows take 10 ticks and the others 11, except that the first
    /// sample of 7 rows is a slow outlier.
    fn verdict(tick: Duration, is_seen: bool) -> Option<Method> {
        let sheet = |rows| LaunchConfig {
            method: Method::Sheet { rows },
            workgroup: 256,
            barriers: Barriers::Two,
            generations: 16,
            exchange: Exchange::Subgroup,
        };
        let (mut comparison, submitted) =
            (Comparison::new([5, 7, 9].map(sheet).to_vec(), AutotuneMode::IfLong), Instant::now());
        loop {
            let config = match comparison.decide() {
                Decision::Try(config) => config,
                Decision::Winner(config) => return Some(config.method),
                Decision::Inconclusive => return None,
            };
            let ticks = if comparison.turns == 2 {
                900
            } else if config == sheet(7) {
                10
            } else {
                11
            };
            let done = Pending::after(Ended(is_seen.then(|| submitted + tick * ticks)), || Ok(()));
            comparison.start_sample(Sample { config, updates: 1e9, submitted, done });
        }
    }

    #[test]
    fn the_fastest_configuration_wins_and_none_does_without_good_timings() {
        assert_eq!(verdict(Duration::from_millis(1), true), Some(Method::Sheet { rows: 7 }));
        assert_eq!(verdict(Duration::from_millis(1), false), None);
        assert_eq!(verdict(Duration::from_micros(10), true), None);
    }
}
