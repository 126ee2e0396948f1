//! A buffer of whole rows of a finite grid, for passing cells from one engine to another.
//!
//! It lives where the engines keep their cells, so rows that go between two engines on one GPU
//! never pass through the host.

use std::ops::Range;
use std::sync::Arc;

use wgpu::util::StagingBelt;

use crate::error::{Error, Result};
use crate::gpu::{Gpu, Pending};

/// Rows of cells, 32 to a word. Each 32 cells have one word for each bit plane (each bit of their
/// states), and these words are adjacent.
///
/// The first engine to use the buffer decides whether it is in main memory or on a GPU. Only
/// engines of the same kind may use it afterwards.
pub(crate) struct PackedRows {
    /// The words in a row.
    pub pitch: usize,
    /// The number of bit planes.
    pub bit_planes: usize,
    height: usize,
    on_host: Vec<u32>,
    on_device: Option<DeviceRows>,
}

struct DeviceRows {
    gpu: Arc<Gpu>,
    buffer: wgpu::Buffer,
    belt: StagingBelt,
}

impl PackedRows {
    pub fn new(width: u64, height: usize, bit_planes: usize) -> Self {
        let pitch = width.div_ceil(32) as usize * bit_planes;
        Self { pitch, bit_planes, height, on_host: Vec::new(), on_device: None }
    }

    fn words(&self, rows: &Range<usize>) -> Range<usize> {
        rows.start * self.pitch..rows.end * self.pitch
    }

    /// The offset and the length of `rows`, in bytes.
    pub(super) fn bytes(&self, rows: &Range<usize>) -> (u64, u64) {
        let words = self.words(rows);
        (4 * words.start as u64, 4 * words.len() as u64)
    }

    /// The words of `rows` in main memory. The first call allocates the buffer.
    pub(super) fn on_host(&mut self, rows: Range<usize>) -> &mut [u32] {
        let words = self.words(&rows);
        self.on_host.resize(self.height * self.pitch, 0);
        &mut self.on_host[words]
    }

    /// The whole buffer on `gpu`. The first call allocates it.
    pub(super) fn on_device(&mut self, gpu: &Arc<Gpu>) -> Result<wgpu::Buffer> {
        if let Some(DeviceRows { buffer, .. }) = &self.on_device {
            return Ok(buffer.clone());
        }
        let buffer = gpu.try_allocate(|_| gpu.results("packed rows", self.height * self.pitch))?;
        let buffer = buffer
            .ok_or_else(|| Error::out_of_memory("the GPU has no room for a shard's edges"))?;
        let belt = StagingBelt::new(gpu.device.clone(), 4 * self.pitch as u64);
        self.on_device = Some(DeviceRows { gpu: gpu.clone(), buffer: buffer.clone(), belt });
        Ok(buffer)
    }

    /// Copies `rows` to main memory, reusing the allocation of `spare`.
    pub fn fetch(&mut self, rows: Range<usize>, mut spare: Vec<u32>) -> Result<Pending<Vec<u32>>> {
        let (offset, length) = self.bytes(&rows);
        match &self.on_device {
            Some(DeviceRows { gpu, buffer, .. }) => gpu.submit_and_read_into(
                spare,
                gpu.encoder("edge"),
                length as usize / 4,
                |encoder, staging| {
                    encoder.copy_buffer_to_buffer(buffer, offset, staging, 0, length);
                },
            ),
            None => {
                self.on_host(rows).clone_into(&mut spare);
                Ok(Pending::ready(spare))
            }
        }
    }

    /// Replaces `rows` with `words`, wherever the buffer is.
    pub fn store(&mut self, rows: Range<usize>, words: &[u32]) -> Result<()> {
        let (offset, _) = self.bytes(&rows);
        match &mut self.on_device {
            Some(DeviceRows { gpu, buffer, belt }) => {
                gpu.rewrite(belt, buffer, offset, bytemuck::cast_slice(words))?
            }
            None => self.on_host(rows).copy_from_slice(words),
        }
        Ok(())
    }
}
