//! One grid over several processes, with MPI.
//!
//! Rank 0 *leads*: it runs the whole command as a single process would, on an engine that passes
//! each call on as an order. The other ranks *follow* those orders. Every rank, the leader too,
//! holds one shard of rows on an ordinary engine. So reports, stop conditions, files and
//! checkpoints know nothing of ranks.
//!
//! This is the one engine that waits: an order returns when the ranks have carried it out, or for
//! steps, when they have given them to their devices.

pub(super) mod ends;
mod launch;
#[cfg(feature = "mpi")]
mod leader;
#[cfg(feature = "mpi")]
mod orders;
mod placement;
#[cfg(feature = "mpi")]
mod rank;
#[cfg(feature = "mpi")]
mod shard;
#[cfg(feature = "mpi")]
mod world;

pub(crate) use launch::Launcher;
pub(crate) use placement::Placement;

use super::build::{Built, Seat, build};
use super::{Mill, Options, Workload};
use crate::error::Result;
use crate::life::Rule;
use crate::objects::Seeds;

/// The processes that share a run. The default is this one alone.
#[derive(Clone, Default)]
pub(crate) struct Cluster {
    #[cfg(feature = "mpi")]
    world: Option<std::sync::Arc<world::World>>,
}

impl Cluster {
    /// All that were started with this one. Their followers leave when the leader's last copy is dropped.
    #[cfg(feature = "mpi")]
    pub fn join() -> Result<Self> {
        let Launcher::Mpi(ranks) = Launcher::of_this_process() else { return Ok(Self::default()) };
        Ok(Self { world: Some(world::World::join(ranks)?.into()) })
    }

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

    /// What each rank that holds rows runs on.
    pub fn placement(&self) -> Vec<Placement> {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return world.placement.get().cloned().unwrap_or_default();
        }
        Vec::new()
    }

    /// If other ranks may be waiting for this one, it calls `explain` and ends them all with the
    /// status that gives.
    #[cfg_attr(not(feature = "mpi"), expect(unused_variables))]
    pub fn abort_if_broken(&self, explain: impl FnOnce() -> u8) {
        #[cfg(feature = "mpi")]
        if self.world.as_ref().is_some_and(|world| !world.is_in_step()) {
            world::abort(explain());
        }
    }

    pub fn is_follower(&self) -> bool {
        #[cfg(feature = "mpi")]
        return self.world.as_ref().is_some_and(|world| world.rank > 0);
        #[cfg(not(feature = "mpi"))]
        false
    }

    /// Obeys the leader until it is done.
    pub fn follow(&self) -> Result<()> {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return rank::follow(world);
        }
        Ok(())
    }

    fn seat(&self) -> Seat {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return world.seat;
        }
        Seat::ALONE
    }

    /// How many threads this process should work with.
    pub fn threads(&self, options: &Options) -> usize {
        self.seat().threads_for(options)
    }

    /// This process's GPU for a search of so many `soups`, if it is to use one.
    pub fn mill(
        &self,
        rule: Rule,
        seeds: &Seeds,
        options: &Options,
        soups: Option<u64>,
        notices: &mut Vec<String>,
    ) -> Result<Option<Mill>> {
        super::milling::choose(rule, seeds, options, soups, self.seat(), notices)
    }

    /// For a search, whose ranks share no grid. It may wait until the message is taken.
    #[cfg_attr(not(feature = "mpi"), expect(unused_variables))]
    pub fn send(&self, rank: usize, message: &impl serde::Serialize) {
        #[cfg(feature = "mpi")]
        self.world.iter().for_each(|world| world.send(rank, message, &Default::default()));
    }

    /// The next message from that rank, if one has come.
    #[cfg_attr(not(feature = "mpi"), expect(unused_variables))]
    pub fn try_receive<T: serde::de::DeserializeOwned>(&self, rank: usize) -> Result<Option<T>> {
        #[cfg(feature = "mpi")]
        if let Some(world) = self.world.as_ref().filter(|world| world.has_mail_from(rank)) {
            return world.receive(rank).map(|(message, _)| Some(message));
        }
        Ok(None)
    }

    /// An engine for the whole grid.
    pub fn build(&self, work: Workload, options: &Options) -> Result<Built> {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return leader::build(world.clone(), work, options);
        }
        build(work, options, Seat::ALONE)
    }
}
