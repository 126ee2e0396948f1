//! The ring of buffers through which results come back to the host.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use crate::error::{Error, Result};

/// Sizes are powers of two from here up, so that one buffer serves many read-backs.
const SMALLEST_BYTES: u64 = 4 << 10;
/// Past this, the buffers that have been idle longest are given up.
const MOST_IDLE_BYTES: u64 = 16 << 20;

#[derive(Clone, Default)]
pub(super) struct Staging {
    /// The buffers that are not in use, the longest idle first.
    idle: Arc<Mutex<VecDeque<wgpu::Buffer>>>,
    bytes_in_use: Arc<AtomicU64>,
}

/// A buffer on its way back, which rejoins the ring once it has been read.
pub(super) struct Readback {
    ring: Staging,
    buffer: wgpu::Buffer,
    words: usize,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Staging {
    fn idle(&self) -> MutexGuard<'_, VecDeque<wgpu::Buffer>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn bytes(&self) -> u64 {
        self.bytes_in_use.load(Ordering::Relaxed)
            + self.idle().iter().map(wgpu::Buffer::size).sum::<u64>()
    }

    /// Lets `copy` make `encoder` fill a buffer with this many words, which are read afterwards.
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
            // Nobody listens if the result was dropped unread.
            let _ = on_mapped.send(result);
        });
        Readback { ring: self.clone(), buffer, words, mapped }
    }

    fn take(&self, device: &wgpu::Device, bytes: u64) -> wgpu::Buffer {
        let size = match bytes {
            ..=MOST_IDLE_BYTES => bytes.next_power_of_two().max(SMALLEST_BYTES),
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

    fn give_back(&self, buffer: wgpu::Buffer) {
        let mut idle = self.idle();
        idle.push_back(buffer);
        while idle.iter().map(wgpu::Buffer::size).sum::<u64>() > MOST_IDLE_BYTES {
            idle.pop_front();
        }
    }
}

impl Readback {
    /// Its submission must be done. They take the place of whatever `words` holds.
    pub fn into_words(self, mut words: Vec<u32>) -> Result<Vec<u32>> {
        // Another thread's poll may have taken the callback, and be just about to call it.
        self.mapped.recv().map_err(unreadable)?.map_err(unreadable)?;
        let bytes = self.buffer.get_mapped_range(..4 * self.words as u64).map_err(unreadable)?;
        words.clear();
        words.extend_from_slice(bytemuck::cast_slice(&bytes));
        drop(bytes);
        self.buffer.unmap();
        self.ring.give_back(self.buffer.clone());
        Ok(words)
    }
}

impl Drop for Readback {
    fn drop(&mut self) {
        self.ring.bytes_in_use.fetch_sub(self.buffer.size(), Ordering::Relaxed);
    }
}

fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::Device(format!("a result could not be read back: {why}"))
}
