//! The window's cells. One render pass counts them into a density map, straight from the engine's
//! textures, and another colours the pixels from that map.
//!
//! The map lets a huge grid be counted in slices between frames, while the last whole map is still
//! drawn under the moving camera. A CPU engine's cells in view are counted on the CPU and uploaded.

mod gather;
mod painter;
mod passes;

pub(crate) use painter::{Painter, Style};
pub(crate) use passes::{begin_render, target_texture};
