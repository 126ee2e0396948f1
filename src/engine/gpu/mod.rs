//! The engines that run on a GPU: the packed `gpu`, as a store for the tiled engine, and the
//! textbook `gpu-cell`.

mod adapter;
pub(super) mod cell;
mod counts;
mod density;
mod form;
mod herd;
mod kernel;
mod knobs;
mod mill;
mod model;
mod pages;
mod pieces;
mod proof;
#[cfg(target_os = "linux")]
mod rdna2;
mod source;
mod stepper;
mod store;
mod strips;
mod translation;
mod tuner;
mod wiring;

use std::sync::Arc;

pub use adapter::{Adapter, adapters};
pub(crate) use herd::Herd;
pub(super) use kernel::{Kernel, can_run};
pub(super) use knobs::{Exchange, Gates, Layout, Method, TuningMode};
pub(crate) use mill::{LONGEST_ROOT, LaneUse, Mill, MillEvent, Milled};
pub(super) use proof::{are_transfers_right, is_textbook_right};
use store::{Duty, GpuStore};
pub(crate) use tuner::Candidates;

use super::Engine;
use super::tiles::Tiled;
use super::tuning::Tuning;
use crate::gpu::Gpu;
use crate::life::Universe;
use crate::life::rule::Law;

/// The packed engine. Its textures may take `budget` bytes.
pub(super) fn new(
    gpu: Arc<Gpu>,
    kernel: Kernel,
    universe: Universe,
    law: Law,
    tuning: &Tuning,
    budget: u64,
) -> Box<dyn Engine> {
    let is_free =
        !gpu.found.is_software() && kernel.method.is_none() && tuning.generations.is_none();
    let mode = tuning.mode.unwrap_or(if is_free { TuningMode::Contest } else { TuningMode::Guess });
    let store =
        GpuStore::new(gpu, kernel, law, universe, budget, Duty::Work(proof::is_right, mode));
    Box::new(Tiled::new(store, universe, law, tuning.sleepless))
}
