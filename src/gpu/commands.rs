//! The commands of one submission.

use std::ops::{Deref, DerefMut};

/// Compute passes must be added with [`Gpu::compute`](super::Gpu::compute), which counts them.
pub(crate) struct Commands {
    pub(super) encoder: wgpu::CommandEncoder,
    pub(super) compute_passes: u32,
}

impl Deref for Commands {
    type Target = wgpu::CommandEncoder;

    fn deref(&self) -> &Self::Target {
        &self.encoder
    }
}

impl DerefMut for Commands {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.encoder
    }
}
