//! How a command ended, and the exit status that reports it.

use crate::error::{Error, Result};

/// How a command ended, if it did not fail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Done,
    Interrupted,
}

/// The exit statuses are documented at the end of `lifewarp --help`.
pub(super) fn exit_status(outcome: &Result<Ending>) -> u8 {
    match outcome {
        Ok(Ending::Done) => 0,
        Ok(Ending::Interrupted) => 130,
        Err(Error::Mismatch { .. } | Error::Miscount(_)) => 3,
        Err(
            Error::Input(_)
            | Error::Syntax { .. }
            | Error::Read { .. }
            | Error::TooLarge(_)
            | Error::NoAdapter(_),
        ) => 2,
        Err(_) => 1,
    }
}
