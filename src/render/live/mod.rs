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
//!
//! In a browser that has no WebGPU, `CpuPainter` does the first stage, and the page does the second.

mod colour_pass;
#[cfg(target_family = "wasm")]
mod cpu_painter;
mod painter;
mod passes;
mod pipeline_cache;

pub(crate) use colour_pass::ColourParams;
#[cfg(target_family = "wasm")]
pub(crate) use cpu_painter::{CpuPainter, Image};
pub(crate) use painter::{GridStyle, Painter};
pub(crate) use passes::{begin_render, target_texture};
