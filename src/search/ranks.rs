//! A search over the ranks of an MPI job.
//!
//! Every rank has a [`WorkerPool`]. The leader, rank 0, schedules the others' pools like its own,
//! through a [`RemotePool`] for each. Those ranks run [`follow`], which executes the leader's
//! [`Command`]s and sends back [`Reply`]s.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::haul::BatchResult;
use super::pool::{Backend, CPU_BATCH, WorkerPool};
use super::shared::Shared;
use super::spec::{SearchConfig, SearchSpec};
use super::worker::Worker;
use crate::engine::{Cluster, Options};
use crate::error::{Error, Result};

/// How often to look for a message. A blocking receive in MPI would keep a core spinning.
pub(super) const POLL: Duration = Duration::from_millis(2);

/// The leader sends an `Option<Command>`, where `None` tells the rank to exit.
///
/// A command must stay small enough for MPI to buffer it. Otherwise the leader could block in
/// sending to a rank that is itself blocked in sending a result.
#[derive(Serialize, Deserialize)]
enum Command {
    Begin { spec: SearchSpec, soups: Option<u64>, wants_lines: bool, verifies: bool },
    Search(Range<u64>),
    Stop,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    /// The first of these says that the pool is ready.
    Status {
        /// The soups that it wants, besides those that it has asked for already.
        wanted: u64,
        notice: Option<String>,
        adapter: Option<String>,
    },
    Done(BatchResult),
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
    notice: Option<String>,
    adapter: Option<String>,
}

impl RemotePool {
    /// Tells every other rank to start a pool, without waiting for them. Call
    /// [`Self::wait_until_ready`] on each before using it.
    pub fn all(cluster: &Cluster, shared: &Shared, soups: Option<u64>) -> Vec<Self> {
        let Shared { wants_lines, verifies, .. } = *shared;
        let begin = |rank| {
            let command =
                Command::Begin { spec: shared.config.spec(), soups, wants_lines, verifies };
            cluster.send(rank, &Some(command));
            let cluster = cluster.clone();
            Self { cluster, rank, is_ready: false, wanted: 0, notice: None, adapter: None }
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
}

impl Backend for RemotePool {
    fn wanted(&self) -> u64 {
        self.wanted
    }

    fn submit(&mut self, soups: Range<u64>) {
        self.wanted -= soups.end - soups.start;
        self.cluster.send(self.rank, &Some(Command::Search(soups)));
    }

    /// It never blocks, and takes note of any status that comes before the result.
    fn receive(&mut self, _wait: Duration) -> Result<Option<BatchResult>> {
        let from_the_rank = |text: String| format!("rank {}: {text}", self.rank);
        loop {
            match self.cluster.try_receive(self.rank)? {
                Some(Reply::Status { wanted, notice, adapter }) => {
                    (self.is_ready, self.adapter) = (true, adapter);
                    self.wanted += wanted;
                    self.notice = notice.map(from_the_rank).or(self.notice.take());
                }
                Some(Reply::Done(result)) => return Ok(Some(result)),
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
    /// The soups that have been asked for and have not come.
    asked_for: u64,
    adapter: Option<String>,
}

impl FollowingPool {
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
            cluster.send(0, &Reply::Done(result));
        }
        Ok(())
    }
}

/// The main loop of every rank but the leader. It returns when the leader is done.
pub(crate) fn follow(cluster: &Cluster, options: &Options) -> Result<()> {
    let mut pool: Option<FollowingPool> = None;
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
            Some(Some(Command::Begin { spec, soups, wants_lines, verifies })) => {
                let begun = SearchConfig::from_spec(&spec).and_then(|config| {
                    let shared = Arc::new(Shared::new(config, options, wants_lines, verifies));
                    Worker::new(shared.clone())?.reject_explosive_rule()?;
                    WorkerPool::new(shared, soups, cluster)
                });
                let following = |pool| FollowingPool { pool, asked_for: 0, adapter: None };
                pool = begun.map_err(fail).ok().map(following);
            }
            Some(Some(Command::Search(soups))) => {
                if let Some(FollowingPool { pool, asked_for, .. }) = &mut pool {
                    *asked_for -= soups.end - soups.start;
                    pool.submit(soups);
                }
            }
            Some(Some(Command::Stop)) => {
                pool = None;
                cluster.send(0, &Reply::Stopped);
            }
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
