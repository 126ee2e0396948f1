//! The threads of one process, and its GPU if it has one.

use std::ops::Range;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::device_choice::choose_gpu;
use super::gpu::{LaneUse, Mill, Milled};
use super::haul::Portion;
use super::shared::Camp;
use super::worker::Prospector;
use crate::engine::Cluster;
use crate::error::{Error, Result};
use crate::platform::panics::catch_panic;

/// How a crew wants its work, and what it works on.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Appetite {
    /// The most soups in one range.
    pub portion: u64,
    /// The ranges that keep it busy.
    pub portions: usize,
    /// Its GPU.
    pub adapter: Option<String>,
}

/// Whoever searches ranges of soups, here or on another rank.
pub(super) trait Workforce: Send {
    fn appetite(&self) -> &Appetite;
    fn give(&mut self, soups: Range<u64>);
    /// A range that is done, in any order. It waits for one at most so long.
    fn take(&mut self, wait: Duration) -> Result<Option<Portion>>;

    fn lane_use(&self) -> LaneUse {
        LaneUse::default()
    }
}

enum Assignment {
    Search(Range<u64>),
    Finish(Milled),
}

pub(super) struct Crew {
    camp: Arc<Camp>,
    appetite: Appetite,
    /// Where ranges go. Threads leave when it is dropped.
    inlet: Option<Sender<Assignment>>,
    done: Receiver<Result<Portion>>,
    lane_use: Arc<Mutex<LaneUse>>,
    threads: Vec<JoinHandle<()>>,
}

impl Crew {
    /// `soups` is how many there will be, if that is known. It may add to the `notices`.
    pub fn new(
        camp: Arc<Camp>,
        soups: Option<u64>,
        cluster: &Cluster,
        notices: &mut Vec<String>,
    ) -> Result<Self> {
        let mill = choose_gpu(
            camp.ground.rule,
            &camp.ground.seeds,
            &camp.options,
            soups,
            cluster,
            notices,
        )?;
        let workers = cluster.threads(&camp.options);
        let appetite = match &mill {
            Some(mill) => Appetite {
                portion: mill.batch(),
                portions: mill.most_batches(),
                adapter: Some(mill.adapter().to_string()),
            },
            None => Appetite { portion: 250, portions: 4 * workers, adapter: None },
        };
        let ((to_workers, assignments), (results, done)) = (channel(), channel());
        let assignments = Arc::new(Mutex::new(assignments));
        let mut crew = Self {
            camp: camp.clone(),
            appetite,
            inlet: None,
            done,
            lane_use: Arc::default(),
            threads: Vec::new(),
        };
        crew.inlet = Some(match mill {
            None => to_workers,
            Some(mill) => {
                let ((inlet, ranges), lane_use) = (channel(), crew.lane_use.clone());
                let camp = camp.clone();
                crew.start(results.clone(), move |_| {
                    drive(mill, &camp, &ranges, &to_workers, &lane_use)
                })?;
                inlet
            }
        });
        for _ in 0..workers {
            let (camp, assignments) = (camp.clone(), assignments.clone());
            crew.start(results.clone(), move |results| {
                work(Prospector::new(camp)?, &assignments, results)
            })?;
        }
        Ok(crew)
    }

    fn start(
        &mut self,
        results: Sender<Result<Portion>>,
        job: impl FnOnce(&Sender<Result<Portion>>) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let run = move || {
            if let Err(error) =
                catch_panic(|| job(&results)).unwrap_or_else(|why| Err(Error::Failed(why)))
            {
                let _ = results.send(Err(error));
            }
        };
        let thread =
            std::thread::Builder::new().name(format!("search-{}", self.threads.len())).spawn(run);
        self.threads.push(thread.map_err(Error::no_thread)?);
        Ok(())
    }
}

fn work(
    mut prospector: Prospector,
    assignments: &Mutex<Receiver<Assignment>>,
    results: &Sender<Result<Portion>>,
) -> Result<()> {
    let next = || assignments.lock().unwrap_or_else(PoisonError::into_inner).recv().ok();
    let mut rest = None;
    while let Some(assignment) = rest.take().or_else(next) {
        let portion = match &assignment {
            Assignment::Search(soups) => prospector.search(soups.clone())?,
            Assignment::Finish(milled) => prospector.finish(milled)?,
        };
        let Some(portion) = portion else { break };
        if let (Assignment::Search(soups), true) = (assignment, portion.has_more) {
            rest = Some(Assignment::Search(portion.soups.end..soups.end));
        }
        let _ = results.send(Ok(portion));
    }
    Ok(())
}

/// Keeps the GPU fed, and hands what it has done to the workers.
fn drive(
    mut mill: Mill,
    camp: &Camp,
    ranges: &Receiver<Assignment>,
    workers: &Sender<Assignment>,
    lane_use: &Mutex<LaneUse>,
) -> Result<()> {
    while !camp.canceller.is_cancelled() {
        let next = match (mill.is_idle(), mill.has_room()) {
            (true, _) => ranges.recv().ok(),
            (false, true) => ranges.try_recv().ok(),
            (false, false) => None,
        };
        match next {
            Some(Assignment::Search(soups)) => mill.feed(soups),
            _ if mill.is_idle() => break,
            _ => {
                let done = mill.turn(&camp.catalogue)?;
                *lane_use.lock().unwrap_or_else(PoisonError::into_inner) = mill.lane_use;
                done.into_iter().for_each(|milled| _ = workers.send(Assignment::Finish(milled)));
            }
        }
    }
    Ok(())
}

impl Workforce for Crew {
    fn appetite(&self) -> &Appetite {
        &self.appetite
    }

    fn give(&mut self, soups: Range<u64>) {
        // If nobody is left to take it, the reason is among the results.
        let _ = self.inlet.as_ref().map(|inlet| inlet.send(Assignment::Search(soups)));
    }

    fn take(&mut self, wait: Duration) -> Result<Option<Portion>> {
        match self.done.recv_timeout(wait) {
            Ok(result) => result.map(Some),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                Err(Error::Failed("the search's threads have ended".into()))
            }
        }
    }

    fn lane_use(&self) -> LaneUse {
        *self.lane_use.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.camp.canceller.cancel();
        self.inlet = None;
        self.threads.drain(..).for_each(|thread| _ = thread.join());
    }
}
