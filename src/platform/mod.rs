//! What the operating system gives: memory, cores, files and signals. Nothing here knows Life.

pub(crate) mod allowance;
pub(crate) mod cache;
pub(crate) mod cancel;
pub(crate) mod cores;
pub(crate) mod destination;
pub(crate) mod files;
pub(crate) mod lock;
pub(crate) mod memory;
pub(crate) mod panics;
mod replacing;
pub(crate) mod task;
