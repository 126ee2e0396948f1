//! The two engines that run on a GPU.
//!
//! `gpu-cell`, in [`cell`], is the textbook method: one cell in each texel, and one generation in
//! each dispatch. Read that first.
//!
//! `gpu`, the *packed* engine, is the fast one. It stores one bit for each cell, in *tiles* of about
//! 1000×1000 cells that exist only where something lives. A *pass* advances tiles by up to 32
//! generations in registers, from one buffer into the other. The shared [`Tiled`] engine decides
//! which rows of which tiles need computing, and this folder does that work:
//!
//! - [`GpuStore`] is what [`Tiled`] calls, and owns the other parts.
//! - [`KernelConfig`] holds what is fixed for a job: the tiles' shape, and the features that the shaders
//!   may use on this adapter.
//! - [`pages::Pages`] allocates tiles in textures.
//! - [`stepper::Stepper`] cuts the rows to be computed into strips, and submits passes over them.
//! - [`tile_ops::TileOps`] does everything else to tiles: it reads, writes, fills and counts them.
//!   With its help, [`tile_copy`] joins the edges of a twisted grid.
//! - [`tuner::Autotuner`] picks the fastest [`launch::LaunchConfig`], which is the part of the
//!   kernel's setup that can change during a run.
//!
//! A step pipeline is made when a pass first needs it: [`source`] assembles its WGSL, [`codegen`]
//! adds the rule, and [`self_test`] checks it against the CPU before it touches the user's cells.
//! `shaders/step/strip.wgsl` explains the kernels themselves.

mod adapter;
pub(super) mod cell;
mod codegen;
mod counts;
mod density;
pub(super) mod h100_model;
mod kernel;
mod launch;
mod pages;
#[cfg(target_os = "linux")]
mod rdna2;
mod samples;
mod self_test;
pub(super) mod source;
mod stepper;
mod store;
mod strips;
mod tile_copy;
mod tile_ops;
mod translation;
mod tuner;

use std::sync::Arc;

pub use adapter::{Adapter, adapters};
pub(super) use kernel::{KernelConfig, can_run};
pub(super) use self_test::{self_test_cell_kernel, self_test_transfers};
use store::{GpuStore, Purpose};
pub(crate) use tuner::Candidates;

use super::Engine;
use super::tiles::Tiled;
use super::tuning::{AutotuneMode, Barriers, Exchange, Gates, Layout, Method, Tuning};
use crate::gpu::Gpu;
use crate::life::Universe;
use crate::life::rule::AlternatingRule;

/// Creates the packed engine. Its textures may take `budget` bytes.
pub(super) fn new(
    gpu: Arc<Gpu>,
    kernel: KernelConfig,
    universe: Universe,
    rule_pair: AlternatingRule,
    tuning: &Tuning,
    budget: u64,
) -> Box<dyn Engine> {
    // Autotune only on a real GPU, and only if nothing has fixed the launch configuration.
    let has_choice = !gpu.found.is_software() && kernel.fixed == kernel::Fixed::NOTHING;
    let default_mode = if has_choice { AutotuneMode::IfLong } else { AutotuneMode::Off };
    let purpose = Purpose::Run(self_test::SELF_TESTS, tuning.autotune.unwrap_or(default_mode));
    let store = GpuStore::new(gpu, kernel, rule_pair, universe, budget, purpose);
    Box::new(Tiled::new(store, universe, rule_pair, tuning.sleepless))
}
