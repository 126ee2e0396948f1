//! Whether the next step keeps the streams apart.

use std::time::Duration;

use super::motion::{Diagonal, Tracks};
use super::parted::Parted;
use super::scout::two_way_streams;
use super::weaver::Weave;
use crate::life::tree::{Forest, Root};

/// After a shorter step, there is nothing to gain that would repay a look.
const WORTH_A_LOOK: Duration = Duration::from_millis(100);
/// The first step with streams apart has much to learn, and may be so many times slower than the last without.
const ALLOWANCE: f64 = 1.5;
/// Another trial waits until steps have taken so many times as long as the one that failed.
const PATIENCE: u32 = 16;
/// Below this, plain HashLife's batches are quicker, even on both streams at once.
const MERGED_LEVEL: u32 = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Streaming {
    #[default]
    WhereItPays,
    Never,
    /// Even with no streams in sight.
    Always {
        merged_level: u32,
    },
}

/// A step of 2^`exponent` generations.
#[derive(Clone, Copy)]
pub(in crate::engine::hashlife) struct TimedStep {
    pub exponent: u32,
    pub spent: Duration,
}

pub(in crate::engine::hashlife) struct Streams {
    setting: Streaming,
    weave: Option<Weave>,
    /// A step with a lower exponent could not be compared with any, and goes without.
    shortest: u32,
    /// The last step without, while the first with is on trial.
    to_beat: Option<TimedStep>,
    until_next_trial: Duration,
    /// The cells, as the last step left them.
    pub parted: Option<Parted<Root>>,
}

impl Streams {
    pub fn new(setting: Streaming) -> Self {
        Self {
            setting,
            weave: None,
            shortest: 0,
            to_beat: None,
            until_next_trial: Duration::ZERO,
            parted: None,
        }
    }

    pub fn weave_for(&self, exponent: u32) -> Option<Weave> {
        self.weave.filter(|_| exponent >= self.shortest)
    }

    /// Chooses anew after a step, which has left these cells.
    pub fn note_step(&mut self, step: TimedStep, was_parted: bool, forest: &Forest, cells: Root) {
        self.to_beat = self.to_beat.filter(|_| !was_parted);
        self.until_next_trial = self.until_next_trial.saturating_sub(step.spent);
        let is_due = step.spent >= WORTH_A_LOOK && self.until_next_trial.is_zero();
        match self.setting {
            Streaming::WhereItPays if is_due => {
                let found = two_way_streams(forest, cells).filter(|found| found.can_be_parted());
                self.weave = found.map(|found| Weave {
                    northbound: found.northbound(),
                    merged_level: MERGED_LEVEL,
                });
                if !was_parted {
                    (self.to_beat, self.shortest) = (Some(step), step.exponent);
                }
            }
            Streaming::Always { merged_level } => {
                let any = Tracks { diagonal: Diagonal::Falling, bits: u32::MAX.into() };
                let northbound =
                    two_way_streams(forest, cells).map_or(any, |found| found.northbound());
                self.weave = Some(Weave { northbound, merged_level });
            }
            _ => {}
        }
    }

    /// Whether a step with streams apart, which has come so far, has failed its trial.
    pub fn is_too_slow(&self, step: TimedStep) -> bool {
        self.to_beat.is_some_and(|rival| {
            let longer = f64::from(step.exponent.saturating_sub(rival.exponent)).exp2();
            step.spent.as_secs_f64() > ALLOWANCE * longer * rival.spent.as_secs_f64()
        })
    }

    pub fn give_up(&mut self, wasted: Duration) {
        *self = Self { until_next_trial: PATIENCE * wasted, ..Self::new(self.setting) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_lasts_until_a_step_as_long_as_its_rival_has_passed_or_failed() {
        let step = |exponent, seconds| TimedStep { exponent, spent: Duration::from_secs(seconds) };
        let northbound = Tracks { diagonal: Diagonal::Rising, bits: 15 };
        let mut streams = Streams {
            weave: Some(Weave { northbound, merged_level: MERGED_LEVEL }),
            shortest: 20,
            to_beat: Some(step(20, 2)),
            ..Streams::new(Streaming::WhereItPays)
        };
        assert!(streams.weave_for(3).is_none() && streams.weave_for(20).is_some());
        streams.note_step(step(3, 0), false, &Forest::new(u64::MAX), Root::EMPTY);
        assert!(!streams.is_too_slow(step(21, 5)) && streams.is_too_slow(step(21, 7)));
        streams.give_up(Duration::from_secs(7));
        assert_eq!((streams.weave_for(21), streams.until_next_trial.as_secs()), (None, 112));
    }
}
