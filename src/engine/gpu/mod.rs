//! The engines that run on a GPU: the packed `gpu`, as a store for the tiled engine, and the
//! textbook `gpu-cell`.

mod adapter;
pub(super) mod cell;
mod counts;
mod density;
mod form;
mod kernel;
mod knobs;
mod pages;
mod pieces;
#[cfg(target_os = "linux")]
mod rdna2;
mod source;
mod stepper;
mod store;
mod strips;

pub use adapter::{Adapter, adapters};
pub(super) use kernel::Kernel;
pub(super) use knobs::{Exchange, Gates, Layout, Method};
pub(super) use store::new;
