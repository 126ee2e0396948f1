//! What lifewarp needs from the operating system. Nothing here knows about Life.
//!
//! # Writing files
//!
//! A failure or a kill must never cost the user a file. Four types see to that:
//!
//! 1. [`destination::Destination`] resolves a name to a regular file or to a stream, such as a pipe.
//! 2. [`lock::FileLock`] keeps other runs from writing the same file until the job ends.
//! 3. [`files::AtomicFile`] is for a file that is written in one go, such as a picture or a
//!    checkpoint. It writes a temporary file, and renames it over the target once it is complete.
//! 4. [`log::LogFile`] is for a file that grows by rows during a job, and that a later run can resume.
//!
//! # Threads and processes
//!
//! [`task::BackgroundTask`] runs one function on its own thread, and a [`cancel::Canceller`] asks
//! it, or any other long job, to stop. [`threads::LazyPool`] is a rayon pool that starts on first
//! use. [`fork::Process`] tells whether a resource was inherited through `fork`, and so is unusable.
//! [`clock`] gives the time, and the processor time that the process has used.
//!
//! # Memory
//!
//! [`memory`] finds out how much is available. [`memory_budget::MemoryBudget`] applies that limit to a
//! pattern while it is being read, and [`cache`] has hints that make large tables faster.
//!
//! # WebAssembly
//!
//! [`os`] holds all that differs where there is no operating system. Use it for the host's figures,
//! opening a file, waiting for a GPU and compression, in place of the crates behind it. In a browser,
//! files are kept in memory, and a background task does its work at once.

pub(crate) mod cache;
pub(crate) mod cancel;
pub(crate) mod clock;
pub(crate) mod cores;
pub(crate) mod destination;
pub(crate) mod files;
pub(crate) mod fork;
pub(crate) mod lock;
pub(crate) mod log;
pub(crate) mod memory;
pub(crate) mod memory_budget;
pub(crate) mod os;
pub(crate) mod panics;
mod rename;
pub(crate) mod task;
pub(crate) mod threads;
