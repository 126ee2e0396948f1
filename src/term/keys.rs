//! The terminal's raw mode, its prompts, and the keys that end it.

use std::io::{self, Write};
use std::time::Duration;

use crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal;

use super::terminal_error;
use crate::error::Result;
use crate::platform::cancel::Canceller;

/// Whether the user wants to continue, has quit, or has pressed Ctrl-C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    GoOn,
    Quit,
    Interrupt,
}

impl Answer {
    pub(super) fn of(key: KeyEvent) -> Self {
        match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c'), true) => Self::Interrupt,
            (KeyCode::Char('q' | 'Q'), _) | (KeyCode::Char('d'), true) => Self::Quit,
            _ => Self::GoOn,
        }
    }
}

/// Keeps the terminal in raw mode until it is dropped: keys arrive at once, and are not echoed.
pub(super) struct RawMode;

impl RawMode {
    pub fn enter() -> Result<Self> {
        terminal::enable_raw_mode().map(|()| Self).map_err(terminal_error)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}

/// Waits for one key.
pub(crate) fn read_answer() -> Result<Answer> {
    let _raw = RawMode::enter()?;
    loop {
        if let Some(key) = event::read().map_err(terminal_error)?.as_key_press_event() {
            return Ok(Answer::of(key));
        }
    }
}

/// Asks a yes-or-no question, where any key but `y` means no. Returns `None` on Ctrl-C, on a
/// signal, or if the terminal has closed.
pub(crate) fn confirm(question: &str, canceller: &Canceller) -> Option<bool> {
    let raw = RawMode::enter().ok()?;
    let question = question.replace('\n', "\r\n");
    write!(io::stdout(), "{question} [y/N] ").and_then(|()| io::stdout().flush()).ok()?;
    let mut key = None;
    while key.is_none() && !canceller.is_cancelled() {
        if event::poll(Duration::from_millis(200)).ok()? {
            key = event::read().ok()?.as_key_press_event();
        }
    }
    drop(raw);
    writeln!(io::stdout()).ok()?;
    let key = key.filter(|&key| Answer::of(key) != Answer::Interrupt)?;
    Some(matches!(key.code, KeyCode::Char('y' | 'Y')))
}
