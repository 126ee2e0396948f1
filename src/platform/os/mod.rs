//! The few services that have one version for operating systems and another for WebAssembly.
//!
//! Locks, threads and processes need no second version: on WebAssembly the standard library compiles
//! them, and returns an "unsupported" error. What is here must work in a browser, or would otherwise
//! fail to compile, panic, or give a wrong figure. `wasm` defines every name that `native` does.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod wasm;

#[cfg(not(target_family = "wasm"))]
pub(crate) use native::*;
#[cfg(target_family = "wasm")]
pub(crate) use wasm::*;
