//! Moves listed starts into a [`StartQueue`], and keeps a checksum of them.

use std::sync::Arc;

use super::queue::{ListedStart, StartQueue};
use super::segments::{Segment, segments};
use crate::error::{Error, Result};
use crate::life::{Cells, Point};
use crate::numbers::grouped;
use crate::platform::panics::catch_panic;

/// The cells of one entry of a list, or the reason why it is skipped.
pub(super) type Entry = Result<Cells, String>;

pub(in crate::search) struct Feed {
    /// An error means that the rest of the list cannot be read.
    entries: Box<dyn Iterator<Item = Result<Entry>> + Send>,
    /// The number of the next entry.
    next: u64,
    /// A checksum of the entries so far, by which a checkpoint recognises its list.
    pub checksum: u64,
}

impl Feed {
    pub(super) fn new(entries: impl Iterator<Item = Result<Entry>> + Send + 'static) -> Self {
        Self { entries: Box::new(entries), next: 0, checksum: 0 }
    }

    /// Reads ahead to the first entry that can be run, and fails if the list ends without one. A wrong
    /// file or a broken pipeline is thus refused before an earlier search's results are replaced.
    pub fn refuse_if_none_can_run(mut self) -> Result<Self> {
        const MAX_READ_AHEAD: usize = 10_000;
        let mut head: Vec<Entry> = Vec::new();
        while head.len() < MAX_READ_AHEAD && head.last().is_none_or(Entry::is_err) {
            let Some(entry) = self.entries.next() else {
                let why = head.into_iter().find_map(Entry::err);
                return Err(nothing_to_run(self.next, why));
            };
            head.push(entry?);
        }
        let entries = Box::new(head.into_iter().map(Ok).chain(self.entries));
        Ok(Self { entries, next: self.next, checksum: self.checksum })
    }

    fn read(&mut self) -> Result<Option<ListedStart>> {
        let Some(entry) = self.entries.next().transpose()? else { return Ok(None) };
        self.checksum = extend_checksum(self.checksum, entry.as_ref().ok());
        self.next += 1;
        Ok(Some(ListedStart { cells: entry.map(Arc::new), checksum: self.checksum }))
    }

    /// Passes over the entries before `number`, or all of them if there are fewer.
    pub fn skip_to(&mut self, number: u64) -> Result<()> {
        while self.next < number && self.read()?.is_some() {}
        Ok(())
    }

    /// Starts a thread that adds the entries before `end` to the `queue`, and then closes it. Nobody
    /// waits for that thread, since it may be blocked on a pipe.
    pub fn start(mut self, queue: Arc<StartQueue>, end: u64) -> Result<()> {
        let run = move || {
            let ended = catch_panic(|| self.fill(&queue, end));
            queue.close(ended.unwrap_or_else(|panic| Err(Error::failed(panic))).err());
        };
        let thread = std::thread::Builder::new().name("search-list".into()).spawn(run);
        thread.map(drop).map_err(Error::no_thread)
    }

    fn fill(&mut self, queue: &StartQueue, end: u64) -> Result<()> {
        while self.next < end
            && queue.wait_for_room(self.next)
            && let Some(start) = self.read()?
        {
            queue.add(self.next - 1, start);
        }
        Ok(())
    }
}

/// The error for a list that has nothing to run after the `passed` entries that were not wanted. `why`
/// is the reason for skipping the next entry, if there is one.
fn nothing_to_run(passed: u64, why: Option<String>) -> Error {
    Error::input(match (passed, why) {
        (0, None) => "the list has no pattern that can be run: it is empty".into(),
        (0, Some(why)) => format!("the list has no pattern that can be run: {why}"),
        (_, None) => format!("the last pattern is number {}: begin lower", grouped(passed - 1)),
        (_, Some(why)) => format!(
            "the list has no pattern that can be run from number {} on: {why}",
            grouped(passed)
        ),
    })
}

/// Adds an entry to a checksum. One that is skipped has no `cells`. Checkpoints and hauls store the
/// result, so this function must never change.
pub(super) fn extend_checksum(checksum: u64, cells: Option<&Cells>) -> u64 {
    let mix =
        |sum: u64, word: u64| (sum ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let Some(cells) = cells else { return mix(checksum, 1) };
    segments(cells, Point::default()).fold(mix(checksum, 2), |sum, Segment { at, bits }| {
        [at.x as u64, at.y as u64, bits.into()].into_iter().fold(sum, mix)
    })
}
