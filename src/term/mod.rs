//! Life in a terminal: redrawn in place and steered by keys, or printed as plain rows.

mod canvas;
mod interactive;
mod keys;
mod plain;
mod viewport;
mod warmth;

use std::io;

pub(crate) use interactive::show;
pub(crate) use keys::{Answer, confirm, read_answer};
pub(crate) use plain::{Chars, print_generation};

use crate::error::Error;

fn terminal_error(error: io::Error) -> Error {
    Error::writing("the terminal".as_ref())(error)
}
