//! The instructions of a compiled rule, and the memory that they work on.

use crate::engine::circuit::{BinaryOp, Gate};

/// How a compiled rule's cells lie in memory. The word for a bit plane, strand and row is at
/// `(plane * strands + strand) * pitch + row * row_stride`.
#[derive(Clone, Copy)]
pub(crate) struct CellLayout {
    /// The words in a row. Cell p of the row is bit `p / strands` of word `p % strands`.
    pub strands: usize,
    /// The words that each strand has room for.
    pub pitch: usize,
    /// The distance in words from a cell to the one below it. If it is more than 1, that many
    /// separate patterns are interleaved, and the rows of all of them count as rows to advance.
    pub row_stride: usize,
}

pub(super) type Register = usize;

#[derive(Clone, Copy)]
pub(super) enum Address {
    /// An offset into the cells, in words from the first row that the loop is working on.
    Cells(usize),
    /// A slot of the [`SpillArea`]. Slot 0 always holds zeros, and slot 1 ones.
    Spill(usize),
}

/// An operation on vector registers, each of which holds one word from several consecutive rows.
#[derive(Clone, Copy)]
pub(super) enum Instruction {
    Load {
        to: Register,
        from: Address,
    },
    Store {
        to: Address,
        from: Register,
    },
    /// `from >> by`, or `from << -by` if `by` is negative. A shift by 0 is a move.
    Shift {
        to: Register,
        from: Register,
        by: i32,
    },
    /// An operation on two inputs.
    Join {
        connective: BinaryOp,
        to: Register,
        inputs: [Register; 2],
    },
    /// A gate of three inputs, whose result overwrites the first.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    Gate {
        gate: Gate,
        inputs: [Register; 3],
    },
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct SpillSlot([u64; 8]);

/// One thread's spill area: memory for the values that do not fit in registers.
#[derive(Default)]
pub(crate) struct SpillArea(Vec<SpillSlot>);

impl SpillArea {
    /// At least `count` words, of which the first eight are zeros and the next eight are all ones.
    #[inline]
    pub(super) fn words(&mut self, count: usize) -> &mut [u64] {
        if 8 * self.0.len() < count {
            self.0.resize(count.div_ceil(8).max(2), SpillSlot([0; 8]));
            self.0[1] = SpillSlot([u64::MAX; 8]);
        }
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
