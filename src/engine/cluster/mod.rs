//! Runs one grid on several processes, with MPI.
//!
//! Each process, or *rank*, holds one *shard*: a strip of whole rows, on an ordinary engine. Every
//! few generations, neighbouring ranks exchange the rows at their shards' ends.
//!
//! Rank 0 is the *leader*. It runs the whole program as a single process would, on an `Engine` that
//! forwards each call as commands to the ranks that it concerns, itself included. The other ranks
//! only execute those commands. So reports, stop conditions, files and checkpoints need to know
//! nothing of ranks. Unlike other engines, the leader's blocks: a call returns once the ranks have
//! carried it out or, for a step, have submitted it to their devices.
//!
//! [`Cluster`] is the entry point, and also stands for a lone process. `leader` has the engine,
//! `rank` executes the commands in `messages`, `shard` and [`ends`] advance one rank's rows, and
//! `world` makes every call of MPI.

pub(super) mod ends;
mod launch;
#[cfg(feature = "mpi")]
mod leader;
#[cfg(feature = "mpi")]
mod messages;
mod placement;
#[cfg(feature = "mpi")]
mod rank;
#[cfg(feature = "mpi")]
mod shard;
#[cfg(feature = "mpi")]
mod world;

pub(crate) use launch::Launcher;
pub(crate) use placement::Placement;

use super::build::{LocalRank, build};
use super::handle::EngineHandle;
use super::{Options, Workload};
use crate::error::Result;

/// The processes that share a run. The default is this process alone.
#[derive(Clone, Default)]
pub(crate) struct Cluster {
    #[cfg(feature = "mpi")]
    world: Option<std::sync::Arc<world::World>>,
}

impl Cluster {
    /// Connects to the processes that were launched together with this one. The followers exit when
    /// the leader drops its last clone of the result.
    #[cfg(feature = "mpi")]
    pub fn join() -> Result<Self> {
        let Launcher::Mpi(ranks) = Launcher::of_this_process() else { return Ok(Self::default()) };
        Ok(Self { world: Some(world::World::join(ranks)?.into()) })
    }

    /// Fails if this process was launched as one of several MPI ranks.
    #[cfg(not(feature = "mpi"))]
    pub fn join() -> Result<Self> {
        match Launcher::of_this_process() {
            Launcher::None | Launcher::SlurmAlone(_) => Ok(Self {}),
            Launcher::Mpi(ranks) => Err(crate::error::Error::input(format!(
                "this was started as one of {ranks} ranks, but was built without MPI, so each would run the whole job: \
                 install it with the mpi feature, or start it without mpirun"
            ))),
        }
    }

    /// The number of ranks, if there are several.
    pub fn ranks(&self) -> Option<usize> {
        #[cfg(feature = "mpi")]
        return self.world.as_ref().map(|world| world.size);
        #[cfg(not(feature = "mpi"))]
        None
    }

    /// The host, engine and adapter of each rank that holds rows. Only the leader knows them.
    pub fn placement(&self) -> Vec<Placement> {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return world.placement.get().cloned().unwrap_or_default();
        }
        Vec::new()
    }

    /// If this rank has failed in a way that could leave the others waiting for ever, calls
    /// `explain`, and ends every rank with the exit status that it returns.
    #[cfg_attr(not(feature = "mpi"), expect(unused_variables))]
    pub fn abort_if_broken(&self, explain: impl FnOnce() -> u8) {
        #[cfg(feature = "mpi")]
        if self.world.as_ref().is_some_and(|world| !world.is_in_sync()) {
            world::abort(explain());
        }
    }

    pub fn is_follower(&self) -> bool {
        #[cfg(feature = "mpi")]
        return self.world.as_ref().is_some_and(|world| world.rank > 0);
        #[cfg(not(feature = "mpi"))]
        false
    }

    /// Executes the leader's commands until the leader is done.
    pub fn follow(&self) -> Result<()> {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return rank::follow(world);
        }
        Ok(())
    }

    /// This process's position among the ranks on its host, which share the host's cores and GPUs.
    fn local_rank(&self) -> LocalRank {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return world.local_rank;
        }
        LocalRank::ALONE
    }

    /// How many threads this process should work with.
    pub fn threads(&self, options: &Options) -> usize {
        self.local_rank().threads_for(options)
    }

    /// This process's number among the ranks on its host, which decides the GPU that it takes.
    pub fn rank_on_host(&self) -> usize {
        self.local_rank().index
    }

    /// Sends a message to `rank`, and may block until it is received. The soup search uses this, as
    /// its ranks share no grid.
    #[cfg_attr(not(feature = "mpi"), expect(unused_variables))]
    pub fn send(&self, rank: usize, message: &impl serde::Serialize) {
        #[cfg(feature = "mpi")]
        self.world.iter().for_each(|world| world.send(rank, message, &Default::default()));
    }

    /// The next message from `rank`, if one has arrived.
    #[cfg_attr(not(feature = "mpi"), expect(unused_variables))]
    pub fn try_receive<T: serde::de::DeserializeOwned>(&self, rank: usize) -> Result<Option<T>> {
        #[cfg(feature = "mpi")]
        if let Some(world) = self.world.as_ref().filter(|world| world.has_message_from(rank)) {
            return world.receive(rank).map(|(message, _)| Some(message));
        }
        Ok(None)
    }

    /// Builds an engine for the whole grid, spread over the ranks if there are several.
    pub fn build(&self, work: Workload, options: &Options) -> Result<EngineHandle> {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return leader::build(world.clone(), work, options);
        }
        build(work, options, LocalRank::ALONE)
    }
}
