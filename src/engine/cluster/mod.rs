//! One grid over several processes, with MPI.
//!
//! Rank 0 *leads*: it runs the whole command as a single process would, on an engine that passes
//! each call on as an order. The other ranks *follow* those orders. Every rank, the leader too,
//! holds one shard of rows on an ordinary engine. So reports, stop conditions, files and
//! checkpoints know nothing of ranks.

#[cfg(feature = "mpi")]
mod leader;
#[cfg(feature = "mpi")]
mod orders;
#[cfg(feature = "mpi")]
mod shard;
#[cfg(feature = "mpi")]
mod world;

use crate::engine::{self, Built, Options, Workload};
use crate::error::Result;

/// The number of processes that `mpirun` or `srun` started with this one.
pub(crate) fn launched_ranks() -> usize {
    let sizes = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"];
    sizes.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok()).unwrap_or(1)
}

/// This process's part in a run.
pub(crate) struct Role {
    #[cfg(feature = "mpi")]
    world: Option<std::sync::Arc<world::World>>,
}

#[cfg(not(feature = "mpi"))]
pub(crate) fn join() -> Result<Role> {
    match launched_ranks() {
        0 | 1 => Ok(Role {}),
        ranks => Err(crate::Error::input(format!(
            "this was started as one of {ranks} ranks, but was built without MPI, so each would run the whole job: \
             install it with --features mpi, or start it without mpirun"
        ))),
    }
}

#[cfg(feature = "mpi")]
pub(crate) fn join() -> Result<Role> {
    let world = (launched_ranks() > 1).then(world::World::join).transpose()?;
    Ok(Role { world: world.map(std::sync::Arc::new) })
}

impl Role {
    /// The number of ranks, if there are several.
    pub fn ranks(&self) -> Option<usize> {
        #[cfg(feature = "mpi")]
        return self.world.as_ref().map(|world| world.size);
        #[cfg(not(feature = "mpi"))]
        None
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
            return orders::follow(world);
        }
        Ok(())
    }

    /// An engine for the whole grid.
    pub fn build(&self, work: Workload, options: &Options) -> Result<Built> {
        #[cfg(feature = "mpi")]
        if let Some(world) = &self.world {
            return leader::build(world.clone(), work, options);
        }
        engine::build(work, options)
    }
}

#[cfg(feature = "mpi")]
impl Drop for Role {
    fn drop(&mut self) {
        if let Some(world) =
            self.world.as_ref().filter(|world| world.rank == 0 && world.is_in_step())
        {
            (1..world.size)
                .for_each(|rank| world.send(rank, &orders::Order::Leave, &Default::default()));
        }
    }
}
