//! A command that `mpirun` may have started many times.

use super::ending::{Ending, exit_status};
use super::output;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::engine::{Cluster, Launcher};
use crate::error::Result;
use crate::platform::cancel::Canceller;

/// Calls `lead` on the first rank, or on a process that is alone, and `follow` on the others.
pub(super) fn lead_or_follow(
    lead: impl FnOnce(&Cluster) -> Result<Ending>,
    follow: impl FnOnce(&Cluster) -> Result<()>,
) -> Result<Ending> {
    let cluster = Cluster::join()?;
    if let Launcher::SlurmAlone(tasks) = Launcher::of_this_process() {
        output::note(format_args!(
            "srun started {tasks} tasks without MPI, so each runs its whole job alone: to share one, use mpirun or srun --mpi=pmix"
        ));
    }
    let ending = if cluster.is_follower() {
        // The leader decides when to stop, and needs every rank to save.
        cancel_on_signals(Canceller::default(), SecondCtrlC::OnlyCancels);
        follow(&cluster).map(|()| Ending::Done)
    } else {
        lead(&cluster)
    };
    cluster.abort_if_broken(|| {
        ending.as_ref().err().into_iter().for_each(output::error);
        exit_status(&ending).max(1)
    });
    ending
}
