//! What a run waits for, and what it found.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, quoted};
use crate::life::Point;
use crate::numbers::grouped;

/// A run that has settled ends about this many generations after its lifespan.
pub(super) const SETTLING_WINDOW: u64 = 1000;

/// When a run stops by itself. Each includes the conditions above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// The grid is empty or unchanging.
    Still,
    /// The cells repeat, on the infinite plane perhaps in another place.
    Periodic,
    /// Only still lifes, oscillators and spaceships are left, and none of them will ever meet
    /// another or a wall. This is for patterns that send gliders away, and so never repeat.
    Settled,
}

impl Until {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Still => "still",
            Self::Periodic => "periodic",
            Self::Settled => "settled",
        }
    }
}

impl FromStr for Until {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "still" => Ok(Self::Still),
            "periodic" => Ok(Self::Periodic),
            "settled" => Ok(Self::Settled),
            _ => Err(Error::input(format!(
                "{} is no stop condition: choose still, periodic or settled",
                quoted(text)
            ))),
        }
    }
}

/// What ends a run, and where it may then be left.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub until: Option<Until>,
    /// The last generation.
    pub limit: Option<u64>,
    /// Whether somebody watches the run in a window or a terminal, and can end it.
    pub is_interactive: bool,
    /// Whether the run may jump ahead, and go back to the generation at which a cycle first closed.
    /// If not, it stops at the next generation that is whole periods after the cycle's first.
    pub may_go_back: bool,
}

impl Goal {
    pub fn new(until: Option<Until>, limit: Option<u64>, is_interactive: bool) -> Self {
        Self { until, limit, is_interactive, may_go_back: !is_interactive }
    }

    /// Whether nothing but the stop condition would end the run.
    pub(super) fn is_endless(self) -> bool {
        self.limit.is_none() && !self.is_interactive
    }

    /// If not, only an empty or a still grid ends the run.
    pub(super) fn takes_any_cycle(self) -> bool {
        self.until != Some(Until::Still) || self.is_endless()
    }

    pub(super) fn takes_settling(self) -> bool {
        self.until == Some(Until::Settled)
    }

    /// The first generation from `now` that is whole periods after the cycle's first, if the limit allows.
    pub(super) fn last_generation(self, outcome: Outcome, now: u64) -> u64 {
        let in_step = outcome.in_step_from(now);
        let is_too_far = outcome.fate == Fate::Settled && !outcome.has_a_short_period();
        if is_too_far || self.limit.is_some_and(|limit| in_step > limit) { now } else { in_step }
    }
}

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    Limit,
    Found(Outcome),
}

impl Stop {
    pub fn outcome(self) -> Option<Outcome> {
        match self {
            Self::Limit => None,
            Self::Found(outcome) => Some(outcome),
        }
    }
}

/// The kind of an [`Outcome`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// No cell is left.
    Extinct,
    /// No cell changes.
    Still,
    /// The cells repeat.
    Periodic,
    /// The cells repeat in another place.
    Spaceship,
    /// Nothing will ever meet anything else, though the cells as a whole may not repeat.
    Settled,
    /// The population has passed the run's limit. This is no cycle, and its period is 0.
    PopulationLimit,
}

impl fmt::Display for Fate {
    /// As the reports have it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Extinct => "extinct",
            Self::Still => "still",
            Self::Periodic => "periodic",
            Self::Spaceship => "spaceship",
            Self::Settled => "settled",
            Self::PopulationLimit => "population-limit",
        })
    }
}

/// The cycle that a run ended in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// What kind of cycle it is.
    pub fate: Fate,
    /// The cycle's first generation. For [`Fate::Settled`] it is the lifespan: the first in which
    /// every object has its last form, which can be later than the population does.
    pub since: u64,
    /// Its least period. For [`Fate::Settled`] it is the population's.
    pub period: u64,
    /// How far a spaceship moves in one period.
    pub displacement: Point,
}

impl Outcome {
    /// The outcome of a pattern that settled at generation `since` with a population of this
    /// `period`, and the generation at which its run ends.
    pub(super) fn settled(since: u64, period: u64) -> (Self, u64) {
        let outcome = Self { fate: Fate::Settled, since, period, displacement: Point::default() };
        let wait = match outcome.has_a_short_period() {
            true => (SETTLING_WINDOW + period - 1).next_multiple_of(period),
            false => SETTLING_WINDOW,
        };
        (outcome, since.saturating_add(wait))
    }

    /// Whether a settled run should wait for a period to end. Several oscillators of different
    /// periods can together have one that no run would see the end of.
    pub(super) fn has_a_short_period(self) -> bool {
        self.period <= 1 << 20
    }

    /// The first generation from `now`, which lies within the cycle, that is whole periods after its first.
    pub(super) fn in_step_from(self, now: u64) -> u64 {
        now.saturating_add((self.period - (now - self.since) % self.period) % self.period)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let period = grouped(self.period);
        match self.fate {
            Fate::Extinct => write!(f, "extinct"),
            Fate::Still => write!(f, "still"),
            Fate::PopulationLimit => write!(f, "past the population limit"),
            Fate::Periodic => write!(f, "periodic, with period {period},"),
            Fate::Spaceship => {
                write!(f, "a spaceship, moving {} in {period} generations,", self.displacement)
            }
            Fate::Settled => write!(f, "settled, with a population of period {period},"),
        }?;
        write!(f, " since generation {}", grouped(self.since))
    }
}
