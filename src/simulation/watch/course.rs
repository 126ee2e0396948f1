//! Steps a simulation toward a limit or a condition.

use std::time::Duration;

use super::outcome::{Outcome, Until};
use super::repeats::Repeats;
use super::search::{Finding, Goal, Search};
use super::settling::Settling;
use crate::error::Result;
use crate::platform::cancel::Canceller;
use crate::simulation::{SLICE, Setup, Simulation, generation_after};

/// Whether somebody sees the run as it goes, and can end it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attendance {
    /// The cells never go back: it stops on a cycle at the first generation from then on that is
    /// in step with the cycle's first.
    Attended,
    /// It must end, and its result may not depend on how late a cycle was noticed. So that is the
    /// generation at which the cycle first closed.
    Unattended,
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

pub(crate) struct Course {
    pub until: Option<Until>,
    pub limit: Option<u64>,
    goal: Goal,
    phase: Phase,
    pub settling: Option<Settling>,
    canceller: Canceller,
}

enum Phase {
    /// Only the limit can end it.
    Running,
    /// `None` until the first look.
    Watching(Option<Box<Watch>>),
    /// With the outcome that stands if the cycle does not end the run.
    Searching(Box<Search>, Option<Outcome>),
    /// On its way to the generation at which it stops on this outcome.
    Ending(Outcome, u64),
}

struct Watch {
    /// Where the search for a cycle's first generation replays from.
    origin: Setup,
    repeats: Repeats,
}

impl Course {
    pub fn new(
        until: Option<Until>,
        limit: Option<u64>,
        attendance: Attendance,
        canceller: Canceller,
    ) -> Self {
        let is_unattended = attendance == Attendance::Unattended;
        let goal = Goal {
            // With no limit, nothing else would ever end a run that cannot become still.
            takes_any_cycle: until != Some(Until::Still) || is_unattended && limit.is_none(),
            ends_at_first_closing: is_unattended,
        };
        Self {
            until,
            limit,
            goal,
            phase: if until.is_some() { Phase::Watching(None) } else { Phase::Running },
            settling: (until == Some(Until::Settled)).then(Settling::default),
            canceller,
        }
    }

    /// Whether the simulation stands still while a cycle is looked into.
    pub fn is_searching(&self) -> bool {
        matches!(self.phase, Phase::Searching(..))
    }

    /// Whether it would gain from [`Simulation::count_populations`].
    pub fn wants_populations(&self) -> bool {
        // Whoever attends a run is to see it stop at once.
        self.settling.is_some() && self.goal.ends_at_first_closing
    }

    /// The next generation whose population it wants.
    pub fn population_due(&self) -> u64 {
        self.settling.as_ref().filter(|_| self.is_watching()).map_or(u64::MAX, Settling::due)
    }

    fn is_watching(&self) -> bool {
        matches!(self.phase, Phase::Watching(_))
    }

    /// What a checkpoint of the current generation must keep.
    pub fn remembered(&mut self, simulation: &mut Simulation) -> Result<Option<Settling>> {
        let is_watching = self.is_watching();
        if let Some(settling) = self.settling.as_mut().filter(|_| is_watching) {
            settling.catch_up(simulation, true)?;
        }
        Ok(self.settling.clone())
    }

    /// Looks at the current generation, then works for up to about `slice` toward `target`.
    pub fn advance(
        &mut self,
        simulation: &mut Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        let now = simulation.generation();
        let is_at_limit = now >= self.limit.unwrap_or(u64::MAX);
        let mut target = target.min(self.limit.unwrap_or(u64::MAX));
        let has_populations = self.wants_populations();
        match &mut self.phase {
            Phase::Running => {}
            Phase::Watching(watch) => {
                let is_first_look = watch.is_none();
                let watch = match watch {
                    Some(watch) => watch,
                    None => watch.insert(Box::new(Watch {
                        origin: simulation.replayable()?,
                        // Whether the engine really counts must not change the result.
                        repeats: Repeats::new(now, has_populations),
                    })),
                };
                let mut repeat = watch.repeats.look(simulation, is_at_limit)?;
                target = target.min(watch.repeats.due());
                let mut settled = None;
                if let Some(settling) = &mut self.settling {
                    let waits = is_first_look || is_at_limit || repeat.is_some();
                    settled = settling.look(simulation, waits)?;
                    target = target.min(settling.target(simulation));
                    if repeat.is_none() && (settled.is_some() || is_at_limit) {
                        repeat =
                            watch.repeats.try_periods(simulation, settling, &self.canceller)?;
                        if self.canceller.is_cancelled() {
                            return Ok(None);
                        }
                    }
                }
                if let Some(repeat) = repeat {
                    let search = Search::new(watch.origin.clone(), repeat, now, self.goal);
                    self.phase = Phase::Searching(Box::new(search), settled);
                    return Ok(None);
                } else if let Some(outcome) = settled {
                    return Ok(Some(Stop::Found(outcome)));
                }
            }
            Phase::Searching(search, settled) => {
                match search.advance(simulation, slice, &self.canceller)? {
                    Finding::Open => {}
                    Finding::RunGoesOn => {
                        self.phase =
                            settled.map_or(Phase::Running, |outcome| Phase::Ending(outcome, now));
                    }
                    Finding::RunEnds(outcome) => {
                        self.phase = Phase::Ending(
                            outcome,
                            self.last_generation(outcome, simulation.generation()),
                        );
                        return self.advance(simulation, target, slice);
                    }
                }
                return Ok(None);
            }
            &mut Phase::Ending(outcome, last) if now >= last => {
                return Ok(Some(Stop::Found(outcome)));
            }
            Phase::Ending(_, last) => target = target.min(*last),
        }
        if is_at_limit {
            return Ok(Some(Stop::Limit));
        }
        simulation.advance(target, slice).map(|()| None)
    }

    /// The first generation from `now` that is whole periods after the cycle's first, if the limit allows.
    fn last_generation(&self, outcome: Outcome, now: u64) -> u64 {
        let in_step = outcome.in_step_from(now);
        if self.limit.is_none_or(|limit| in_step <= limit) { in_step } else { now }
    }
}

impl Simulation {
    /// Runs until the condition holds, for at most `limit` more generations.
    ///
    /// It gives `None` if the limit came first. Without a limit, [`Until::Still`] stops on any
    /// cycle too, since it could never end. Afterwards the simulation stands a whole number of
    /// periods after [`Outcome::since`]. To find that, it replays from its start on a copy.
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
        let limit = limit.map(|count| generation_after(self.generation, count)).transpose()?;
        let mut course =
            Course::new(Some(until), limit, Attendance::Unattended, Canceller::default());
        self.count_populations(course.wants_populations())?;
        let mut run = || loop {
            if let Some(stop) = course.advance(self, u64::MAX, SLICE)? {
                return Ok(stop.outcome());
            }
            self.forget_populations_before(course.population_due());
        };
        let outcome = run();
        let stopped_counting = self.count_populations(false);
        outcome.and_then(|outcome| stopped_counting.map(|()| outcome))
    }
}
