//! Conway's Game of Life on the GPU.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
mod engine;
mod error;
mod format;
mod life;
mod memory;
mod numbers;
mod simulation;

pub use engine::gpu::{Adapter, adapters};
pub use engine::{EngineKind, Options};
pub use error::{Error, Result};
pub use format::Format;
pub use life::{Cells, Census, Digest, Grid, Pattern, Point, Rect, Rule, Size, Topology, Universe};
pub use simulation::{Simulation, Start};
