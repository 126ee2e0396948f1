//! The public interface of a sweep: it starts the runs, and collects their rows into a report.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::{Duration, Instant};

use super::figure::figure;
use super::means::{GroupMean, Means};
use super::options::{Quantity, SweepOptions};
use super::plan::SweepPlan;
use super::resume::resume;
use super::row::SweepRow;
use super::run_list::RunList;
use super::runner::SweepRunner;
use super::small::PartialRun;
use super::table::SweepTable;
use crate::error::{Error, Result};
use crate::platform::cancel::Canceller;
use crate::platform::destination::is_stream;
use crate::platform::lock::FileLock;
use crate::platform::panics::catch_panic;
use crate::render::plot;
use crate::run::lock_all;
use crate::sharing::{Backlog, GpuThread};

/// Runs every combination of some rules, sizes, synchronies, noises, soups and seeds.
///
/// ```
/// use std::time::Duration;
/// use lifewarp::{Size, Sweep, SweepOptions, Until};
///
/// let mut options = SweepOptions::default();
/// (options.soups, options.seeds, options.sizes) = (vec![0.2, 0.4], vec![0..=9], vec![Size::new(32, 32)?]);
/// (options.until, options.keeps_rows) = (Some(Until::Periodic), true);
/// let mut sweep = Sweep::new(&options)?;
/// while sweep.advance(Duration::from_millis(100)) {}
/// assert_eq!(sweep.finish()?.rows.len(), 20);
/// # Ok::<(), lifewarp::Error>(())
/// ```
pub struct Sweep {
    batches: Receiver<Result<Vec<SweepRow>>>,
    /// The queue of the runner's small grids. It also tells whether a GPU was used, or has failed.
    backlog: Arc<Backlog<Vec<PartialRun>>>,
    _gpu_thread: Option<GpuThread<Vec<PartialRun>>>,
    table: Option<SweepTable>,
    options: SweepOptions,
    plan: Arc<SweepPlan>,
    /// The runs whose rows are still to come, in the order in which they will.
    missing: RunList,
    means: Means,
    report: SweepReport,
    /// The run of each of the report's rows.
    runs_of_rows: Vec<u64>,
    is_over: bool,
    failure: Option<Error>,
    canceller: Canceller,
    _locks: Vec<FileLock>,
}

/// How far a [`Sweep`] has got.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct SweepReport {
    /// The runs that are done.
    pub runs: u64,
    /// The runs that the whole sweep has.
    pub planned: u64,
    /// The runs that were in the CSV file already.
    pub resumed: u64,
    /// The GPU that small grids share, once it has advanced any.
    pub adapter: Option<String>,
    pub(crate) quantity: Quantity,
    pub(crate) means: Vec<GroupMean>,
    /// The runs that no mean includes, because they found no cycle, or ended before their time
    /// average began.
    pub(crate) left_out: u64,
    /// The rows so far, if [`SweepOptions::keeps_rows`] is set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<SweepRow>,
}

impl Sweep {
    /// Checks every start and file, and begins the runs. If the CSV file exists, only the runs
    /// that it lacks are done. A file whose rows are not this sweep's is refused, and left as it is.
    pub fn new(options: &SweepOptions) -> Result<Self> {
        if options.limit.is_none() && options.until.is_none() {
            return Err(Error::input("a sweep needs a limit or a stop condition"));
        }
        let (plan, canceller) = (Arc::new(SweepPlan::new(options)?), Canceller::default());
        let mut means = Means::new(quantity_for(options, &plan)?);
        options.plot.as_deref().map_or(Ok(()), plot::check_path)?;
        let locks = lock_all(options.csv.iter().chain(&options.plot).map(PathBuf::as_path), None)?;
        let mut runner = SweepRunner::new(plan.clone(), options, canceller.clone())?;

        let (mut rows, mut runs_of_rows, mut runs) = (Vec::new(), Vec::new(), 0);
        let table = match options.csv.as_deref() {
            Some(path) if has_content(path) => Some(resume(path, options, &runner, |run, row| {
                runs += 1;
                means.add(plan.group_of(run), &row);
                if options.keeps_rows {
                    runs_of_rows.push(run);
                    rows.push(row);
                }
            })?),
            Some(path) => Some(SweepTable::create(path)?),
            None => None,
        };
        let (planned, quantity) = (plan.runs, means.quantity);
        let missing =
            table.as_ref().map_or(&RunList::default(), |table| &table.runs).missing(planned);
        Ok(Self {
            table,
            backlog: runner.backlog.clone(),
            _gpu_thread: runner.gpu_thread.take(),
            batches: spawn_runner(runner, missing.clone())?,
            options: options.clone(),
            plan,
            missing,
            means,
            report: SweepReport {
                runs,
                planned,
                resumed: runs,
                adapter: None,
                quantity,
                means: Vec::new(),
                left_out: 0,
                rows,
            },
            runs_of_rows,
            is_over: false,
            failure: None,
            canceller,
            _locks: locks,
        })
    }

    /// Ends the sweep from another thread. The rows so far are kept.
    pub fn canceller(&self) -> Canceller {
        self.canceller.clone()
    }

    /// How far it has got.
    pub fn progress(&self) -> &SweepReport {
        &self.report
    }

    /// Returns a message for the user, once, if the GPU has failed and the CPU has taken its place.
    pub fn take_notice(&mut self) -> Option<String> {
        self.backlog.take_notice()
    }

    /// Collects rows for about `slice`, and returns whether there are more to come. After a failure
    /// it returns false, and [`Self::finish`] returns the error.
    pub fn advance(&mut self, slice: Duration) -> bool {
        let called = Instant::now();
        while !self.is_over {
            match self.batches.recv_timeout(slice.saturating_sub(called.elapsed())) {
                Ok(rows) => self.failure = rows.and_then(|rows| self.add_rows(rows)).err(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => self.is_over = true,
            }
            self.is_over |= self.failure.is_some();
            if called.elapsed() >= slice {
                break;
            }
        }
        !self.is_over
    }

    fn add_rows(&mut self, rows: Vec<SweepRow>) -> Result<()> {
        let runs: Vec<u64> = rows.iter().filter_map(|_| self.missing.pop()).collect();
        self.table.as_mut().map_or(Ok(()), |table| table.add(&runs, &rows))?;
        for (&run, row) in runs.iter().zip(&rows) {
            self.means.add(self.plan.group_of(run), row);
        }
        self.report.runs += rows.len() as u64;
        self.report.adapter = self.backlog.adapter();
        if self.options.keeps_rows {
            self.runs_of_rows.extend(runs);
            self.report.rows.extend(rows);
        }
        Ok(())
    }

    /// Stops, and draws the plot if all the runs are done.
    pub fn finish(mut self) -> Result<SweepReport> {
        self.canceller.cancel();
        while self.advance(Duration::from_millis(100)) {}
        let synced = self.table.take().map_or(Ok(()), SweepTable::finish);
        self.failure.take().map_or(synced, Err)?;
        let means = self.means.take();
        if let Some(path) = &self.options.plot
            && self.report.runs == self.report.planned
        {
            figure(&means, self.means.quantity, &self.options, &self.plan).save(path)?;
        }
        let mut rows: Vec<_> = self.runs_of_rows.iter().zip(self.report.rows.drain(..)).collect();
        rows.sort_by_key(|(run, _)| **run);
        let rows = rows.into_iter().map(|(_, row)| row).collect();
        let counted: u64 = means.iter().map(|group| group.runs).sum();
        Ok(SweepReport { left_out: self.report.runs - counted, means, rows, ..self.report.clone() })
    }
}

impl Drop for Sweep {
    fn drop(&mut self) {
        self.canceller.cancel();
    }
}

impl std::fmt::Debug for Sweep {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sweep").field("runs", &self.report.runs).finish_non_exhaustive()
    }
}

/// Whether `path` is a regular file with something in it, which must be resumed or refused.
fn has_content(path: &Path) -> bool {
    !is_stream(path) && path.metadata().is_ok_and(|found| found.len() > 0)
}

/// The column whose means are reported.
fn quantity_for(options: &SweepOptions, plan: &SweepPlan) -> Result<Quantity> {
    let is_finite = plan.blocks().iter().all(|block| block.setup.universe.size().is_some());
    match options.quantity {
        None if options.average_from.is_some() => Ok(Quantity::MeanDensity),
        None => Ok(if is_finite { Quantity::Density } else { Quantity::Population }),
        Some(Quantity::Density) if !is_finite => {
            Err(Error::input("only a finite grid has a density: take the mean of the population"))
        }
        Some(Quantity::Since | Quantity::Period) if options.until.is_none() => {
            Err(Error::input("only a run with a stop condition has a cycle to take the mean of"))
        }
        Some(Quantity::MeanDensity) if options.average_from.is_none() => Err(Error::input(
            "a run has a mean density only if it is given a generation to average from",
        )),
        Some(quantity) => Ok(quantity),
    }
}

/// Starts a thread that does the `runs`, and sends their rows in batches.
fn spawn_runner(runner: SweepRunner, runs: RunList) -> Result<Receiver<Result<Vec<SweepRow>>>> {
    let (sender, batches) = sync_channel(2);
    let work = move || {
        let ran = catch_panic(|| runner.run(runs, |rows| sender.send(Ok(rows)).is_ok()));
        if let Err(error) = ran.unwrap_or_else(|why| Err(Error::failed(why))) {
            let _ = sender.send(Err(error));
        }
    };
    let thread = std::thread::Builder::new().stack_size(8 << 20).spawn(work);
    thread.map(|_| batches).map_err(Error::no_thread)
}
