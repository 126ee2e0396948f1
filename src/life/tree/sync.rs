//! The concurrency primitives and memory hints that the interner uses.
//!
//! `tests/loom/` compiles `interner.rs` against loom's versions of these, to check it for data races.

pub(super) use std::sync::Mutex;
pub(super) use std::sync::atomic::{AtomicU32, AtomicUsize};

pub(super) use crate::platform::cache::{ask_for_huge_pages, prefetch};

/// The standard `UnsafeCell` with the interface of loom's, which must see each access.
pub(super) struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(value.into())
    }

    #[inline(always)]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    #[inline(always)]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}
