//! A search over a cluster. The leader hands out ranges to each rank's crew as to its own.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::haul::Portion;
use super::pool::{Appetite, Crew, Workforce};
use super::shared::Camp;
use super::spec::{Brief, Ground};
use super::worker::Prospector;
use crate::engine::{Cluster, Options};
use crate::error::{Error, Result};

/// MPI cannot wait for a message without spinning.
pub(super) const POLL: Duration = Duration::from_millis(2);

/// Each must stay small enough for MPI to send it at once, since its rank may be sending too.
#[derive(Serialize, Deserialize)]
enum Directive {
    Begin { brief: Brief, soups: Option<u64>, wants_lines: bool, verifies: bool },
    Search(Range<u64>),
    Stop,
}

#[derive(Serialize, Deserialize)]
enum Bulletin {
    Ready {
        appetite: Appetite,
        notices: Vec<String>,
    },
    Done(Portion),
    Failed {
        why: String,
        is_miscount: bool,
    },
    /// It will send no more.
    Stopped,
}

/// Another rank's crew.
pub(super) struct RemoteCrew {
    cluster: Cluster,
    rank: usize,
    appetite: Appetite,
}

impl RemoteCrew {
    /// The ranks get ready side by side.
    pub fn all(cluster: &Cluster, camp: &Camp, soups: Option<u64>) -> Vec<Self> {
        let begin = |rank| {
            let Camp { wants_lines, verifies, .. } = *camp;
            cluster.send(
                rank,
                &Some(Directive::Begin {
                    brief: camp.ground.brief(),
                    soups,
                    wants_lines,
                    verifies,
                }),
            );
            Self {
                cluster: cluster.clone(),
                rank,
                appetite: Appetite { portion: 0, portions: 0, adapter: None },
            }
        };
        (1..cluster.ranks().unwrap_or(1)).map(begin).collect()
    }

    pub fn wait_until_ready(&mut self, all_notices: &mut Vec<String>) -> Result<()> {
        loop {
            if let Some(Bulletin::Ready { appetite, notices }) = self.receive()? {
                self.appetite = appetite;
                all_notices
                    .extend(notices.iter().map(|notice| format!("rank {}: {notice}", self.rank)));
                return Ok(());
            }
            std::thread::sleep(POLL);
        }
    }

    fn receive(&self) -> Result<Option<Bulletin>> {
        match self.cluster.try_receive(self.rank)? {
            Some(Bulletin::Failed { why, is_miscount: true }) => Err(Error::Miscount(why)),
            Some(Bulletin::Failed { why, .. }) => {
                Err(Error::Failed(format!("rank {}: {why}", self.rank)))
            }
            bulletin => Ok(bulletin),
        }
    }
}

impl Workforce for RemoteCrew {
    fn appetite(&self) -> &Appetite {
        &self.appetite
    }

    fn give(&mut self, soups: Range<u64>) {
        self.cluster.send(self.rank, &Some(Directive::Search(soups)));
    }

    fn take(&mut self, _wait: Duration) -> Result<Option<Portion>> {
        Ok(if let Some(Bulletin::Done(portion)) = self.receive()? { Some(portion) } else { None })
    }
}

impl Drop for RemoteCrew {
    /// A rank may be waiting to be rid of a message.
    fn drop(&mut self) {
        self.cluster.send(self.rank, &Some(Directive::Stop));
        loop {
            match self.cluster.try_receive(self.rank) {
                Ok(Some(Bulletin::Stopped)) | Err(_) => return,
                Ok(Some(_)) => {}
                Ok(None) => std::thread::sleep(POLL),
            }
        }
    }
}

/// Obeys the leader until it is done.
pub(crate) fn follow(cluster: &Cluster, options: &Options) -> Result<()> {
    let mut crew: Option<Crew> = None;
    let fail = |error: Error| {
        let failure = match error {
            Error::Miscount(why) => Bulletin::Failed { why, is_miscount: true },
            error => Bulletin::Failed { why: error.to_string(), is_miscount: false },
        };
        cluster.send(0, &failure);
    };
    loop {
        match cluster.try_receive::<Option<Directive>>(0)? {
            Some(None) => return Ok(()),
            Some(Some(Directive::Begin { brief, soups, wants_lines, verifies })) => {
                let mut notices = Vec::new();
                let begun = Ground::of(&brief).and_then(|ground| {
                    let camp = Arc::new(Camp::new(ground, options, wants_lines, verifies));
                    Prospector::new(camp.clone())?.try_the_rule()?;
                    Crew::new(camp, soups, cluster, &mut notices)
                });
                crew = begun.map_err(fail).ok();
                if let Some(crew) = &crew {
                    cluster
                        .send(0, &Bulletin::Ready { appetite: crew.appetite().clone(), notices });
                }
            }
            Some(Some(Directive::Search(soups))) => {
                if let Some(crew) = &mut crew {
                    crew.give(soups);
                }
            }
            Some(Some(Directive::Stop)) => {
                crew = None;
                cluster.send(0, &Bulletin::Stopped);
            }
            None => match crew.as_mut().map(|crew| crew.take(POLL)) {
                Some(Ok(Some(portion))) => cluster.send(0, &Bulletin::Done(portion)),
                Some(Ok(None)) => {}
                Some(Err(error)) => {
                    crew = None;
                    fail(error);
                }
                None => std::thread::sleep(POLL),
            },
        }
    }
}
