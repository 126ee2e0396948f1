//! Decides when a run has met its stop condition.
//!
//! Most of the time the detector is *watching*: the run steps, and some generations are sampled. When
//! a question needs other generations, the run stands still while a *probe* answers it on a copy.
//! Each probe is a [`Phase`] of its own:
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
//! Samples may be far apart, so the detector often notices that late, and the run then goes back.

use std::sync::Arc;
use std::time::Duration;

use super::final_check::FinalCheck;
use super::lifespan::LifespanFinder;
use super::outcome::{Fate, Goal, Outcome, SETTLING_WINDOW};
use super::period::{Finding, PeriodFinder};
use super::probe::RunningProbe;
use super::timeline::{Jump, Timeline};
use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::life::{Point, Universe};
use crate::numbers::grouped;
use crate::objects::PopulationPeriod;
use crate::platform::cancel::Canceller;
use crate::settling::{Ash, Effort, Prover};
use crate::simulation::Simulation;
use crate::simulation::fingerprint::Repeat;
use crate::simulation::sampler::{ALIGNMENT, Purpose, Sample, Sampler};

/// A pattern with at most this many cells is tried for having settled even with no sign of that.
const SMALL_POPULATION: u64 = 1 << 14;
/// With no sign of settling, the proof is tried at this age, and whenever the age has doubled.
const FIRST_BLIND_PROOF: u64 = 1 << 16;

pub(super) enum Phase {
    Watching,
    /// The run is known never to meet its condition.
    RunningToTheLimit,
    CheckingForACycle(Box<RunningProbe<FinalCheck>>),
    FindingPeriod(Box<RunningProbe<PeriodFinder>>),
    FindingLifespan(Box<RunningProbe<LifespanFinder>>),
    /// On its way to the generation at which it stops on this outcome.
    Ending(Outcome, u64),
}

impl Phase {
    pub fn is_probing(&self) -> bool {
        !matches!(self, Self::Watching | Self::RunningToTheLimit | Self::Ending(..))
    }
}

/// What the proof of settling has shown so far.
enum Proof {
    /// Nothing yet. It is next tried at generation `when_steady` if the population is steady, and
    /// otherwise at `blindly`.
    Open { when_steady: u64, blindly: u64 },
    /// The pattern has settled, but the run waits for its cells to repeat.
    NotWanted,
    /// The run is to end on `outcome` at generation `last`, unless a cycle closes first.
    Done { outcome: Outcome, last: u64, ash: Arc<Ash> },
}

impl Proof {
    /// For a run that starts, or has jumped to, this `generation`.
    fn open_from(generation: u64) -> Self {
        Self::Open {
            when_steady: generation,
            blindly: generation.saturating_add(FIRST_BLIND_PROOF),
        }
    }
}

/// What a checkpoint keeps of a [`Detector`]. Its fields keep their stored names and meanings.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(crate) struct SavedStopState {
    #[serde(rename = "looks")]
    samples: Vec<Sample>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    jumps: Vec<Jump>,
    /// Under a History or Super rule: whether the samples are of the live cells alone. Those that
    /// version 0.2.0 stored count the marks too.
    #[serde(rename = "unmarked", skip_serializing_if = "std::ops::Not::not")]
    pub(super) is_unmarked: bool,
}

pub(super) struct Detector {
    pub phase: Phase,
    pub timeline: Timeline,
    sampler: Sampler,
    proof: Proof,
    /// The generation at which the proof was last tried.
    proof_tried_at: Option<u64>,
    /// The generation of the last [`FinalCheck`].
    checked_at: Option<u64>,
    /// The populations that the last [`FinalCheck`] counted, from that generation on.
    populations_ahead: Vec<u64>,
    /// The generations that the run went through before any were sampled.
    unsampled: u64,
    /// A state whose cells never change and do not count as live, if the cells have one.
    boundary: Option<u8>,
}

impl Detector {
    /// A run that goes on from a checkpoint is given what was `saved` in it.
    pub fn new(
        run: &mut Simulation,
        goal: Goal,
        saved: SavedStopState,
        boundary: Option<u8>,
        canceller: &Canceller,
    ) -> Result<Box<Self>> {
        let mut timeline = Timeline::new(run.replayable()?, canceller.clone());
        let (first, now) = (timeline.first(), run.generation());
        let SavedStopState { mut samples, mut jumps, .. } = saved;
        samples.retain(|sample| (first..now).contains(&sample.generation));
        samples.sort_by_key(|sample| sample.generation);
        samples.dedup_by_key(|sample| sample.generation);
        jumps.retain(|jump| first <= jump.from && jump.from < jump.to);
        jumps.iter_mut().for_each(|jump| jump.to = jump.to.min(now));
        timeline.jumps = jumps;
        // If the job has since run on with no stop condition, the final check could not span the gap.
        let last_sampled = samples.last().map_or(first, |sample| sample.generation);
        if now - last_sampled.max(timeline.last_landing()) > Sampler::widest_gap(now - first) {
            samples.clear();
        }
        let first_sampled = samples.first().map_or(now, |sample| sample.generation);
        let purpose = if goal.takes_settling() { Purpose::Settling } else { Purpose::Stopping };
        Ok(Box::new(Self {
            phase: Phase::Watching,
            sampler: Sampler::new(timeline.last_landing(), purpose, samples),
            proof: Proof::open_from(timeline.last_landing()),
            timeline,
            proof_tried_at: None,
            checked_at: None,
            populations_ahead: Vec::new(),
            unsampled: first_sampled.saturating_sub(first),
            boundary,
        }))
    }

    pub fn state_to_save(&self, is_unmarked: bool) -> SavedStopState {
        SavedStopState {
            is_unmarked,
            samples: self.sampler.samples_to_save(),
            jumps: self.timeline.jumps.clone(),
        }
    }

    pub fn is_still_growing(&self) -> bool {
        self.sampler.is_still_growing()
    }

    /// The generations since the start or the last jump.
    fn age(&self, run: &Simulation) -> u64 {
        run.generation().saturating_sub(self.timeline.last_landing())
    }

    /// Samples the current generation if that is due, and sets the next phase. The caller will pause
    /// next at `target`. Returns the next generation that is to be looked at.
    pub fn look(&mut self, run: &mut Simulation, goal: Goal, target: u64) -> Result<u64> {
        let now = run.generation();
        // Whoever sees or records single generations of a small pattern must not get any past the stop.
        let is_watched_closely = !goal.may_go_back || target < now.saturating_add(ALIGNMENT / 2);
        // The last two populations can show that a grid is not still.
        let always_sampled_from =
            goal.limit.unwrap_or(u64::MAX).saturating_sub(u64::from(!goal.takes_any_cycle()));
        let mut repeat = None;
        let is_due = now >= self.sampler.due.min(always_sampled_from)
            || is_watched_closely && self.sampler.is_small();
        if is_due && !self.has_sampled(now) {
            repeat = run.sample(&mut self.sampler, is_watched_closely)?;
            self.timeline.keep_snapshot(run, self.population())?;
        }
        self.phase = match repeat {
            Some(repeat) => self.find_period(repeat, now, goal),
            None => self.next_phase(run, goal)?,
        };

        let next = now.saturating_add(1);
        let due = self.sampler.due.min(always_sampled_from.max(next));
        Ok(match self.proof {
            _ if !goal.may_go_back && self.sampler.is_small() => next,
            Proof::Done { last, .. } => due.min(last),
            _ => due,
        })
    }

    fn has_sampled(&self, generation: u64) -> bool {
        self.sampler.latest[1].is_some_and(|sample| sample.generation == generation)
    }

    /// The population at the last sample.
    fn population(&self) -> u64 {
        self.sampler.latest[1].map_or(0, |sample| sample.population)
    }

    fn find_period(&self, repeat: Repeat, now: u64, goal: Goal) -> Phase {
        let deadline = if let Proof::Done { last, .. } = self.proof { now.min(last) } else { now };
        Phase::FindingPeriod(RunningProbe::new(PeriodFinder::new(repeat, now, deadline, goal)))
    }

    /// Decides what comes next. After a probe it is called again at the same generation.
    fn next_phase(&mut self, run: &mut Simulation, goal: Goal) -> Result<Phase> {
        let now = run.generation();
        let is_at_limit = goal.limit.is_some_and(|limit| now >= limit);
        if let Some(effort) = self.effort_due(run, goal, is_at_limit)
            && let Some(phase) = self.try_proof(run, goal, effort)?
        {
            return Ok(phase);
        }
        let is_done = matches!(self.proof, Proof::Done { last, .. } if now >= last);
        if (is_at_limit || is_done)
            && self.checked_at != Some(now)
            && !self.timeline.flies_apart()
            && let Some(check) = self.final_check(run, goal)?
        {
            self.checked_at = Some(now);
            return Ok(Phase::CheckingForACycle(RunningProbe::new(check)));
        }
        match self.proof {
            Proof::Done { outcome, .. } if is_done && !goal.may_go_back => {
                Ok(Phase::Ending(outcome, goal.last_generation(outcome, now)))
            }
            Proof::Done { outcome, last, ref ash } if is_done => {
                if now > last {
                    run.go_to(last, ash)?;
                }
                Ok(Phase::Ending(outcome, last))
            }
            _ => Ok(Phase::Watching),
        }
    }

    /// The effort that a proof deserves at this generation, if any.
    fn effort_due(&self, run: &Simulation, goal: Goal, is_at_limit: bool) -> Option<Effort> {
        let Proof::Open { when_steady, blindly } = self.proof else { return None };
        let (now, age) = (run.generation(), self.age(run));
        let is_regular_sample = self.has_sampled(now) && age.is_multiple_of(ALIGNMENT);
        let is_small = self.population() <= SMALL_POPULATION;
        if !goal.takes_any_cycle() || self.proof_tried_at == Some(now) {
            None
        } else if is_at_limit {
            // A cheap proof that ships have left makes the final check unnecessary. It is also the only
            // way to notice a ship among boundary cells.
            (is_small && (age >= SETTLING_WINDOW || self.boundary.is_some()))
                .then(|| Effort::without_a_hint(256))
        } else if !is_regular_sample || now < when_steady {
            None
        } else if now >= blindly && (is_small || self.sampler.steady_for().is_some()) {
            Some(Effort::without_a_hint(age))
        } else if is_small || goal.takes_settling() || run.universe().size().is_none() {
            self.sampler.steady_for().map(Effort::without_a_hint)
        } else {
            // A large grid is about to repeat, which is far cheaper to show than the proof.
            None
        }
    }

    /// Tries to prove that the pattern has settled, and returns the probe that follows from that.
    fn try_proof(
        &mut self,
        run: &mut Simulation,
        goal: Goal,
        effort: Effort,
    ) -> Result<Option<Phase>> {
        let (now, age) = (run.generation(), self.age(run));
        self.proof_tried_at = Some(now);
        let ash = self.timeline.prove(run, effort)?;
        if let Some(ash) = ash.as_ref().filter(|ash| ash.meeting().is_none()) {
            return self.after_proof(run, goal, ash.clone());
        }
        let is_hopeless = goal.takes_settling() && !Prover::has_room_for(self.population());
        let can_repeat = run.universe().size().is_some();
        if is_hopeless && goal.is_endless() && !can_repeat && effort.age() >= FIRST_BLIND_PROOF {
            return Err(Error::too_large(format!(
                "the pattern may have settled, but there is not the memory to prove that of {} cells: give a limit",
                grouped(self.population())
            )));
        }
        if let Proof::Open { when_steady, blindly } = &mut self.proof {
            *when_steady = match ash.and_then(|ash| ash.farthest_jump()) {
                Some(meeting) => meeting.max(now.saturating_add(effort.age() / 8)),
                None => now.saturating_add(effort.age() / 4),
            };
            if now >= *blindly {
                *blindly = now.saturating_add(age);
            }
        }
        Ok(None)
    }

    /// The probe that follows, once the proof has shown that nothing in `ash` will ever meet.
    fn after_proof(
        &mut self,
        run: &mut Simulation,
        goal: Goal,
        ash: Arc<Ash>,
    ) -> Result<Option<Phase>> {
        if goal.takes_settling() || self.ship_among_boundaries(run, &ash).is_some() {
            let samples = self.sampler.samples.iter();
            let populations = samples.map(|sample| (sample.generation, sample.population));
            let finder = LifespanFinder::new(ash, &self.timeline, populations);
            return Ok(Some(Phase::FindingLifespan(RunningProbe::new(finder))));
        }
        self.proof = Proof::NotWanted;
        if ash.flies_apart() {
            let cause = format!(
                "by generation {} the pattern is only sending ships away, so its cells will never repeat",
                grouped(run.generation())
            );
            if goal.is_endless() {
                return Err(Error::refusal(cause, Hint::WaitUntilSettled));
            }
            run.switching.notices.push(format!("{cause}: {}", Hint::WaitUntilSettled));
            return Ok(Some(Phase::RunningToTheLimit));
        }
        Ok(None)
    }

    /// How far the live cells move in a period, if they are a spaceship that has left only boundary
    /// cells behind. No two samples are alike then, since those are hashed too.
    fn ship_among_boundaries(&self, run: &Simulation, ash: &Ash) -> Option<Point> {
        let is_possible = self.boundary.is_some() && run.universe() == Universe::INFINITE;
        let displacement = ash.displacement(self.boundary).filter(|_| is_possible);
        displacement.filter(|&moved| moved != Point::default())
    }

    /// Whether the run is at its limit, and may have settled long enough ago to stop on that.
    fn needs_a_last_proof(&self, run: &Simulation, goal: Goal) -> bool {
        goal.takes_settling()
            && matches!(self.proof, Proof::Open { .. })
            && run.generation() - self.timeline.first() >= SETTLING_WINDOW
    }

    /// For a run that is about to end. It gives `None` if no cycle can have been missed.
    fn final_check(&self, run: &mut Simulation, goal: Goal) -> Result<Option<FinalCheck>> {
        /// The longest period that is looked for in generations that were never sampled.
        const MAX_UNSAMPLED_PERIOD: u64 = 1024;
        if goal.takes_any_cycle() {
            // The check runs for as long as the widest gap between samples, so it leaves jumps out.
            let samples = &self.sampler.samples;
            let first = samples.partition_point(|sample| sample.generation < self.sampler.age_zero);
            let mut reach = self.unsampled.min(MAX_UNSAMPLED_PERIOD);
            if self.needs_a_last_proof(run, goal) {
                // Common ash has periods that divide 120.
                reach = reach.max(PopulationPeriod::generations_to_show(120));
            }
            return FinalCheck::new(run, &samples[first..], reach);
        }
        match self.sampler.latest {
            [Some(before), Some(now)]
                if before.generation + 1 == now.generation
                    && before.population != now.population =>
            {
                Ok(None)
            }
            _ => FinalCheck::new(run, &[], (run.generation() > self.timeline.first()).into()),
        }
    }

    /// Tries the proof at the limit, with the populations that come after it as a hint.
    fn last_proof(&mut self, run: &mut Simulation, goal: Goal) -> Result<Phase> {
        let effort = match PopulationPeriod::at_end_of(&self.populations_ahead) {
            _ if !self.needs_a_last_proof(run, goal) => return Ok(Phase::Watching),
            Some(steady) => Effort::after_a_steady_population(steady.period, self.age(run)),
            None if self.population() <= SMALL_POPULATION => Effort::without_a_hint(self.age(run)),
            None => return Ok(Phase::Watching),
        };
        Ok(self.try_proof(run, goal, effort)?.unwrap_or(Phase::Watching))
    }

    /// Jumps over the generations before a foreseen meeting, if it may. It says whether it did.
    pub fn jump_toward(&mut self, run: &mut Simulation, goal: Goal, target: u64) -> Result<bool> {
        // The final check cannot see a cycle across a jump. Only `settled` may do without that.
        let needs_final_check = goal.limit.is_some() && !goal.takes_settling();
        let may_jump = matches!(self.phase, Phase::Watching) && goal.may_go_back;
        // The last generation is stepped, in case its births and deaths are to be counted.
        let target = target.min(goal.limit.unwrap_or(u64::MAX)).saturating_sub(1);
        if !may_jump || needs_final_check || !self.timeline.jump_toward(run, target)? {
            return Ok(false);
        }
        (self.sampler.age_zero, self.sampler.due) = (run.generation(), run.generation());
        self.proof = Proof::open_from(run.generation());
        Ok(true)
    }

    /// Works on the current probe for about `slice`, and acts on its answer.
    pub fn advance_probe(
        &mut self,
        run: &mut Simulation,
        goal: Goal,
        slice: Duration,
        canceller: &Canceller,
    ) -> Result<()> {
        let now = run.generation();
        self.phase = match &mut self.phase {
            Phase::CheckingForACycle(check) => {
                match check.advance(run, &mut self.timeline, slice, canceller) {
                    Ok(false) => return Ok(()),
                    // The check goes past the generations that the run was asked for, so the memory
                    // that they would need is no reason to fail.
                    Ok(true) | Err(Error::OutOfMemory(_)) => {}
                    Err(error) => return Err(error),
                }
                self.populations_ahead = std::mem::take(&mut check.probe.populations_ahead);
                match check.probe.repeat {
                    Some(repeat) => self.find_period(repeat, now, goal),
                    None => self.last_proof(run, goal)?,
                }
            }
            Phase::FindingPeriod(finder) => {
                finder.advance(run, &mut self.timeline, slice, canceller)?;
                match finder.probe.finding() {
                    Finding::Open => return Ok(()),
                    Finding::RunEnds(outcome) => {
                        Phase::Ending(outcome, goal.last_generation(outcome, run.generation()))
                    }
                    // A cycle that is not still never will be.
                    Finding::RunGoesOn if !goal.takes_any_cycle() => Phase::RunningToTheLimit,
                    Finding::RunGoesOn => self.last_proof(run, goal)?,
                }
            }
            Phase::FindingLifespan(finder) => {
                finder.advance(run, &mut self.timeline, slice, canceller)?;
                let Some(since) = finder.probe.search.answer() else { return Ok(()) };
                let ash = finder.probe.ash.clone();
                let (outcome, last) = match self.ship_among_boundaries(run, &ash) {
                    Some(displacement) => {
                        let period = ash.period();
                        let ship = Outcome { fate: Fate::Spaceship, since, period, displacement };
                        (ship, since.saturating_add(period))
                    }
                    None => Outcome::settled(since, ash.population_period()),
                };
                self.proof = Proof::Done { outcome, last, ash };
                Phase::Watching
            }
            Phase::Watching | Phase::RunningToTheLimit | Phase::Ending(..) => return Ok(()),
        };
        Ok(())
    }
}
