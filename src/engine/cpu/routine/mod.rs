//! A netlist as a loop over rows. With AVX2 or AVX-512 it is machine code, made when the rule is
//! known, so that its wires are registers. Elsewhere, or where the system forbids that, it is interpreted.

mod instruction;
mod interpreter;
mod registers;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(in crate::engine) use instruction::{Arrangement, Room};
use interpreter::Interpreted;

use super::vector::InstructionSet;
use crate::engine::circuit::Netlist;

pub(in crate::engine) enum Routine {
    #[cfg(target_arch = "x86_64")]
    Native(x86::Native),
    Interpreted(Interpreted),
}

impl Routine {
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn new(netlist: &Netlist, arrangement: Arrangement, instructions: InstructionSet) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(native) = x86::Native::new(netlist, arrangement, instructions) {
            return Self::Native(native);
        }
        Self::Interpreted(Interpreted::new(netlist, arrangement))
    }

    /// Writes the next generation of so many `rows`, which begin a range below the top of `cells`, at
    /// the top. It may read and spoil up to seven more.
    #[inline]
    pub fn run(&self, cells: &mut [u64], rows: usize, room: &mut Room) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Native(native) => native.run(cells, rows, room),
            Self::Interpreted(interpreted) => interpreted.run(cells, rows, room),
        }
    }
}
