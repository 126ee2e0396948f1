//! The host's processor cores.

use std::cell::Cell;
use std::num::NonZeroUsize;

use super::fork::Process;
pub(crate) use super::os::core_names as names;

/// The number of cores that this process may use. Asking Linux means reading several files, so each
/// thread asks once. A forked child asks again, since workers are often bound to cores of their own.
pub(crate) fn allowed() -> usize {
    thread_local! {
        static KNOWN: Cell<Option<(Process, usize)>> = const { Cell::new(None) };
    }
    if let Some((asked_by, cores)) = KNOWN.get()
        && asked_by.is_current()
    {
        return cores;
    }
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    KNOWN.set(Some((Process::current(), cores)));
    cores
}
