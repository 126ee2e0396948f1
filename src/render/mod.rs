//! Cells into pixels: pictures, animations and plots, which need no adapter, and the window's
//! render passes, which use the same colours.

mod animation;
pub(crate) mod palette;
mod picture;
pub(crate) mod plot;

pub use animation::Animation;
pub use palette::Theme;
pub(crate) use picture::{Framing, write_png};
pub use picture::{PictureOptions, Scale};
