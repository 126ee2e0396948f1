//! The GPU as a device: finding an adapter, opening it, submitting work and reading results back.
//! This folder is a thin layer over wgpu, and knows nothing about cells or rules.
//!
//! - [`AdapterInfo`] describes an adapter that has not been opened. [`all`] lists them, and [`find`]
//!   picks one by number or name.
//! - [`Gpu`] is an open device, shared by the whole process. It makes buffers and pipelines, and
//!   submits work.
//! - [`Commands`] is the command encoder of one submission.
//! - [`Pending`] is the result of a submission, which can be polled or waited for.
//! - [`in_background`] lets another thread open a device and compile for it.
//! - [`browser`] holds what a web page says about its adapter.
//!
//! A typical use takes four calls:
//!
//! ```text
//! let mut commands = gpu.encoder("count");
//! gpu.dispatch(&mut commands, "count", source, resources, workgroups);
//! let pending = gpu.submit_and_read_buffer(commands, &buffer)?;   // Returns at once.
//! let words = pending.wait()?;
//! ```
//!
//! The device runs submissions in order, so a later one sees everything that the earlier ones
//! wrote, whether or not the host has waited for them. Submitting blocks only when too many bytes
//! of uploads are in flight.
//!
//! Failures come back as errors, not panics: `health` records a lost device, and `submission_check`
//! notices work that a driver dropped silently. [`SimulatedH100`] replaces the device in one
//! benchmark.

mod adapter;
mod background;
pub(crate) mod browser;
mod commands;
mod compile;
mod device;
mod fence;
mod health;
mod pending;
mod simulated;
mod staging;
mod submission_check;
mod uploads;
mod visible_devices;
mod vulkan;

pub(crate) use adapter::{
    AdapterInfo, HOW_TO_GET_A_DRIVER, NO_ROOM_FOR_A_DRIVER, all, find, has_room_for_a_driver,
    hidden_gpus_notice,
};
pub(crate) use background::{in_background, is_busy_in_background};
pub(crate) use commands::Commands;
pub(crate) use compile::BoundsChecks;
pub(crate) use device::{Gpu, cell_texture};
pub(crate) use pending::Pending;
#[cfg(any(test, feature = "faults"))]
pub(crate) use pending::Signal;
pub(crate) use simulated::{SimulatedH100, SubmissionStats};

/// Concatenates these files of `shaders/` at compile time. WGSL has no imports, so this is how
/// shaders share code.
macro_rules! shader {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))),+)
    };
}
pub(crate) use shader;
