//! The threads of one process, and its GPU if it has one.
//!
//! Without a GPU, batches go straight to the workers. With one, they go to a thread that feeds the
//! GPU, and that passes each batch's output on to the workers to be named and added up.

use std::ops::Range;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::device_choice::choose_gpu;
use super::gpu::{BatchOutput, GpuSoupSearch, LaneUse};
use super::haul::BatchResult;
use super::shared::Shared;
use super::worker::Worker;
use crate::engine::Cluster;
use crate::error::{Error, Result};
use crate::platform::panics::catch_panic;

/// How much work a backend wants at a time.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Capacity {
    /// The most soups in one batch.
    pub batch_size: u64,
    /// The number of unfinished batches that keeps the backend busy.
    pub batches: usize,
    /// The name of its GPU, if it uses one.
    pub adapter: Option<String>,
}

/// Something that searches batches of soups: this process's pool, or another rank's.
pub(super) trait Backend: Send {
    fn capacity(&self) -> &Capacity;
    fn submit(&mut self, soups: Range<u64>);
    /// Returns the result of any batch that is done. It blocks for at most `wait`.
    fn receive(&mut self, wait: Duration) -> Result<Option<BatchResult>>;

    /// A GPU's statistics, for the benchmark.
    fn lane_use(&self) -> LaneUse {
        LaneUse::default()
    }
}

enum Job {
    /// Run these soups.
    Search(Range<u64>),
    /// Complete the census of soups that the GPU has run.
    Finish(BatchOutput),
}

pub(super) struct WorkerPool {
    shared: Arc<Shared>,
    capacity: Capacity,
    /// Where new batches are sent. The threads exit when this is dropped.
    sender: Option<Sender<Job>>,
    done: Receiver<Result<BatchResult>>,
    lane_use: Arc<Mutex<LaneUse>>,
    threads: Vec<JoinHandle<()>>,
}

impl WorkerPool {
    /// Starts the threads. `soups` is this process's share of the search, if the search has an end.
    /// If a GPU was wanted and cannot be opened, the reason is added to `notices`.
    pub fn new(
        shared: Arc<Shared>,
        soups: Option<u64>,
        cluster: &Cluster,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let gpu_search = choose_gpu(&shared, soups, cluster, notices)?;
        let workers = cluster.threads(&shared.options);
        let capacity = match &gpu_search {
            Some(gpu_search) => Capacity {
                batch_size: gpu_search.batch_size(),
                batches: gpu_search.max_batches(),
                adapter: Some(gpu_search.adapter().to_string()),
            },
            None => Capacity { batch_size: 250, batches: 4 * workers, adapter: None },
        };
        let (to_workers, jobs) = channel();
        let (results, done) = channel();
        let jobs = Arc::new(Mutex::new(jobs));
        let mut pool = Self {
            shared: shared.clone(),
            capacity,
            sender: None,
            done,
            lane_use: Arc::default(),
            threads: Vec::new(),
        };
        pool.sender = Some(match gpu_search {
            None => to_workers,
            Some(gpu_search) => {
                let (sender, batches) = channel();
                let (shared, lane_use) = (shared.clone(), pool.lane_use.clone());
                pool.spawn(results.clone(), move |_| {
                    run_gpu(gpu_search, &shared, &batches, &to_workers, &lane_use)
                })?;
                sender
            }
        });
        for _ in 0..workers {
            let (shared, jobs) = (shared.clone(), jobs.clone());
            pool.spawn(results.clone(), move |results| {
                run_worker(Worker::new(shared)?, &jobs, results)
            })?;
        }
        Ok(pool)
    }

    /// Runs `job` on a new thread. If it fails or panics, the error is sent as a result.
    fn spawn(
        &mut self,
        results: Sender<Result<BatchResult>>,
        job: impl FnOnce(&Sender<Result<BatchResult>>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let run = move || {
            let error = match catch_panic(|| job(&results)) {
                Ok(Ok(())) => return,
                Ok(Err(error)) => error,
                Err(panic) => Error::failed(panic),
            };
            let _ = results.send(Err(error));
        };
        let thread =
            std::thread::Builder::new().name(format!("search-{}", self.threads.len())).spawn(run);
        self.threads.push(thread.map_err(Error::no_thread)?);
        Ok(())
    }
}

/// A worker thread's loop. It ends when the search is cancelled or the pool is dropped.
fn run_worker(
    mut worker: Worker,
    jobs: &Mutex<Receiver<Job>>,
    results: &Sender<Result<BatchResult>>,
) -> Result<()> {
    let next = || jobs.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    let mut rest = None;
    while let Some(job) = rest.take().or_else(next) {
        let result = match &job {
            Job::Search(soups) => worker.search(soups.clone())?,
            Job::Finish(output) => worker.finish(output)?,
        };
        let Some(result) = result else { break };
        if let Job::Search(soups) = job
            && result.is_partial
        {
            rest = Some(Job::Search(result.soups.end..soups.end));
        }
        let _ = results.send(Ok(result));
    }
    Ok(())
}

/// The GPU thread's loop: keeps the GPU supplied with batches, and sends its output to the workers.
fn run_gpu(
    mut gpu_search: GpuSoupSearch,
    shared: &Shared,
    batches: &Receiver<Job>,
    workers: &Sender<Job>,
    lane_use: &Mutex<LaneUse>,
) -> Result<()> {
    while !shared.canceller.is_cancelled() {
        // Block for a new batch only if the GPU has nothing else to do.
        let next = match (gpu_search.is_idle(), gpu_search.has_room()) {
            (true, _) => batches.recv().ok(),
            (false, true) => batches.try_recv().ok(),
            (false, false) => None,
        };
        match next {
            Some(Job::Search(soups)) => gpu_search.add_batch(soups),
            _ if gpu_search.is_idle() => break,
            _ => {
                let done = gpu_search.advance(&shared.cluster_cache)?;
                *lane_use.lock().unwrap_or_else(PoisonError::into_inner) = gpu_search.lane_use;
                for output in done {
                    let _ = workers.send(Job::Finish(output));
                }
            }
        }
    }
    Ok(())
}

impl Backend for WorkerPool {
    fn capacity(&self) -> &Capacity {
        &self.capacity
    }

    fn submit(&mut self, soups: Range<u64>) {
        // Sending fails only if the threads have failed, and then their error is among the results.
        if let Some(sender) = &self.sender {
            let _ = sender.send(Job::Search(soups));
        }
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

    fn lane_use(&self) -> LaneUse {
        *self.lane_use.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for WorkerPool {
    fn drop(&mut self) {
        self.shared.canceller.cancel();
        self.sender = None;
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
