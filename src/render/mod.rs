//! Density maps into pixels: pictures, animations and plots, which need no adapter, and the window's
//! render passes, which use the same colours.

mod afterimage;
#[cfg(feature = "window")]
mod camera;
mod drawing;
pub(crate) mod error_bars;
mod glow;
mod honeycomb;
mod label;
#[cfg(feature = "window")]
pub(crate) mod live;
mod look;
pub(crate) mod palette;
mod picture;
pub(crate) mod plot;
mod reel;

pub(crate) use afterimage::{Afterimage, Passage};
#[cfg(feature = "window")]
pub(crate) use camera::{Camera, Pixel};
pub(crate) use drawing::save_svg;
pub(crate) use label::Label;
pub use look::Colouring;
pub(crate) use look::Look;
pub use palette::Theme;
#[cfg(feature = "window")]
pub(crate) use picture::write_png;
pub(crate) use picture::{Framing, Still, save_png};
pub use picture::{PictureOptions, Scale};
#[cfg(feature = "window")]
pub(crate) use reel::Recorder;
pub(crate) use reel::{Footage, Medium, Reel};
