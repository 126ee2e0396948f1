//! Finds out from the environment whether this process was launched as one of several.

/// How this process was started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Launcher {
    /// On its own.
    None,
    /// By `mpirun` or `srun`, as one of this many ranks that can reach each other.
    Mpi(usize),
    /// By `srun`, as one of this many processes, but with no MPI set up to connect them.
    SlurmAlone(usize),
}

impl Launcher {
    pub fn of_this_process() -> Self {
        Self::from_environment(|name| std::env::var(name).ok())
    }

    fn from_environment(value_of: impl Fn(&str) -> Option<String>) -> Self {
        /// Slurm gives numbers from here up to the steps that it creates itself, such as `salloc`'s
        /// shell.
        const FIRST_SPECIAL_STEP: usize = 0xffff_fff0;
        let number = |name| value_of(name)?.parse::<usize>().ok();
        let is_set = |name| value_of(name).is_some();

        // An interactive shell is a single task, but inherits the variables of its whole
        // allocation.
        let is_in_a_shell =
            is_set("SLURM_PTY_PORT") || number("SLURM_STEP_ID") >= Some(FIRST_SPECIAL_STEP);
        let tasks = number("SLURM_STEP_NUM_TASKS").filter(|_| !is_in_a_shell);
        let is_mpich = is_set("MPI_LOCALNRANKS");
        let ranks = number("OMPI_COMM_WORLD_SIZE")
            .or(number("MV2_COMM_WORLD_SIZE"))
            .or(number("PMI_SIZE").filter(|_| is_mpich || !is_in_a_shell))
            .or(tasks.filter(|_| is_set("PMIX_RANK") || is_set("PMI_RANK")));
        match (ranks, tasks) {
            (Some(ranks @ 2..), _) => Self::Mpi(ranks),
            (None, Some(tasks @ 2..)) => Self::SlurmAlone(tasks),
            _ => Self::None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_launch_makes_a_rank() {
        for (variables, expected) in [
            ("", Launcher::None),
            ("OMPI_COMM_WORLD_SIZE=3 SLURM_STEP_NUM_TASKS=2", Launcher::Mpi(3)),
            ("OMPI_COMM_WORLD_SIZE=1 SLURM_STEP_NUM_TASKS=2", Launcher::None),
            ("PMI_SIZE=4", Launcher::Mpi(4)),
            ("SLURM_STEP_NUM_TASKS=4 PMIX_RANK=1 SLURM_STEP_ID=0", Launcher::Mpi(4)),
            ("SLURM_STEP_NUM_TASKS=4", Launcher::SlurmAlone(4)),
            ("SLURM_STEP_NUM_TASKS=4 PMIX_RANK=0 SLURM_STEP_ID=4294967290", Launcher::None),
            ("SLURM_STEP_NUM_TASKS=4 PMI_SIZE=4 SLURM_PTY_PORT=9", Launcher::None),
            ("PMI_SIZE=2 MPI_LOCALNRANKS=2 SLURM_PTY_PORT=9", Launcher::Mpi(2)),
        ] {
            let pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            let value_of =
                |wanted: &str| Some(pairs.clone().find(|(name, _)| *name == wanted)?.1.into());
            assert_eq!(Launcher::from_environment(value_of), expected, "{variables}");
        }
    }
}
