//! The instructions from which a rule's machine code is assembled.

use crate::engine::circuit::{BinaryOp, Gate};

pub(super) type Register = usize;

#[derive(Clone, Copy)]
pub(super) enum Address {
    /// An offset into the cells, in words from the first row that the loop is working on.
    Cells(usize),
    /// A slot of the spill area. Slot 0 always holds zeros, and slot 1 ones.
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
    Gate {
        gate: Gate,
        inputs: [Register; 3],
    },
}
