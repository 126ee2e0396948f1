//! Shows Life in a terminal.
//!
//! [`print_generation`] prints plain rows of text. [`show`] runs the interactive viewer: a
//! `Viewport` says which cells are in view and how many go into a character, a `Canvas` turns their
//! density map into coloured characters, and `keys` holds the terminal in raw mode and asks questions.

mod age_colours;
mod canvas;
mod interactive;
mod keys;
mod plain;
mod viewport;

use std::io;

pub(crate) use interactive::show;
pub(crate) use keys::{Answer, confirm, read_answer};
pub(crate) use plain::{Chars, print_generation};

use crate::error::Error;

fn terminal_error(error: io::Error) -> Error {
    Error::writing("the terminal".as_ref())(error)
}
