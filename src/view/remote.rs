//! Sends input to the window from another thread.

use std::sync::mpsc::{self, Receiver, Sender};

use winit::event_loop::EventLoopProxy;

use crate::editor::Input;

/// A request to the window. Without an input, it only waits for a frame.
pub(super) struct Call {
    pub input: Option<Input>,
    /// Whether the frame must be one that shows the editor's answer. Otherwise the next one will do.
    pub waits_for_the_editor: bool,
    reply: Sender<u64>,
}

impl Call {
    /// Replies with the number of generations drawn so far.
    pub fn answer(self, generations_drawn: u64) {
        let _ = self.reply.send(generations_drawn);
    }
}

#[derive(Clone)]
pub(super) struct Remote {
    calls: Sender<Call>,
    window: EventLoopProxy<()>,
}

impl Remote {
    pub fn new(window: EventLoopProxy<()>) -> (Self, Receiver<Call>) {
        let (calls, received) = mpsc::channel();
        (Self { calls, window }, received)
    }

    /// Sends `input` and waits for the next frame. Returns the number of generations drawn so far,
    /// or `None` if the window has closed.
    pub fn call(&self, input: Option<Input>) -> Option<u64> {
        self.send(input, false)?.recv().ok()
    }

    /// The same, but waits until the editor has handled all the input so far.
    pub fn call_the_editor(&self, input: Option<Input>) -> Option<u64> {
        self.send(input, true)?.recv().ok()
    }

    /// Sends `input` without waiting, so the window's own thread may call this.
    #[cfg(target_os = "macos")]
    pub fn tell(&self, input: Input) {
        self.send(Some(input), false);
    }

    fn send(&self, input: Option<Input>, waits_for_the_editor: bool) -> Option<Receiver<u64>> {
        let (reply, answer) = mpsc::channel();
        self.calls.send(Call { input, waits_for_the_editor, reply }).ok()?;
        self.window.send_event(()).ok()?;
        Some(answer)
    }
}
