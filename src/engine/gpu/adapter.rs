//! The public description of a GPU adapter.

use std::fmt;

use super::KernelConfig;
use crate::engine::tuning::Tuning;
use crate::gpu::{self, AdapterInfo};
use crate::life::{Rule, Size};

/// A GPU, or software that stands in for one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Adapter {
    /// The driver's name for it.
    pub name: String,
    /// `vulkan`, `metal` or `dx12`.
    pub backend: String,
    /// The driver and its version.
    pub driver: String,
    /// Whether it runs shaders on the CPU, as lavapipe does.
    pub software: bool,
    /// The side of the largest square grid that fits in its memory under B3/S23, or `None` if its
    /// memory is unknown.
    pub largest_side: Option<u32>,
}

impl fmt::Display for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.name, if self.software { ", a software adapter" } else { "" })
    }
}

/// The adapters on this machine, the preferred one first.
pub fn adapters() -> Vec<Adapter> {
    gpu::all().iter().map(Adapter::of).collect()
}

impl Adapter {
    pub(crate) fn of(found: &AdapterInfo) -> Self {
        let shape =
            KernelConfig::choose(found, None, Rule::default().into(), &Tuning::default()).shape();
        let largest_side =
            |bytes: u64| Size::largest_side(|size| shape.footprint_of(size) <= bytes.into());
        Self {
            name: found.info.name.clone(),
            backend: found.info.backend.to_string(),
            driver: format!("{} {}", found.info.driver, found.info.driver_info).trim().into(),
            software: found.is_software(),
            largest_side: found.memory().map(largest_side),
        }
    }
}
