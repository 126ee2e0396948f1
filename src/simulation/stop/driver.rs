//! Steps a simulation toward a limit or a stop condition.
//!
//! Most of the time the driver is *watching*: it steps the run, and samples some generations. When it
//! has a question that needs other generations, the run stands still while a *probe* answers it on a
//! copy. Each probe is a phase of its own:
//!
//! ```text
//! Watching ── two samples are equal ───────────► FindingPeriod ─────► Ending
//!    │                                                ▲ it found one
//!    ├─ the run is about to end ───────────────► CheckingForACycle ─► Watching
//!    ├─ the proof shows that it has settled ───► FindingLifespan ───► Watching
//!    └─ it is 1,000 generations past its lifespan ──────────────────► Ending
//! ```
//!
//! A cycle *closes* one period after its first generation, when the cells repeat for the first time.
//! Samples may be far apart, so the driver often notices that late, and then goes back.

use std::sync::Arc;
use std::time::Duration;

use super::detector::{Detector, ProofState};
use super::final_check::FinalCheck;
use super::lifespan::LifespanFinder;
use super::live_copy::LiveCopy;
use super::outcome::{Fate, Outcome, SETTLING_WINDOW, Stop, Until};
use super::period::{Finding, Goal, PeriodFinder};
use super::population::SteadyPopulation;
use super::probe::RunningProbe;
use super::sampler::{Repeat, Sample};
use super::timeline::Jump;
use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::life::{Point, Universe};
use crate::numbers::grouped;
use crate::platform::cancel::Canceller;
use crate::settling::{Ash, Effort, Prover};
use crate::simulation::{SLICE, Simulation, generation_after};

/// Whether somebody sees the run as it goes, and can end it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attendance {
    /// In a window or a terminal. Unless it is at full speed, the run never goes back: it stops at the
    /// next generation that is a whole number of periods after the cycle's first.
    Attended,
    /// The run must end by itself, and its result may not depend on how late a cycle was noticed.
    /// So it goes back to the generation at which the cycle first closed.
    Unattended,
}

pub(crate) struct StopDriver {
    pub until: Option<Until>,
    pub limit: Option<u64>,
    /// Whether generations may be jumped over. It is false if every population is being recorded.
    pub may_jump: bool,
    goal: Goal,
    is_unattended: bool,
    is_at_full_speed: bool,
    phase: Phase,
    /// `None` until the first generation has been looked at.
    detector: Option<Box<Detector>>,
    /// From a checkpoint, until the detector takes them.
    saved: Option<(Vec<Sample>, Vec<Jump>)>,
    /// Only under [`Until::Settled`].
    population: Option<SteadyPopulation>,
    /// Under a History or Super rule: a second simulation with no marks, which is the one watched.
    live_copy: Option<Box<LiveCopy>>,
    /// A state whose cells never change and do not count as live, if the watched cells have one.
    boundary: Option<u8>,
    canceller: Canceller,
}

enum Phase {
    /// Only the limit can end the run.
    Running,
    Watching,
    // The run stands still in these three.
    CheckingForACycle(Box<RunningProbe<FinalCheck>>),
    FindingPeriod(Box<RunningProbe<PeriodFinder>>),
    FindingLifespan(Box<RunningProbe<LifespanFinder>>),
    /// On its way to the generation at which it stops on this outcome.
    Ending(Outcome, u64),
}

/// What a checkpoint keeps of a [`StopDriver`]. Its fields keep their stored names and meanings.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct SavedStopState {
    #[serde(rename = "settling")]
    population: Option<SteadyPopulation>,
    #[serde(rename = "looks")]
    samples: Vec<Sample>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    jumps: Vec<Jump>,
}

impl StopDriver {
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
            may_jump: true,
            goal,
            is_unattended,
            is_at_full_speed: false,
            phase: if until.is_some() { Phase::Watching } else { Phase::Running },
            detector: None,
            saved: None,
            population: (until == Some(Until::Settled)).then(SteadyPopulation::default),
            live_copy: None,
            boundary: None,
            canceller,
        }
    }

    /// For an attended run at full speed, where nobody sees single generations. It then samples
    /// the cells only now and then, since that stops a GPU, and may jump ahead or go back.
    pub fn run_at_full_speed(&mut self) {
        (self.is_at_full_speed, self.goal.ends_at_first_closing) = (true, true);
    }

    /// Goes on from a checkpoint.
    pub fn resume(&mut self, SavedStopState { population, samples, jumps }: SavedStopState) {
        if self.population.is_some() && population.is_some() {
            self.population = population;
        }
        self.saved = Some((samples, jumps));
    }

    /// What a checkpoint of the current generation must keep.
    pub fn state_to_save(&mut self, simulation: &mut Simulation) -> Result<SavedStopState> {
        let is_watching = self.is_watching();
        let Some(detector) = &mut self.detector else {
            let (samples, jumps) = self.saved.clone().unwrap_or_default();
            return Ok(SavedStopState { population: self.population.clone(), samples, jumps });
        };
        if let Some(population) = self.population.as_mut().filter(|_| is_watching) {
            let watched = self.live_copy.as_mut().map_or(simulation, |copy| &mut copy.simulation);
            population.catch_up(watched, &mut detector.timeline, true)?;
        }
        Ok(SavedStopState {
            population: self.population.clone(),
            samples: detector.sampler.samples_to_save(),
            jumps: detector.timeline.jumps.clone(),
        })
    }

    /// How many generations the run has jumped over.
    pub fn generations_jumped(&self) -> u64 {
        let jumps = self.detector.iter().flat_map(|detector| &detector.timeline.jumps);
        jumps.map(|jump| jump.to.saturating_sub(jump.from)).sum()
    }

    /// The generation of the last meeting that was foreseen.
    pub fn next_meeting(&self) -> Option<u64> {
        self.detector.as_ref()?.timeline.next_meeting()
    }

    /// Whether the simulation stands still while a probe works on a copy.
    pub fn is_probing(&self) -> bool {
        self.has_a_probe() || self.live_copy.as_ref().is_some_and(|copy| copy.is_going_back())
    }

    fn has_a_probe(&self) -> bool {
        matches!(
            self.phase,
            Phase::CheckingForACycle(_) | Phase::FindingPeriod(_) | Phase::FindingLifespan(_)
        )
    }

    fn is_watching(&self) -> bool {
        matches!(self.phase, Phase::Watching)
    }

    /// Whether it would gain from [`Simulation::count_populations`] on `simulation`.
    pub fn wants_populations(&self, simulation: &Simulation) -> bool {
        // Counts arrive late, and whoever attends a run is to see it stop at once.
        self.population.is_some()
            && self.goal.ends_at_first_closing
            && !simulation.rule().has_history_states()
    }

    /// The next generation whose population it wants.
    pub fn population_due(&self) -> u64 {
        self.population
            .as_ref()
            .filter(|_| self.is_watching())
            .map_or(u64::MAX, SteadyPopulation::due)
    }

    /// Looks at the current generation, then works for up to about `slice` toward `target`.
    pub fn advance(
        &mut self,
        simulation: &mut Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        if self.until.is_none() || !simulation.rule().has_history_states() {
            return self.watch_and_step(simulation, target, slice);
        }
        let mut copy = match self.live_copy.take() {
            Some(copy) => copy,
            None => LiveCopy::of(simulation, &self.canceller)?,
        };
        let watched = self.watch_live_copy(&mut copy, simulation, target, slice);
        let copy = self.live_copy.insert(copy);
        watched?;
        copy.lead(simulation, target, slice)
    }

    fn watch_live_copy(
        &mut self,
        copy: &mut LiveCopy,
        run: &Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<()> {
        if !copy.is_due(run) {
            return Ok(());
        }
        let live = &mut copy.simulation;
        if self.detector.is_none() {
            self.boundary = copy.boundary;
            live.count_populations(self.wants_populations(live))?;
        }
        live.forget_populations_before(self.population_due());
        match self.watch_and_step(live, target, slice)? {
            Some(stop) => copy.note_stop(stop),
            None => Ok(()),
        }
    }

    fn watch_and_step(
        &mut self,
        simulation: &mut Simulation,
        target: u64,
        slice: Duration,
    ) -> Result<Option<Stop>> {
        if self.has_a_probe() {
            self.advance_probe(simulation, slice)?;
            // If the probe has taken the run back, stop in this same call. Otherwise the caller would
            // record that earlier generation a second time.
            if !matches!(self.phase, Phase::Ending(..)) {
                return Ok(None);
            }
        }
        let limit = self.limit.unwrap_or(u64::MAX);
        let mut target = target.min(limit);
        if self.is_watching() {
            let due = self.look(simulation)?;
            if self.is_watching() && self.jump_toward(simulation, target)? {
                return Ok(None);
            }
            target = target.min(due);
        }
        let now = simulation.generation();
        match self.phase {
            Phase::Ending(outcome, last) if now >= last => return Ok(Some(Stop::Found(outcome))),
            Phase::Ending(_, last) => target = target.min(last),
            _ if self.has_a_probe() => return Ok(None),
            _ => {}
        }
        if now >= limit {
            return Ok(Some(Stop::Limit));
        }
        simulation.advance(target, slice).map(|()| None)
    }

    /// Jumps over the generations before a foreseen meeting, if it may. It says whether it did.
    fn jump_toward(&mut self, simulation: &mut Simulation, target: u64) -> Result<bool> {
        // The final check cannot see a cycle across a jump. Only `settled` may do without that.
        let needs_final_check = self.limit.is_some() && self.population.is_none();
        let may_jump = self.may_jump && self.goal.ends_at_first_closing && !needs_final_check;
        let Some(detector) = self.detector.as_mut().filter(|_| may_jump) else { return Ok(false) };
        // The last generation is stepped, in case its births and deaths are to be counted.
        if !detector.timeline.jump_toward(simulation, target.saturating_sub(1))? {
            return Ok(false);
        }
        detector.sampler.restart_at(simulation.generation());
        detector.proof = ProofState::Open { due: 0 };
        if let Some(population) = &mut self.population {
            *population = SteadyPopulation::default();
        }
        Ok(true)
    }

    /// Samples the current generation and sets the next phase. It gives the next generation that is to be looked at.
    fn look(&mut self, simulation: &mut Simulation) -> Result<u64> {
        let is_first_look = self.detector.is_none();
        let mut detector = match self.detector.take() {
            Some(detector) => detector,
            // Which generations are sampled depends on whether counts are wanted, and not on whether
            // this engine can count as it steps, so that every engine gives the same result.
            None => {
                let may_be_coarse = self.wants_populations(simulation);
                Detector::begin(simulation, may_be_coarse, self.saved.take(), &self.canceller)?
            }
        };
        let due = self.look_with(&mut detector, simulation, is_first_look);
        self.detector = Some(detector);
        due
    }

    fn look_with(
        &mut self,
        detector: &mut Detector,
        simulation: &mut Simulation,
        is_first_look: bool,
    ) -> Result<u64> {
        detector.sampler.may_be_coarse |= self.is_at_full_speed;
        let (now, limit) = (simulation.generation(), self.limit.unwrap_or(u64::MAX));
        // The last two populations can show that a grid is not still.
        let last_samples = limit.saturating_sub(u64::from(!self.goal.takes_any_cycle));
        let repeat = detector.sampler.sample(simulation, now >= last_samples)?;
        let mut steady = None;
        if let Some(population) = &mut self.population {
            let waits = is_first_look || now >= limit || repeat.is_some();
            population.quiet_until = detector.next_attempt;
            steady = population.look(simulation, &mut detector.timeline, waits)?;
        }
        self.phase = match repeat {
            Some(repeat) => self.find_period(repeat, now),
            None => self.next_phase(detector, simulation, steady)?,
        };

        let mut due = detector.sampler.due().min(last_samples.max(now.saturating_add(1)));
        if let Some(population) = &mut self.population {
            population.quiet_until = detector.next_attempt;
            due = due.min(population.target(simulation));
        }
        if let ProofState::Done { last, .. } = detector.proof {
            due = due.min(last);
        }
        Ok(due)
    }

    fn find_period(&self, repeat: Repeat, now: u64) -> Phase {
        Phase::FindingPeriod(RunningProbe::new(PeriodFinder::new(repeat, now, self.goal)))
    }

    /// Decides what comes next. After a probe it is called again at the same generation.
    /// `steady` is the effort that a proof deserves, if the population has been periodic for long.
    fn next_phase(
        &self,
        detector: &mut Detector,
        simulation: &mut Simulation,
        steady: Option<Effort>,
    ) -> Result<Phase> {
        let now = simulation.generation();
        let is_at_limit = self.limit.is_some_and(|limit| now >= limit);
        let needs_check = match &detector.proof {
            ProofState::Done { last, ash, .. } if now >= *last => !ash.flies_apart(),
            // On a finite grid a cycle is the usual end, and far cheaper to show than the proof.
            ProofState::Open { .. }
                if steady.is_some() && simulation.universe().size().is_some() =>
            {
                true
            }
            _ => is_at_limit,
        };
        if needs_check
            && detector.checked_at != Some(now)
            && let Some(check) = detector.final_check(simulation, self.goal)?
        {
            return Ok(Phase::CheckingForACycle(RunningProbe::new(check)));
        }

        match detector.proof {
            ProofState::Done { outcome, last, ref ash } if now >= last => {
                if !self.goal.ends_at_first_closing {
                    return Ok(Phase::Ending(outcome, self.last_generation(outcome, now)));
                } else if now > last {
                    simulation.go_to(last, ash)?;
                }
                Ok(Phase::Ending(outcome, last))
            }
            ProofState::Open { due }
                if now >= detector.next_attempt && self.goal.takes_any_cycle =>
            {
                let effort = steady.or_else(|| self.effort_with_no_hint(detector, now, due));
                match effort {
                    Some(effort) => self.try_proof(detector, simulation, effort, steady.is_some()),
                    None => Ok(Phase::Watching),
                }
            }
            _ => Ok(Phase::Watching),
        }
    }

    /// The population may have too long a period to be noticed, or may not be counted at all. So
    /// the proof is also tried each time that the run's age has doubled, and at its limit.
    fn effort_with_no_hint(&self, detector: &Detector, now: u64, due: u64) -> Option<Effort> {
        let (age, is_counted) = (detector.age(now), self.population.is_some());
        let first_age = if is_counted { 1 << 14 } else { 1 << 12 };
        let is_last_chance = is_counted && self.limit == Some(now) && age >= SETTLING_WINDOW;
        let is_due = age >= first_age && now >= due || is_last_chance;
        (is_due && detector.sampler.may_have_settled()).then(|| Effort::without_a_hint(age))
    }

    /// Tries to prove that the pattern has settled. If that fails, it notes when to try again.
    fn try_proof(
        &self,
        detector: &mut Detector,
        simulation: &mut Simulation,
        effort: Effort,
        is_steady: bool,
    ) -> Result<Phase> {
        let now = simulation.generation();
        let ash = detector.timeline.prove(simulation, effort)?;
        if let Some(ash) = ash.as_ref().filter(|ash| ash.meeting().is_none()) {
            return self.phase_after_proof(detector, simulation, ash.clone());
        }
        let population = simulation.population()?;
        let is_hopeless = !Prover::has_room_for(population) && self.population.is_some();
        if is_hopeless
            && self.is_endless()
            && simulation.universe().size().is_none()
            && effort.age() >= 1 << 16
        {
            return Err(Error::too_large(format!(
                "the pattern may have settled, but there is not the memory to prove that of {} cells: give a limit",
                grouped(population)
            )));
        }
        // A population that stays periodic would otherwise have it tried in every period.
        let wait = if is_steady { effort.age() / 2 } else { 1 };
        let meeting = ash.and_then(|ash| ash.farthest_jump());
        detector.next_attempt = meeting.unwrap_or(now).saturating_add(wait);
        detector.proof = ProofState::Open { due: now.saturating_add(detector.age(now)) };
        Ok(Phase::Watching)
    }

    /// Whether nothing but the stop condition would end the run.
    fn is_endless(&self) -> bool {
        self.limit.is_none() && self.is_unattended
    }

    /// What comes next, once the proof has shown that nothing in `ash` will ever meet.
    fn phase_after_proof(
        &self,
        detector: &mut Detector,
        simulation: &mut Simulation,
        ash: Arc<Ash>,
    ) -> Result<Phase> {
        if self.population.is_some() || self.ship_among_boundaries(simulation, &ash).is_some() {
            let finder = LifespanFinder::new(ash, &detector.timeline, &detector.sampler.samples);
            return Ok(Phase::FindingLifespan(RunningProbe::new(finder)));
        }
        detector.proof = ProofState::NotWanted;
        if ash.flies_apart() {
            let cause = format!(
                "by generation {} the pattern is only sending ships away, so its cells will never repeat",
                grouped(simulation.generation())
            );
            if self.is_endless() {
                return Err(Error::refusal(cause, Hint::WaitUntilSettled));
            }
            simulation.switching.notices.push(format!("{cause}: {}", Hint::WaitUntilSettled));
        }
        Ok(Phase::Watching)
    }

    /// How far the live cells move in a period, if they are a spaceship that has left only boundary
    /// cells behind. No two samples are alike then, since those are hashed too.
    fn ship_among_boundaries(&self, simulation: &Simulation, ash: &Ash) -> Option<Point> {
        let is_possible = self.boundary.is_some() && simulation.universe() == Universe::INFINITE;
        let displacement = ash.displacement(self.boundary).filter(|_| is_possible);
        displacement.filter(|&moved| moved != Point::default())
    }

    /// Works on the current probe for about `slice`, and acts on its answer.
    fn advance_probe(&mut self, simulation: &mut Simulation, slice: Duration) -> Result<()> {
        let (Some(detector), now) = (&mut self.detector, simulation.generation()) else {
            return Ok(());
        };
        let (timeline, canceller) = (&mut detector.timeline, &self.canceller);
        self.phase = match &mut self.phase {
            Phase::CheckingForACycle(check) => {
                match check.advance(simulation, timeline, slice, canceller) {
                    Ok(false) => return Ok(()),
                    // The check goes past the generations that the run was asked for, so the memory
                    // that they would need is no reason to fail.
                    Ok(true) | Err(Error::OutOfMemory(_)) => {}
                    Err(error) => return Err(error),
                }
                match check.probe.repeat {
                    Some(repeat) => self.find_period(repeat, now),
                    None => Phase::Watching,
                }
            }
            Phase::FindingPeriod(finder) => {
                finder.advance(simulation, timeline, slice, canceller)?;
                match finder.probe.finding() {
                    Finding::Open => return Ok(()),
                    Finding::RunEnds(outcome) => Phase::Ending(
                        outcome,
                        self.last_generation(outcome, simulation.generation()),
                    ),
                    // A cycle that is not still never will be.
                    Finding::RunGoesOn if detector.checked_at != Some(now) => Phase::Running,
                    Finding::RunGoesOn => Phase::Watching,
                }
            }
            Phase::FindingLifespan(finder) => {
                if !finder.advance(simulation, timeline, slice, canceller)? {
                    return Ok(());
                }
                let (since, ash) = (finder.probe.lifespan(), finder.probe.ash.clone());
                let (outcome, last) = match self.ship_among_boundaries(simulation, &ash) {
                    Some(displacement) => {
                        let period = ash.period();
                        let ship = Outcome { fate: Fate::Spaceship, since, period, displacement };
                        (ship, since.saturating_add(period))
                    }
                    None => Outcome::settled(since, ash.population_period()),
                };
                if let Some(detector) = &mut self.detector {
                    (detector.next_attempt, detector.proof) =
                        (last, ProofState::Done { outcome, last, ash });
                }
                Phase::Watching
            }
            Phase::Running | Phase::Watching | Phase::Ending(..) => return Ok(()),
        };
        Ok(())
    }

    /// The first generation from `now` that is whole periods after the cycle's first, if the limit allows.
    fn last_generation(&self, outcome: Outcome, now: u64) -> u64 {
        let in_step = outcome.in_step_from(now);
        let is_too_far = outcome.fate == Fate::Settled && !outcome.has_a_short_period();
        if is_too_far || self.limit.is_some_and(|limit| in_step > limit) { now } else { in_step }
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
        let limit = limit.map(|count| generation_after(self.generation(), count)).transpose()?;
        let mut driver =
            StopDriver::new(Some(until), limit, Attendance::Unattended, Canceller::default());
        self.count_populations(driver.wants_populations(self))?;
        let mut run = || loop {
            if let Some(stop) = driver.advance(self, u64::MAX, SLICE)? {
                return Ok(stop.outcome());
            } else if !goes_on() {
                return Ok(None);
            }
            self.forget_populations_before(driver.population_due());
        };
        let outcome = run();
        let stopped_counting = self.count_populations(false);
        outcome.and_then(|outcome| stopped_counting.map(|()| outcome))
    }
}
