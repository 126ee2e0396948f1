//! The listed starts that have been read, and whose results have not been added up yet.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::error::Error;
use crate::life::Cells;

/// Nothing more is read while the queue holds this much.
const MAX_BYTES: u64 = 64 << 20;

pub(in crate::search) struct ListedStart {
    /// The cells, or the reason why this entry of the list is skipped.
    pub cells: Result<Arc<Cells>, String>,
    /// A checksum of the list up to and including this entry.
    pub checksum: u64,
}

impl ListedStart {
    fn bytes(&self) -> u64 {
        200 + self.cells.as_ref().map_or(0, |cells| cells.bytes())
    }
}

#[derive(Default)]
pub(in crate::search) struct StartQueue {
    state: Mutex<State>,
    /// Wakes the thread that reads the list.
    has_room: Condvar,
}

#[derive(Default)]
struct State {
    starts: BTreeMap<u64, ListedStart>,
    bytes: u64,
    /// The number after that of the last start that was added.
    end: u64,
    /// Starts are read only up to this number.
    wanted_end: u64,
    /// Whether no more starts will be added.
    is_closed: bool,
    /// Why the list ended early.
    failure: Option<Error>,
}

impl StartQueue {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn add(&self, number: u64, start: ListedStart) {
        let mut state = self.state();
        state.bytes += start.bytes();
        state.end = number + 1;
        state.starts.insert(number, start);
    }

    /// Waits until the start `number` is wanted and there is room for it. Returns false if the queue
    /// has been closed.
    pub(super) fn wait_for_room(&self, number: u64) -> bool {
        let must_wait = |state: &mut State| {
            !state.is_closed && (number >= state.wanted_end || state.bytes > MAX_BYTES)
        };
        let waited = self.has_room.wait_while(self.state(), must_wait);
        !waited.unwrap_or_else(PoisonError::into_inner).is_closed
    }

    /// Says that no more starts will come, or that no more are wanted.
    pub fn close(&self, failure: Option<Error>) {
        let mut state = self.state();
        (state.is_closed, state.failure) = (true, failure);
        self.has_room.notify_all();
    }

    /// Asks for the starts before `wanted_end`. Returns the number before which they have been read,
    /// and whether the list ends there.
    pub fn read_ahead(&self, wanted_end: u64) -> (u64, bool) {
        let mut state = self.state();
        if wanted_end > state.wanted_end {
            state.wanted_end = wanted_end;
            self.has_room.notify_all();
        }
        (state.end, state.is_closed)
    }

    pub fn take_failure(&self) -> Option<Error> {
        self.state().failure.take()
    }

    /// The cells of each of these starts, unless it is skipped or has left the queue.
    pub fn cells(&self, numbers: Range<u64>) -> Vec<Option<Arc<Cells>>> {
        let mut found = vec![None; (numbers.end - numbers.start) as usize];
        for (number, start) in self.state().starts.range(numbers.clone()) {
            found[(number - numbers.start) as usize] = start.cells.as_ref().ok().cloned();
        }
        found
    }

    /// The lowest number that is still in the queue.
    pub fn first(&self) -> u64 {
        self.state().starts.keys().next().copied().unwrap_or(0)
    }

    /// Removes the starts before `end`, and returns them in order.
    pub fn remove_before(&self, end: u64) -> Vec<ListedStart> {
        let mut state = self.state();
        let later = state.starts.split_off(&end);
        let removed: Vec<_> = std::mem::replace(&mut state.starts, later).into_values().collect();
        state.bytes -= removed.iter().map(ListedStart::bytes).sum::<u64>();
        self.has_room.notify_all();
        removed
    }
}
