//! How much memory a job may take.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

/// Bytes that this process can still take, within its container's limit if it has one.
///
/// Linux and software adapters overcommit: past this figure an allocation succeeds and the
/// process is killed later. So every large allocation is checked against it first.
pub(crate) fn available() -> u64 {
    let Ok(mut system) = System::new() else { return u64::MAX };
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
    system.available_memory().min(in_group)
}

/// What the cells of a simulation may take of the host's memory, leaving room to save them.
pub(crate) fn budget() -> u64 {
    let available = available();
    let reserve = (available / 16).clamp(96 << 20, 1 << 30);
    available.saturating_sub(reserve)
}
