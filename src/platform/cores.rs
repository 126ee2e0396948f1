//! The host's processor cores.

use std::num::NonZeroUsize;

use sysinfo::{CpuRefreshKind, System};

/// The name of each of the host's cores, whether or not this process is bound to some of them.
pub(crate) fn names() -> Vec<String> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    system.cpus().iter().map(|core| core.brand().trim().to_owned()).collect()
}

/// The number of cores that this process may use.
pub(crate) fn allowed() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}
