//! Given that a run has repeated, finds the cycle's least period and its exact first generation.
//!
//! The period divides the distance between the two equal samples, so a copy steps on through that
//! distance's divisors until it repeats. Then it replays the run to narrow down where the cycle began.

use std::time::Duration;

use super::onset::{Onset, Replay};
use super::outcome::{Fate, Outcome};
use super::probe::Probe;
use super::sampler::Repeat;
use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::life::Point;
use crate::simulation::Simulation;
use crate::simulation::fingerprint::Fingerprint;

/// What a run wants of a cycle.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// If not, only an empty or a still grid ends the run.
    pub takes_any_cycle: bool,
    /// Whether the run is to be left at the earliest generation that shows the cycle whole.
    pub ends_at_first_closing: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    /// The probe is not over.
    Open,
    RunEnds(Outcome),
    /// The cycle is not of a kind that stops this run, or has not closed yet.
    RunGoesOn,
}

pub(super) struct PeriodFinder {
    question: Question,
    stage: Stage,
}

/// What the finder was started with.
struct Question {
    repeat: Repeat,
    /// The generation at which the repeat was seen, and the run stands.
    noticed: u64,
    goal: Goal,
}

enum Stage {
    /// Steps on through the divisors of the repeat's distance, which are listed from the largest.
    Period { candidates: Vec<u64> },
    /// Narrows down the cycle's first generation.
    Since(Outcome, Replay),
    /// Goes to where the cycle first closed.
    FirstClosing(Outcome),
    /// `has_closed` says that the probe has left its simulation where the cycle first closed.
    Over { finding: Finding, has_closed: bool },
}

impl PeriodFinder {
    pub fn new(repeat: Repeat, noticed: u64, goal: Goal) -> Self {
        let question = Question { repeat, noticed, goal };
        Self { stage: question.first_stage(), question }
    }

    pub fn finding(&self) -> Finding {
        if let Stage::Over { finding, .. } = self.stage { finding } else { Finding::Open }
    }
}

impl Probe for PeriodFinder {
    fn advance(
        &mut self,
        life: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
    ) -> Result<()> {
        self.question.advance(&mut self.stage, life, timeline, slice)
    }

    fn restart(&mut self) {
        self.stage = self.question.first_stage();
    }

    fn is_over(&self) -> bool {
        self.finding() != Finding::Open
    }

    fn moves_the_run(&self) -> bool {
        matches!(self.stage, Stage::Over { has_closed: true, .. })
    }
}

impl Question {
    fn first_stage(&self) -> Stage {
        let distance = self.repeat.distance;
        let small = (1..=distance.isqrt()).filter(|&divisor| distance.is_multiple_of(divisor));
        let mut candidates: Vec<u64> =
            small.flat_map(|divisor| [divisor, distance / divisor]).collect();
        candidates.sort_unstable_by(|a, b| b.cmp(a));
        candidates.dedup();
        Stage::Period { candidates }
    }

    /// Takes `life` toward the generation that `stage` waits for, and acts on it once it is there.
    fn advance(
        &self,
        stage: &mut Stage,
        life: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
    ) -> Result<()> {
        let due = self.due(stage, life.generation()).ok_or_else(|| {
            Error::input("the cells repeated, but the cycle could not be followed to its end")
        })?;
        if !timeline.seek(life, due, slice)? {
            return Ok(());
        }
        match stage {
            Stage::Period { candidates } => {
                let found = Fingerprint::of(life)?;
                candidates.pop();
                if found.shape == self.repeat.fingerprint.shape {
                    *stage = self.after_period(
                        due - self.noticed,
                        found,
                        timeline.origin.generation.saturated(),
                        life.stride(),
                    );
                }
            }
            Stage::Since(outcome, replay) => {
                if replay.visit(Fingerprint::of(life)?.shape) {
                    *stage = self.narrowing(*outcome, replay.onset, life.stride());
                }
            }
            &mut Stage::FirstClosing(outcome) => {
                // These are that generation's cells, even if `due` chose a later period of the cycle.
                life.set_generation(first_closing(outcome).into());
                *stage = Stage::Over { finding: Finding::RunEnds(outcome), has_closed: true };
            }
            Stage::Over { .. } => {}
        }
        Ok(())
    }

    fn due(&self, stage: &Stage, now: u64) -> Option<u64> {
        match stage {
            Stage::Period { candidates } => self.noticed.checked_add(*candidates.last()?),
            Stage::Since(_, replay) => replay.due(),
            // A cycle that stays in its place has the same cells in each period, which saves a replay.
            &Stage::FirstClosing(outcome)
                if outcome.fate != Fate::Spaceship && now >= outcome.since =>
            {
                Some(outcome.in_step_from(now))
            }
            &Stage::FirstClosing(outcome) => Some(first_closing(outcome)),
            Stage::Over { .. } => Some(now),
        }
    }

    /// What comes next, once the period is known. The run began at generation `first`.
    fn after_period(&self, period: u64, found: Fingerprint, first: u64, stride: u64) -> Stage {
        let displacement = found.corner.minus(self.repeat.fingerprint.corner);
        let fate = match period {
            _ if displacement != Point::default() => Fate::Spaceship,
            1 if found.extent == 0 => Fate::Extinct,
            1 => Fate::Still,
            _ => Fate::Periodic,
        };
        if !self.goal.takes_any_cycle && !matches!(fate, Fate::Extinct | Fate::Still) {
            return Stage::Over { finding: Finding::RunGoesOn, has_closed: false };
        }
        let outcome = Outcome { fate, since: self.repeat.within, period, displacement };
        self.narrowing(outcome, Onset { earliest: first, latest: outcome.since }, stride)
    }

    /// What comes next, given what is known of the cycle's first generation.
    fn narrowing(&self, outcome: Outcome, onset: Onset, stride: u64) -> Stage {
        let outcome = Outcome { since: onset.latest, ..outcome };
        if !onset.is_exact() {
            Stage::Since(outcome, Replay::spread_over(onset, outcome.period, stride))
        } else if first_closing(outcome) > self.noticed {
            // Only a fork that ran ahead has seen it whole.
            Stage::Over { finding: Finding::RunGoesOn, has_closed: false }
        } else if self.goal.ends_at_first_closing && first_closing(outcome) != self.noticed {
            Stage::FirstClosing(outcome)
        } else {
            Stage::Over { finding: Finding::RunEnds(outcome), has_closed: false }
        }
    }
}

/// The earliest generation that shows the cycle whole.
fn first_closing(outcome: Outcome) -> u64 {
    outcome.since + if outcome.fate == Fate::Extinct { 0 } else { outcome.period }
}
