//! Steps a simulation toward a limit or a condition.

use std::time::Duration;

use super::inquiry::{Aside, Inquiry};
use super::last_check::LastCheck;
use super::lifespan::Lifespan;
use super::outcome::{Outcome, Until};
use super::repeats::Glimpse;
use super::search::{Finding, Goal, Search};
use super::settling::Settling;
use super::vigil::Vigil;
use super::voyage::Voyage;
use crate::error::{Error, Result};
use crate::platform::cancel::Canceller;
use crate::simulation::{SLICE, Setup, Simulation, generation_after};

/// Whether somebody sees the run as it goes, and can end it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attendance {
    /// Unless it is hurried, the cells never go back: it stops on a cycle at the first generation
    /// from then on that is in step with the cycle's first.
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
    is_unattended: bool,
    is_hurried: bool,
    phase: Phase,
    /// `None` until the first look.
    vigil: Option<Box<Vigil>>,
    /// The looks of the run that this one goes on from, until the first look.
    inherited: Option<Vec<Glimpse>>,
    settling: Option<Settling>,
    canceller: Canceller,
}

/// The phases that stand still carry the outcome that the population has settled into, if it has.
enum Phase {
    /// Only the limit can end it.
    Running,
    Watching,
    CheckingLast(Box<Aside<LastCheck>>, Option<Outcome>),
    Searching(Box<Aside<Search>>, Option<Outcome>),
    LookingAhead(Box<Aside<Voyage>>, Outcome),
    LookingBack(Box<Aside<Lifespan>>, Outcome),
    /// On its way to the generation at which it stops on this outcome.
    Ending(Outcome, u64),
}

/// What a checkpoint keeps of a course. Its fields keep their names and meanings.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct Watched {
    settling: Option<Settling>,
    looks: Vec<Glimpse>,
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
            is_unattended,
            is_hurried: false,
            phase: if until.is_some() { Phase::Watching } else { Phase::Running },
            vigil: None,
            inherited: None,
            settling: (until == Some(Until::Settled)).then(Settling::default),
            canceller,
        }
    }

    /// Has it look at the cells only now and then, and go back to where a cycle first closed. Each
    /// look stops a GPU, and at full speed nobody sees the generations in between.
    pub fn hurry(&mut self) {
        (self.is_hurried, self.goal.ends_at_first_closing) = (true, true);
    }

    /// Goes on from a checkpoint.
    pub fn resume(&mut self, Watched { settling, looks }: Watched) {
        if self.settling.is_some() && settling.is_some() {
            self.settling = settling;
        }
        self.inherited = Some(looks);
    }

    /// Whether the simulation stands still while a cycle is looked into.
    pub fn is_searching(&self) -> bool {
        matches!(
            self.phase,
            Phase::CheckingLast(..)
                | Phase::Searching(..)
                | Phase::LookingAhead(..)
                | Phase::LookingBack(..)
        )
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
        matches!(self.phase, Phase::Watching)
    }

    /// What a checkpoint of the current generation must keep.
    pub fn remembered(&mut self, simulation: &mut Simulation) -> Result<Watched> {
        let is_watching = self.is_watching();
        if let Some(settling) = self.settling.as_mut().filter(|_| is_watching) {
            settling.catch_up(simulation, true)?;
        }
        let looks = self.vigil.as_ref().map(|vigil| vigil.repeats.remembered());
        let looks = looks.or_else(|| self.inherited.clone()).unwrap_or_default();
        Ok(Watched { settling: self.settling.clone(), looks })
    }

    /// Looks at the current generation, then works for up to about `slice` toward `target`.
    pub fn advance(
        &mut self,
        simulation: &mut Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        if self.is_searching() {
            self.inquire(simulation, slice)?;
            // A run that has just gone back is not to be seen there before it has stopped.
            if !matches!(self.phase, Phase::Ending(..)) {
                return Ok(None);
            }
        }
        let (now, limit) = (simulation.generation(), self.limit.unwrap_or(u64::MAX));
        let mut target = target.min(limit);
        if self.is_watching() {
            target = target.min(self.look(simulation)?);
        }
        match self.phase {
            Phase::Ending(outcome, last) if now >= last => return Ok(Some(Stop::Found(outcome))),
            Phase::Ending(_, last) => target = target.min(last),
            _ if self.is_searching() => return Ok(None),
            _ => {}
        }
        if now >= limit {
            return Ok(Some(Stop::Limit));
        }
        simulation.advance(target, slice).map(|()| None)
    }

    /// Looks at the current generation, and gives the next that is to be looked at.
    fn look(&mut self, simulation: &mut Simulation) -> Result<u64> {
        let is_first_look = self.vigil.is_none();
        let vigil = match self.vigil.take() {
            Some(vigil) => vigil,
            // Whether the engine really counts must not change the result.
            None => Vigil::begin(simulation, self.wants_populations(), self.inherited.take())?,
        };
        let vigil = self.vigil.insert(vigil);
        vigil.repeats.may_be_coarse |= self.is_hurried;
        let (now, limit) = (simulation.generation(), self.limit.unwrap_or(u64::MAX));
        // The last two populations can show that a grid is not still.
        let last_looks = limit.saturating_sub(u64::from(!self.goal.takes_any_cycle));
        let repeat = vigil.repeats.look(simulation, now >= last_looks)?;
        let mut due = vigil.repeats.due().min(last_looks.max(now.saturating_add(1)));
        let mut settled = None;
        if let Some(settling) = &mut self.settling {
            settled =
                settling.look(simulation, is_first_look || now >= limit || repeat.is_some())?;
            due = due.min(settling.target(simulation));
        }

        if let Some(repeat) = repeat {
            self.phase = Phase::Searching(vigil.search(repeat, now, self.goal), settled);
        } else if settled.is_some() || now >= limit && vigil.checked_at != Some(now) {
            self.phase = match vigil.last_check(simulation, self.goal)? {
                Some(check) => Phase::CheckingLast(Aside::new(check), settled),
                None => self.with_no_cycle(simulation, settled)?,
            };
        } else if self.settling.is_none() && self.goal.takes_any_cycle {
            let is_endless = self.limit.is_none() && self.is_unattended;
            vigil.tell_of_escape(simulation, is_endless)?;
        }
        Ok(due)
    }

    /// Takes the inquiry in hand on for about `slice`, and acts on its answer.
    fn inquire(&mut self, simulation: &mut Simulation, slice: Duration) -> Result<()> {
        let (Some(vigil), now) = (&self.vigil, simulation.generation()) else { return Ok(()) };
        let canceller = &self.canceller;
        self.phase = match &mut self.phase {
            Phase::CheckingLast(aside, settled) => {
                if !try_ahead(aside, simulation, &vigil.origin, slice, canceller)? {
                    return Ok(());
                }
                match (aside.inquiry.repeat, *settled) {
                    (Some(repeat), settled) => {
                        Phase::Searching(vigil.search(repeat, now, self.goal), settled)
                    }
                    (None, settled) => self.with_no_cycle(simulation, settled)?,
                }
            }
            Phase::Searching(aside, settled) => {
                aside.advance(simulation, &vigil.origin, slice, canceller)?;
                match (aside.inquiry.finding(), *settled) {
                    (Finding::Open, _) => return Ok(()),
                    (Finding::RunEnds(outcome), _) => Phase::Ending(
                        outcome,
                        self.last_generation(outcome, simulation.generation()),
                    ),
                    // A cycle that is not still never will be.
                    (Finding::RunGoesOn, None) if vigil.checked_at != Some(now) => Phase::Running,
                    (Finding::RunGoesOn, settled) => self.with_no_cycle(simulation, settled)?,
                }
            }
            Phase::LookingAhead(aside, settled) => {
                if !try_ahead(aside, simulation, &vigil.origin, slice, canceller)? {
                    return Ok(());
                }
                match aside.inquiry.broken_at.zip(self.settling.as_mut()) {
                    Some((generation, settling)) => {
                        settling.will_break_at = generation;
                        Phase::Watching
                    }
                    None => looking_back(simulation, &vigil.origin, *settled)?,
                }
            }
            Phase::LookingBack(aside, settled) => {
                if !try_ahead(aside, simulation, &vigil.origin, slice, canceller)? {
                    return Ok(());
                }
                match aside.inquiry.later_start().zip(self.settling.as_mut()) {
                    Some((generation, settling)) => {
                        settling.discount_before(generation);
                        Phase::Watching
                    }
                    None => Phase::Ending(*settled, now),
                }
            }
            Phase::Running | Phase::Watching | Phase::Ending(..) => return Ok(()),
        };
        Ok(())
    }

    /// What comes next, given that no cycle has closed by now.
    fn with_no_cycle(
        &self,
        simulation: &mut Simulation,
        settled: Option<Outcome>,
    ) -> Result<Phase> {
        let (Some(outcome), Some(settling), Some(vigil)) = (settled, &self.settling, &self.vigil)
        else {
            return Ok(Phase::Watching);
        };
        match settling.voyage(simulation, outcome) {
            Some(voyage) => Ok(Phase::LookingAhead(Aside::new(voyage), outcome)),
            None => looking_back(simulation, &vigil.origin, outcome),
        }
    }

    /// The first generation from `now` that is whole periods after the cycle's first, if the limit allows.
    fn last_generation(&self, outcome: Outcome, now: u64) -> u64 {
        let in_step = outcome.in_step_from(now);
        if self.limit.is_none_or(|limit| in_step <= limit) { in_step } else { now }
    }
}

/// What comes next, given that the population has settled for good.
fn looking_back(run: &mut Simulation, origin: &Setup, settled: Outcome) -> Result<Phase> {
    Ok(match Lifespan::new(run, origin, settled)? {
        Some(lifespan) => Phase::LookingBack(Aside::new(lifespan), settled),
        None => Phase::Ending(settled, run.generation()),
    })
}

/// Advances an inquiry into generations that the run was not asked for, so that the memory that they
/// would need is no reason to fail. It says whether the inquiry is over.
fn try_ahead(
    aside: &mut Aside<impl Inquiry>,
    run: &mut Simulation,
    origin: &Setup,
    slice: Duration,
    canceller: &Canceller,
) -> Result<bool> {
    match aside.advance(run, origin, slice, canceller) {
        Err(Error::OutOfMemory(_)) => Ok(true),
        advanced => advanced,
    }
}

impl Simulation {
    /// Runs until the condition holds, for at most `limit` more generations.
    ///
    /// It gives `None` if the limit came first. Without a limit, [`Until::Still`] stops on any
    /// cycle too, since it could never end, and a pattern that sends ships away for ever is an error
    /// unless [`Until::Settled`] was asked for. Afterwards the simulation stands a whole number of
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
        self.run_until_while(until, limit, || true)
    }

    /// The same, but it asks `goes_on` at least ten times a second, and gives `None` if that says no.
    pub fn run_until_while(
        &mut self,
        until: Until,
        limit: Option<u64>,
        mut goes_on: impl FnMut() -> bool,
    ) -> Result<Option<Outcome>> {
        let limit = limit.map(|count| generation_after(self.generation, count)).transpose()?;
        let mut course =
            Course::new(Some(until), limit, Attendance::Unattended, Canceller::default());
        self.count_populations(course.wants_populations())?;
        let mut run = || loop {
            if let Some(stop) = course.advance(self, u64::MAX, SLICE)? {
                return Ok(stop.outcome());
            } else if !goes_on() {
                return Ok(None);
            }
            self.forget_populations_before(course.population_due());
        };
        let outcome = run();
        let stopped_counting = self.count_populations(false);
        outcome.and_then(|outcome| stopped_counting.map(|()| outcome))
    }
}
