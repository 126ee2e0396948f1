//! A double-buffered grid of bytes, for writing a cellular automaton by hand.

use crate::error::{Error, Result};
use crate::numbers;
use crate::platform::memory;

/// Rows × columns of `u8` in two buffers: the current generation and the next.
///
/// ```
/// let mut grid = lifewarp::Grid::new(3, 4)?;
/// grid.set_next(2, 3, 1);
/// assert_eq!(grid.get_current(2, 3), 0);
/// grid.flip();
/// assert_eq!(grid.get_current(2, 3), 1);
/// # Ok::<(), lifewarp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grid {
    rows: usize,
    cols: usize,
    current: Vec<u8>,
    next: Vec<u8>,
}

impl Grid {
    /// A grid whose two buffers are all zeros.
    ///
    /// A side of zero is an [`Error::Input`], and a size that does not fit in memory is an
    /// [`Error::TooLarge`].
    pub fn new(rows: usize, cols: usize) -> Result<Self> {
        /// Up to this many bytes are allocated unchecked, since asking the system for its free
        /// memory would take longer than the allocation.
        const ALWAYS_FITS: u128 = 16 << 20;
        if rows == 0 || cols == 0 {
            return Err(Error::input(format!(
                "a grid of {rows} rows and {cols} columns has no cells: the smallest is 1 by 1"
            )));
        }
        let bytes = (rows as u128 * cols as u128).saturating_mul(2);
        if bytes > ALWAYS_FITS {
            let available = memory::available().min(isize::MAX as u64);
            if bytes > available.into() {
                return Err(Error::too_large(format!(
                    "a grid of {rows} rows and {cols} columns needs {}, but {} is available",
                    numbers::bytes(bytes),
                    numbers::bytes(available)
                )));
            }
        }
        Ok(Self { rows, cols, current: vec![0; rows * cols], next: vec![0; rows * cols] })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// A cell of the current generation.
    ///
    /// # Panics
    /// Like a slice, if the cell lies outside the grid. It never wraps into another row.
    #[inline]
    #[track_caller]
    pub fn get_current(&self, row: usize, col: usize) -> u8 {
        self.current[self.offset(row, col)]
    }

    /// Sets a cell of the next generation, which stays invisible until [`Self::flip`].
    ///
    /// # Panics
    /// Like a slice, if the cell lies outside the grid. It never wraps into another row.
    #[inline]
    #[track_caller]
    pub fn set_next(&mut self, row: usize, col: usize, value: u8) {
        let offset = self.offset(row, col);
        self.next[offset] = value;
    }

    /// Swaps the two buffers, without copying or clearing either.
    pub fn flip(&mut self) {
        std::mem::swap(&mut self.current, &mut self.next);
    }

    pub(crate) fn current_row(&self, row: usize) -> &[u8] {
        &self.current[row * self.cols..][..self.cols]
    }

    pub(crate) fn current_row_mut(&mut self, row: usize) -> &mut [u8] {
        &mut self.current[row * self.cols..][..self.cols]
    }

    #[inline]
    #[track_caller]
    fn offset(&self, row: usize, col: usize) -> usize {
        if row >= self.rows || col >= self.cols {
            self.outside(row, col);
        }
        row * self.cols + col
    }

    #[cold]
    #[track_caller]
    fn outside(&self, row: usize, col: usize) -> ! {
        panic!(
            "row {row}, column {col} is outside a grid of {} rows and {} columns",
            self.rows, self.cols
        )
    }
}
