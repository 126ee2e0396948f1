//! The demonstration that `lifewarp` shows without arguments: a spiral of soup, sized to suit the
//! GPU.

use crate::editor::spiral_of_soup;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::life::Size;
use crate::run::Speed;
use crate::simulation::Start;

pub(super) const HINT: &str = "Scroll to zoom  ·  Enter pauses  ·  + is faster  ·  P shows patterns  ·  Ctrl+N is an empty grid  ·  ? is help";

pub(crate) struct Demonstration {
    pub start: Start,
    pub speed: Speed,
}

impl Demonstration {
    pub fn for_adapter(gpu: &Gpu) -> Result<Self> {
        // A larger spiral keeps its shape for more generations, so it can be played faster.
        let (scale, rate) = match gpu.found.adapter.get_info().device_type {
            wgpu::DeviceType::DiscreteGpu => (6, 240),
            wgpu::DeviceType::IntegratedGpu => (3, 120),
            _ => (1, 60),
        };
        let size = Size::new(2560 * scale, 1440 * scale)?;
        Ok(Self { start: spiral_of_soup(size), speed: Speed::Rate(rate) })
    }
}
