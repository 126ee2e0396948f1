//! Conway's Game of Life on the GPU.
//!
//! Describe a first generation with [`Start`], and run it as a [`Simulation`]:
//!
//! ```
//! use lifewarp::{Pattern, Simulation, Start};
//!
//! let mut life = Simulation::new(&Start::pattern(Pattern::named("acorn")?))?;
//! life.step(5206)?;
//! assert_eq!(life.population()?, 633);
//! # Ok::<(), lifewarp::Error>(())
//! ```
//!
//! The engine is chosen for the job unless [`Options`] name one, and all engines give the same
//! cells. A run can stop by itself, and say why:
//!
//! ```
//! use lifewarp::{EngineKind, Fate, Simulation, Size, Start, Until};
//!
//! let glider = "bo$2bo$3o!".parse()?;
//! let start = Start::pattern(glider).size(Size::new(13, 11)?);
//! let mut life = Simulation::with_options(&start, &EngineKind::Cpu.into())?;
//! let outcome = life.run_until(Until::Periodic, None)?.expect("there is no limit");
//! assert_eq!((outcome.fate, outcome.period), (Fate::Periodic, 572));
//! # Ok::<(), lifewarp::Error>(())
//! ```
//!
//! Cells go in and out as [`Pattern`]s and their files, as [`Cells`], or as plain bytes:
//!
//! ```
//! use lifewarp::{Pattern, Rect, Simulation, Start};
//!
//! let blinker = Pattern::from_slice(&[0, 0, 0, 1, 1, 1, 0, 0, 0], 3)?;
//! let mut life = Simulation::new(&Start::pattern(blinker))?;
//! life.step(1)?;
//! assert_eq!(life.to_vec(Rect::new(0, 0, 3, 3))?, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
//! # Ok::<(), lifewarp::Error>(())
//! ```
//!
//! A [`Run`] does a whole job in slices, with verification, statistics, checkpoints and saving.
//! [`identify`] says what a pattern is, and a [`SoupSearch`] counts what soups leave.
//!
//! x runs right and y runs down. A state is a `u8`, and 0 is dead. [`Grid`] is for writing a step
//! by hand. The library neither prints nor exits, and with `default-features = false` it has no
//! window dependencies.
//!
//! The library also runs as WebAssembly, without the soup search and sweeps, which need threads.
//! There it reads only plain text unless the feature `web-extras` is on.

#![warn(missing_docs)]
// Some of the core serves only the window or the command line. The full build still finds what is
// really dead.
#![cfg_attr(any(not(feature = "window"), target_family = "wasm"), allow(dead_code, unused_imports))]

mod analysis;
// The `lifewarp` command's own code. It is no part of the library's interface.
#[doc(hidden)]
#[cfg(not(target_family = "wasm"))]
pub mod cli;
mod editor;
mod engine;
mod error;
mod export;
mod format;
// Lets the fuzzer reach parsers that the library's interface does not.
#[doc(hidden)]
#[cfg(feature = "faults")]
pub mod fuzzing;
mod generation;
mod gpu;
mod hint;
mod life;
mod numbers;
mod objects;
mod platform;
mod point;
mod render;
mod run;
#[cfg(not(target_family = "wasm"))]
mod search;
mod settling;
#[cfg(not(target_family = "wasm"))]
mod sharing;
mod simulation;
#[cfg(not(target_family = "wasm"))]
mod sweep;
#[cfg(not(target_family = "wasm"))]
mod term;
#[cfg(all(feature = "window", not(target_family = "wasm")))]
mod view;
// What `bindings/web` calls. It is no part of the library's interface.
#[doc(hidden)]
#[cfg(target_family = "wasm")]
pub mod web;

pub use analysis::{IdentifyOptions, Identity, Kind, identify};
pub use engine::{Adapter, EngineKind, Options, adapters};
pub use error::{Error, Result};
pub use export::Animation;
pub use format::Format;
pub use format::builtin::{Category, LibraryEntry};
pub use hint::Message;
pub use life::rule::{B0Mode, Randomness};
pub use life::{Cells, Census, Digest, Grid, Pattern, Point, Rect, Rule, Size, Topology, Universe};
pub use objects::Symmetry;
pub use platform::cancel::Canceller;
pub use render::plot::LogAxes;
pub use render::{Colouring, Fit, PictureOptions, Scale, Theme};
pub use run::{Coverage, Limit, Measure, Notice, Progress, Run, RunOptions, Summary};
#[cfg(not(target_family = "wasm"))]
pub use search::{
    Match, MergeReport, Methuselah, SearchNews, SearchOptions, SearchReport, SearchRow, SoupSearch,
    StartSource, merge,
};
pub use simulation::{Count, Fate, Outcome, Simulation, Start, Until};
#[cfg(not(target_family = "wasm"))]
pub use sweep::{Quantity, Sweep, SweepOptions, SweepReport, SweepRow};
