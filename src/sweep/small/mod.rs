//! Runs small finite grids to their ends. A sweep has thousands, and each is only a few vectors, so
//! an engine's tiles and bookkeeping would cost more than the cells.
//!
//! A [`grid::GridStepper`] holds the rule and the size, and advances any [`grid::SmallGrid`] of that
//! size. [`SmallRuns`] turns a run's number into a grid, and the grid into a row:
//!
//! 1. If a GPU borrows the run, the [`GpuFeeder`] takes its grid to shortly before it repeats.
//! 2. The CPU takes it from there, or from its start, and finds its exact [`cycle`].

mod cycle;
mod feeder;
mod gpu;
mod grid;
mod runs;

pub(super) use feeder::GpuFeeder;
#[cfg(test)]
pub(crate) use gpu::grid_batch_source;
pub(super) use runs::{PartialRun, SmallRuns};
