//! The terminal's key bindings and prompts.

use std::io::{self, Write};
use std::time::Duration;

use crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};
use crossterm::terminal;

use super::terminal_error;
use crate::error::Result;
use crate::life::Point;
use crate::platform::cancel::Canceller;

pub(super) const HELP: [&str; 8] = [
    "Enter   run or pause         ] [     zoom in and out",
    "Space   one generation       arrows  pan",
    "Tab     100 generations      f       fit",
    "+ -     faster, slower       t       follow",
    "Ctrl-R  back to the start    l       mark dead cells",
    "q       quit                 c       colour on or off",
    "?       this help",
    "Backspace steps back, and any other key forward.",
];

/// Whether the user wants to continue, has quit, or has pressed Ctrl-C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    GoOn,
    Quit,
    Interrupt,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Leave(Answer),
    Toggle,
    Step,
    BigStep,
    StepBack,
    Faster,
    Slower,
    Reset,
    Zoom(i32),
    Pan(Point),
    Fit,
    Follow,
    MarkDeadCells,
    Colour,
    Help,
    Redraw,
}

pub(super) fn action(key: KeyEvent) -> Action {
    match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Char('c'), true) => Action::Leave(Answer::Interrupt),
        (KeyCode::Char('q' | 'Q'), _) | (KeyCode::Char('d'), true) => Action::Leave(Answer::Quit),
        (KeyCode::Char('r'), true) => Action::Reset,
        (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => Action::Toggle,
        (KeyCode::Esc, _) | (_, true) => Action::Redraw,
        (KeyCode::Backspace, _) => Action::StepBack,
        (KeyCode::Tab, _) => Action::BigStep,
        (KeyCode::Char('+' | '='), _) => Action::Faster,
        (KeyCode::Char('-' | '_'), _) => Action::Slower,
        (KeyCode::Char(']'), _) => Action::Zoom(-1),
        (KeyCode::Char('['), _) => Action::Zoom(1),
        (KeyCode::Left, _) => Action::Pan(Point::new(-1, 0)),
        (KeyCode::Right, _) => Action::Pan(Point::new(1, 0)),
        (KeyCode::Up, _) => Action::Pan(Point::new(0, -1)),
        (KeyCode::Down, _) => Action::Pan(Point::new(0, 1)),
        (KeyCode::Char('f'), _) => Action::Fit,
        (KeyCode::Char('t'), _) => Action::Follow,
        (KeyCode::Char('l'), _) => Action::MarkDeadCells,
        (KeyCode::Char('c'), _) => Action::Colour,
        (KeyCode::Char('?'), _) => Action::Help,
        _ => Action::Step,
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
            return Ok(if let Action::Leave(answer) = action(key) { answer } else { Answer::GoOn });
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
    let key = key.filter(|&key| action(key) != Action::Leave(Answer::Interrupt))?;
    Some(matches!(key.code, KeyCode::Char('y' | 'Y')))
}
