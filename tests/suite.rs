//! All the tests of the public library and the real program, one file for each purpose.
//!
//! On Linux they need what `scripts/test` installs, and a test that finds no adapter or tool fails.
//! Elsewhere, those that need such a tool are listed as ignored, each with what it needs.

mod support;

mod arrays;
mod b0;
mod builtin_patterns;
mod cases;
mod checkpoints;
mod cluster;
mod combinations;
mod command;
mod counting;
mod cycle_skipping;
mod device_faults;
mod engines;
mod families;
#[cfg(target_os = "linux")]
mod file_systems;
mod files;
#[cfg(target_os = "linux")]
mod forking;
mod freeform;
mod golly;
mod grid;
mod hashlife;
mod hints;
mod history;
mod identify;
mod layout;
mod library;
mod limits;
#[cfg(feature = "window")]
mod manual;
mod mcell;
mod measurements;
mod merging;
mod moving;
mod noise;
mod outputs;
mod parsers;
mod patterns_command;
mod pictures;
mod pinned;
mod plots;
mod png_files;
mod quadtrees;
mod resuming;
mod rule_files;
mod rules;
mod run;
mod search;
mod search_combinations;
mod search_sources;
mod settling;
mod signals;
mod stopping;
mod sweep;
mod tables;
mod terminal;
mod tuning;
mod videos;
#[cfg(feature = "window")]
mod window;
#[cfg(feature = "window")]
mod window_looks;
