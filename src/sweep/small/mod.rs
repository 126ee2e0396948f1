//! Runs small finite grids to their ends. A sweep has thousands, and each is only a few vectors, so
//! an engine's tiles and bookkeeping would cost more than the cells.
//!
//! A [`GridStepper`] holds the rule and the size, and advances any [`SmallGrid`] of that size. For
//! each batch of runs:
//!
//! 1. If there is a GPU, a [`GpuGridBatch`] takes all the grids to shortly before they repeat.
//! 2. [`GridStepper::run`] takes each from there on the CPU, and returns its exact [`Ending`].

mod cycle;
mod gpu;
mod grid;

pub(super) use cycle::{Ending, Snapshot};
pub(super) use gpu::GpuGridBatch;
#[cfg(test)]
pub(crate) use gpu::grid_batch_source;
pub(super) use grid::{GridStepper, SmallGrid};
