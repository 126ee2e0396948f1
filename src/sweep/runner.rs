//! Doing a sweep's runs: small grids by the thousand, middling ones side by side, and large ones in turn.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::options::SweepOptions;
use super::plan::SweepPlan;
use super::row::SweepRow;
use crate::engine::{
    EngineKind, HeadStart, Herd, Options, SmallEnding, SmallGrid, SmallWorld, choose_a_herd,
};
use crate::error::{Error, Result};
use crate::life::Point;
use crate::platform::cancel::Canceller;
use crate::platform::cores;
use crate::run::{Limit, Run, RunOptions};
use crate::simulation::{Fate, Outcome, SLICE, Seed, Simulation, Until};

/// Batches grow until one takes this long, so that an interruption loses little.
const BATCH_TIME: Duration = Duration::from_millis(200);
const LARGEST_BATCH: u64 = 4096;
/// A larger grid has work for all the cores, or for a GPU.
const LARGEST_FOR_ONE_CORE: u64 = 1 << 22;

pub(super) struct SweepRunner {
    pub plan: Arc<SweepPlan>,
    each: RunOptions,
    pool: rayon::ThreadPool,
    pub herd: Option<Herd>,
    canceller: Canceller,
}

impl SweepRunner {
    pub fn new(plan: Arc<SweepPlan>, options: &SweepOptions, canceller: Canceller) -> Result<Self> {
        let SweepOptions { limit, until, max_population, .. } = *options;
        let threads = options.engine.threads.map_or_else(cores::allowed, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
        let pool = pool.map_err(Error::no_thread)?;
        let each = RunOptions {
            engine: options.engine.clone(),
            limit,
            until,
            max_population,
            ..RunOptions::default()
        };
        let mut runner = Self { plan, each, pool, herd: None, canceller };

        let (mut cells, runs) = (0.0, runner.plan.runs_in_an_arena());
        for (arena, first) in runner.plan.arenas().iter().zip((0..).step_by(runs as usize)) {
            let area = runner
                .small_world(first)?
                .and(arena.setup.universe.size())
                .map_or(0, |size| size.area());
            cells += area as f64 * runs as f64;
        }
        if cells > 0.0 {
            /// About the life of a small soup.
            const GENERATIONS: u64 = 2000;
            runner.herd =
                choose_a_herd(&options.engine, cells * runner.limit().min(GENERATIONS) as f64)?;
        }
        Ok(runner)
    }

    /// For a run from generation 0.
    fn limit(&self) -> u64 {
        self.each.limit.map_or(u64::MAX, |(Limit::After(last) | Limit::At(last))| last)
    }

    fn small_world(&self, run: u64) -> Result<Option<SmallWorld>> {
        let (setup, RunOptions { engine, until, max_population, .. }) =
            (&self.plan.arena_of(run).setup, &self.each);
        let takes_any_engine = matches!(
            (engine.engine, &engine.adapter),
            (EngineKind::Auto | EngineKind::Gpu, _) | (EngineKind::Cpu, None)
        );
        let needs_populations = *until == Some(Until::Settled) || max_population.is_some();
        if !takes_any_engine || needs_populations || setup.generation != 0 {
            return Ok(None);
        }
        SmallWorld::new(setup.rule, setup.universe, engine)
    }

    /// Gives `deliver` the rows of these runs in order, until it is cancelled or that says to stop.
    pub fn run(
        &self,
        runs: Range<u64>,
        mut deliver: impl FnMut(Vec<SweepRow>) -> bool,
    ) -> Result<()> {
        let (mut next, fewest) = (runs.start, self.pool.current_num_threads() as u64);
        let mut most = fewest;
        while next < runs.end && !self.canceller.is_cancelled() {
            let (world, started) = (self.small_world(next)?, Instant::now());
            let size = self.plan.arena_of(next).setup.universe.size();
            let SweepRow { width, height, .. } = self.plan.blank_row(next);
            let is_large =
                [width, height].map(|side| u64::from(side.unwrap_or(0))).iter().product::<u64>()
                    > LARGEST_FOR_ONE_CORE;
            let herd = self.herd.as_ref().zip(size).filter(|_| world.is_some());
            let count = match herd {
                Some((herd, size)) => herd.capacity(size) as u64,
                None if is_large => 1,
                None => most,
            };
            let batch = self.plan.batch_from(next, count.min(runs.end - next));
            let results = match world {
                Some(world) => self.small_runs(&world, batch.clone())?,
                None if is_large => vec![self.one_run(next, &self.each)],
                None => {
                    let engine =
                        Options { threads: Some(NonZeroUsize::MIN), ..self.each.engine.clone() };
                    let alone = RunOptions { engine, ..self.each.clone() };
                    self.pool.install(|| {
                        batch.clone().into_par_iter().map(|run| self.one_run(run, &alone)).collect()
                    })
                }
            };
            let mut results = results.into_iter().peekable();
            let rows = std::iter::from_fn(|| {
                results.next_if(|result| matches!(result, Ok(Some(_))))?.ok()?
            });
            if !deliver(rows.collect()) {
                break;
            } else if let Some(unfinished) = results.next() {
                return unfinished.map(drop);
            }
            next = batch.end;
            let is_quick = started.elapsed() < BATCH_TIME && batch.end - batch.start == most;
            most = if is_quick { (2 * most).min(LARGEST_BATCH) } else { (most / 2).max(fewest) };
        }
        Ok(())
    }

    /// It gives `None` once it is cancelled.
    fn one_run(&self, number: u64, options: &RunOptions) -> Result<Option<SweepRow>> {
        let mut run = Run::new(&self.plan.start_of(number), options)?;
        while !self.canceller.is_cancelled() && run.advance(SLICE) {}
        if self.canceller.is_cancelled() {
            return Ok(None);
        }
        let (outcome, simulation) = (run.finish()?.outcome, run.simulation());
        let generation = simulation.generation();
        Ok(Some(if simulation.is_worth_a_digest() {
            self.plan.row(number, generation, simulation.census()?, outcome)
        } else {
            let population = simulation.large_population_at(generation)?.unwrap_or_default();
            self.plan.row_without_digest(number, generation, population, outcome)
        }))
    }

    fn small_runs(
        &self,
        world: &SmallWorld,
        runs: Range<u64>,
    ) -> Result<Vec<Result<Option<SweepRow>>>> {
        let origin_of = |run: u64| {
            let setup = self.plan.start_of(run).resolve()?;
            Ok(world.grid_of(&match setup.seed {
                Seed::Soup { soup, rect } => soup.cells(rect),
                _ => Simulation::from_setup(setup, &EngineKind::Cpu.into())?.cells()?,
            }))
        };
        let origins: Vec<SmallGrid> = self
            .pool
            .install(|| runs.clone().into_par_iter().map(origin_of).collect::<Result<_>>())?;
        let mut ahead: Vec<_> =
            origins.iter().map(|grid| HeadStart { grid: grid.clone(), generation: 0 }).collect();
        if let Some(herd) = &self.herd {
            herd.run_ahead(world, &mut ahead, self.limit(), &self.canceller)?;
        }
        let finish = |(index, ahead): (usize, HeadStart)| {
            Ok(self.small_run(world, runs.start + index as u64, &origins[index], ahead))
        };
        Ok(self
            .pool
            .install(|| ahead.into_par_iter().with_max_len(4).enumerate().map(finish).collect()))
    }

    /// It ends where `Run` would.
    fn small_run(
        &self,
        world: &SmallWorld,
        run: u64,
        origin: &SmallGrid,
        ahead: HeadStart,
    ) -> Option<SweepRow> {
        let limit = self.limit();
        let longest_period = match (self.each.until, self.each.limit) {
            (None, _) => 0,
            (Some(Until::Still), Some(_)) => 1,
            (Some(_), _) => limit.max(1),
        };
        let (first, period) =
            match world.run(origin, ahead, limit, longest_period, &self.canceller)? {
                SmallEnding::AtTheLimit(grid) => {
                    return Some(self.plan.row(run, limit, world.cells_of(&grid).census(), None));
                }
                SmallEnding::Cycle { first, period } => (first, period),
            };
        let (census, since) = (world.cells_of(&first.grid).census(), first.generation);
        let (fate, closing) = match (census.population, period) {
            (0, _) => (Fate::Extinct, since),
            (_, 1) => (Fate::Still, since + 1),
            _ => (Fate::Periodic, since + period),
        };
        if period <= longest_period && closing <= limit {
            let outcome = Outcome { fate, since, period, displacement: Point::default() };
            return Some(self.plan.row(run, closing, census, Some(outcome)));
        }
        let last = world.after(&first.grid, (limit - since) % period, &self.canceller)?;
        Some(self.plan.row(run, limit, world.cells_of(&last).census(), None))
    }
}
