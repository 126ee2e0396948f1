//! A just-in-time compiler for rules: it turns a netlist into a [`CompiledRule`], which advances rows of
//! cells by one generation.
//!
//! With AVX2 or AVX-512, `registers` orders the netlist's operations and assigns them registers,
//! and `x86` assembles the result into a loop of machine code. On other processors, or where the
//! system forbids generated code, `interpreter` runs the netlist's gates one by one.

#[cfg(target_arch = "x86_64")]
mod instruction;
mod interpreter;
mod memory;
#[cfg(target_arch = "x86_64")]
mod registers;
#[cfg(target_arch = "x86_64")]
mod x86;

use interpreter::Interpreter;
pub(crate) use memory::{CellLayout, SpillArea};

use super::vector::InstructionSet;
use crate::engine::circuit::Netlist;

/// One generation of one rule, compiled for one [`CellLayout`] of the cells.
pub(crate) enum CompiledRule {
    #[cfg(target_arch = "x86_64")]
    Native(x86::Native),
    Interpreted(Interpreter),
}

impl CompiledRule {
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub fn new(netlist: &Netlist, arrangement: CellLayout, instructions: InstructionSet) -> Self {
        #[cfg(target_arch = "x86_64")]
        if let Some(native) = x86::Native::new(netlist, arrangement, instructions) {
            return Self::Native(native);
        }
        Self::Interpreted(Interpreter::new(netlist, arrangement))
    }

    /// Advances `rows` rows in place, and moves them up by the rule's range: the rows that start at
    /// row `range` are written from row 0. It may read and overwrite up to seven rows more.
    ///
    /// Panics if `cells` is too short for that.
    #[inline]
    pub fn run(&self, cells: &mut [u64], rows: usize, spills: &mut SpillArea) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Native(native) => native.run(cells, rows, spills),
            Self::Interpreted(interpreter) => interpreter.run(cells, rows, spills),
        }
    }
}

#[test]
fn offsets_too_large_for_machine_code_are_interpreted() {
    let netlist = crate::engine::circuit::netlist("B36/S125".parse().unwrap()).unwrap();
    let arrangement = CellLayout { strands: 4, pitch: 1 << 28, row_stride: 1 };
    let compiled_rule = CompiledRule::new(&netlist, arrangement, InstructionSet::best());
    assert!(matches!(compiled_rule, CompiledRule::Interpreted(_)));
}
