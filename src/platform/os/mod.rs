//! The few services that have one version for operating systems and another for WebAssembly.
//!
//! Files, threads and processes mostly need no second version: on WebAssembly the standard library
//! compiles them, and returns an "unsupported" error. What is here would instead fail to compile,
//! panic, or give a wrong figure. `native` and `wasm` define the same names.

#[cfg(not(target_family = "wasm"))]
mod native;
#[cfg(target_family = "wasm")]
mod wasm;

#[cfg(not(target_family = "wasm"))]
pub(crate) use native::*;
#[cfg(target_family = "wasm")]
pub(crate) use wasm::*;
