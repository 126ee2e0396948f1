//! Draws the cells in the window, on the GPU.
//!
//! [`Painter`] is the entry point, and works in two stages:
//!
//! 1. When an engine has finished a density map, `ColourPass` turns it into a texture with one
//!    texel for each block.
//! 2. On every frame, [`Painter::paint`] fills the canvas from that texture.
//!
//! The stages are independent, so the camera moves smoothly over the last map while a huge grid is
//! still being counted for the next.

mod colour_pass;
mod painter;
mod passes;

pub(crate) use colour_pass::ColourParams;
pub(crate) use painter::{GridStyle, Painter};
pub(crate) use passes::{begin_render, target_texture};
