//! Runs long calls without the GIL, checks for Ctrl-C during them, and turns errors into
//! exceptions.

use std::time::{Duration, Instant};

use lifewarp::Error;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// The time between checks for Ctrl-C.
pub const SLICE: Duration = Duration::from_millis(50);

/// The Python exception that corresponds to a library error.
pub fn to_exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Input(_) | Error::Syntax { .. } => PyValueError::new_err(message),
        Error::TooLarge(_) | Error::OutOfMemory(_) => PyMemoryError::new_err(message),
        Error::Read { source, .. } | Error::Write { source, .. } => match source.raw_os_error() {
            Some(number) if cfg!(unix) => PyOSError::new_err((number, message)),
            _ => std::io::Error::new(source.kind(), message).into(),
        },
        _ => PyRuntimeError::new_err(message),
    }
}

/// Runs `work` without the GIL.
pub fn without_gil<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> lifewarp::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(to_exception)
}

/// Runs `work` without the GIL. It is given a function to call often, which returns `false` once a
/// Python signal handler has raised an exception. That exception then replaces the result.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut dyn FnMut() -> bool) -> lifewarp::Result<T> + Send,
) -> PyResult<T> {
    let (mut signal, mut last_check) = (Ok(()), Instant::now());
    let result = without_gil(py, || {
        work(&mut || {
            if last_check.elapsed() >= SLICE && signal.is_ok() {
                (signal, last_check) = (Python::attach(|py| py.check_signals()), Instant::now());
            }
            signal.is_ok()
        })
    });
    signal.and(result)
}
