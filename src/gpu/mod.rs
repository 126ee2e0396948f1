//! The GPU as a device: finding one, opening it, and giving it work. No engine's layout is known here.
//!
//! Nothing in this folder waits unless it is asked to, or too many uploads are on their way. A submission gives a [`Pending`], which is
//! looked at or waited for later. The device does its submissions in order, so one that reads the
//! cells sees all that was submitted before it, finished or not.

mod adapter;
mod allotment;
mod commands;
mod compiling;
mod device;
mod health;
mod pending;
mod receipts;
mod staging;
mod stand_in;
mod ticket;
mod uploads;
mod vulkan;

pub(crate) use adapter::{
    Found, HOW_TO_GET_A_DRIVER, NO_ROOM_FOR_A_DRIVER, all, find, has_room_for_a_driver, stand_in,
    word_of_hidden,
};
pub(crate) use commands::Commands;
pub(crate) use device::{Gpu, cell_texture};
pub(crate) use pending::Pending;
#[cfg(any(test, feature = "faults"))]
pub(crate) use pending::Signal;
pub(crate) use stand_in::Traffic;

/// The text of these files of `shaders/`, one after another.
macro_rules! shader {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))),+)
    };
}
pub(crate) use shader;
