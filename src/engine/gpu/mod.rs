//! The engines that run on a GPU: the packed `gpu`, as a store for the tiled engine, and the
//! textbook `gpu-cell`.

mod adapter;
pub(super) mod cell;
mod kernel;
mod pages;
mod pieces;
#[cfg(all(test, target_os = "linux"))]
mod rdna2;
mod source;
mod store;
mod strips;
#[cfg(feature = "window")]
mod textures;

pub use adapter::{Adapter, adapters};
pub(crate) use kernel::{Exchange, Gates, Kernel, Layout};
pub(crate) use source::{Variant, step_source};
pub(super) use store::new;
#[cfg(feature = "window")]
pub(crate) use textures::{Patch, Textures};
