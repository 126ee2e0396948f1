//! Runs a pattern in endless space until it is clear what becomes of it.
//!
//! The populations only give hints. That a pattern has settled is proved, by [`crate::settling`].
//! Growth cannot be proved: it is accepted once it has been regular for half the run, and for long
//! enough that a slow ship would have crossed the pattern.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::life::{Digest, Point, Rect};
use crate::objects::{CellList, LinearGrowth, PopulationPeriod};
use crate::platform::cancel::Canceller;
use crate::settling::{Ash, Effort};
use crate::simulation::stop::{Goal, LifespanFinder, SHORTEST_JUMP, StopDriver, Timeline};
use crate::simulation::{Outcome, ResolvedStart, SLICE, Simulation, Until, generation_after};

/// The generations that a slow spaceship takes for each cell.
const SLOW_SHIP: u64 = 16;
/// The proof lists every cell, which for more than these can take far longer than the run on HashLife.
const MAX_CELLS_WITHOUT_A_HINT: u64 = 1 << 20;

/// When to give up.
#[derive(Clone)]
pub(crate) struct Budget {
    /// The generations that may be stepped. Those that are jumped over are free.
    pub steps: u64,
    /// How far past its first generation the pattern may go, by steps and jumps together.
    pub generations: u64,
    /// The most that the populations of all stepped generations may add up to.
    pub work: u64,
    pub canceller: Canceller,
}

impl Budget {
    /// A large pattern is allowed this much work for each of its first cells, if that is more than
    /// the usual limit.
    pub const WORK_FOR_A_CELL: u64 = 20_000;
}

pub(crate) enum Classification {
    /// The pattern as a whole repeats.
    Cycle(Outcome),
    /// From generation `lifespan` on, it is `ash` in which nothing will meet.
    Settles {
        lifespan: u64,
        ash: Arc<Ash>,
    },
    Dies {
        lifespan: u64,
    },
    Grows(LinearGrowth),
    Unknown,
}

pub(crate) struct Analyser<'a> {
    start: ResolvedStart,
    options: Options,
    simulation: Simulation,
    timeline: Timeline,
    /// The population of each generation since the start or the last jump.
    pub populations: Vec<u64>,
    budget: &'a Budget,
    steps: u64,
    work: u64,
    /// How long growth must last, before nothing that was there at first is likely to stop it.
    crossing_time: u64,
    /// On a strip or a tube: the part of its breadth that the pattern has covered, and since which age.
    covered: Option<(Rect, u64)>,
    /// The age at which the proof is next tried without a hint from the population.
    next_attempt: u64,
    /// The cells at the end of each jump.
    landings: FxHashSet<Digest>,
}

impl<'a> Analyser<'a> {
    pub fn new(start: ResolvedStart, options: &Options, budget: &'a Budget) -> Result<Self> {
        let mut analyser = Self {
            simulation: Simulation::from_resolved(start.clone(), options)?,
            timeline: Timeline::new(start.clone(), budget.canceller.clone()),
            start,
            populations: Vec::new(),
            options: options.clone(),
            budget,
            steps: 0,
            work: 0,
            crossing_time: 0,
            covered: None,
            next_attempt: 0,
            landings: FxHashSet::default(),
        };
        analyser.begin_here()?;
        Ok(analyser)
    }

    /// Takes the current generation as age 0, at the start or after a jump.
    fn begin_here(&mut self) -> Result<()> {
        let extent = self.simulation.bbox()?.map_or(0, |bbox| bbox.width.max(bbox.height));
        (self.crossing_time, self.covered) = (extent.saturating_mul(SLOW_SHIP), None);
        self.next_attempt = SHORTEST_JUMP;
        self.populations = vec![self.simulation.population()?];
        Ok(())
    }

    pub fn generation(&self) -> u64 {
        self.simulation.generation()
    }

    /// The generations since the start or the last jump.
    fn age(&self) -> u64 {
        self.populations.len() as u64 - 1
    }

    /// All the generations that it has stepped.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn cells(&mut self) -> Result<CellList> {
        Ok(CellList::from(&self.simulation.cells()?))
    }

    /// Runs until it has an answer or its budget is spent. After [`Classification::Grows`], it can
    /// be run further. Unless it is `thorough`, it looks only for what a soup can become, and takes
    /// a pattern that repeats as a whole for ash.
    pub fn run(&mut self, thorough: bool) -> Result<Classification> {
        self.run_to(self.budget.steps, thorough)
    }

    /// Like [`Self::run`], but also stops once it has taken `steps` steps in all. It can then be
    /// run further.
    pub fn run_to(&mut self, steps: u64, thorough: bool) -> Result<Classification> {
        let last = self.start.generation.saturated().saturating_add(self.budget.generations);
        while self.steps < steps && self.generation() < last && !self.is_spent() {
            let more = (self.age() / 4).max(128).min(steps - self.steps);
            self.count_to(generation_after(self.generation(), more)?.min(last))?;
            if let Some(found) = self.classify(thorough)? {
                return Ok(found);
            }
            if self.timeline.jump_toward(&mut self.simulation, last)? {
                self.begin_here()?;
                // A loop whose long stretches are jumped over never shows its period in the populations.
                let is_a_loop = !self.landings.insert(self.simulation.census()?.digest);
                if is_a_loop
                    && thorough
                    && let Some(cycle) = self.cycle(None)?
                {
                    return Ok(Classification::Cycle(cycle));
                }
            }
        }
        Ok(Classification::Unknown)
    }

    pub fn is_spent(&self) -> bool {
        self.work >= self.budget.work || self.budget.canceller.is_cancelled()
    }

    fn count_to(&mut self, target: u64) -> Result<()> {
        while self.generation() < target && !self.budget.canceller.is_cancelled() {
            for population in self.simulation.count_toward(target, SLICE)? {
                self.populations.push(population);
                self.work = self.work.saturating_add(population);
                self.steps += 1;
            }
        }
        let population = self.simulation.population()?;
        self.timeline.keep_snapshot(&mut self.simulation, population)
    }

    fn classify(&mut self, thorough: bool) -> Result<Option<Classification>> {
        let (populations, age) = (&self.populations, self.age());
        if populations.last() == Some(&0) {
            let alive = populations.partition_point(|&population| population > 0) as u64;
            return Ok(Some(Classification::Dies { lifespan: self.generation() - age + alive }));
        }
        let steady = PopulationPeriod::at_end_of(populations);
        let is_small = populations.last() <= Some(&MAX_CELLS_WITHOUT_A_HINT);
        let effort = match steady {
            Some(steady) => Effort::after_a_steady_population(steady.period, age - steady.since),
            None => match self.growth()? {
                Some(growth) => return Ok(Some(Classification::Grows(growth))),
                // Oscillators of many periods can together have one that is too long to show.
                None if thorough && is_small && age >= self.next_attempt => {
                    self.next_attempt = 2 * age;
                    Effort::without_a_hint(age)
                }
                None => return Ok(None),
            },
        };
        let ash = self.timeline.prove(&mut self.simulation, effort)?;
        if let Some(ash) = ash.clone().filter(|ash| ash.meeting().is_none()) {
            let mut copy = Simulation::from_resolved(self.start.clone(), &self.options)?;
            let first = self.generation() - age;
            let populations = self.populations.iter().enumerate();
            let populations = populations.map(|(age, &count)| (first + age as u64, count));
            let finder = LifespanFinder::new(ash.clone(), &self.timeline, populations);
            let lifespan = finder.find(&mut self.timeline, &mut copy, &self.budget.canceller)?;
            return Ok(lifespan.map(|lifespan| Classification::Settles { lifespan, ash }));
        }
        // What cannot be taken apart may still repeat as a whole.
        let is_steady_from_the_start = steady.is_some_and(|steady| steady.since == 0);
        let may_be_a_cycle = is_steady_from_the_start || steady.is_some() && ash.is_none();
        if !thorough || !may_be_a_cycle || !self.landings.is_empty() {
            return Ok(None);
        }
        self.classify_as_a_cycle()
    }

    /// For a run that has reached its last generation with no answer. The populations take several
    /// periods to show a cycle, so one may have closed unnoticed.
    pub fn look_for_a_late_cycle(&mut self) -> Result<Classification> {
        let has_recurred =
            self.populations.split_last().is_some_and(|(last, earlier)| earlier.contains(last));
        if !has_recurred || !self.landings.is_empty() {
            return Ok(Classification::Unknown);
        }
        Ok(self.classify_as_a_cycle()?.unwrap_or(Classification::Unknown))
    }

    /// Returns `None` unless the whole pattern has repeated by now. No jump may have been made.
    fn classify_as_a_cycle(&mut self) -> Result<Option<Classification>> {
        let Some(cycle) = self.cycle(Some(self.age()))? else { return Ok(None) };
        // Its period may be longer than its population's, and so than the proof has tried.
        if cycle.since > self.start.generation.saturated()
            && let Some(ash) =
                self.timeline.prove(&mut self.simulation, Effort::for_a_cycle(cycle.period))?
        {
            return Ok(Some(Classification::Settles { lifespan: cycle.since, ash }));
        }
        Ok(Some(Classification::Cycle(cycle)))
    }

    /// Runs the pattern again from its start, until it repeats as a whole.
    fn cycle(&self, generations: Option<u64>) -> Result<Option<Outcome>> {
        let mut copy = Simulation::from_resolved(self.start.clone(), &self.options)?;
        run_until_periodic(&mut copy, generations, u64::MAX, &self.budget.canceller)
    }

    fn growth(&mut self) -> Result<Option<LinearGrowth>> {
        let mut crossing_time = self.crossing_time;
        if let Some(channel) = self.start.universe.channel
            && let Some(bbox) = self.simulation.bbox()?
        {
            // What spreads across a strip will hit the wall, and on a tube it comes round again.
            let whole = self.start.universe.rect();
            let across = match channel.across(1) {
                Point { x: 0, .. } => Rect { y: bbox.y, height: bbox.height, ..whole },
                _ => Rect { x: bbox.x, width: bbox.width, ..whole },
            };
            let (covered, since) = match self.covered {
                Some((covered, since)) if covered.covers(across) => (covered, since),
                Some((covered, _)) => (covered.union(across), self.age()),
                None => (across, 0),
            };
            self.covered = Some((covered, since));
            if covered == whole || since > self.age() / 2 {
                crossing_time =
                    crossing_time.saturating_add(SLOW_SHIP * u64::from(channel.breadth));
            }
        }
        let evidence = (self.age() / 2).max(1024).max(crossing_time);
        Ok(LinearGrowth::at_end_of(&self.populations, evidence))
    }

    /// Whether the population still follows `growth` far in the future, which a sawtooth's does
    /// not. HashLife is used to look ahead. Under a rule or on a grid that HashLife cannot run,
    /// this looks less far.
    pub fn keeps_to(&mut self, growth: &LinearGrowth) -> Result<bool> {
        let here = self.simulation.replayable_from_here()?;
        let hashlife =
            Options { max_memory: self.options.max_memory, ..EngineKind::HashLife.into() };
        let (mut ahead, times_its_age) = match Simulation::from_resolved(here.clone(), &hashlife) {
            Ok(ahead) => (ahead, 256),
            Err(_) => (Simulation::from_resolved(here, &self.options)?, 4),
        };
        let (first, mut periods) = (ahead.generation(), self.age() / growth.period);
        // It goes in stages, since a pattern that stops growing regularly may cost anything to run.
        while periods * growth.period <= times_its_age * self.age() {
            let target = generation_after(first, periods * growth.period)?;
            while ahead.generation() < target {
                if self.budget.canceller.is_cancelled() {
                    return Ok(false);
                }
                ahead.advance(target, SLICE)?;
            }
            if i128::from(ahead.population()?) != growth.population_after(periods) {
                return Ok(false);
            }
            periods *= 2;
        }
        Ok(true)
    }
}

/// Runs `simulation` until all its cells repeat. It gives up once it has advanced by `generations`,
/// if that is given, or once it has taken `steps` steps. Generations that it jumps over do not
/// count as steps.
pub(super) fn run_until_periodic(
    simulation: &mut Simulation,
    generations: Option<u64>,
    steps: u64,
    canceller: &Canceller,
) -> Result<Option<Outcome>> {
    let first = simulation.generation();
    let limit = generations.map(|generations| first.saturating_add(generations));
    let mut driver =
        StopDriver::new(Goal::new(Some(Until::Periodic), limit, false), canceller.clone());
    while !canceller.is_cancelled() {
        let last_step = first.saturating_add(driver.generations_jumped()).saturating_add(steps);
        let target = driver
            .next_meeting()
            .map_or(last_step, |meeting| meeting.saturating_add(1).max(last_step));
        if simulation.generation() >= target {
            driver.goal.limit = Some(simulation.generation());
        }
        if let Some(stop) = driver.advance(simulation, target, SLICE)? {
            return Ok(stop.outcome());
        }
    }
    Ok(None)
}
