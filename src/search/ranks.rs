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
use super::pool::{Backend, Capacity, WorkerPool};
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
    Ready {
        capacity: Capacity,
        notices: Vec<String>,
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
    capacity: Capacity,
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
            let capacity = Capacity { batch_size: 0, batches: 0, adapter: None };
            Self { cluster: cluster.clone(), rank, capacity }
        };
        (1..cluster.ranks().unwrap_or(1)).map(begin).collect()
    }

    pub fn wait_until_ready(&mut self, all_notices: &mut Vec<String>) -> Result<()> {
        loop {
            if let Some(Reply::Ready { capacity, notices }) = self.next_reply()? {
                self.capacity = capacity;
                all_notices
                    .extend(notices.iter().map(|notice| format!("rank {}: {notice}", self.rank)));
                return Ok(());
            }
            std::thread::sleep(POLL);
        }
    }

    /// The rank's next reply, if one has arrived. A `Failed` reply becomes an error.
    fn next_reply(&self) -> Result<Option<Reply>> {
        match self.cluster.try_receive(self.rank)? {
            Some(Reply::Failed { why, is_miscount: true }) => Err(Error::miscount(why)),
            Some(Reply::Failed { why, .. }) => {
                Err(Error::failed(format!("rank {}: {why}", self.rank)))
            }
            reply => Ok(reply),
        }
    }
}

impl Backend for RemotePool {
    fn capacity(&self) -> &Capacity {
        &self.capacity
    }

    fn submit(&mut self, soups: Range<u64>) {
        self.cluster.send(self.rank, &Some(Command::Search(soups)));
    }

    fn receive(&mut self, _wait: Duration) -> Result<Option<BatchResult>> {
        match self.next_reply()? {
            Some(Reply::Done(result)) => Ok(Some(result)),
            _ => Ok(None),
        }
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

/// The main loop of every rank but the leader. It returns when the leader is done.
pub(crate) fn follow(cluster: &Cluster, options: &Options) -> Result<()> {
    let mut pool: Option<WorkerPool> = None;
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
                let mut notices = Vec::new();
                let begun = SearchConfig::from_spec(&spec).and_then(|config| {
                    let shared = Arc::new(Shared::new(config, options, wants_lines, verifies));
                    Worker::new(shared.clone())?.reject_explosive_rule()?;
                    WorkerPool::new(shared, soups, cluster, &mut notices)
                });
                pool = begun.map_err(fail).ok();
                if let Some(pool) = &pool {
                    cluster.send(0, &Reply::Ready { capacity: pool.capacity().clone(), notices });
                }
            }
            Some(Some(Command::Search(soups))) => {
                if let Some(pool) = &mut pool {
                    pool.submit(soups);
                }
            }
            Some(Some(Command::Stop)) => {
                pool = None;
                cluster.send(0, &Reply::Stopped);
            }
            None => match pool.as_mut().map(|pool| pool.receive(POLL)) {
                Some(Ok(Some(result))) => cluster.send(0, &Reply::Done(result)),
                Some(Ok(None)) => {}
                Some(Err(error)) => {
                    pool = None;
                    fail(error);
                }
                None => std::thread::sleep(POLL),
            },
        }
    }
}
