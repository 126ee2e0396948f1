//! Cells into pixels: pictures, animations and plots, which need no adapter, and the window's
//! render passes, which use the same colours.

mod animation;
#[cfg(feature = "window")]
mod camera;
#[cfg(feature = "window")]
pub(crate) mod live;
pub(crate) mod palette;
mod picture;
pub(crate) mod plot;

pub use animation::Animation;
#[cfg(feature = "window")]
pub(crate) use camera::{Camera, Pixel};
pub use palette::Theme;
pub(crate) use picture::Framing;
#[cfg(feature = "window")]
pub(crate) use picture::write_png;
pub use picture::{PictureOptions, Scale};
