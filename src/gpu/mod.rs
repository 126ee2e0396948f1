//! The GPU as a device: finding one, opening it, and giving it work. No engine's layout is known here.

mod adapter;
mod device;

pub(crate) use adapter::{Found, all, find};
pub(crate) use device::{Gpu, begin_compute, cell_texture};

/// The text of these files of `shaders/`, one after another.
macro_rules! shader {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))),+)
    };
}
pub(crate) use shader;
