//! Interprets a compiled rule, where no machine code can be generated for it.
//!
//! Each instruction is applied to 32 rows at once. That spreads the cost of decoding it, and gives
//! the compiler loops to vectorise.

use super::instruction::{Address, CellLayout, Instruction, SpillArea};
use super::registers::{Allocation, allocate};
use crate::engine::circuit::{BinaryOp, Netlist};

/// The rows in one of the interpreter's registers.
const ROWS: usize = 32;
type Words = [u64; ROWS];

pub(crate) struct Interpreter(Allocation);

impl Interpreter {
    pub(super) fn new(netlist: &Netlist, arrangement: CellLayout) -> Self {
        Self(allocate(netlist, arrangement, usize::MAX, false))
    }

    pub(super) fn run(&self, cells: &mut [u64], rows: usize, spills: &mut SpillArea) {
        // The registers live in the spill area, after its constants, which must stay intact.
        let registers =
            &mut spills.words(ROWS * (1 + self.0.registers)).as_chunks_mut::<ROWS>().0[1..];
        for top in (0..rows).step_by(ROWS) {
            let count = ROWS.min(rows - top);
            for &instruction in &self.0.instructions {
                match instruction {
                    Instruction::Load { to, from: Address::Cells(word) } => {
                        registers[to][..count].copy_from_slice(&cells[top + word..][..count])
                    }
                    // Registers never run out here, so only the two constant slots are read.
                    Instruction::Load { to, from: Address::Spill(constant) } => {
                        registers[to] = [(constant as u64).wrapping_neg(); ROWS]
                    }
                    Instruction::Store { to: Address::Cells(word), from } => {
                        cells[top + word..][..count].copy_from_slice(&registers[from][..count])
                    }
                    Instruction::Shift { to, from, by: by @ 0.. } => {
                        registers[to] = registers[from].map(|word| word >> by)
                    }
                    Instruction::Shift { to, from, by } => {
                        registers[to] = registers[from].map(|word| word << -by)
                    }
                    Instruction::Join { connective, to, inputs: [left, right] } => {
                        let (left, right) = (&registers[left], &registers[right]);
                        registers[to] = match connective {
                            BinaryOp::And => joined(BinaryOp::And, left, right),
                            BinaryOp::Or => joined(BinaryOp::Or, left, right),
                            BinaryOp::Xor => joined(BinaryOp::Xor, left, right),
                            BinaryOp::AndNot => joined(BinaryOp::AndNot, left, right),
                        };
                    }
                    Instruction::Store { .. } | Instruction::Gate { .. } => {
                        unreachable!("it has any number of registers, and gates of two inputs")
                    }
                }
            }
        }
    }
}

/// Callers pass a constant operation, so that each gets a loop with no branch in it.
#[inline(always)]
fn joined(connective: BinaryOp, left: &Words, right: &Words) -> Words {
    let mut words = *left;
    for (word, &right) in words.iter_mut().zip(right) {
        *word = connective.apply(*word, right);
    }
    words
}
