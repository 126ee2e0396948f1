//! The host's figures, files, waiting and zstd compression, where there is an operating system.

use std::collections::BTreeSet;
pub(crate) use std::fs::File as InputFile;
use std::io;
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvError};

pub(crate) use pollster::block_on;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};
pub(crate) use tempfile::{tempdir as temporary_folder, tempfile as temporary_file};
pub(crate) use zstd::bulk::{decompress, decompress_to_buffer};

/// Whether this build has every feature. Only the small WebAssembly build lacks some.
pub(crate) const HAS_EXTRAS: bool = true;

pub(crate) fn open(path: &Path) -> io::Result<InputFile> {
    InputFile::open(path)
}

pub(crate) fn is_file(path: &Path) -> bool {
    path.is_file()
}

/// The names in a folder, sorted. A folder that cannot be read counts as empty.
pub(crate) fn file_names(folder: &Path) -> BTreeSet<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

/// Waits for a message from one of wgpu's callbacks, which must call [`wake`] after sending it.
pub(crate) fn receive<T>(receiver: &Receiver<T>) -> Result<T, RecvError> {
    receiver.recv()
}

/// Does nothing, because a waiting thread wakes by itself. In a browser it must be woken.
pub(crate) fn wake() {}

/// The name of each of the host's cores, whether or not this process is bound to some of them.
pub(crate) fn core_names() -> Vec<String> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    system.refresh_cpu_list(CpuRefreshKind::nothing());
    system.cpus().iter().map(|core| core.brand().trim().to_owned()).collect()
}

/// The bytes of RAM that the host has, if it says.
pub(crate) fn total_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(system.total_memory())
}

/// The bytes of RAM that this process can still take within its container's limit, if the host says.
pub(crate) fn free_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let own_group = sysinfo::get_current_pid().ok().and_then(|pid| {
        let only_this = ProcessesToUpdate::Some(&[pid]);
        let nothing = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(only_this, false, nothing);
        system.process(pid)?.cgroup_limits()
    });
    // A group's own "free" figure counts the file cache as used, though it is given up on demand.
    let in_group = own_group
        .or_else(|| system.cgroup_limits())
        .map_or(u64::MAX, |group| group.total_memory.saturating_sub(group.rss));
    // On macOS `available_memory` includes the pages that other programs are using.
    let unused = system.total_memory().saturating_sub(system.used_memory());
    Some(system.available_memory().min(unused).min(in_group))
}

/// Compresses at zstd's level 1. `.cargo/config.toml` leaves the slower levels out of the build.
pub(crate) fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    zstd::bulk::compress(bytes, 1)
}
