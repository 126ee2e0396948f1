//! Assembles a compiled rule into x86-64 machine code, for AVX2 or AVX-512.
//!
//! The code is one loop with no branch inside, and each iteration does one vector of rows. Its
//! arguments are in `rdi` (the current row), `rsi` (the row at which to stop) and `rdx` (the spill
//! area). Every address in it is `rdi` or `rdx` plus a constant.

use memmap2::{Mmap, MmapMut};

use super::instruction::{Address, Instruction, Register};
use super::memory::{CellLayout, SpillArea};
use super::registers::allocate;
use crate::engine::circuit::{BinaryOp, Netlist};
use crate::engine::cpu::vector::{Extension, InstructionSet};

/// The words in the widest vector, and in a spill slot.
const WIDEST: usize = 8;

/// Executable code, with the bounds of the memory that it touches.
pub(crate) struct Native {
    code: Mmap,
    /// The highest [`Address::Cells`] in the code.
    max_offset: usize,
    spill_slots: usize,
}

impl Native {
    /// Returns `None` without AVX2, or if the system will not provide executable memory.
    pub(super) fn new(
        netlist: &Netlist,
        arrangement: CellLayout,
        instructions: InstructionSet,
    ) -> Option<Self> {
        let is_avx512 = match instructions.0 {
            Extension::Avx512 => true,
            Extension::Avx2 => false,
            _ => return None,
        };
        let allocation = allocate(netlist, arrangement, if is_avx512 { 32 } else { 16 }, is_avx512);
        let mut assembler = Assembler { bytes: Vec::new(), is_avx512, max_offset: 0 };
        allocation.instructions.iter().for_each(|&instruction| assembler.add(instruction));
        assembler.close_the_loop();
        // An address's constant is a signed 32-bit number of bytes, and must not wrap.
        let farthest_word = assembler.max_offset.max(WIDEST * allocation.spill_slots);
        i32::try_from(farthest_word.checked_mul(8)?).ok()?;
        // The memory is never writable and executable at the same time.
        let mut memory = MmapMut::map_anon(assembler.bytes.len()).ok()?;
        memory.copy_from_slice(&assembler.bytes);
        Some(Self {
            code: memory.make_exec().ok()?,
            max_offset: assembler.max_offset,
            spill_slots: allocation.spill_slots,
        })
    }

    #[inline]
    pub(super) fn run(&self, cells: &mut [u64], rows: usize, spills: &mut SpillArea) {
        assert!((1..=cells.len()).contains(&rows));
        assert!(self.max_offset + rows.next_multiple_of(WIDEST) <= cells.len());
        let spills = spills.words(WIDEST * self.spill_slots).as_mut_ptr();
        let cells = cells.as_mut_ptr();
        // SAFETY:
        // - `new` assembled a complete System V function of this type, in instructions that the
        //   processor has, and its mapping lives as long as `self`.
        // - The code changes only `rdi`, the flags and vector registers, which that calling
        //   convention lets it change.
        // - The loop covers `rows`, rounded up to whole vectors, at offsets up to `max_offset`.
        //   The assertions show that this lies within `cells`, and so does `cells.add(rows)`.
        // - It uses `spill_slots` slots, which the spill area has just been grown to hold.
        // - Both buffers are borrowed mutably, and any bits are valid in them.
        unsafe {
            let code: extern "sysv64" fn(*mut u64, *mut u64, *mut u64) =
                std::mem::transmute(self.code.as_ptr());
            code(cells, cells.add(rows), spills);
        }
    }
}

#[derive(Clone, Copy)]
struct Opcode {
    /// The implied prefix: 1 for 66, or 2 for F3.
    prefix: u8,
    /// The opcode map: 1 for 0F, or 3 for 0F 3A.
    map: u8,
    byte: u8,
}

/// `vmovdqu`.
const LOAD: Opcode = Opcode { prefix: 2, map: 1, byte: 0x6f };
const STORE: Opcode = Opcode { byte: 0x7f, ..LOAD };
/// `vpsrlq` or `vpsllq`, by a constant.
const SHIFT: Opcode = Opcode { prefix: 1, map: 1, byte: 0x73 };
/// `vpternlogq`.
const TERNARY_LOGIC: Opcode = Opcode { prefix: 1, map: 3, byte: 0x25 };

enum Operand {
    Register(Register),
    Memory(Address),
}

struct Assembler {
    bytes: Vec<u8>,
    is_avx512: bool,
    max_offset: usize,
}

impl Assembler {
    fn add(&mut self, instruction: Instruction) {
        match instruction {
            Instruction::Load { to, from } => self.encode(LOAD, to, 0, Operand::Memory(from)),
            Instruction::Store { to, from } => self.encode(STORE, from, 0, Operand::Memory(to)),
            Instruction::Shift { to, from, by: 0 } => {
                self.encode(LOAD, to, 0, Operand::Register(from))
            }
            Instruction::Shift { to, from, by } => {
                // The first register field extends the opcode: 2 shifts right, and 6 left.
                self.encode(SHIFT, if by > 0 { 2 } else { 6 }, to, Operand::Register(from));
                self.bytes.push(by.unsigned_abs() as u8);
            }
            Instruction::Join { connective, to, inputs: [left, right] } => {
                let byte = match connective {
                    BinaryOp::And => 0xdb,
                    BinaryOp::AndNot => 0xdf,
                    BinaryOp::Or => 0xeb,
                    BinaryOp::Xor => 0xef,
                };
                // `vpandn` inverts its first source, so `right` goes there.
                self.encode(Opcode { byte, ..SHIFT }, to, right, Operand::Register(left));
            }
            Instruction::Gate { gate, inputs: [a, b, c] } => {
                self.encode(TERNARY_LOGIC, a, b, Operand::Register(c));
                self.bytes.push(gate);
            }
        }
    }

    /// Encodes an instruction with a three-byte VEX prefix, or for AVX-512 a four-byte EVEX prefix.
    /// `first` goes in ModRM.reg, `second` in the prefix's vvvv field, and `third` in ModRM.rm. The
    /// prefixes hold `second` and the other registers' high bits inverted.
    fn encode(&mut self, opcode: Opcode, first: Register, second: Register, third: Operand) {
        const RDX: u8 = 2;
        const RDI: u8 = 7;
        let (mode, third, words) = match third {
            Operand::Register(register) => (0b11, register as u8, None),
            Operand::Memory(Address::Spill(slot)) => (0b10, RDX, Some(WIDEST * slot)),
            Operand::Memory(Address::Cells(word)) => {
                self.max_offset = self.max_offset.max(word);
                (0b10, RDI, Some(word))
            }
        };
        let (first, second) = (first as u8, second as u8);
        let inverted = |register: u8, bit: u8| !register >> bit & 1;
        let high_bits = inverted(first, 3) << 7
            | inverted(third, 4) << 6
            | inverted(third, 3) << 5
            | opcode.map;
        let with_second = (!second & 15) << 3 | 0b100 | opcode.prefix;
        match self.is_avx512 {
            true => self.bytes.extend([
                0x62,
                high_bits | inverted(first, 4) << 4,
                0x80 | with_second,
                0x40 | inverted(second, 4) << 3,
            ]),
            false => self.bytes.extend([0xc4, high_bits, with_second]),
        }
        self.bytes.extend([opcode.byte, mode << 6 | (first & 7) << 3 | third & 7]);
        if let Some(words) = words {
            // `Native::new` discards the code if this wraps.
            self.bytes.extend((words as u32).wrapping_mul(8).to_le_bytes());
        }
    }

    fn close_the_loop(&mut self) {
        let vector_bytes = if self.is_avx512 { 64 } else { 32 };
        self.bytes.extend([0x48, 0x83, 0xc7, vector_bytes]); // add rdi, vector_bytes
        self.bytes.extend([0x48, 0x39, 0xf7]); // cmp rdi, rsi
        self.bytes.extend([0x0f, 0x82]); // jb, back to the start
        self.bytes.extend((-(self.bytes.len() as i32 + 4)).to_le_bytes());
        self.bytes.extend([0xc5, 0xf8, 0x77, 0xc3]); // vzeroupper; ret
    }
}
