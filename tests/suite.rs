//! All the tests of the public library and the real program, one file for each purpose.
//!
//! They need what `scripts/test` installs. A test that finds no adapter or tool fails.

mod support;

mod cases;
mod classics;
mod command;
mod counting;
mod engines;
mod files;
mod golly;
mod grid;
mod hints;
mod layout;
mod leaping;
mod moving;
mod pictures;
mod pinned;
mod release_1;
mod rules;
mod run;
mod stopping;
mod trust;
mod tuning;
mod typed;

// These drive signals, terminals and displays as Linux has them.
#[cfg(target_os = "linux")]
mod checkpoints;
#[cfg(all(target_os = "linux", feature = "mpi"))]
mod cluster;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(all(target_os = "linux", feature = "window"))]
mod manual;
#[cfg(target_os = "linux")]
mod outputs;
#[cfg(target_os = "linux")]
mod signals;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(all(target_os = "linux", feature = "window"))]
mod window;
