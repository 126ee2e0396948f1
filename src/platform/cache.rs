//! Hints to the processor's caches. They change only the speed, never a result.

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

/// Asks Linux to back `table` with 2 MB pages. Random reads of a large table then miss the TLB far
/// less often, and filling it takes fewer page faults.
pub(crate) fn ask_for_huge_pages<T>(table: &[T]) {
    #[cfg(target_os = "linux")]
    if size_of_val(table) >= 2 << 20 {
        // Advice on only a part of the allocator's mapping would split it, and prevent `mremap`.
        let before = table.as_ptr().addr() % 4096;
        let start = table.as_ptr().cast::<u8>().wrapping_sub(before).cast_mut();
        // SAFETY: the advice changes no content, and a range that is not mapped is only an error.
        unsafe { libc::madvise(start.cast(), before + size_of_val(table), libc::MADV_HUGEPAGE) };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = table;
}
