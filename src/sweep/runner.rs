//! Does a sweep's runs, in one of three ways, depending on the grid's size:
//!
//! - A small grid fits in a few vectors, and needs no engine. The cores take such runs from a
//!   [`Backlog`] in batches, and a GPU borrows thousands at a time from it.
//! - Medium grids get an ordinary [`Run`] each, and one core each.
//! - Large grids are run one at a time, each on all the cores or on a GPU.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::options::SweepOptions;
use super::plan::SweepPlan;
use super::row::SweepRow;
use super::run_list::RunList;
use super::small::{GpuFeeder, PartialRun, SmallRuns};
use crate::engine::Options;
use crate::error::{Error, Result};
use crate::platform::cancel::Canceller;
use crate::platform::cores;
use crate::run::{Limit, Run, RunOptions, Summary};
use crate::sharing::{Backlog, GpuThread, Job, JobSize, start_gpu};
use crate::simulation::{SLICE, Start};

/// Batches grow until one takes this long, so that an interruption loses little.
const BATCH_TIME: Duration = Duration::from_millis(200);
const MAX_BATCH_RUNS: u64 = 4096;
/// A larger grid has enough work for all the cores, or for a GPU.
const MAX_CELLS_FOR_ONE_CORE: u64 = 1 << 22;
/// No run is begun that is this far past the first missing row, since its row would have to wait.
const MAX_RUNS_AHEAD: u64 = 1 << 17;
/// The GPU's batches that may wait for the cores to finish them.
const MAX_WAITING_OUTPUTS: usize = 2;

/// The results of some runs that are consecutive in a `RunList`. `None` means that the sweep was
/// cancelled.
type Results = Vec<Result<Option<SweepRow>>>;

pub(super) struct SweepRunner {
    pub plan: Arc<SweepPlan>,
    /// The options of every run.
    run_options: RunOptions,
    pool: rayon::ThreadPool,
    small: SmallRuns,
    /// The small grids that are next.
    pub backlog: Arc<Backlog<Vec<PartialRun>>>,
    canceller: Canceller,
    pub gpu_thread: Option<GpuThread<Vec<PartialRun>>>,
}

impl SweepRunner {
    pub fn new(plan: Arc<SweepPlan>, options: &SweepOptions, canceller: Canceller) -> Result<Self> {
        let SweepOptions { limit, until, max_population, average_from, .. } = *options;
        let threads = options.engine.threads.map_or_else(cores::allowed, usize::from);
        let pool = thread_pool(threads)?;
        let run_options = RunOptions {
            engine: options.engine.clone(),
            limit,
            until,
            max_population,
            average_from,
            ..RunOptions::default()
        };
        let small = SmallRuns::new(plan.clone(), options, canceller.clone());
        let backlog = Arc::new(Backlog::new(MAX_WAITING_OUTPUTS));
        let mut gpu_thread = None;
        if let Some(core_seconds) = small.core_seconds()? {
            let (size, small) = (JobSize { core_seconds, threads, rank_on_host: 0 }, small.clone());
            // The feeder has its own threads, since the others may be busy with a long batch.
            let prepare = move |gpu| GpuFeeder::new(gpu, small, thread_pool(threads)?);
            gpu_thread = start_gpu(&backlog, &options.engine, &size, prepare)?;
        }
        Ok(Self { plan, run_options, pool, small, backlog, canceller, gpu_thread })
    }

    /// Passes the rows of the `missing` runs, which must be in order, to `deliver` in batches.
    /// Stops early if the sweep is cancelled, or if `deliver` returns false.
    pub fn run(
        &self,
        mut missing: RunList,
        mut deliver: impl FnMut(Vec<SweepRow>) -> bool,
    ) -> Result<()> {
        self.backlog.clear();
        // The missing runs that have not been considered for the backlog, and the number that have.
        let (mut unlisted, mut listed) = (missing.clone(), 0);
        // Results that wait for earlier ones, by their first run.
        let mut waiting: BTreeMap<u64, Results> = BTreeMap::new();
        let fewest = self.pool.current_num_threads() as u64;
        let mut most = fewest;
        while let Some(next) = missing.first().filter(|_| !self.canceller.is_cancelled()) {
            while let Some(runs) = unlisted.pop_consecutive(MAX_RUNS_AHEAD - listed) {
                listed += runs.end - runs.start;
                self.list_small_runs(runs)?;
            }

            let started = Instant::now();
            if let Some((first, results)) = self.run_batch(next, &missing, most)? {
                let is_quick = started.elapsed() < BATCH_TIME && results.len() as u64 >= most;
                most =
                    if is_quick { (2 * most).min(MAX_BATCH_RUNS) } else { (most / 2).max(fewest) };
                waiting.insert(first, results);
            }
            while let Some(results) = missing.first().and_then(|next| waiting.remove(&next)) {
                for _ in &results {
                    missing.pop();
                }
                listed -= results.len() as u64;
                if !deliver_finished(results, &mut deliver)? {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Adds those of `runs` that are small grids to the backlog.
    fn list_small_runs(&self, mut runs: Range<u64>) -> Result<()> {
        while !runs.is_empty() {
            let block = self.plan.batch_from(runs.start, runs.end - runs.start);
            runs.start = block.end;
            if self.small.stepper(block.start)?.is_some() {
                self.backlog.add(block);
            }
        }
        Ok(())
    }

    /// Does about `most` of the `missing` runs, which begin with `first`. Returns the number of the
    /// first run that it did, and the results. Returns `None` if there is nothing to do but wait
    /// for the GPU.
    fn run_batch(
        &self,
        first: u64,
        missing: &RunList,
        most: u64,
    ) -> Result<Option<(u64, Results)>> {
        if self.small.stepper(first)?.is_some() {
            let in_one_block = |first| self.plan.batch_from(first, most).end - first;
            let job = self.backlog.take(Duration::from_millis(50), in_one_block);
            return job.map(|job| self.run_small(job)).transpose();
        }
        if self.is_large(first) {
            return Ok(Some((first, vec![self.one_run(first, &self.run_options)])));
        }
        let engine =
            Options { threads: Some(NonZeroUsize::MIN), ..self.run_options.engine.clone() };
        let alone = RunOptions { engine, ..self.run_options.clone() };
        let is_medium =
            |&run: &u64| !self.is_large(run) && matches!(self.small.stepper(run), Ok(None));
        let runs: Vec<u64> = missing.iter().take(most as usize).take_while(is_medium).collect();
        let results = runs.into_par_iter().with_max_len(1).map(|run| self.one_run(run, &alone));
        Ok(Some((first, self.pool.install(|| results.collect()))))
    }

    fn is_large(&self, run: u64) -> bool {
        let SweepRow { width, height, .. } = self.plan.blank_row(run);
        u64::from(width.unwrap_or(0)) * u64::from(height.unwrap_or(0)) > MAX_CELLS_FOR_ONE_CORE
    }

    /// Finishes some small grids, from where the GPU left them or else from their starts.
    fn run_small(&self, job: Job<Vec<PartialRun>>) -> Result<(u64, Results)> {
        let (runs, partial_runs) = match job {
            Job::Finish(runs, output) if self.backlog.accept_output() => (runs, output),
            Job::Finish(runs, _) | Job::Whole(runs) => (runs, Vec::new()),
        };
        // The GPU's output ends with the last of the runs.
        let count = (runs.end - runs.start) as usize;
        let mut starts: Vec<_> = partial_runs.into_iter().rev().map(Some).collect();
        starts.resize_with(count, || None);
        starts.reverse();

        let stepper = self.small.listed_stepper(runs.start)?;
        let finish = |(index, start): (usize, Option<PartialRun>)| {
            let run = runs.start + index as u64;
            let start = start.map_or_else(|| self.small.start(&stepper, run), Ok)?;
            Ok(self.small.finish(&stepper, run, start, &self.backlog.meter))
        };
        let each = starts.into_par_iter().with_max_len(4).enumerate();
        Ok((runs.start, self.pool.install(|| each.map(finish).collect())))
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
        let (Summary { outcome, mean_density, .. }, simulation) = (run.finish()?, run.simulation());
        let generation = simulation.generation();
        let row = if simulation.is_worth_a_digest() {
            self.plan.row(number, generation, simulation.census()?, outcome)
        } else {
            let population = simulation.large_population_at(generation)?.unwrap_or_default();
            self.plan.row_without_digest(number, generation, population, outcome)
        };
        Ok(Some(SweepRow { mean_density, ..row }))
    }
}

fn thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20);
    builder.build().map_err(Error::no_thread)
}

/// Delivers the rows before the first run that failed or was cancelled. Returns whether the sweep
/// goes on.
fn deliver_finished(results: Results, deliver: impl FnOnce(Vec<SweepRow>) -> bool) -> Result<bool> {
    let mut rows = Vec::with_capacity(results.len());
    for result in results {
        match result {
            Ok(Some(row)) => rows.push(row),
            Ok(None) | Err(_) => {
                let is_wanted = deliver(rows);
                return if is_wanted { result.map(|_| false) } else { Ok(false) };
            }
        }
    }
    Ok(deliver(rows))
}
