//! Giving the window commands from another thread.

use std::sync::mpsc::{self, Receiver, Sender};

use winit::event_loop::EventLoopProxy;

use crate::editor::Command;

pub(super) struct Call {
    pub command: Option<Command>,
    reply: Sender<u64>,
}

impl Call {
    pub fn answer(self, drawings: u64) {
        let _ = self.reply.send(drawings);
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

    /// Waits for the frame after `command`, and gives the generations drawn so far. `None` if the
    /// window has closed.
    pub fn call(&self, command: Option<Command>) -> Option<u64> {
        self.send(command)?.recv().ok()
    }

    /// Does not wait, so the window's own thread may call it.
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
