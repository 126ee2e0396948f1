//! Decides, after each step, whether the next one uses StreamLife.
//!
//! Once opposing streams are detected, StreamLife gets a *trial*: its first step is timed against
//! the last step of plain HashLife, and is abandoned if it takes too long.

use std::time::Duration;

use super::detect::opposing_streams;
use super::motion::{Diagonal, Lanes, StreamSplit};
use super::pair::StreamPair;
use crate::life::tree::{NodeStore, Root};

/// After a step quicker than this, looking for streams would cost more than it could save.
const MIN_TIME_TO_DETECT: Duration = Duration::from_millis(70);
/// A trial starts with nothing cached, so it may be this many times slower than plain HashLife.
const TRIAL_SLOWDOWN: f64 = 1.5;
/// After a failed trial, the next waits for this many times the time that was wasted.
const RETRY_BACKOFF: u32 = 16;
/// Up to this level a node holds few gliders, and plain HashLife is quicker even on both streams at once.
const MERGED_LEVEL: u32 = 14;

/// When to use StreamLife.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum StreamLifeMode {
    /// Where streams are detected and the trial succeeds.
    #[default]
    Auto,
    Never,
    /// For tests: after the first step, even if no streams are detected.
    Always {
        merged_level: u32,
    },
}

/// The time spent on a step of 2^`exponent` generations.
#[derive(Clone, Copy)]
pub(in crate::engine::hashlife) struct TimedStep {
    pub exponent: u32,
    pub spent: Duration,
}

#[derive(Default)]
pub(in crate::engine::hashlife) struct StreamPolicy {
    mode: StreamLifeMode,
    /// `None` while StreamLife is off.
    split: Option<StreamSplit>,
    /// A step with a lower exponent has nothing to be timed against, and uses plain HashLife.
    min_exponent: u32,
    /// During a trial: the last step of plain HashLife.
    baseline: Option<TimedStep>,
    until_next_trial: Duration,
    /// The current cells, if the last step left them split.
    pub last_pair: Option<StreamPair<Root>>,
}

impl StreamPolicy {
    pub fn new(mode: StreamLifeMode) -> Self {
        Self { mode, ..Self::default() }
    }

    /// How a step of this size should split the streams, or `None` if it should use plain HashLife.
    pub fn split_for(&self, exponent: u32) -> Option<StreamSplit> {
        self.split.filter(|_| exponent >= self.min_exponent)
    }

    /// Decides again after a step that has finished with these `cells`.
    pub fn record_step(
        &mut self,
        step: TimedStep,
        was_split: bool,
        store: &NodeStore,
        cells: Root,
    ) {
        if was_split {
            // Any trial has been passed.
            self.baseline = None;
        }
        self.until_next_trial = self.until_next_trial.saturating_sub(step.spent);
        let should_detect = step.spent >= MIN_TIME_TO_DETECT && self.until_next_trial.is_zero();
        match self.mode {
            StreamLifeMode::Auto if should_detect => {
                let streams =
                    opposing_streams(store, cells, was_split).filter(|found| found.are_separate());
                self.split = streams.map(|streams| StreamSplit {
                    northbound: streams.northbound(),
                    merged_level: MERGED_LEVEL,
                });
                if !was_split {
                    (self.baseline, self.min_exponent) = (Some(step), step.exponent);
                }
            }
            StreamLifeMode::Always { merged_level } => {
                let arbitrary = Lanes { diagonal: Diagonal::Falling, bits: u32::MAX.into() };
                let northbound = opposing_streams(store, cells, true)
                    .map_or(arbitrary, |found| found.northbound());
                self.split = Some(StreamSplit { northbound, merged_level });
            }
            _ => {}
        }
    }

    /// Whether an unfinished StreamLife step has already taken long enough to fail its trial.
    pub fn is_too_slow(&self, step: TimedStep) -> bool {
        let Some(baseline) = self.baseline else { return false };
        let times_longer = f64::from(step.exponent.saturating_sub(baseline.exponent)).exp2();
        step.spent.as_secs_f64() > TRIAL_SLOWDOWN * times_longer * baseline.spent.as_secs_f64()
    }

    /// Turns StreamLife off for a while, after it has `wasted` this much time on a step.
    pub fn give_up(&mut self, wasted: Duration) {
        *self = Self { until_next_trial: RETRY_BACKOFF * wasted, ..Self::new(self.mode) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_lasts_until_a_step_as_long_as_the_baseline_has_passed_or_failed() {
        let step = |exponent, seconds| TimedStep { exponent, spent: Duration::from_secs(seconds) };
        let northbound = Lanes { diagonal: Diagonal::Rising, bits: 15 };
        let mut policy = StreamPolicy {
            split: Some(StreamSplit { northbound, merged_level: MERGED_LEVEL }),
            min_exponent: 20,
            baseline: Some(step(20, 2)),
            ..StreamPolicy::new(StreamLifeMode::Auto)
        };
        assert!(policy.split_for(3).is_none() && policy.split_for(20).is_some());
        policy.record_step(step(3, 0), false, &NodeStore::new(u64::MAX), Root::EMPTY);
        assert!(!policy.is_too_slow(step(21, 5)) && policy.is_too_slow(step(21, 7)));
        policy.give_up(Duration::from_secs(7));
        assert_eq!((policy.split_for(21), policy.until_next_trial.as_secs()), (None, 112));
    }
}
