//! The window's cells. An engine counts them into a density map, and a render pass colours the
//! pixels from that.
//!
//! So a huge grid can be counted in slices between frames, while the last whole map is still drawn
//! under the moving camera.

mod painter;
mod passes;
mod shades;

pub(crate) use painter::{Painter, Style};
pub(crate) use passes::{begin_render, target_texture};
