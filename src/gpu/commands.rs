//! The commands of one submission.

use std::ops::{Deref, DerefMut};

/// A `wgpu::CommandEncoder` that counts its compute passes, so that the submission can be checked
/// for having run them all. Add compute passes only with [`Gpu::compute`](super::Gpu::compute),
/// which keeps the count. Copies and render passes go straight to the encoder.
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
