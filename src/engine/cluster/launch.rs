//! How this process was started.

/// The number of processes that `mpirun` or `srun` started with this one.
pub(crate) fn launched_ranks() -> usize {
    let sizes = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"];
    sizes.into_iter().find_map(|name| std::env::var(name).ok()?.parse().ok()).unwrap_or(1)
}
