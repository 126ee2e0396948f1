//! The window's cells. An engine counts them into a density map, one render pass gives each
//! block a colour, and another fills the pixels from those.
//!
//! So a huge grid can be counted in slices between frames, while the last whole map is still drawn
//! under the moving camera.

mod painter;
mod passes;
mod toning;

pub(crate) use painter::{Painter, Style};
pub(crate) use passes::{begin_render, target_texture};
pub(crate) use toning::Exposure;
