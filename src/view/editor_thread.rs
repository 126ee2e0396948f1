//! Runs the editor on a thread of its own, so that nothing it does can freeze the window.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use crate::editor::{Editor, Input, Update};
use crate::error::Result;

/// The longest time to work before checking for input.
const SLICE: Duration = Duration::from_millis(12);

/// Serves the window until it closes its end of `inputs`, which it does only after sending all of
/// them. `wake` is called after each update, to make the window look at it.
pub(super) fn serve(
    editor: &mut Editor,
    inputs: &Receiver<Input>,
    updates: Sender<Update>,
    wake: impl Fn(),
) -> Result<()> {
    let mut sleep = Duration::ZERO;
    loop {
        let first = match inputs.recv_timeout(sleep) {
            Ok(input) => Some(input),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        // Take only what is waiting now, or a long drag could keep its own effect from showing.
        let waiting: Vec<Input> = first.into_iter().chain(inputs.try_iter()).collect();
        waiting.into_iter().for_each(|input| editor.handle(input));
        sleep = editor.work(SLICE)?;
        if let Some(update) = editor.take_update()
            && updates.send(update).is_ok()
        {
            wake();
        }
    }
}
