//! Sends commands to the window from another thread.

use std::sync::mpsc::{self, Receiver, Sender};

use winit::event_loop::EventLoopProxy;

use crate::editor::Command;

/// A request to the window. Without a command, it only waits for a frame.
pub(super) struct Call {
    pub command: Option<Command>,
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

    /// Sends `command` and waits for the next frame. Returns the number of generations drawn so
    /// far, or `None` if the window has closed.
    pub fn call(&self, command: Option<Command>) -> Option<u64> {
        self.send(command)?.recv().ok()
    }

    /// Sends `command` without waiting, so the window's own thread may call this.
    #[cfg(target_os = "macos")]
    pub fn tell(&self, command: Command) {
        self.send(Some(command));
    }

    fn send(&self, command: Option<Command>) -> Option<Receiver<u64>> {
        let (reply, answer) = mpsc::channel();
        self.calls.send(Call { command, reply }).ok()?;
        self.window.send_event(()).ok()?;
        Some(answer)
    }
}
