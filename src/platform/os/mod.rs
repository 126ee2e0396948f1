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

/// Leaves the rest of a function out of the small WebAssembly build, which a viewer in a web page
/// downloads. There the function returns `$result`, or else an error, after which the page loads
/// the full build. In every other build this does nothing.
macro_rules! leave_out_of_small_wasm {
    () => {
        $crate::platform::os::leave_out_of_small_wasm!(Err($crate::error::Error::failed(
            "only the full WebAssembly build can do this"
        )))
    };
    ($result:expr) => {
        if !$crate::platform::os::HAS_EXTRAS {
            return $result;
        }
    };
}
pub(crate) use leave_out_of_small_wasm;
