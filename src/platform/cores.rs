//! The host's processor cores.

use std::num::NonZeroUsize;

pub(crate) use super::os::core_names as names;

/// The number of cores that this process may use.
pub(crate) fn allowed() -> usize {
    std::thread::available_parallelism().map_or(1, NonZeroUsize::get)
}
