//! The time on the wall, and the processor time that this process has used.

use std::time::Duration;
/// Use this in any code that runs in a browser, where `std::time::Instant` panics.
#[cfg(not(target_family = "wasm"))]
pub(crate) use std::time::Instant;

#[cfg(target_family = "wasm")]
pub(crate) use web_time::Instant;

/// The time for which this process's threads have run, added together. Unlike the time on the wall,
/// it does not grow while other programs have the cores. It is `None` where the system does not say.
pub(crate) fn processor_time() -> Option<Duration> {
    #[cfg(unix)]
    {
        // SAFETY: zeros are a valid `timespec`, and the call only fills it in.
        let time = unsafe {
            let mut time: libc::timespec = std::mem::zeroed();
            (libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) == 0).then_some(time)?
        };
        Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
    }
    #[cfg(not(unix))]
    None
}
