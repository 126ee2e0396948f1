//! Prints results to standard output, and notes, warnings and errors to standard error.
//!
//! `println!` panics when the reader closes the pipe, as `| head` does. These functions do not.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::advice;
use super::ending::Ending;
use crate::error::{Error, Result, revealed};
use crate::platform::destination::is_standard_output;
use crate::platform::files::Failure;
use crate::run::{Notice, Run, Summary};

/// The result of code that can fail either in writing or in the simulation.
pub(super) type Printed<T> = Result<T, Failure>;

/// Prints a line to standard output. A closed pipe is not an error.
pub(super) fn print(text: impl Display) -> Result<()> {
    ignore_closed_pipe(writeln!(io::stdout(), "{text}"))
}

/// Prints a line to standard error, ignoring any failure.
pub(super) fn print_to_stderr(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Prints a command's report. It goes to standard error if one of `files` is standard output.
pub(super) fn print_report<'a>(
    text: impl Display,
    files: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    if files.into_iter().any(|path| is_standard_output(path)) {
        print_to_stderr(text);
        return Ok(());
    }
    print(text)
}

/// A progress bar on standard error, which is hidden unless that is a terminal.
pub(super) fn progress_bar(length: Option<u64>, template: &str) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::with_draw_target(length, ProgressDrawTarget::stderr()).with_style(style)
}

pub(super) fn as_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value)
        .map_err(|error| Error::writing(Path::new("standard output"))(error.into()))
}

pub(super) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(as_json(value)?)
}

pub(super) fn is_closed_pipe(error: &Error) -> bool {
    matches!(error, Error::Write { source, .. } if source.kind() == io::ErrorKind::BrokenPipe)
}

pub(super) fn ignore_closed_pipe(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::writing(Path::new("standard output"))(error))
        }
        _ => Ok(()),
    }
}

/// Calls `print` with buffered standard output. A closed pipe ends the command successfully.
pub(super) fn until_pipe_closes(
    print: impl FnOnce(&mut dyn Write) -> Printed<Ending>,
) -> Result<Ending> {
    let mut out = io::BufWriter::new(io::stdout());
    match print(&mut out).and_then(|ending| Ok(out.flush().map(|()| ending)?)) {
        Ok(ending) => Ok(ending),
        Err(Failure::Io(error)) => ignore_closed_pipe(Err(error)).map(|()| Ending::Done),
        Err(Failure::Other(error)) => Err(error),
    }
}

pub(super) fn notices(notices: Vec<Notice>) {
    for notice in notices {
        match notice {
            Notice::Note(text) => note(advice::note_with_flags(&text)),
            Notice::Warning(text) => warn(text),
            Notice::Failure(failure) => error(&failure),
        }
    }
}

/// Finishes a run and prints its notices, even if it fails.
pub(super) fn finish(run: &mut Run) -> Result<Summary> {
    let finished = run.finish();
    notices(run.take_notices());
    finished
}

pub(super) fn note(text: impl Display) {
    to_stderr("note", text);
}

pub(super) fn warn(text: impl Display) {
    to_stderr("warning", advice::note_with_flags(&text.to_string()));
}

pub(super) fn error(error: &Error) {
    to_stderr("error", revealed(&advice::with_flags(error)));
}

fn to_stderr(label: &str, text: impl Display) {
    print_to_stderr(format_args!("{label}: {text}"));
}
