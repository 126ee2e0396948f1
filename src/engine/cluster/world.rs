//! Every call of MPI: starting and ending, messages between ranks, and an exchange of rows that
//! overlaps with other work.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use mpi::Threading;
use mpi::request::{WaitGuard, scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ends::Transport;
use super::placement::Placement;
use crate::engine::EngineHandle;
use crate::engine::build::LocalRank;
use crate::error::{Error, Result};
use crate::format::chunk;
use crate::life::Cells;

const MESSAGE_TAG: i32 = 0;
/// For rows going north, and rows going south. Two ranks on a torus send each other both.
const ROW_TAGS: [i32; 2] = [1, 2];

/// This process's connection to the other ranks.
pub(super) struct World {
    pub rank: usize,
    /// The number of ranks.
    pub size: usize,
    /// This rank's position among those on its host.
    pub local_rank: LocalRank,
    /// Where each rank runs. The leader sets it when it builds its first engine.
    pub placement: OnceLock<Vec<Placement>>,
    /// Set when this rank has failed midway, so that others might wait for it for ever.
    is_broken: AtomicBool,
    engines_built: AtomicU32,
    _mpi: mpi::environment::Universe,
}

impl World {
    /// Starts MPI, and checks that it sees as many ranks as were `launched`.
    pub fn join(launched: usize) -> Result<Self> {
        // Engines have threads of their own, but only this one calls MPI.
        let (mpi, _) = mpi::initialize_with_threading(Threading::Funneled)
            .ok_or_else(|| Error::input("MPI could not be started"))?;
        let all = mpi.world();
        if all.size() as usize != launched {
            return Err(Error::input(
                "the ranks cannot see each other: start them with the mpirun of the MPI library that lifewarp was built with",
            ));
        }
        let host = all.split_shared(0);
        let local_rank = LocalRank { index: host.rank() as usize, count: host.size() as usize };
        Ok(Self {
            rank: all.rank() as usize,
            size: all.size() as usize,
            local_rank,
            is_broken: false.into(),
            engines_built: 0.into(),
            placement: OnceLock::new(),
            _mpi: mpi,
        })
    }

    pub fn placement_of(&self, built: &EngineHandle) -> Placement {
        Placement {
            rank: self.rank,
            host: mpi::environment::processor_name().unwrap_or_default(),
            engine: built.kind,
            adapter: built.adapter.as_ref().map(ToString::to_string),
        }
    }

    /// A number that no other engine of this cluster has.
    pub fn new_engine_number(&self) -> u32 {
        self.engines_built.fetch_add(1, Ordering::Relaxed)
    }

    /// Whether this rank can still take its part in sending and receiving.
    pub fn is_in_sync(&self) -> bool {
        !self.is_broken.load(Ordering::Relaxed) && !std::thread::panicking()
    }

    pub fn mark_broken(&self) {
        self.is_broken.store(true, Ordering::Relaxed);
    }

    /// Sends `message` as JSON, followed by `cells` in binary chunks.
    pub fn send(&self, rank: usize, message: &impl Serialize, cells: &Cells) {
        let all = SimpleCommunicator::world();
        let to = all.process_at_rank(rank as i32);
        let chunks = chunk::encode(cells);
        let json = serde_json::to_vec(&(message, chunks.len())).unwrap_or_default();
        to.send_with_tag(&json[..], MESSAGE_TAG);
        chunks.iter().for_each(|chunk| to.send_with_tag(&chunk[..], MESSAGE_TAG));
    }

    pub fn has_message_from(&self, rank: usize) -> bool {
        let all = SimpleCommunicator::world();
        all.process_at_rank(rank as i32).immediate_probe_with_tag(MESSAGE_TAG).is_some()
    }

    /// Waits for what [`Self::send`] sent from `rank`.
    pub fn receive<T: DeserializeOwned>(&self, rank: usize) -> Result<(T, Cells)> {
        let all = SimpleCommunicator::world();
        let next = || all.process_at_rank(rank as i32).receive_vec_with_tag::<u8>(MESSAGE_TAG).0;
        let decoded =
            serde_json::from_slice::<(T, usize)>(&next()).ok().and_then(|(message, chunks)| {
                let (mut cells, mut reached) = (Cells::default(), chunk::BEGINNING);
                for _ in 0..chunks {
                    cells.append(&chunk::decode(&next(), &mut reached)?);
                }
                Some((message, cells))
            });
        decoded.ok_or_else(|| {
            self.mark_broken();
            Error::input(format!("rank {rank} sent something unreadable: every rank must run the same build of lifewarp"))
        })
    }
}

/// The ranks to the north and the south. Use it only while a [`World`] exists.
pub(super) struct Neighbours(pub [Option<usize>; 2]);

impl Transport for Neighbours {
    fn has_neighbours(&self) -> [bool; 2] {
        self.0.map(|rank| rank.is_some())
    }

    /// MPI makes progress only when `work` calls its argument.
    fn exchange(
        &self,
        rows: &[Vec<u32>; 2],
        received: &mut [Vec<u32>; 2],
        work: &mut dyn FnMut(&mut dyn FnMut()) -> Result<()>,
    ) -> Result<()> {
        let all = SimpleCommunicator::world();
        scope(|scope| {
            let mut requests = Vec::new();
            for (side, (neighbour, inbox)) in self.0.into_iter().zip(received).enumerate() {
                let Some(rank) = neighbour else { continue };
                let other = all.process_at_rank(rank as i32);
                let (inbound, outbound) = (ROW_TAGS[1 - side], ROW_TAGS[side]);
                requests.push(other.immediate_receive_into_with_tag(
                    scope,
                    &mut inbox[..],
                    inbound,
                ));
                requests.push(other.immediate_send_with_tag(scope, &rows[side][..], outbound));
            }
            // Testing a request gives it back if it is not yet complete.
            let worked = work(&mut || {
                requests = requests.drain(..).filter_map(|request| request.test().err()).collect();
            });
            // Dropping the guards waits for the rest, which must happen even if `work` has failed.
            drop(requests.into_iter().map(WaitGuard::from).collect::<Vec<_>>());
            worked
        })
    }
}

/// Ends every rank. Not every launcher does so when a single rank exits.
pub(super) fn abort(status: u8) -> ! {
    // Give the error message time to get out: MPICH's launcher drops output that is still buffered.
    std::thread::sleep(std::time::Duration::from_millis(200));
    SimpleCommunicator::world().abort(status.into())
}

impl Drop for World {
    /// Finalising MPI waits for every rank, so the others must first be told to exit, or be
    /// aborted.
    fn drop(&mut self) {
        if !self.is_in_sync() {
            abort(1);
        } else if self.rank == 0 {
            // `None` in place of a command tells a rank to exit.
            (1..self.size).for_each(|rank| self.send(rank, &None::<()>, &Cells::default()));
        }
    }
}
