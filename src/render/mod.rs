//! Turns cells into pixels: PNG and SVG pictures, animations, plots, and the window's canvas.
//!
//! Cells are drawn in three steps, so that even a huge pattern never has to leave its engine:
//!
//! 1. The engine counts the live cells in square *blocks* of 2^level cells a side. The result is a
//!    density map. At level 0 a block is one cell, and its value is the cell's state.
//! 2. Each block gets a *tone*, which is an index into a table of 256 colours. A [`Style`] says
//!    what the tone shows: state, activity or age. The last two, and trails, depend on earlier
//!    generations, which an [`ActivityBuffer`] remembers.
//!    Under a rule with colours of its own, the engine also finds each block's mean colour.
//! 3. The blocks are enlarged to pixels, with grid lines and glow.
//!
//! For files, steps 2 and 3 run on the CPU. A [`Framing`] holds a picture's region, scale and
//! style, a [`Picture`] is one generation ready to save, and an [`AnimationWriter`] collects many.
//! For the window, `live` runs the same steps as shaders, and `Camera` says which cells are in
//! view.

mod activity;
mod animation;
mod camera;
mod glow;
mod hex_layout;
mod label;
pub(crate) mod live;
pub(crate) mod mixed_colours;
pub(crate) mod palette;
mod picture;
pub(crate) mod plot;
mod quantiser;
mod style;
mod svg;
pub(crate) mod text;

pub(crate) use activity::{ActivityBuffer, TimeStep};
pub(crate) use animation::{AnimationFormat, AnimationWriter, FrameCells, Recorder};
pub(crate) use camera::{Camera, Pixel};
pub(crate) use label::Label;
pub use palette::Theme;
pub use picture::{Fit, PictureOptions, Scale};
pub(crate) use picture::{Framing, Picture, save_png, write_png};
pub use style::Colouring;
pub(crate) use style::Style;
pub(crate) use svg::save_svg;
