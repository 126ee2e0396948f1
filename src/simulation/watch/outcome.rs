//! What a run waits for, and what it found.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, quoted};
use crate::life::Point;
use crate::numbers::grouped;

/// The generations for which a population must have been periodic to count as settled.
pub(super) const SETTLING_WINDOW: u64 = 1000;
/// Ash holds periods 2, 3, 4, 8, 15 and 30, all of which divide this.
pub(super) const ASH_PERIOD: u64 = 120;

/// When a run stops by itself. Each also stops on all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// The grid is empty or unchanging.
    Still,
    /// The cells repeat, on the infinite plane perhaps in another place.
    Periodic,
    /// The population has had a period of at most 120 for 1,000 generations, and keeps it for as
    /// long as a ship could take to meet something. This is a heuristic, for patterns that send
    /// gliders away.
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
    /// The population repeats, though the cells may not.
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
    /// Its least period.
    pub period: u64,
    /// How far a spaceship moves in one period.
    pub displacement: Point,
}

impl Outcome {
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
            Fate::Settled => write!(
                f,
                "settled (the population kept period {period} for {} generations)",
                SETTLING_WINDOW
            ),
        }?;
        write!(f, " since generation {}", grouped(self.since))
    }
}
