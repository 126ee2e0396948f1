//! WebAssembly's memory figures, and errors for the temporary files and compression that it lacks.

use std::fs::File;
use std::io::{self, ErrorKind};

use tempfile::TempDir;

/// All that 32-bit addresses can reach.
const MAX_MEMORY_BYTES: u64 = 1 << 32;
const PAGE_BYTES: u64 = 1 << 16;

/// zstd is a C library, which would need a C compiler for WebAssembly.
const COMPRESSION: &str = "zstd compression, which checkpoints and animations need";

fn unsupported<T>(what: &str) -> io::Result<T> {
    Err(io::Error::new(ErrorKind::Unsupported, format!("the WebAssembly build has no {what}")))
}

/// A module is told nothing about the host's cores.
pub(crate) fn core_names() -> Vec<String> {
    Vec::new()
}

pub(crate) fn total_memory() -> Option<u64> {
    Some(MAX_MEMORY_BYTES)
}

/// The bytes by which the module's memory can still grow. It never shrinks, so this leaves out what
/// the allocator has freed and could use again.
pub(crate) fn free_memory() -> Option<u64> {
    let pages = std::arch::wasm32::memory_size::<0>() as u64;
    Some(MAX_MEMORY_BYTES - pages * PAGE_BYTES)
}

pub(crate) fn temporary_folder() -> io::Result<TempDir> {
    unsupported("file system")
}

pub(crate) fn temporary_file() -> io::Result<File> {
    unsupported("file system")
}

pub(crate) fn compress(_bytes: &[u8]) -> io::Result<Vec<u8>> {
    unsupported(COMPRESSION)
}

pub(crate) fn decompress(_compressed: &[u8], _max_bytes: usize) -> io::Result<Vec<u8>> {
    unsupported(COMPRESSION)
}

pub(crate) fn decompress_to_buffer(_compressed: &[u8], _buffer: &mut [u8]) -> io::Result<usize> {
    unsupported(COMPRESSION)
}
