//! What a routine does for each few rows, in terms of registers and memory.

use crate::engine::circuit::{Connective, Gate};

/// How cells lie in memory: layer after layer, in each strand after strand, and in each `pitch` rows.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Arrangement {
    pub strands: usize,
    pub pitch: usize,
}

pub(super) type Register = usize;

#[derive(Clone, Copy)]
pub(super) enum Address {
    /// In words, from the first row in hand.
    Cells(usize),
    /// A place in the [`Room`]. The first is all zeros, and the second all ones.
    Spare(usize),
}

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
    /// Toward the low bits, or the high ones if it is negative.
    Shift {
        to: Register,
        from: Register,
        by: i32,
    },
    Join {
        connective: Connective,
        to: Register,
        inputs: [Register; 2],
    },
    /// The result takes the place of the first input.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    Gate {
        gate: Gate,
        inputs: [Register; 3],
    },
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct RoomLine([u64; 8]);

/// One thread's memory for what does not fit in registers.
#[derive(Default)]
pub(in crate::engine) struct Room(Vec<RoomLine>);

impl Room {
    /// At least so many words, of which the first eight are zeros and the next eight ones.
    #[inline]
    pub(super) fn words(&mut self, count: usize) -> &mut [u64] {
        if 8 * self.0.len() < count {
            self.0.resize(count.div_ceil(8).max(2), RoomLine([0; 8]));
            self.0[1] = RoomLine([u64::MAX; 8]);
        }
        bytemuck::cast_slice_mut(&mut self.0)
    }
}
