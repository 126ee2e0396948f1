//! A pool of staging buffers, through which results come back to the host.
//!
//! The host cannot map a storage buffer, so a result is first copied into a mappable one. Creating
//! such a buffer for every result would be slow, so they are reused.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use crate::error::{Error, Result};
use crate::platform::os;

/// Sizes are rounded up to a power of two of at least this, so that one buffer suits many results.
const MIN_BUFFER_BYTES: u64 = 4 << 10;
/// When the idle buffers add up to more than this, the least recently used are freed.
const MAX_IDLE_BYTES: u64 = 16 << 20;

/// Clones share the same buffers.
#[derive(Clone, Default)]
pub(super) struct StagingPool {
    /// The buffers that are not in use, the least recently used first.
    idle: Arc<Mutex<VecDeque<wgpu::Buffer>>>,
    bytes_in_use: Arc<AtomicU64>,
}

/// A staging buffer that a submission will fill. It returns to the pool once it has been read.
pub(super) struct Readback {
    pool: StagingPool,
    buffer: wgpu::Buffer,
    words: usize,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl StagingPool {
    fn idle(&self) -> MutexGuard<'_, VecDeque<wgpu::Buffer>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The size of all its buffers, idle or in use.
    pub fn bytes(&self) -> u64 {
        self.bytes_in_use.load(Ordering::Relaxed)
            + self.idle().iter().map(wgpu::Buffer::size).sum::<u64>()
    }

    /// Takes a buffer of at least `words` words, calls `copy` to record the commands that fill it,
    /// and has it mapped when `encoder` is submitted.
    pub fn read_back(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        words: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Readback {
        let bytes = 4 * words as u64;
        let buffer = self.take(device, bytes);
        self.bytes_in_use.fetch_add(buffer.size(), Ordering::Relaxed);
        copy(encoder, &buffer);
        let (on_mapped, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, ..bytes, move |result| {
            // The receiver is gone if the result was dropped unread.
            let _ = on_mapped.send(result);
            os::wake();
        });
        Readback { pool: self.clone(), buffer, words, mapped }
    }

    /// Reuses an idle buffer or creates one. A buffer too large to be kept is not rounded up.
    fn take(&self, device: &wgpu::Device, bytes: u64) -> wgpu::Buffer {
        let size = match bytes {
            ..=MAX_IDLE_BYTES => bytes.next_power_of_two().max(MIN_BUFFER_BYTES),
            _ => bytes,
        };
        let mut idle = self.idle();
        let fitting = idle.iter().position(|buffer| buffer.size() == size);
        fitting.and_then(|index| idle.remove(index)).unwrap_or_else(|| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("staging"),
                size,
                usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        })
    }

    fn recycle(&self, buffer: wgpu::Buffer) {
        let mut idle = self.idle();
        idle.push_back(buffer);
        while idle.iter().map(wgpu::Buffer::size).sum::<u64>() > MAX_IDLE_BYTES {
            idle.pop_front();
        }
    }
}

impl Readback {
    /// Reads the result into `words`, replacing its contents. The submission must have finished.
    pub fn into_words(self, mut words: Vec<u32>) -> Result<Vec<u32>> {
        // Wait for the mapping's callback: another thread's poll may be just about to call it.
        os::receive(&self.mapped).map_err(unreadable)?.map_err(unreadable)?;
        let bytes = self.buffer.get_mapped_range(..4 * self.words as u64).map_err(unreadable)?;
        words.clear();
        words.extend_from_slice(bytemuck::cast_slice(&bytes));
        drop(bytes);
        self.buffer.unmap();
        self.pool.recycle(self.buffer.clone());
        Ok(words)
    }
}

impl Drop for Readback {
    fn drop(&mut self) {
        self.pool.bytes_in_use.fetch_sub(self.buffer.size(), Ordering::Relaxed);
    }
}

fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::device(format!("a result could not be read back: {why}"))
}
