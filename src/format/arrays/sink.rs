//! Making a pattern of rows of states, within the limits on an array.

use std::io;

use crate::format::reader::ReadOptions;
use crate::life::{Pattern, Point};
use crate::platform::allowance::Allowance;

/// The cells of the largest array, and of its longest side.
const MOST_CELLS: u128 = 1 << 34;
pub(super) const LONGEST_SIDE: u64 = 1 << 24;

pub(super) struct RowSink {
    pub pattern: Pattern,
    pub options: ReadOptions,
    rows: i64,
}

impl RowSink {
    pub fn new(options: ReadOptions) -> Self {
        Self { pattern: Pattern::default(), options, rows: 0 }
    }

    /// Refuses a size that is too large, or that lacks the memory to be read with so many bits a cell in hand.
    pub fn begin(&mut self, width: u64, height: u64, bits_in_hand: u128) -> io::Result<()> {
        let area = u128::from(width) * u128::from(height);
        let too_large = |why| io::Error::new(io::ErrorKind::OutOfMemory, why);
        check_size(width, height).map_err(too_large)?;
        Allowance::new(self.options.max_memory)
            .check(area * (1 + bits_in_hand) / 8)
            .map_err(too_large)?;
        (self.pattern.width, self.pattern.height, self.pattern.is_an_array) = (width, height, true);
        Ok(())
    }

    pub fn push(&mut self, states: &[u8]) {
        self.pattern.cells.push_states(Point::new(0, self.rows), states);
        self.rows += 1;
    }
}

pub(super) fn check_size(width: u64, height: u64) -> Result<(), String> {
    if width.max(height) > LONGEST_SIDE || u128::from(width) * u128::from(height) > MOST_CELLS {
        return Err(format!(
            "{width}x{height} cells are too many for an array, which has at most 2^34, and 2^24 in a side"
        ));
    }
    Ok(())
}
