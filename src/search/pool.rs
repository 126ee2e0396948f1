//! The threads of one process, and its GPU if it has one.
//!
//! Soups wait in a [`Backlog`]. Each worker takes a batch from it and runs that on the CPU, or names
//! and adds up the objects of a batch that the GPU has run.

use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use super::feeder::{GpuFeeder, GpuFigures};
use super::gpu::{BatchOutput, WorkCounts};
use super::haul::BatchResult;
use super::shared::Shared;
use super::worker::{CPU_BATCH, Worker};
use crate::engine::{Cluster, EngineKind};
use crate::error::{Error, Result};
use crate::platform::panics::catch_panic;
use crate::platform::task::STACK_BYTES;
use crate::sharing::{Backlog, GpuThread, Job, JobSize, start_gpu};

/// Roughly a core's rate under Life.
const SOUPS_PER_CORE_SECOND: f64 = 20_000.0;
/// The GPU's batches that may wait for a worker. One submission to a large GPU completes dozens.
const MAX_WAITING_OUTPUTS: usize = 256;

/// Something that searches soups: this process's pool, or another rank's.
pub(super) trait Backend: Send {
    /// How many more soups it needs in order to stay busy.
    fn wanted(&self) -> u64;
    fn submit(&mut self, soups: Range<u64>);
    /// Returns the result of any batch that is done. It blocks for at most `wait`.
    fn receive(&mut self, wait: Duration) -> Result<Option<BatchResult>>;
    /// Why its GPU was given up, if it has been. This is returned only once.
    fn take_notice(&mut self) -> Option<String>;
    /// The name of its GPU, if that has counted any soups.
    fn adapter(&self) -> Option<String>;

    /// A GPU's statistics, for the benchmark.
    fn work_counts(&self) -> WorkCounts {
        WorkCounts::default()
    }
}

pub(super) struct WorkerPool {
    shared: Arc<Shared>,
    backlog: Arc<Backlog<BatchOutput>>,
    done: Receiver<Result<BatchResult>>,
    workers: Vec<JoinHandle<()>>,
    gpu_figures: GpuFigures,
    _gpu_thread: Option<GpuThread<BatchOutput>>,
}

impl WorkerPool {
    /// Starts the threads. `soups` is this process's share of the search, if the search has an end.
    pub fn new(shared: Arc<Shared>, soups: Option<u64>, cluster: &Cluster) -> Result<Self> {
        let (options, engine) = (&shared.options, shared.options.engine);
        if !matches!(engine, EngineKind::Auto | EngineKind::Gpu | EngineKind::Cpu) {
            return Err(Error::input(format!(
                "the {engine} engine does not search: choose auto, gpu or cpu"
            )));
        }
        let size = JobSize {
            core_seconds: soups.map_or(f64::INFINITY, |soups| soups as f64 / SOUPS_PER_CORE_SECOND),
            threads: cluster.threads(options),
            rank_on_host: cluster.rank_on_host(),
        };
        let backlog = Arc::new(Backlog::new(MAX_WAITING_OUTPUTS));
        let gpu_figures = GpuFigures::default();
        let gpu_thread = start_gpu(&backlog, options, &size, {
            let (shared, figures) = (shared.clone(), gpu_figures.clone());
            move |gpu| GpuFeeder::new(gpu, shared, figures)
        })?;
        let (results, done) = channel();
        let workers = Vec::new();
        let mut pool =
            Self { shared, backlog, done, workers, gpu_figures, _gpu_thread: gpu_thread };
        for _ in 0..size.threads {
            pool.spawn_worker(size.threads, results.clone())?;
        }
        Ok(pool)
    }

    /// If the worker fails or panics, the error is sent as a result.
    fn spawn_worker(&mut self, threads: usize, results: Sender<Result<BatchResult>>) -> Result<()> {
        let (shared, backlog) = (self.shared.clone(), self.backlog.clone());
        let run = move || {
            let ended = catch_panic(|| run_worker(&shared, &backlog, threads, &results));
            if let Err(error) = ended.unwrap_or_else(|panic| Err(Error::failed(panic))) {
                let _ = results.send(Err(error));
            }
        };
        // Unoptimised, as in a debug build of a program that uses the library, the CPU kernel needs
        // more than a thread's usual stack.
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        let thread = builder.name(format!("search-{}", self.workers.len())).spawn(run);
        self.workers.push(thread.map_err(Error::no_thread)?);
        Ok(())
    }
}

/// A worker thread's loop. It ends when the search is cancelled.
fn run_worker(
    shared: &Arc<Shared>,
    backlog: &Backlog<BatchOutput>,
    threads: usize,
    results: &Sender<Result<BatchResult>>,
) -> Result<()> {
    let mut worker = Worker::new(shared.clone())?;
    while !shared.canceller.is_cancelled() {
        // Each pattern of a list may take seconds, so even a short list is shared between the threads.
        let most = match shared.config.spec.is_list() {
            true => (backlog.unstarted() / (2 * threads as u64)).clamp(1, CPU_BATCH),
            false => CPU_BATCH,
        };
        match backlog.take(Duration::from_secs(1), |_| most) {
            None => {}
            Some(Job::Whole(mut soups)) => {
                while !soups.is_empty()
                    && let Some(result) = worker.search(soups.clone(), &backlog.meter)?
                {
                    soups.start = result.soups.end;
                    let _ = results.send(Ok(result));
                }
            }
            Some(Job::Finish(soups, output)) => {
                // A faulty GPU may report cells that no kernel could have found.
                let finished = catch_panic(|| worker.finish(soups.clone(), &output));
                match finished.unwrap_or_else(|panic| Err(Error::device(panic))) {
                    Ok(Some(result)) if backlog.accept_output() => {
                        let _ = results.send(Ok(result));
                        continue;
                    }
                    Ok(_) => {}
                    Err(error @ Error::Device(_)) => backlog.dismiss_gpu(&error),
                    Err(error) => return Err(error),
                }
                // The worker holds counts and lifespans from the rejected output.
                worker = Worker::new(shared.clone())?;
                backlog.add(soups);
            }
        }
    }
    Ok(())
}

impl Backend for WorkerPool {
    fn wanted(&self) -> u64 {
        let for_the_cores = 4 * CPU_BATCH * self.workers.len() as u64;
        let for_the_gpu = 2 * self.gpu_figures.get().soups_to_hold;
        (for_the_cores + for_the_gpu).saturating_sub(self.backlog.unstarted())
    }

    fn submit(&mut self, soups: Range<u64>) {
        self.backlog.add(soups);
    }

    fn receive(&mut self, wait: Duration) -> Result<Option<BatchResult>> {
        match self.done.recv_timeout(wait) {
            Ok(result) => result.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(Error::failed("the search's threads have ended"))
            }
        }
    }

    fn take_notice(&mut self) -> Option<String> {
        self.backlog.take_notice()
    }

    fn adapter(&self) -> Option<String> {
        self.backlog.adapter()
    }

    fn work_counts(&self) -> WorkCounts {
        self.gpu_figures.get().work_counts
    }
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        self.shared.canceller.cancel();
        self.backlog.close();
        for thread in self.workers.drain(..) {
            let _ = thread.join();
        }
    }
}
