//! Given that a run has repeated, finds the cycle's least period and its exact first generation.
//!
//! The period divides the distance between the two equal samples, so a copy steps on through that
//! distance's divisors until it repeats. Then it replays the run to narrow down where the cycle began.

use std::collections::VecDeque;
use std::time::Duration;

use super::onset::OnsetSearch;
use super::outcome::{Fate, Goal, Outcome};
use super::probe::Probe;
use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::life::{Digest, Point};
use crate::simulation::Simulation;
use crate::simulation::fingerprint::{Fingerprint, Repeat};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    /// The probe is not over.
    Open,
    RunEnds(Outcome),
    /// The cycle is not of a kind that stops this run, or has not closed yet.
    RunGoesOn,
}

pub(super) struct PeriodFinder {
    repeat: Repeat,
    /// The generation at which the repeat was seen, and the run stands.
    noticed: u64,
    /// A cycle that closes after this generation does not end the run.
    deadline: u64,
    goal: Goal,
    stage: Stage,
}

enum Stage {
    /// Steps on through the divisors of the repeat's distance, which are listed from the largest.
    Period { candidates: Vec<u64> },
    /// Narrows down the cycle's first generation, by comparing each candidate with the generation one
    /// period later. `hashes` are of the candidates that wait for that.
    Since { outcome: Outcome, search: OnsetSearch, hashes: VecDeque<(u64, Digest)> },
    /// Goes to where the cycle first closed.
    FirstClosing(Outcome),
    /// `has_closed` says that the probe has left its simulation where the cycle first closed.
    Over { finding: Finding, has_closed: bool },
}

impl Stage {
    fn first(repeat: Repeat) -> Self {
        let distance = repeat.distance;
        let small = (1..=distance.isqrt()).filter(|&divisor| distance.is_multiple_of(divisor));
        let mut candidates: Vec<u64> =
            small.flat_map(|divisor| [divisor, distance / divisor]).collect();
        candidates.sort_unstable_by(|a, b| b.cmp(a));
        candidates.dedup();
        Self::Period { candidates }
    }
}

impl Probe for PeriodFinder {
    /// Takes `life` toward the generation that the stage waits for, and acts on it once it is there.
    fn advance(
        &mut self,
        life: &mut Simulation,
        timeline: &mut Timeline,
        slice: Duration,
    ) -> Result<()> {
        let due = self.due(life.generation()).ok_or_else(|| {
            Error::input("the cells repeated, but the cycle could not be followed to its end")
        })?;
        if !timeline.seek(life, due, slice)? {
            return Ok(());
        }
        match &mut self.stage {
            Stage::Period { candidates } => {
                let found = Fingerprint::of(life)?;
                candidates.pop();
                if found.shape == self.repeat.fingerprint.shape {
                    self.stage = self.after_period(found, life, timeline)?;
                }
            }
            Stage::Since { outcome, search, hashes } => {
                let hash = Fingerprint::of(life)?.shape;
                if search.next_candidate() == Some(due) {
                    search.visit(life, timeline)?;
                    hashes.push_back((due, hash));
                }
                let compared = hashes.pop_front_if(|(then, _)| due - *then == outcome.period);
                if let Some((candidate, earlier_hash)) = compared
                    && search.record(candidate, earlier_hash == hash)
                {
                    hashes.clear();
                }
                if let Some(since) = search.answer() {
                    let outcome = Outcome { since, ..*outcome };
                    self.stage = self.after_since(outcome);
                }
            }
            &mut Stage::FirstClosing(outcome) => {
                // These are that generation's cells, even if `due` chose a later period of the cycle.
                life.set_generation(first_closing(outcome).into());
                self.stage = Stage::Over { finding: Finding::RunEnds(outcome), has_closed: true };
            }
            Stage::Over { .. } => {}
        }
        Ok(())
    }

    fn restart(&mut self) {
        self.stage = Stage::first(self.repeat);
    }

    fn is_over(&self) -> bool {
        self.finding() != Finding::Open
    }

    fn moves_the_run(&self) -> bool {
        matches!(self.stage, Stage::Over { has_closed: true, .. })
    }
}

impl PeriodFinder {
    pub fn new(repeat: Repeat, noticed: u64, deadline: u64, goal: Goal) -> Self {
        Self { repeat, noticed, deadline, goal, stage: Stage::first(repeat) }
    }

    pub fn finding(&self) -> Finding {
        if let Stage::Over { finding, .. } = self.stage { finding } else { Finding::Open }
    }

    /// The generation that the stage waits for.
    fn due(&self, now: u64) -> Option<u64> {
        match &self.stage {
            Stage::Period { candidates } => self.noticed.checked_add(*candidates.last()?),
            Stage::Since { outcome, search, hashes } => {
                let comparison = hashes.front().map(|(candidate, _)| candidate + outcome.period);
                comparison.into_iter().chain(search.next_candidate()).min()
            }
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

    /// What comes next, once `life` has gone through one period and has the fingerprint `found`.
    fn after_period(
        &self,
        found: Fingerprint,
        life: &mut Simulation,
        timeline: &Timeline,
    ) -> Result<Stage> {
        let period = life.generation() - self.noticed;
        let displacement = found.corner.minus(self.repeat.fingerprint.corner);
        let fate = match period {
            _ if displacement != Point::default() => Fate::Spaceship,
            1 if found.extent == 0 => Fate::Extinct,
            1 => Fate::Still,
            _ => Fate::Periodic,
        };
        if !self.goal.takes_any_cycle() && !matches!(fate, Fate::Extinct | Fate::Still) {
            return Ok(Stage::Over { finding: Finding::RunGoesOn, has_closed: false });
        }
        let outcome = Outcome { fate, since: self.repeat.earlier.generation, period, displacement };
        // Each replay steps through a period, and a pattern that cannot be copied goes back to its start.
        let are_replays_cheap =
            period <= 1024 && life.population()? <= 1 << 20 && life.has_room_for_a_copy();
        let search = OnsetSearch::new(timeline.first(), outcome.since, are_replays_cheap);
        Ok(match search.answer() {
            Some(_) => self.after_since(outcome),
            None => Stage::Since { outcome, search, hashes: VecDeque::new() },
        })
    }

    /// What comes next, once the cycle's first generation is known.
    fn after_since(&self, outcome: Outcome) -> Stage {
        if first_closing(outcome) > self.deadline {
            Stage::Over { finding: Finding::RunGoesOn, has_closed: false }
        } else if self.goal.may_go_back && first_closing(outcome) != self.noticed {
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
