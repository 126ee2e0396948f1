//! Runs a command under MPI, where every rank is a copy of this process with the same arguments.

use super::ending::{Ending, exit_status};
use super::output;
use super::signals::{SecondCtrlC, cancel_on_signals};
use crate::engine::{Cluster, Launcher};
use crate::error::Result;
use crate::platform::cancel::Canceller;

/// Calls `lead` on rank 0, and `follow` on the other ranks. Without MPI it calls `lead`.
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
        // A follower must outlive Ctrl-C, because the leader needs its cells in order to save.
        cancel_on_signals(Canceller::default(), SecondCtrlC::OnlyCancels);
        follow(&cluster).map(|()| Ending::Done)
    } else {
        lead(&cluster)
    };
    cluster.abort_if_broken(|| {
        if let Err(error) = &ending {
            output::error(error);
        }
        exit_status(&ending).max(1)
    });
    ending
}
