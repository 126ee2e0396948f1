//! How much memory a job may take.

use std::cell::Cell;
use std::sync::LazyLock;
use std::time::Duration;

use super::clock::Instant;
use super::os;
use crate::error::{Error, Result};

/// Bytes that this process can still take, within its container's limit and its own.
///
/// Linux and software adapters overcommit: past this figure an allocation succeeds and the
/// process is killed later. So every large allocation is checked against it first.
pub(crate) fn available() -> u64 {
    free_memory().min(address_space_left().unwrap_or(u64::MAX))
}

/// The host's free memory. Asking Linux means reading 18 files, which takes longer than running a
/// small pattern, and a search may build thousands of engines a second. So a recent answer is reused.
fn free_memory() -> u64 {
    thread_local! {
        // Not shared between threads, so that a forked child cannot inherit a lock that is held.
        static LAST: Cell<Option<Reading>> = const { Cell::new(None) };
    }
    if let Some(last) = LAST.get().filter(|last| last.still_holds(Instant::now())) {
        return last.bytes;
    }
    let bytes = os::free_memory().unwrap_or(u64::MAX);
    LAST.set(Some(Reading { bytes, time: Instant::now() }));
    bytes
}

/// The free memory at one moment.
#[derive(Clone, Copy)]
struct Reading {
    bytes: u64,
    time: Instant,
}

impl Reading {
    /// Whether too little time has passed for the figure to have changed by more than a tenth. The
    /// less memory is free, the sooner that can happen.
    fn still_holds(self, now: Instant) -> bool {
        /// About how fast a process can fill fresh memory.
        const BYTES_PER_SECOND: f64 = 10e9;
        const MAX_AGE: Duration = Duration::from_millis(50);
        let age = now - self.time;
        age < MAX_AGE && BYTES_PER_SECOND * age.as_secs_f64() < self.bytes as f64 / 10.0
    }
}

/// The bytes of host memory that a simulation's cells may take, leaving room to save them.
pub(crate) fn budget() -> u64 {
    let available = available();
    available.saturating_sub((available / 16).clamp(96 << 20, 1 << 30).min(available / 2))
}

/// The bytes that an integrated GPU's textures may take. Drivers often cap that at half of the RAM.
pub(crate) fn budget_of_a_shared_gpu() -> u64 {
    budget().min(os::total_memory().unwrap_or(u64::MAX) / 2)
}

/// The address space that cells may still take under `ulimit`, leaving enough to save them. Threads
/// and drivers keep taking address space during a run, so ask again before each allocation.
pub(crate) fn address_space_to_spare() -> u64 {
    /// Saving starts a thread on each core, with a stack and a compressor.
    const FOR_EACH_CORE: u64 = 6 << 20;
    let reserve = || (16 << 20) + FOR_EACH_CORE * super::cores::allowed() as u64;
    address_space_left().map_or(u64::MAX, |left| left.saturating_sub(reserve()))
}

/// Fails if `bytes` more of cells would exceed [`address_space_to_spare`].
pub(crate) fn check_address_space(bytes: u64) -> Result<()> {
    if bytes > 0 && bytes > address_space_to_spare() {
        return Err(Error::out_of_memory(
            "the pattern needs more memory than this process's limit (ulimit) leaves",
        ));
    }
    Ok(())
}

/// What `ulimit -v` and `ulimit -d` leave, if either is set. Only Linux enforces them.
pub(crate) fn address_space_left() -> Option<u64> {
    /// Each limit in bytes, with the line of `/proc/self/status` that says how much of it is in use.
    static LIMITS: LazyLock<Vec<(u64, &str)>> = LazyLock::new(|| {
        let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
        let both = [("Max address space", "VmSize:"), ("Max data size", "VmData:")];
        both.into_iter()
            .filter_map(|(limit, taken)| Some((number_after(&limits, limit)?, taken)))
            .collect()
    });
    let left = |&(limit, taken): &(u64, &str)| {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        Some(limit.saturating_sub(1024 * number_after(&status, taken)?))
    };
    LIMITS.iter().filter_map(left).min()
}

/// The number that follows `label` at the start of a line of a `/proc` file.
fn number_after(table: &str, label: &str) -> Option<u64> {
    let line = table.lines().find_map(|line| line.strip_prefix(label))?;
    line.split_whitespace().next()?.parse().ok()
}

#[test]
fn a_reading_is_reused_for_longer_when_more_memory_is_free() {
    let time = Instant::now();
    let holds =
        |bytes, millis| Reading { bytes, time }.still_holds(time + Duration::from_millis(millis));
    assert!(holds(8 << 30, 40) && !holds(200 << 20, 40) && holds(200 << 20, 1));
    assert!(!holds(u64::MAX, 60));
}
