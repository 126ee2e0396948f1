//! Keeps commands that need the cells until a replay of the history has ended.
//!
//! Undoing can mean running the pattern again from an earlier copy, and until that is done the cells
//! are those of the wrong generation. The user need not wait for it: Ctrl+Z, Ctrl+A and Ctrl+C copy
//! the same cells however long the undo takes.

use super::command::Command;
use super::workspace::{Postponed, Workspace};

impl Workspace {
    /// Keeps `command` for later if it must wait, and returns whether it did.
    pub(super) fn postpone(&mut self, command: Command) -> bool {
        use Command::*;
        if !self.document.is_seeking() {
            return false;
        }
        let needs_cells = match command {
            SelectAll | Cut | Copy | Clear | Nudge(..) | AdoptRule | Identify | IdentifyAgain => {
                true
            }
            Turn(_) | AdvanceSelection | RewindSelection => self.canvas.floating.is_none(),
            _ => false,
        };
        // These can be done during a replay, but must not overtake a command that is waiting.
        let keeps_its_turn = matches!(
            command,
            Undo | Redo | Paste | RandomFill | Save | SaveAs | Step | BigStep | StepBack | Reset
        );
        match &mut self.postponed {
            Some(postponed) if needs_cells || keeps_its_turn => postponed.commands.push(command),
            None if needs_cells => {
                let (version, selection) = (self.document.current(), self.canvas.selection);
                self.postponed = Some(Postponed { commands: vec![command], version, selection });
            }
            _ => return false,
        }
        true
    }

    /// Carries out the postponed commands if the replay has ended. They are dropped if it was called
    /// off or sent elsewhere, if something else has been selected, or if the window is closing.
    pub(super) fn perform_postponed(&mut self) {
        self.postponed.take_if(|postponed| {
            self.is_closing
                || !postponed.version.is_like(&self.document.current())
                || postponed.selection != self.canvas.selection
        });
        if let Some(postponed) = self.postponed.take_if(|_| !self.document.is_seeking()) {
            postponed.commands.into_iter().for_each(|command| self.perform(command));
        }
    }
}
