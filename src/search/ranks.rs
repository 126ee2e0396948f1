//! A search over the ranks of an MPI job.
//!
//! Every rank has a [`WorkerPool`]. The leader, rank 0, schedules the others' pools like its own,
//! through a [`RemotePool`] for each. Those ranks run [`follow`], which executes the leader's
//! [`Command`]s and sends back [`Reply`]s. Only the leader reads a list, and it sends each rank the
//! starts that it is to run.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::haul::BatchResult;
use super::pool::{Backend, WorkerPool};
use super::shared::{Extras, Shared};
use super::source::{ListedStart, StartQueue};
use super::spec::{SearchConfig, SearchSpec};
use super::worker::{CPU_BATCH, Worker};
use crate::engine::{Cluster, Options};
use crate::error::{Error, Result};
use crate::format::list::{from_one_line_rle, one_line_rle};

/// How often to look for a message. A blocking receive in MPI would keep a core spinning.
pub(super) const POLL: Duration = Duration::from_millis(2);

/// The leader sends an `Option<Command>`, where `None` tells the rank to exit.
///
/// A command must stay small enough for MPI to buffer it, unless the rank has said that it is
/// listening. Otherwise the leader could block in sending to a rank that is itself blocked in sending
/// a result.
#[derive(Serialize, Deserialize)]
enum Command {
    Begin {
        spec: SearchSpec,
        /// The rank's share of the search, if the search has an end.
        soups: Option<u64>,
        /// The number after that of the search's last soup.
        end: u64,
        extras: Extras,
    },
    Search(Range<u64>),
    /// Asks the rank to send nothing but `Listening` until `SearchListed` has come.
    Listen,
    SearchListed {
        first: u64,
        /// Each start's RLE, unless it is skipped.
        starts: Vec<Option<String>>,
        /// The results of all the starts before this one have been added up.
        counted_end: u64,
    },
    Stop,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    /// The first of these says that the pool is ready.
    Status {
        /// How many soups the rank wants, besides those that it has asked for already.
        wanted: u64,
        notice: Option<String>,
        adapter: Option<String>,
    },
    Done(Box<BatchResult>),
    Listening,
    Failed {
        why: String,
        is_miscount: bool,
    },
    /// The answer to `Stop`. No more results will follow.
    Stopped,
}

/// The leader's handle on another rank's pool.
pub(super) struct RemotePool {
    cluster: Cluster,
    rank: usize,
    is_ready: bool,
    /// The soups that the rank has asked for and not been given.
    wanted: u64,
    queue: Option<Arc<StartQueue>>,
    /// The ranges of listed starts that are assigned to the rank. Each is sent when the rank
    /// replies `Listening`.
    unsent: VecDeque<Range<u64>>,
    notice: Option<String>,
    adapter: Option<String>,
}

impl RemotePool {
    /// Tells every other rank to start a pool, without waiting for them. Call
    /// [`Self::wait_until_ready`] on each before using it.
    pub fn all(cluster: &Cluster, shared: &Shared, soups: Option<u64>, end: u64) -> Vec<Self> {
        let begin = |rank| {
            let (spec, extras) = (shared.config.spec.clone(), shared.extras);
            cluster.send(rank, &Some(Command::Begin { spec, soups, end, extras }));
            Self {
                cluster: cluster.clone(),
                rank,
                is_ready: false,
                wanted: 0,
                queue: shared.config.starts.queue().cloned(),
                unsent: VecDeque::new(),
                notice: None,
                adapter: None,
            }
        };
        (1..cluster.ranks().unwrap_or(1)).map(begin).collect()
    }

    pub fn wait_until_ready(&mut self) -> Result<()> {
        while !self.is_ready {
            std::thread::sleep(POLL);
            self.receive(Duration::ZERO)?;
        }
        Ok(())
    }

    fn send_listed_starts(&mut self) {
        let (Some(queue), Some(soups)) = (&self.queue, self.unsent.pop_front()) else { return };
        let (first, counted_end) = (soups.start, queue.first());
        let starts = queue.cells(soups).iter().map(|it| it.as_deref().map(one_line_rle)).collect();
        self.cluster.send(self.rank, &Some(Command::SearchListed { first, starts, counted_end }));
    }
}

impl Backend for RemotePool {
    fn wanted(&self) -> u64 {
        self.wanted
    }

    fn submit(&mut self, soups: Range<u64>) {
        self.wanted -= soups.end - soups.start;
        if self.queue.is_some() {
            self.unsent.push_back(soups);
            self.cluster.send(self.rank, &Some(Command::Listen));
        } else {
            self.cluster.send(self.rank, &Some(Command::Search(soups)));
        }
    }

    /// Never blocks. It also handles any other replies that come before the result.
    fn receive(&mut self, _wait: Duration) -> Result<Option<BatchResult>> {
        let rank = self.rank;
        let from_the_rank = |text: String| format!("rank {rank}: {text}");
        loop {
            match self.cluster.try_receive(self.rank)? {
                Some(Reply::Status { wanted, notice, adapter }) => {
                    (self.is_ready, self.adapter) = (true, adapter);
                    self.wanted += wanted;
                    self.notice = notice.map(from_the_rank).or(self.notice.take());
                }
                Some(Reply::Done(result)) => return Ok(Some(*result)),
                Some(Reply::Listening) => self.send_listed_starts(),
                Some(Reply::Failed { why, is_miscount: true }) => return Err(Error::miscount(why)),
                Some(Reply::Failed { why, .. }) => return Err(Error::failed(from_the_rank(why))),
                Some(Reply::Stopped) | None => return Ok(None),
            }
        }
    }

    fn take_notice(&mut self) -> Option<String> {
        self.notice.take()
    }

    fn adapter(&self) -> Option<String> {
        self.adapter.clone()
    }
}

impl Drop for RemotePool {
    /// Stops the rank's pool, and discards its replies, since it may be blocked in sending one.
    fn drop(&mut self) {
        self.cluster.send(self.rank, &Some(Command::Stop));
        loop {
            match self.cluster.try_receive(self.rank) {
                Ok(Some(Reply::Stopped)) | Err(_) => return,
                Ok(Some(_)) => {}
                Ok(None) => std::thread::sleep(POLL),
            }
        }
    }
}

/// The pool of a rank that is not the leader, and what the leader knows of it.
struct FollowingPool {
    pool: WorkerPool,
    queue: Option<Arc<StartQueue>>,
    /// The soups that have been asked for and have not come.
    asked_for: u64,
    adapter: Option<String>,
}

impl FollowingPool {
    fn new(shared: Shared, soups: Option<u64>, cluster: &Cluster) -> Result<Self> {
        let (queue, shared) = (shared.config.starts.queue().cloned(), Arc::new(shared));
        Worker::new(shared.clone())?.run_trial_soups()?;
        let pool = WorkerPool::new(shared, soups, cluster)?;
        Ok(Self { pool, queue, asked_for: 0, adapter: None })
    }

    fn submit(&mut self, soups: Range<u64>) {
        self.asked_for -= soups.end - soups.start;
        self.pool.submit(soups);
    }

    fn submit_listed(
        &mut self,
        first: u64,
        starts: &[Option<String>],
        counted_end: u64,
    ) -> Result<()> {
        let Some(queue) = &self.queue else { return Ok(()) };
        queue.remove_before(counted_end);
        for (number, rle) in (first..).zip(starts) {
            // The leader reports why a start is skipped, and keeps the checksum.
            let cells = match rle {
                Some(rle) => Ok(Arc::new(from_one_line_rle(rle)?)),
                None => Err(String::new()),
            };
            queue.add(number, ListedStart { cells, checksum: 0 });
        }
        self.submit(first..first + starts.len() as u64);
        Ok(())
    }

    /// Waits briefly for a result, and sends the leader any news and then the result.
    fn report(&mut self, cluster: &Cluster) -> Result<()> {
        let result = self.pool.receive(POLL)?;
        let wanted = self.pool.wanted().saturating_sub(self.asked_for);
        let (notice, adapter) = (self.pool.take_notice(), self.pool.adapter());
        if wanted >= CPU_BATCH || notice.is_some() || adapter != self.adapter {
            self.asked_for += wanted;
            self.adapter.clone_from(&adapter);
            cluster.send(0, &Reply::Status { wanted, notice, adapter });
        }
        if let Some(result) = result {
            cluster.send(0, &Reply::Done(result.into()));
        }
        Ok(())
    }
}

/// The main loop of every rank but the leader. It returns when the leader is done.
pub(crate) fn follow(cluster: &Cluster, options: &Options) -> Result<()> {
    let mut pool: Option<FollowingPool> = None;
    // How many `SearchListed` commands are expected. Nothing is reported until they have come.
    let mut awaited = 0;
    let fail = |error: Error| {
        let failure = match error {
            Error::Miscount(why) => Reply::Failed { why: why.to_string(), is_miscount: true },
            error => Reply::Failed { why: error.to_string(), is_miscount: false },
        };
        cluster.send(0, &failure);
    };
    loop {
        match cluster.try_receive::<Option<Command>>(0)? {
            Some(None) => return Ok(()),
            Some(Some(Command::Begin { spec, soups, end, extras })) => {
                let begun = spec.rule.parse().and_then(|rule| {
                    let config = SearchConfig::new(spec, rule, end)?;
                    FollowingPool::new(Shared::new(config, options, extras), soups, cluster)
                });
                pool = begun.map_err(fail).ok();
            }
            Some(Some(Command::Search(soups))) => {
                if let Some(pool) = &mut pool {
                    pool.submit(soups);
                }
            }
            Some(Some(Command::Listen)) => {
                awaited += 1;
                cluster.send(0, &Reply::Listening);
            }
            Some(Some(Command::SearchListed { first, starts, counted_end })) => {
                awaited -= 1;
                if let Some(Err(error)) =
                    pool.as_mut().map(|pool| pool.submit_listed(first, &starts, counted_end))
                {
                    pool = None;
                    fail(error);
                }
            }
            Some(Some(Command::Stop)) => {
                (pool, awaited) = (None, 0);
                cluster.send(0, &Reply::Stopped);
            }
            None if awaited > 0 => std::thread::sleep(POLL / 10),
            None => match pool.as_mut().map(|pool| pool.report(cluster)) {
                Some(Ok(())) => {}
                Some(Err(error)) => {
                    pool = None;
                    fail(error);
                }
                None => std::thread::sleep(POLL),
            },
        }
    }
}
