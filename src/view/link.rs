//! The window's end of its connection to the editor's thread.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use crate::editor::{Command, Frame, Input, Request, Status, Update};

/// When input has waited this long for the editor, the window says so.
const SLOW_ANSWER: Duration = Duration::from_millis(150);

/// An input that the editor has not answered yet.
struct SentInput {
    /// A copy, if it is of a kind that may affect the canvas.
    for_the_canvas: Option<Input>,
    may_move_the_focus: bool,
    opens_a_pattern: bool,
    progress_text: &'static str,
    sent_at: Instant,
}

pub(super) struct EditorLink {
    /// The editor's latest status. Its canvas already shows the effect of unanswered input.
    pub status: Status,
    /// The frames and the requests that have arrived, and that the window has yet to take.
    pub frames: VecDeque<Frame>,
    pub requests: Vec<Request>,
    /// Whether the editor's thread has stopped, which it does only if it fails.
    pub has_stopped: bool,
    /// The input that the panels have given since the last [`Self::flush`]. It is in a cell so that
    /// they can add to it while they read the status.
    outbox: RefCell<Vec<Input>>,
    unanswered: VecDeque<SentInput>,
    inputs: Sender<Input>,
    updates: Receiver<Update>,
}

impl EditorLink {
    pub fn new(status: Status, inputs: Sender<Input>, updates: Receiver<Update>) -> Self {
        Self {
            status,
            frames: VecDeque::new(),
            requests: Vec::new(),
            has_stopped: false,
            outbox: RefCell::default(),
            unanswered: VecDeque::new(),
            inputs,
            updates,
        }
    }

    /// Queues `input` until the next [`Self::flush`].
    pub fn send(&self, input: Input) {
        self.outbox.borrow_mut().push(input);
    }

    pub fn perform(&self, command: Command) {
        self.send(Input::Command(command));
    }

    /// Sends the queued input, and shows its effect on the canvas at once.
    pub fn flush(&mut self) {
        for input in self.outbox.take() {
            if !matches!(input, Input::ReadyForFrame) {
                self.status.canvas.anticipate(&input);
                self.unanswered.push_back(SentInput {
                    for_the_canvas: input.copy_for_the_canvas(),
                    may_move_the_focus: input.may_move_the_focus(),
                    opens_a_pattern: input.opens_a_pattern(),
                    progress_text: input.progress_text(),
                    sent_at: Instant::now(),
                });
            }
            self.has_stopped |= self.inputs.send(input).is_err();
        }
    }

    /// Takes in any updates. Returns whether there were some.
    pub fn receive(&mut self) -> bool {
        let mut has_received = false;
        loop {
            match self.updates.try_recv() {
                Ok(update) => self.apply(update),
                Err(error) => {
                    self.has_stopped |= error == TryRecvError::Disconnected;
                    return has_received;
                }
            }
            has_received = true;
        }
    }

    /// Waits for the answer to the input just sent, until it is `patience` old. An editor that is
    /// not busy answers within that, and its answer then shows in the very next picture.
    pub fn await_answer(&mut self, patience: Duration) {
        while let Some(oldest) = self.unanswered.front()
            && let Some(time_left) = patience.checked_sub(oldest.sent_at.elapsed())
            && let Ok(update) = self.updates.recv_timeout(time_left)
        {
            self.apply(update);
        }
    }

    fn apply(&mut self, Update { mut status, frames, requests }: Update) {
        self.unanswered.drain(..(status.inputs_handled - self.status.inputs_handled) as usize);
        for input in self.unanswered.iter().filter_map(|sent| sent.for_the_canvas.as_ref()) {
            status.canvas.anticipate(input);
        }
        self.status = status;
        self.frames.extend(frames);
        self.requests.extend(requests);
    }

    /// The number of inputs sent so far, counted as the status counts those handled.
    pub fn inputs_sent(&self) -> u64 {
        self.status.inputs_handled + self.unanswered.len() as u64
    }

    /// Whether keys and clicks must wait, because they may be meant for a dialog that is about to open.
    pub fn should_defer_input(&self) -> bool {
        self.unanswered.iter().any(|sent| sent.may_move_the_focus)
    }

    /// Whether the pattern on the screen is about to be replaced.
    pub fn is_opening_a_pattern(&self) -> bool {
        self.unanswered.iter().any(|sent| sent.opens_a_pattern)
    }

    /// What the editor is doing, once some input has waited for [`SLOW_ANSWER`]. Until then, this
    /// schedules a frame for that moment.
    pub fn slow_work(&self, context: &egui::Context) -> Option<&'static str> {
        let oldest = self.unanswered.front()?;
        let Some(time_left) = SLOW_ANSWER.checked_sub(oldest.sent_at.elapsed()) else {
            return Some(oldest.progress_text);
        };
        context.request_repaint_after(time_left);
        None
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;
    use crate::editor::{Gesture, Layout, MouseButton, tests::editor_for};

    #[test]
    fn the_view_moves_while_the_editor_is_busy_and_the_editor_then_agrees() {
        let mut editor = editor_for("3o!");
        let ((inputs, received), (answers, updates)) = (channel(), channel());
        let mut link = EditorLink::new(editor.status(), inputs, updates);
        let size = [640.0, 480.0];
        let layout = Layout { size, pixels_per_point: 1.0, keeps_corner: false, has_graph: false };
        let move_to = |pixel| Input::Gesture(Gesture::Move { pixel, is_over_canvas: true });
        link.send(Input::Layout(layout));
        link.flush();
        let before = link.status.canvas.camera.visible();
        link.send(move_to([400.0, 300.0]));
        link.send(Input::Gesture(Gesture::Press { button: MouseButton::Right, has_shift: false }));
        link.send(move_to([330.0, 250.0]));
        link.perform(Command::GoTo);
        link.perform(Command::ZoomIn);
        link.send(Input::Glide(1.0));
        link.flush();
        let anticipated = link.status.canvas.camera.visible();
        assert!(anticipated.width < before.width && anticipated.middle() != before.middle());
        assert!(link.should_defer_input());

        // However much of the input the editor has got through, the window shows the same view.
        for input in received.try_iter() {
            editor.handle(input);
            answers.send(editor.take_update().unwrap()).unwrap();
            assert!(link.receive());
            assert_eq!(link.status.canvas.camera.visible(), anticipated);
        }
        assert!(link.unanswered.is_empty() && !link.should_defer_input());
        assert_eq!(editor.workspace.canvas.camera.visible(), anticipated);
    }
}
