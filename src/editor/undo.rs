//! The undo and redo stacks, which hold positions in the history.

use super::history::{ChapterId, History, Moment};

#[derive(Clone, PartialEq)]
struct Bookmark {
    moment: Moment,
    last_edit: ChapterId,
}

#[derive(Clone)]
pub(super) struct UndoMarks {
    /// The latest edit that has not been undone. Going back to view an earlier generation does not
    /// change it.
    pub last_edit: ChapterId,
    undone: Vec<Bookmark>,
    done: Vec<Bookmark>,
}

impl UndoMarks {
    /// Starts with `first` on the undo stack, because the pattern may be running from the outset.
    pub fn new(first: Moment) -> Self {
        let last_edit = History::FIRST;
        Self { last_edit, undone: Vec::new(), done: vec![Bookmark { moment: first, last_edit }] }
    }

    fn at(&self, moment: Moment) -> Bookmark {
        Bookmark { moment, last_edit: self.last_edit }
    }

    fn go_to(&mut self, bookmark: Bookmark) -> Moment {
        self.last_edit = bookmark.last_edit;
        bookmark.moment
    }

    /// Pushes a moment for undo to return to, and clears the redo stack.
    pub fn mark(&mut self, now: Moment) {
        let now = self.at(now);
        if self.done.last() != Some(&now) {
            self.done.push(now);
        }
        self.undone.clear();
    }

    pub fn can_undo(&self, now: Moment) -> bool {
        self.done.iter().rev().any(|bookmark| bookmark.moment != now)
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Returns the latest marked moment other than `now`, and pushes `now` for redo.
    pub fn undo(&mut self, now: Moment) -> Option<Moment> {
        let earlier = self.done.iter().rposition(|bookmark| bookmark.moment != now)?;
        let earlier = self.done.drain(earlier..).next()?;
        self.undone.push(self.at(now));
        Some(self.go_to(earlier))
    }

    pub fn redo(&mut self, now: Moment) -> Option<Moment> {
        let later = self.undone.pop()?;
        self.done.push(self.at(now));
        Some(self.go_to(later))
    }
}
