//! Building a pattern from rows of states, within the limits on size and memory.

use std::io;

use crate::format::reader::ReadOptions;
use crate::life::{Pattern, Point};
use crate::platform::memory_budget::MemoryBudget;

/// The limits on an array's area and on each of its sides.
const MAX_CELLS: u128 = 1 << 34;
pub(super) const MAX_SIDE: u64 = 1 << 24;

/// Collects an array's rows. A reader calls [`Self::begin`] once, then [`Self::push`] for each row.
pub(super) struct RowSink {
    pub pattern: Pattern,
    pub options: ReadOptions,
    rows: i64,
    budget: MemoryBudget,
    /// The bytes that the format's reader needs for its own buffers.
    reserved: u128,
}

impl RowSink {
    pub fn new(options: ReadOptions) -> Self {
        let budget = MemoryBudget::new(options.max_memory);
        Self { pattern: Pattern::default(), options, rows: 0, budget, reserved: 0 }
    }

    /// Records the array's size, or fails if that is too large.
    pub fn begin(&mut self, width: u64, height: u64) -> io::Result<()> {
        check_size(width, height).map_err(too_large)?;
        (self.pattern.width, self.pattern.height, self.pattern.is_an_array) = (width, height, true);
        // The reader holds one row at a byte a cell.
        self.reserve(width)
    }

    /// Counts `bytes` more for the reader's own buffers, and fails if that exceeds the memory
    /// limit.
    pub fn reserve(&mut self, bytes: u64) -> io::Result<()> {
        self.reserved += u128::from(bytes);
        self.check_memory().map_err(|_| {
            let needed = crate::numbers::bytes(self.reserved);
            too_large(format!(
                "decoding it needs {needed} of memory or more, which is too much here"
            ))
        })
    }

    /// Like [`Self::reserve`], for a buffer that only saves time. Returns false, and reserves
    /// nothing, unless `bytes` are a small part of the limit.
    pub fn reserve_if_plentiful(&mut self, bytes: u64) -> bool {
        self.budget.check(self.reserved + 8 * u128::from(bytes)).is_ok()
            && self.reserve(bytes).is_ok()
    }

    /// Appends a row. Memory is checked each time, because it depends on the live cells and cannot
    /// be known from the size: in a narrow array, a row's overhead far exceeds its bits.
    pub fn push(&mut self, states: &[u8]) -> io::Result<()> {
        self.pattern.cells.push_states(Point::new(0, self.rows), states);
        self.rows += 1;
        self.check_memory()
    }

    fn check_memory(&mut self) -> io::Result<()> {
        let bytes = self.reserved + u128::from(self.pattern.cells.bytes());
        self.budget.check(bytes).map_err(too_large)
    }
}

fn too_large(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::OutOfMemory, why)
}

pub(super) fn check_size(width: u64, height: u64) -> Result<(), String> {
    if width.max(height) > MAX_SIDE || u128::from(width) * u128::from(height) > MAX_CELLS {
        return Err(format!(
            "{width}x{height} cells are too many for an array, which has at most 2^34, and 2^24 in a side"
        ));
    }
    Ok(())
}
