//! The services of an operating system, as far as a WebAssembly module can have them.
//!
//! [`files`] stands in for a folder, and [`waiting`] lets synchronous code wait for a GPU.

pub(crate) mod files;
pub(crate) mod waiting;

use std::fs::File;
use std::io::{self, ErrorKind, Read};

pub(crate) use files::{InputFile, file_names, is_file, open};
use ruzstd::decoding::StreamingDecoder;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use tempfile::TempDir;
pub(crate) use waiting::{block_on, receive, wake};

/// Whether this build has everything. Without the feature `web-extras`, it only plays RLE text, under
/// a rule string on the 3×3 block. Code behind this constant is then left out, so a viewer downloads less.
pub(crate) const HAS_EXTRAS: bool = cfg!(feature = "web-extras");

/// All that 32-bit addresses can reach.
const MAX_MEMORY_BYTES: u64 = 1 << 32;
const PAGE_BYTES: u64 = 1 << 16;

fn no_file_system<T>() -> io::Result<T> {
    Err(io::Error::new(ErrorKind::Unsupported, "the WebAssembly build has no file system"))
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
    no_file_system()
}

pub(crate) fn temporary_file() -> io::Result<File> {
    no_file_system()
}

/// Compresses in zstd's format. The usual library is in C, and would need a compiler for this target.
pub(crate) fn compress(bytes: &[u8]) -> io::Result<Vec<u8>> {
    Ok(compress_to_vec(bytes, CompressionLevel::Fastest))
}

pub(crate) fn decompress(compressed: &[u8], max_bytes: usize) -> io::Result<Vec<u8>> {
    let decoder = StreamingDecoder::new(compressed).map_err(io::Error::other)?;
    let mut bytes = Vec::new();
    decoder.take(max_bytes as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > max_bytes {
        return Err(io::Error::other("it unpacks to more than it should"));
    }
    Ok(bytes)
}

pub(crate) fn decompress_to_buffer(compressed: &[u8], buffer: &mut [u8]) -> io::Result<usize> {
    let bytes = decompress(compressed, buffer.len())?;
    buffer[..bytes.len()].copy_from_slice(&bytes);
    Ok(bytes.len())
}
