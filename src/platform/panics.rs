//! Turns panics into errors, for crates that report a failure by panicking.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

thread_local! {
    static IS_CATCHING_PANIC: Cell<bool> = const { Cell::new(false) };
}

/// Runs `call`. If it panics, returns the panic's message as the error.
pub(crate) fn catch_panic<T>(call: impl FnOnce() -> T) -> Result<T, String> {
    let outer = IS_CATCHING_PANIC.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(call));
    IS_CATCHING_PANIC.set(outer);
    outcome.map_err(|panic| match panic.downcast::<String>() {
        Ok(message) => *message,
        Err(other) => other.downcast_ref::<&str>().copied().unwrap_or("it gave no reason").into(),
    })
}

/// Whether a panic on this thread will become an error, and so need not be printed.
pub(crate) fn is_catching_panic() -> bool {
    IS_CATCHING_PANIC.get()
}
