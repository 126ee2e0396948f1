//! Long calls, which let other threads run and answer Ctrl-C, and the errors that they end with.

use std::time::{Duration, Instant};

use lifewarp::Error;
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

pub const SLICE: Duration = Duration::from_millis(50);

pub fn raised(error: Error) -> PyErr {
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
pub fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> lifewarp::Result<T> + Send,
) -> PyResult<T> {
    py.detach(work).map_err(raised)
}

/// The same, with something to ask often whether to go on.
pub fn interruptibly<T: Send>(
    py: Python<'_>,
    work: impl FnOnce(&mut dyn FnMut() -> bool) -> lifewarp::Result<T> + Send,
) -> PyResult<T> {
    let (mut signal, mut asked) = (Ok(()), Instant::now());
    let result = detached(py, || {
        work(&mut || {
            if asked.elapsed() >= SLICE && signal.is_ok() {
                (signal, asked) = (Python::attach(|py| py.check_signals()), Instant::now());
            }
            signal.is_ok()
        })
    });
    signal.and(result)
}
