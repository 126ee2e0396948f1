//! Given that a run has repeated, finds the least period and the exact first generation.
//!
//! It replays on the simulation's own engine, so it needs no second copy of the grid.

use std::collections::BTreeMap;
use std::time::Duration;

use super::repeats::{Fingerprint, Repeat};
use super::{Fate, Outcome};
use crate::error::{Error, Result};
use crate::life::{Digest, Point};
use crate::simulation::meter::Meter;
use crate::simulation::{Setup, Simulation};

/// Generations tried in one replay. Each replay narrows the range by this factor.
const FAN_OUT: u64 = 128;

pub(super) struct Search {
    origin: Setup,
    repeat: Repeat,
    /// The generation at which the repeat was seen.
    noticed: u64,
    stops_on_any_cycle: bool,
    /// The run's work so far. Replays are not counted in it.
    work: Meter,
    stage: Stage,
}

enum Stage {
    /// Steps on through the divisors of the repeat's distance, which are listed from the largest.
    Period { candidates: Vec<u64> },
    /// Compares each of some generations with the one a period later.
    Since(Replay),
    /// Goes to where the run ends, or goes on from.
    Return { generation: u64, cycle: Outcome, is_end: bool },
}

struct Replay {
    /// Its `since` is the earliest generation yet known to lie within the cycle.
    outcome: Outcome,
    /// No earlier generation does.
    earliest: u64,
    /// Each generation still to visit, and the shape that it must have to prove a candidate.
    visits: BTreeMap<u64, Visit>,
}

#[derive(Default)]
struct Visit {
    is_candidate: bool,
    expected: Option<Digest>,
}

impl Search {
    pub fn new(
        simulation: &Simulation,
        repeat: Repeat,
        origin: Setup,
        stops_on_any_cycle: bool,
    ) -> Self {
        let small = (1..=repeat.distance.isqrt())
            .filter(|&divisor| repeat.distance.is_multiple_of(divisor));
        let mut candidates: Vec<u64> =
            small.flat_map(|divisor| [divisor, repeat.distance / divisor]).collect();
        candidates.sort_unstable_by(|a, b| b.cmp(a));
        candidates.dedup();
        let (noticed, work) = (simulation.generation(), simulation.meter);
        Self {
            origin,
            repeat,
            noticed,
            stops_on_any_cycle,
            work,
            stage: Stage::Period { candidates },
        }
    }

    /// Works for about `slice`. In the end it gives the outcome, or `None` if the cycle is not of
    /// a kind that stops this run.
    pub fn advance(
        &mut self,
        simulation: &mut Simulation,
        slice: Duration,
    ) -> Result<Option<Option<Outcome>>> {
        let due = match &self.stage {
            Stage::Period { candidates } => {
                candidates.last().and_then(|&period| self.noticed.checked_add(period))
            }
            Stage::Since(replay) => replay.visits.keys().next().copied(),
            Stage::Return { generation, .. } => Some(*generation),
        };
        let due = due.ok_or_else(|| {
            Error::input("the cells repeated, but the cycle could not be followed to its end")
        })?;
        if simulation.generation() > due && self.is_in_cycle_at(due, simulation.generation()) {
            simulation.generation = due;
        } else if simulation.generation() > due {
            simulation.rewind(&self.origin)?;
        }
        simulation.advance(due, slice)?;
        simulation.meter = self.work;
        if simulation.generation() < due {
            return Ok(None);
        }
        match &mut self.stage {
            Stage::Period { candidates } => {
                let found = Fingerprint::of(simulation)?;
                if let Some(period) =
                    candidates.pop().filter(|_| found.shape == self.repeat.fingerprint.shape)
                {
                    self.stage = self.after_period(period, found);
                }
            }
            Stage::Since(replay) => {
                if replay.visit(Fingerprint::of(simulation)?.shape) {
                    self.stage = Replay::stage(replay.outcome, replay.earliest);
                }
            }
            Stage::Return { cycle, is_end, .. } => return Ok(Some(is_end.then_some(*cycle))),
        }
        Ok(None)
    }

    /// Whether the cells at `now` are known to be the very cells of `due`, which saves a replay.
    fn is_in_cycle_at(&self, due: u64, now: u64) -> bool {
        match self.stage {
            Stage::Return { cycle, .. } => {
                cycle.fate != Fate::Spaceship
                    && due >= cycle.since
                    && (now - due).is_multiple_of(cycle.period)
            }
            _ => false,
        }
    }

    fn after_period(&self, period: u64, found: Fingerprint) -> Stage {
        let displacement = found.corner.minus(self.repeat.fingerprint.corner);
        let fate = match period {
            _ if displacement != Point::default() => Fate::Spaceship,
            1 if found.is_empty => Fate::Extinct,
            1 => Fate::Still,
            _ => Fate::Periodic,
        };
        let cycle = Outcome { fate, since: self.repeat.within, period, displacement };
        if self.stops_on_any_cycle || matches!(fate, Fate::Extinct | Fate::Still) {
            return Replay::stage(cycle, self.origin.generation);
        }
        Stage::Return { generation: self.noticed, cycle, is_end: false }
    }
}

impl Replay {
    fn stage(outcome: Outcome, earliest: u64) -> Stage {
        if earliest >= outcome.since {
            // The earliest generation that shows the cycle whole. It does not depend on how late
            // the repeat was noticed, so a run that was broken and resumed ends there too.
            let generation =
                outcome.since + if outcome.fate == Fate::Extinct { 0 } else { outcome.period };
            return Stage::Return { generation, cycle: outcome, is_end: true };
        }
        let step = (outcome.since - earliest).div_ceil(FAN_OUT);
        // Long steps are whole passes of every engine.
        let step = if step > 32 { step.next_multiple_of(32) } else { step };
        let candidates = (earliest..outcome.since).step_by(step as usize);
        let visits = candidates
            .map(|generation| (generation, Visit { is_candidate: true, expected: None }))
            .collect();
        Stage::Since(Self { outcome, earliest, visits })
    }

    /// Takes the shape at the first of the visits, and says whether this replay is over.
    fn visit(&mut self, shape: Digest) -> bool {
        let Some((now, visit)) = self.visits.pop_first() else { return true };
        match visit.expected {
            Some(expected) if expected == shape => {
                self.outcome.since = now - self.outcome.period;
                return true;
            }
            Some(_) => self.earliest = now - self.outcome.period + 1,
            None => {}
        }
        if visit.is_candidate {
            self.visits.entry(now + self.outcome.period).or_default().expected = Some(shape);
        }
        self.visits.is_empty()
    }
}
