//! The undo and redo stacks, which hold positions in the history.

use super::history::{BranchId, History, Position};

#[derive(Clone, PartialEq)]
struct UndoPoint {
    position: Position,
    last_edit: BranchId,
}

#[derive(Clone)]
pub(super) struct UndoStacks {
    /// The latest edit that has not been undone. Going back to view an earlier generation does not
    /// change it.
    pub last_edit: BranchId,
    undone: Vec<UndoPoint>,
    done: Vec<UndoPoint>,
}

impl UndoStacks {
    /// Starts with `first` on the undo stack, because the pattern may be running from the outset.
    pub fn new(first: Position) -> Self {
        let last_edit = History::FIRST;
        Self { last_edit, undone: Vec::new(), done: vec![UndoPoint { position: first, last_edit }] }
    }

    fn at(&self, position: Position) -> UndoPoint {
        UndoPoint { position, last_edit: self.last_edit }
    }

    fn go_to(&mut self, point: UndoPoint) -> Position {
        self.last_edit = point.last_edit;
        point.position
    }

    /// Pushes a position for undo to return to, and clears the redo stack.
    pub fn mark(&mut self, now: Position) {
        let now = self.at(now);
        if self.done.last() != Some(&now) {
            self.done.push(now);
        }
        self.undone.clear();
    }

    pub fn can_undo(&self, now: Position) -> bool {
        self.done.iter().rev().any(|point| point.position != now)
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Returns the latest marked position other than `now`, and pushes `now` for redo.
    pub fn undo(&mut self, now: Position) -> Option<Position> {
        let earlier = self.done.iter().rposition(|point| point.position != now)?;
        let earlier = self.done.drain(earlier..).next()?;
        self.undone.push(self.at(now));
        Some(self.go_to(earlier))
    }

    pub fn redo(&mut self, now: Position) -> Option<Position> {
        let later = self.undone.pop()?;
        self.done.push(self.at(now));
        Some(self.go_to(later))
    }
}
