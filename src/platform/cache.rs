//! Hints about memory. None changes what a program computes.

/// Asks for the cache line at `place` to be fetched while other work goes on.
#[inline(always)]
pub(crate) fn prefetch<T>(place: *const T) {
    // SAFETY: a prefetch is only a hint. It reads nothing, and any address is allowed.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(place.cast());
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) place, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = place;
}

/// A large table that is read all over misses far less often in huge pages, and faults in sooner.
pub(crate) fn ask_for_huge_pages<T>(table: &[T]) {
    #[cfg(target_os = "linux")]
    if size_of_val(table) >= 2 << 20 {
        // The allocator's whole mapping is named, or it could no longer be resized in place.
        let before = table.as_ptr().addr() % 4096;
        let start = table.as_ptr().cast::<u8>().wrapping_sub(before).cast_mut();
        // SAFETY: the advice changes no content, and a range that is not mapped is only an error.
        unsafe { libc::madvise(start.cast(), before + size_of_val(table), libc::MADV_HUGEPAGE) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = table;
}
