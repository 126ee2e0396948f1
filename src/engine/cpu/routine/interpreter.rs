//! A routine for any processor. Each instruction is done for many rows, which the compiler makes vectors of.

use super::instruction::{Address, Arrangement, Instruction, Room};
use super::registers::{Allocation, allocate};
use crate::engine::circuit::{Connective, Netlist};

const ROWS: usize = 32;
type Words = [u64; ROWS];

pub(in crate::engine) struct Interpreted(Allocation);

impl Interpreted {
    pub(super) fn new(netlist: &Netlist, arrangement: Arrangement) -> Self {
        Self(allocate(netlist, arrangement, usize::MAX, false))
    }

    pub(super) fn run(&self, cells: &mut [u64], rows: usize, room: &mut Room) {
        // The room's own constants come first, and stay.
        let registers =
            &mut room.words(ROWS * (1 + self.0.registers)).as_chunks_mut::<ROWS>().0[1..];
        for top in (0..rows).step_by(ROWS) {
            let count = ROWS.min(rows - top);
            for &instruction in &self.0.instructions {
                match instruction {
                    Instruction::Load { to, from: Address::Cells(word) } => {
                        registers[to][..count].copy_from_slice(&cells[top + word..][..count])
                    }
                    Instruction::Load { to, from: Address::Spare(constant) } => {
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
                            Connective::And => joined(Connective::And, left, right),
                            Connective::Or => joined(Connective::Or, left, right),
                            Connective::Xor => joined(Connective::Xor, left, right),
                            Connective::AndNot => joined(Connective::AndNot, left, right),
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

/// Its callers name the connective, so that the loop does not ask.
#[inline(always)]
fn joined(connective: Connective, left: &Words, right: &Words) -> Words {
    let mut words = *left;
    for (word, &right) in words.iter_mut().zip(right) {
        *word = connective.apply(*word, right);
    }
    words
}
