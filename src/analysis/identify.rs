//! [`identify`]: runs a pattern, and turns what becomes of it into an [`Identity`].

use std::sync::Arc;

use super::analyser::{Analyser, Budget, Classification, run_until_periodic};
use super::identity::{Identity, Kind};
use super::pieces::count_in_pieces;
use super::statistics::describe;
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::life::rule::BlockTable;
use crate::life::{Point, Universe};
use crate::objects::{Classifier, ObjectCounts, table_of};
use crate::platform::cancel::Canceller;
use crate::settling::{Ash, Effort};
use crate::simulation::stop::{LifespanFinder, Timeline};
use crate::simulation::unmarked::{BOUNDARY, Unmarked};
use crate::simulation::{Fate, InitialCells, Outcome, ResolvedStart, Simulation, Start};

/// The generations that are stepped by default.
const STEPS: u64 = 1_000_000;
/// By default, it gives up once the populations of all the stepped generations add up to this.
const WORK: u64 = 2_000_000_000;
/// Each generation's population is kept, which then takes 800 MB.
const MOST_GENERATIONS: u64 = 100_000_000;

/// How [`identify`] goes about it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct IdentifyOptions {
    /// What runs the pattern.
    pub engine: Options,
    /// The generations after which it gives up, at most 10⁸. By default that is a million, or sooner
    /// once the populations of a pattern that grows add up to 2·10⁹. A long wait for a collision
    /// is jumped over, and does not count toward the default.
    pub limit: Option<u64>,
    /// Makes it give up at once.
    pub canceller: Canceller,
}

/// Runs a pattern until it is clear what it is.
///
/// ```
/// use lifewarp::{Kind, Pattern, Start, identify};
///
/// let acorn = identify(&Start::pattern(Pattern::named("acorn")?), &Default::default())?;
/// assert_eq!((acorn.kind, acorn.lifespan), (Kind::Settles, Some(5206)));
/// assert_eq!(acorn.objects.unwrap()["xq4_153"], 13);
/// # Ok::<(), lifewarp::Error>(())
/// ```
pub fn identify(start: &Start, options: &IdentifyOptions) -> Result<Identity> {
    run_job(start.resolve()?, options, false).map(|job| job.identity)
}

/// Like [`identify`], but also returns the ash, which knows where each object lies. There is ash
/// only if the pattern settles into objects and is not too large.
pub(crate) fn identify_with_ash(
    start: ResolvedStart,
    options: &IdentifyOptions,
) -> Result<(Identity, Option<Arc<Ash>>)> {
    run_job(start, options, true).map(|job| (job.identity, job.ash))
}

fn run_job(start: ResolvedStart, options: &IdentifyOptions, wants_ash: bool) -> Result<Job<'_>> {
    crate::simulation::check_can_repeat(start.rule)?;
    if options.limit > Some(MOST_GENERATIONS) {
        return Err(Error::input(
            "a pattern can be followed for at most 1e8 generations: give a lower limit",
        ));
    }
    let mut simulation = Simulation::from_resolved(start.clone(), &options.engine)?;
    let population = simulation.population()?;
    let identity =
        Identity { population, live: population, rule: start.rule, ..Identity::default() };
    let table = table_of(start.rule);
    let mut job =
        Job { identity, table, has_boundary: false, wants_ash, ash: None, start, options };
    if job.start.rule.has_history_states() {
        let Unmarked { start, has_boundary } = Unmarked::of(&job.start, &options.engine)?;
        simulation = Simulation::from_resolved(start.clone(), &options.engine)?;
        job.identity.live = live_cells(&mut simulation, has_boundary)?;
        job.table = table_of(job.start.rule_pair().first().without_marks());
        (job.start, job.has_boundary) = (start, has_boundary);
    }
    let on_its_own_grid = job.start.clone();
    if job.start.universe.size().is_some() {
        job.on_a_finite_grid(simulation)?;
    } else {
        drop(simulation);
        job.in_endless_space()?;
    }
    // What repeats as a whole may still consist of many objects.
    if wants_ash
        && matches!(job.identity.kind, Kind::StillLife | Kind::Oscillator | Kind::Spaceship)
    {
        // Naming the pattern may have moved it to the infinite plane.
        job.start = on_its_own_grid;
        job.keep_ash(&mut job.start_again()?, job.identity.period.unwrap_or(1))?;
    }
    Ok(job)
}

fn live_cells(simulation: &mut Simulation, has_boundary: bool) -> Result<u64> {
    if !has_boundary {
        return simulation.population();
    }
    Ok(simulation.cells()?.iter().filter(|&(_, state)| state == 1).count() as u64)
}

struct Job<'a> {
    /// What has been found so far.
    identity: Identity,
    /// The pattern, with no marks.
    start: ResolvedStart,
    /// The rule's table, if its objects have apgcodes.
    table: Option<&'static BlockTable>,
    /// Whether it has cells in the state [`BOUNDARY`], which are not live.
    has_boundary: bool,
    /// Whether `ash` should be worked out even where the identity does not need it.
    wants_ash: bool,
    ash: Option<Arc<Ash>>,
    options: &'a IdentifyOptions,
}

impl Job<'_> {
    fn start_again(&self) -> Result<Simulation> {
        Simulation::from_resolved(self.start.clone(), &self.options.engine)
    }

    fn in_endless_space(&mut self) -> Result<()> {
        let IdentifyOptions { engine, limit, canceller } = self.options;
        let work = WORK.max(self.identity.live.saturating_mul(Budget::WORK_FOR_A_CELL));
        let budget = Budget {
            steps: limit.unwrap_or(STEPS),
            generations: limit.unwrap_or(u64::MAX),
            work: if limit.is_some() { u64::MAX } else { work },
            canceller: canceller.clone(),
        };
        let mut analyser = Analyser::new(self.start.clone(), engine, &budget)?;
        let mut found = analyser.run(true)?;
        while let Classification::Grows(growth) = &found
            && !analyser.keeps_to(growth)?
        {
            found = analyser.run(true)?;
        }
        if matches!(found, Classification::Unknown) && limit.is_some() {
            found = analyser.look_for_a_late_cycle()?;
        }
        let last = analyser.generation();
        drop(analyser);
        match found {
            Classification::Cycle(cycle) if cycle.since == self.start.generation.saturated() => {
                self.note_cycle_from_the_start(&mut self.start_again()?, cycle)?;
            }
            Classification::Cycle(cycle) => {
                self.note_end(Kind::Settles, cycle.since);
                self.identity.period = Some(cycle.period);
            }
            Classification::Settles { lifespan, ash } => self.note_ash(&ash, lifespan)?,
            Classification::Dies { lifespan } => self.note_end(Kind::Extinct, lifespan),
            Classification::Grows(growth) => {
                let identity = &mut self.identity;
                (identity.kind, identity.period) = (Kind::Growth, Some(growth.period));
                (identity.growth, identity.growth_varies) = (Some(growth.gain()), growth.varies());
                if self.table.is_some() && !self.has_boundary {
                    identity.set_apgcode(growth.code());
                }
            }
            Classification::Unknown => self.identity.given_up_at = Some(last),
        }
        Ok(())
    }

    fn on_a_finite_grid(&mut self, mut simulation: Simulation) -> Result<()> {
        const MOST_CELLS_OF_A_SHIP: u64 = 1000;
        let IdentifyOptions { limit, canceller, .. } = self.options;
        // A lone ship may take very long to come back round a torus, and need not be waited for.
        if self.identity.live <= MOST_CELLS_OF_A_SHIP
            && self.prove_and_try_on_the_plane(&mut simulation, Effort::without_a_hint(256))?
        {
            return Ok(());
        }
        let steps = limit.unwrap_or(STEPS);
        let Some(cycle) = run_until_periodic(&mut simulation, *limit, steps, canceller)? else {
            return self.with_no_cycle(simulation);
        };
        if cycle.fate == Fate::Extinct || live_cells(&mut simulation, self.has_boundary)? == 0 {
            self.note_end(Kind::Extinct, cycle.since);
        } else if cycle.since == self.start.generation.saturated() {
            self.note_cycle_from_the_start(&mut simulation, cycle)?;
        } else {
            self.note_end(Kind::Settles, cycle.since);
            if let Some(table) = self.table.filter(|_| !self.start.universe.is_twisted()) {
                let classifier = &mut Classifier::new(table);
                self.identity.objects =
                    count_in_pieces(&mut simulation, cycle.period, classifier, canceller)?;
            }
            if self.identity.objects.is_none() {
                self.identity.period = Some(cycle.period);
            } else if self.wants_ash {
                self.keep_ash(&mut simulation, cycle.period)?;
            }
        }
        Ok(())
    }

    /// Splits the cells of `simulation` into objects, and keeps those as `self.ash`. The cells must
    /// repeat with this `period`. Does nothing if there are too many of them.
    fn keep_ash(&mut self, simulation: &mut Simulation, period: u64) -> Result<()> {
        const MOST_CELLS: u64 = 2_000_000;
        if simulation.population()? <= MOST_CELLS {
            let mut timeline = Timeline::new(self.start.clone(), self.options.canceller.clone());
            self.ash = timeline.prove(simulation, Effort::for_a_cycle(period))?;
        }
        Ok(())
    }

    /// Handles a finite grid on which no cycle was found. It may still have settled, since ships
    /// can fly round a large torus for far longer than the limit with nothing in their way.
    fn with_no_cycle(&mut self, mut simulation: Simulation) -> Result<()> {
        let (now, canceller) = (simulation.generation(), &self.options.canceller);
        let mut timeline = Timeline::new(self.start.clone(), canceller.clone());
        let effort = Effort::without_a_hint(now - self.start.generation.saturated());
        let ash = timeline.prove(&mut simulation, effort)?;
        if let Some(ash) = ash.filter(|ash| ash.meeting().is_none())
            && let Some(lifespan) = LifespanFinder::new(ash.clone(), &timeline, std::iter::empty())
                .find(&mut timeline, &mut simulation, canceller)?
        {
            return self.note_ash(&ash, lifespan);
        }
        self.identity.given_up_at = Some(now);
        Ok(())
    }

    /// Notes that it settled or died out at this generation.
    fn note_end(&mut self, kind: Kind, generation: u64) {
        // A start that was saved in the middle of a run does not say when that happened.
        let is_known = generation > self.start.generation.saturated() || generation == 0;
        self.identity.kind = kind;
        self.identity.lifespan = is_known.then_some(generation);
        self.identity.first_generation = self.start.generation.saturated();
        self.identity.objects = (kind == Kind::Extinct).then(ObjectCounts::new);
    }

    /// The pattern is `ash` from generation `lifespan` on, and nothing in that will meet.
    fn note_ash(&mut self, ash: &Arc<Ash>, lifespan: u64) -> Result<()> {
        if self.has_boundary && ash.cells_at(lifespan).iter().all(|(_, state)| state == BOUNDARY) {
            self.note_end(Kind::Extinct, lifespan);
            return Ok(());
        }
        if lifespan == self.start.generation.saturated() {
            if self.start.universe != Universe::INFINITE && self.try_on_the_plane(ash)? {
                return Ok(());
            } else if let Some(displacement) = ash.displacement(None)
                && (self.start.universe.size().is_none() || displacement == Point::default())
            {
                let (since, period) = (lifespan, ash.period());
                let cycle = Outcome { fate: Fate::Periodic, since, period, displacement };
                return self.describe(&mut self.start_again()?, cycle);
            }
        }
        self.note_end(Kind::Settles, lifespan);
        self.ash = Some(ash.clone());
        match self.table.filter(|_| !self.start.universe.is_twisted()) {
            Some(table) => self.identity.objects = Some(ash.objects(&mut Classifier::new(table))),
            None => self.identity.period = Some(ash.period()),
        }
        Ok(())
    }

    /// `simulation` is a whole number of periods after its start.
    fn note_cycle_from_the_start(
        &mut self,
        simulation: &mut Simulation,
        cycle: Outcome,
    ) -> Result<()> {
        /// A larger pattern is not tried on the plane.
        const MOST_CELLS: u64 = 100_000;
        if self.start.universe != Universe::INFINITE
            && self.identity.live <= MOST_CELLS
            && self.prove_and_try_on_the_plane(simulation, Effort::for_a_cycle(cycle.period))?
        {
            return Ok(());
        }
        self.describe(simulation, cycle)
    }

    /// [`Self::try_on_the_plane`] for the current cells of `simulation`, if they can be proved to be ash.
    fn prove_and_try_on_the_plane(
        &mut self,
        simulation: &mut Simulation,
        effort: Effort,
    ) -> Result<bool> {
        let mut timeline = Timeline::new(self.start.clone(), self.options.canceller.clone());
        match timeline.prove(simulation, effort)? {
            Some(ash) => self.try_on_the_plane(&ash),
            None => Ok(false),
        }
    }

    /// Identifies the pattern on the infinite plane, if it does the same there, and says whether it
    /// did. So a glider is a spaceship, though on a torus it comes back to where it was.
    fn try_on_the_plane(&mut self, ash: &Ash) -> Result<bool> {
        let Some((cells, displacement)) = ash.as_one_object() else {
            return Ok(false);
        };
        let (since, period) = (ash.generation(), ash.period());
        let (cells, generation) = (InitialCells::list(cells), since.into());
        self.start =
            ResolvedStart { universe: Universe::INFINITE, cells, generation, ..self.start.clone() };
        let cycle = Outcome { fate: Fate::Periodic, since, period, displacement };
        self.describe(&mut self.start_again()?, cycle).map(|()| true)
    }

    fn describe(&mut self, simulation: &mut Simulation, cycle: Outcome) -> Result<()> {
        // What needs a wall or a boundary cell to repeat has no apgcode.
        let is_alone = self.start.universe == Universe::INFINITE && !self.has_boundary;
        let (table, canceller) = (self.table.filter(|_| is_alone), &self.options.canceller);
        describe(&mut self.identity, simulation, cycle, table, canceller)
    }
}
