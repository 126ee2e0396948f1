//! Printing that survives a closed pipe, and the numbers that people read.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use crate::error::{Error, Result};

/// Prints to standard output. A reader that has left is no error.
pub(super) fn print(text: impl Display) -> Result<()> {
    forgive_closed_pipe(writeln!(io::stdout(), "{text}"))
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(
        serde_json::to_string(value)
            .map_err(|error| Error::writing(Path::new("standard output"))(error.into()))?,
    )
}

pub(super) fn forgive_closed_pipe(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::writing(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

pub(super) fn note(text: impl Display) {
    to_stderr("note", text);
}

pub(super) fn warn(text: impl Display) {
    to_stderr("warning", text);
}

pub(super) fn error(text: impl Display) {
    to_stderr("error", text);
}

fn to_stderr(label: &str, text: impl Display) {
    let _ = writeln!(io::stderr(), "{label}: {text}");
}
