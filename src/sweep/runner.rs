//! Does a sweep's runs, in one of three ways, depending on the grid's size:
//!
//! - A small grid fits in a few vectors, and needs no engine. Thousands are run in a batch, and on a
//!   GPU they share dispatches.
//! - Medium grids get an ordinary [`Run`] each, and one core each.
//! - Large grids are run one at a time, each on all the cores or on a GPU.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::options::SweepOptions;
use super::plan::SweepPlan;
use super::row::SweepRow;
use super::small::{Ending, GpuGridBatch, GridStepper, SmallGrid, Snapshot};
use crate::engine::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::life::Point;
use crate::platform::cancel::Canceller;
use crate::platform::cores;
use crate::run::{Limit, Run, RunOptions};
use crate::simulation::{Fate, InitialCells, Outcome, SLICE, Simulation, Start, Until};

/// Batches grow until one takes this long, so that an interruption loses little.
const BATCH_TIME: Duration = Duration::from_millis(200);
const MAX_BATCH_RUNS: u64 = 4096;
/// A larger grid has enough work for all the cores, or for a GPU.
const MAX_CELLS_FOR_ONE_CORE: u64 = 1 << 22;

pub(super) struct SweepRunner {
    pub plan: Arc<SweepPlan>,
    /// The options of every run.
    run_options: RunOptions,
    pool: rayon::ThreadPool,
    /// The GPU that small grids share, if they are worth one.
    pub gpu: Option<GpuGridBatch>,
    canceller: Canceller,
}

impl SweepRunner {
    pub fn new(plan: Arc<SweepPlan>, options: &SweepOptions, canceller: Canceller) -> Result<Self> {
        let SweepOptions { limit, until, max_population, .. } = *options;
        let threads = options.engine.threads.map_or_else(cores::allowed, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
        let pool = pool.map_err(Error::no_thread)?;
        let run_options = RunOptions {
            engine: options.engine.clone(),
            limit,
            until,
            max_population,
            ..RunOptions::default()
        };
        let mut runner = Self { plan, run_options, pool, gpu: None, canceller };

        let (mut cells, runs) = (0.0, runner.plan.runs_per_block());
        for (block, first) in runner.plan.blocks().iter().zip((0..).step_by(runs as usize)) {
            let area = runner
                .small_stepper(first)?
                .and(block.setup.universe.size())
                .map_or(0, |size| size.area());
            cells += area as f64 * runs as f64;
        }
        if cells > 0.0 {
            /// Roughly how long a small soup takes to settle.
            const GENERATIONS: u64 = 2000;
            runner.gpu = GpuGridBatch::choose(
                &options.engine,
                threads,
                cells * runner.limit().min(GENERATIONS) as f64,
            )?;
        }
        Ok(runner)
    }

    /// The last generation of a run that starts at generation 0.
    fn limit(&self) -> u64 {
        self.run_options.limit.map_or(u64::MAX, |(Limit::After(last) | Limit::At(last))| last)
    }

    /// Returns `None` if this run needs an ordinary engine.
    fn small_stepper(&self, run: u64) -> Result<Option<GridStepper>> {
        let (setup, RunOptions { engine, until, max_population, .. }) =
            (&self.plan.block_of(run).setup, &self.run_options);
        let takes_any_engine = matches!(
            (engine.engine, &engine.adapter),
            (EngineKind::Auto | EngineKind::Gpu, _) | (EngineKind::Cpu, None)
        );
        let needs_populations = *until == Some(Until::Settled) || max_population.is_some();
        if !takes_any_engine || needs_populations || setup.generation != 0 {
            return Ok(None);
        }
        GridStepper::new(setup.rule, setup.universe, engine)
    }

    /// Passes the rows of `runs` to `deliver`, in order and in batches.
    /// Stops early if the sweep is cancelled, or if `deliver` returns false.
    pub fn run(
        &self,
        runs: Range<u64>,
        mut deliver: impl FnMut(Vec<SweepRow>) -> bool,
    ) -> Result<()> {
        let (mut next, fewest) = (runs.start, self.pool.current_num_threads() as u64);
        let mut most = fewest;
        while next < runs.end && !self.canceller.is_cancelled() {
            let (stepper, started) = (self.small_stepper(next)?, Instant::now());
            let size = self.plan.block_of(next).setup.universe.size();
            let SweepRow { width, height, .. } = self.plan.blank_row(next);
            let is_large =
                [width, height].map(|side| u64::from(side.unwrap_or(0))).iter().product::<u64>()
                    > MAX_CELLS_FOR_ONE_CORE;
            let gpu = self.gpu.as_ref().zip(size).filter(|_| stepper.is_some());
            let count = match gpu {
                Some((gpu, size)) => gpu.capacity(size) as u64,
                None if is_large => 1,
                None => most,
            };
            let batch = self.plan.batch_from(next, count.min(runs.end - next));
            let results = match stepper {
                Some(stepper) => self.small_runs(&stepper, batch.clone())?,
                None if is_large => vec![self.one_run(next, &self.run_options)],
                None => {
                    let engine = Options {
                        threads: Some(NonZeroUsize::MIN),
                        ..self.run_options.engine.clone()
                    };
                    let alone = RunOptions { engine, ..self.run_options.clone() };
                    self.pool.install(|| {
                        batch.clone().into_par_iter().map(|run| self.one_run(run, &alone)).collect()
                    })
                }
            };
            // Only the rows before the first run that failed or was cancelled are delivered.
            let (mut rows, mut unfinished) = (Vec::new(), None);
            for result in results {
                match result {
                    Ok(Some(row)) => rows.push(row),
                    other => {
                        unfinished = Some(other);
                        break;
                    }
                }
            }
            if !deliver(rows) {
                break;
            } else if let Some(unfinished) = unfinished {
                return unfinished.map(drop);
            }
            next = batch.end;
            let is_quick = started.elapsed() < BATCH_TIME && batch.end - batch.start == most;
            most = if is_quick { (2 * most).min(MAX_BATCH_RUNS) } else { (most / 2).max(fewest) };
        }
        Ok(())
    }

    /// Returns `None` if the sweep is cancelled.
    fn one_run(&self, number: u64, options: &RunOptions) -> Result<Option<SweepRow>> {
        self.run_from(number, &self.plan.start_of(number), options, None)
    }

    /// Runs `start` to `generation` with no stop condition, as a variation of the run `number`.
    /// Returns `None` if that takes longer than `patience`.
    pub fn run_to(
        &self,
        number: u64,
        start: &Start,
        generation: u64,
        patience: Option<Duration>,
    ) -> Result<Option<SweepRow>> {
        // The engine that was asked for may not run this start's topology.
        let Options { threads, max_memory, .. } = self.run_options.engine;
        let engine = Options { threads, max_memory, ..Options::default() };
        let limit = Some(Limit::At(generation));
        let options = RunOptions { engine, limit, ..RunOptions::default() };
        self.run_from(number, start, &options, patience)
    }

    fn run_from(
        &self,
        number: u64,
        start: &Start,
        options: &RunOptions,
        patience: Option<Duration>,
    ) -> Result<Option<SweepRow>> {
        let (mut run, started) = (Run::new(start, options)?, Instant::now());
        loop {
            if self.canceller.is_cancelled() || patience.is_some_and(|it| started.elapsed() > it) {
                return Ok(None);
            } else if !run.advance(SLICE) {
                break;
            }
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

    /// Runs a batch of small grids. A GPU takes each close to its cycle, and the CPU finishes it.
    fn small_runs(
        &self,
        stepper: &GridStepper,
        runs: Range<u64>,
    ) -> Result<Vec<Result<Option<SweepRow>>>> {
        let origin_of = |run: u64| {
            let setup = self.plan.start_of(run).resolve()?;
            Ok(stepper.grid_of(&match setup.cells {
                InitialCells::Soup { soup, rect } => soup.cells(rect),
                _ => Simulation::from_resolved(setup, &EngineKind::Cpu.into())?.cells()?,
            }))
        };
        let origins: Vec<SmallGrid> = self
            .pool
            .install(|| runs.clone().into_par_iter().map(origin_of).collect::<Result<_>>())?;
        let mut ahead: Vec<_> =
            origins.iter().map(|grid| Snapshot { grid: grid.clone(), generation: 0 }).collect();
        if let Some(gpu) = &self.gpu {
            gpu.run_ahead(stepper, &mut ahead, self.limit(), &self.canceller)?;
        }
        let finish = |(index, ahead): (usize, Snapshot)| {
            Ok(self.small_run(stepper, runs.start + index as u64, &origins[index], ahead))
        };
        Ok(self
            .pool
            .install(|| ahead.into_par_iter().with_max_len(4).enumerate().map(finish).collect()))
    }

    /// Finishes a small grid's run on the CPU, at the same generation at which a [`Run`] would end.
    fn small_run(
        &self,
        stepper: &GridStepper,
        run: u64,
        origin: &SmallGrid,
        ahead: Snapshot,
    ) -> Option<SweepRow> {
        let limit = self.limit();
        let longest_period = match (self.run_options.until, self.run_options.limit) {
            (None, _) => 0,
            (Some(Until::Still), Some(_)) => 1,
            (Some(_), _) => limit.max(1),
        };
        let (first, period) =
            match stepper.run(origin, ahead, limit, longest_period, &self.canceller)? {
                Ending::AtLimit(grid) => {
                    return Some(self.plan.row(run, limit, stepper.cells_of(&grid).census(), None));
                }
                Ending::Cycle { first, period } => (first, period),
            };
        let (census, since) = (stepper.cells_of(&first.grid).census(), first.generation);
        let (fate, closing) = match (census.population, period) {
            (0, _) => (Fate::Extinct, since),
            (_, 1) => (Fate::Still, since + 1),
            _ => (Fate::Periodic, since + period),
        };
        if period <= longest_period && closing <= limit {
            let outcome = Outcome { fate, since, period, displacement: Point::default() };
            return Some(self.plan.row(run, closing, census, Some(outcome)));
        }
        let last = stepper.after(&first.grid, (limit - since) % period, &self.canceller)?;
        Some(self.plan.row(run, limit, stepper.cells_of(&last).census(), None))
    }
}
