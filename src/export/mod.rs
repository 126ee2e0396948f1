//! Saving a simulation as pattern files, arrays, pictures and animations.
//!
//! This layer joins a [`Simulation`](crate::Simulation) to the writers in `format/` and the drawing
//! code in `render/`, and adds the methods for that to `Simulation` itself.
//!
//! [`OutputKind`] says what a file name asks for, and can check it before a long run. `files` saves
//! one generation in any of those kinds. `picture` frames and counts it for a PNG or an SVG, and
//! `activity` runs a copy to colour it by activity or age. An [`Animation`] collects many generations.
//! `main_part` finds what is worth framing, for pictures and for the window and the terminal too.

mod activity;
mod animation;
mod files;
mod kind;
mod main_part;
mod picture;

pub use animation::Animation;
pub(crate) use kind::{OutputKind, has_contents, not_a_still};
