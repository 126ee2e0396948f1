//! Stop conditions: what a run waits for, and what it found.

mod repeats;
mod search;
mod settling;

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use repeats::Repeats;
use search::Search;
pub(crate) use settling::Settling;

use super::{SLICE, Setup, Simulation};
use crate::error::{Error, Result, quoted};
use crate::life::Point;
use crate::numbers::grouped;

/// When a run stops by itself. Each also stops on all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Until {
    /// The grid is empty or unchanging.
    Still,
    /// The cells repeat, on the infinite plane perhaps in another place.
    Periodic,
    /// The population has had a period of at most 120 for 1,000 generations. This is a heuristic,
    /// for patterns that send gliders away.
    Settled,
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
}

/// The cycle that a run ended in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// What kind of cycle it is.
    pub fate: Fate,
    /// The cycle's first generation.
    pub since: u64,
    /// Its least period.
    pub period: u64,
    /// How far a spaceship moves in one period.
    pub displacement: Point,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let period = grouped(self.period);
        match self.fate {
            Fate::Extinct => write!(f, "extinct"),
            Fate::Still => write!(f, "still"),
            Fate::Periodic => write!(f, "periodic, with period {period},"),
            Fate::Spaceship => {
                write!(f, "a spaceship, moving {} in {period} generations,", self.displacement)
            }
            Fate::Settled => write!(
                f,
                "settled (the population kept period {period} for {} generations)",
                Settling::WINDOW
            ),
        }?;
        write!(f, " since generation {}", grouped(self.since))
    }
}

/// Why a [`Course`] ended.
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

/// A run toward a limit or a condition, done a slice at a time.
#[derive(Default)]
pub(crate) struct Course {
    pub limit: Option<u64>,
    /// Whether `until still` stops on any cycle, as it must where nothing else would end the run.
    stops_on_any_cycle: bool,
    is_watching: bool,
    repeats: Option<Repeats>,
    /// Where the search for a cycle's first generation replays from.
    origin: Option<Setup>,
    search: Option<Search>,
    pub settling: Option<Settling>,
}

impl Course {
    pub fn new(until: Option<Until>, limit: Option<u64>) -> Self {
        Self {
            limit,
            stops_on_any_cycle: until != Some(Until::Still),
            is_watching: until.is_some(),
            settling: (until == Some(Until::Settled)).then(Settling::default),
            ..Self::default()
        }
    }

    /// For a run that nobody watches, and that must therefore end.
    pub fn unattended(until: Option<Until>, limit: Option<u64>) -> Self {
        let course = Self::new(until, limit);
        Self { stops_on_any_cycle: course.stops_on_any_cycle || limit.is_none(), ..course }
    }

    /// Whether the simulation is away from the run's own generation, to find where a cycle began.
    pub fn is_replaying(&self) -> bool {
        self.search.is_some()
    }

    /// Looks at the current generation, then works for up to about `slice` toward `target`.
    pub fn advance(
        &mut self,
        simulation: &mut Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        if let Some(search) = &mut self.search {
            let Some(outcome) = search.advance(simulation, slice)? else { return Ok(None) };
            self.search = None;
            self.is_watching = false;
            return Ok(outcome.map(Stop::Found));
        }
        let now = simulation.generation();
        let mut target = target.min(self.limit.unwrap_or(u64::MAX));
        let is_at_limit = now >= self.limit.unwrap_or(u64::MAX);
        if self.is_watching {
            let origin = match self.origin.take() {
                Some(origin) => origin,
                None => simulation.replayable()?,
            };
            let origin = self.origin.insert(origin);
            let repeats = self.repeats.get_or_insert_with(|| Repeats::new(now));
            if let Some(repeat) = repeats.look(simulation, is_at_limit)? {
                self.search =
                    Some(Search::new(simulation, repeat, origin.clone(), self.stops_on_any_cycle));
                return Ok(None);
            }
            target = target.min(repeats.due());
            if let Some(settling) = &mut self.settling {
                if let Some(outcome) = settling.look(simulation)? {
                    return Ok(Some(Stop::Found(outcome)));
                }
                target = target.min(now.saturating_add(1));
            }
        }
        if is_at_limit {
            return Ok(Some(Stop::Limit));
        }
        simulation.advance(target, slice).map(|()| None)
    }
}

impl Simulation {
    /// Runs until the condition holds, for at most `limit` more generations.
    ///
    /// It gives `None` if the limit came first. Without a limit, [`Until::Still`] stops on any
    /// cycle too, since it could never end. Afterwards the simulation stands a whole number of
    /// periods after [`Outcome::since`], which it may have found by replaying from its start.
    ///
    /// ```
    /// use lifewarp::{Fate, Pattern, Simulation, Start, Until};
    ///
    /// let mut life = Simulation::new(&Start::pattern(Pattern::named("diehard")?))?;
    /// let outcome = life.run_until(Until::Still, None)?.unwrap();
    /// assert_eq!((outcome.fate, outcome.since), (Fate::Extinct, 130));
    /// # Ok::<(), lifewarp::Error>(())
    /// ```
    pub fn run_until(&mut self, until: Until, limit: Option<u64>) -> Result<Option<Outcome>> {
        let limit =
            limit.map(|count| super::generation_after(self.generation, count)).transpose()?;
        let mut course = Course::unattended(Some(until), limit);
        loop {
            if let Some(stop) = course.advance(self, u64::MAX, SLICE)? {
                return Ok(stop.outcome());
            }
        }
    }
}
