//! A routine as x86-64 machine code, in AVX2 or AVX-512.
//!
//! It is one loop with no branch inside. `rdi` points at the rows in hand, `rsi` at the row that ends
//! the loop, and `rdx` at the room. Every address in it is one of those plus a constant.

use memmap2::{Mmap, MmapMut};

use super::instruction::{Address, Arrangement, Instruction, Register, Room};
use super::registers::allocate;
use crate::engine::circuit::{Connective, Netlist};
use crate::engine::cpu::vector::{Extension, InstructionSet};

/// The words in a place of the room, and in the widest vector.
const WIDEST: usize = 8;

pub(in crate::engine) struct Native {
    code: Mmap,
    /// The highest [`Address::Cells`].
    farthest: usize,
    spare_places: usize,
}

impl Native {
    /// `None` without the instructions, or if the system gives no memory that may be run.
    pub(super) fn new(
        netlist: &Netlist,
        arrangement: Arrangement,
        instructions: InstructionSet,
    ) -> Option<Self> {
        let is_wide = match instructions.0 {
            Extension::Avx512 => true,
            Extension::Avx2 => false,
            _ => return None,
        };
        let allocation = allocate(netlist, arrangement, if is_wide { 32 } else { 16 }, is_wide);
        let mut assembler = Assembler { bytes: Vec::new(), is_wide, farthest: 0 };
        allocation.instructions.iter().for_each(|&instruction| assembler.add(instruction));
        assembler.close_the_loop();
        // It is never writable and executable at once.
        let mut memory = MmapMut::map_anon(assembler.bytes.len()).ok()?;
        memory.copy_from_slice(&assembler.bytes);
        Some(Self {
            code: memory.make_exec().ok()?,
            farthest: assembler.farthest,
            spare_places: allocation.spare_places,
        })
    }

    #[inline]
    pub(super) fn run(&self, cells: &mut [u64], rows: usize, room: &mut Room) {
        assert!(rows > 0 && self.farthest + rows.next_multiple_of(WIDEST) <= cells.len());
        let (room, cells) =
            (room.words(WIDEST * self.spare_places).as_mut_ptr(), cells.as_mut_ptr());
        // SAFETY: the code is a whole function of this type, in instructions that the processor has. It
        // changes only registers that a caller must save. It touches `spare_places` of the room, and
        // no cell past those that have just been checked.
        unsafe {
            let code: extern "sysv64" fn(*mut u64, *mut u64, *mut u64) =
                std::mem::transmute(self.code.as_ptr());
            code(cells, cells.add(rows), room);
        }
    }
}

#[derive(Clone, Copy)]
struct Opcode {
    /// 1 stands for 66, and 2 for F3.
    prefix: u8,
    /// 1 stands for 0F, and 3 for 0F 3A.
    map: u8,
    byte: u8,
}

const LOAD: Opcode = Opcode { prefix: 2, map: 1, byte: 0x6f };
const STORE: Opcode = Opcode { byte: 0x7f, ..LOAD };
const SHIFT: Opcode = Opcode { prefix: 1, map: 1, byte: 0x73 };
const TERNARY_LOGIC: Opcode = Opcode { prefix: 1, map: 3, byte: 0x25 };

enum Operand {
    Register(Register),
    Memory(Address),
}

struct Assembler {
    bytes: Vec<u8>,
    is_wide: bool,
    farthest: usize,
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
                // Its first operand tells the direction.
                self.encode(SHIFT, if by > 0 { 2 } else { 6 }, to, Operand::Register(from));
                self.bytes.push(by.unsigned_abs() as u8);
            }
            Instruction::Join { connective, to, inputs: [left, right] } => {
                let byte = match connective {
                    Connective::And => 0xdb,
                    Connective::AndNot => 0xdf,
                    Connective::Or => 0xeb,
                    Connective::Xor => 0xef,
                };
                // It is the earlier operand that `vpandn` inverts.
                self.encode(Opcode { byte, ..SHIFT }, to, right, Operand::Register(left));
            }
            Instruction::Gate { gate, inputs: [a, b, c] } => {
                self.encode(TERNARY_LOGIC, a, b, Operand::Register(c));
                self.bytes.push(gate);
            }
        }
    }

    /// With a VEX prefix of three bytes or an EVEX of four. Both hold a register's high bits inverted.
    fn encode(&mut self, opcode: Opcode, first: Register, second: Register, third: Operand) {
        const RDX: u8 = 2;
        const RDI: u8 = 7;
        let (mode, third, words) = match third {
            Operand::Register(register) => (0b11, register as u8, None),
            Operand::Memory(Address::Spare(place)) => (0b10, RDX, Some(WIDEST * place)),
            Operand::Memory(Address::Cells(word)) => {
                self.farthest = self.farthest.max(word);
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
        match self.is_wide {
            true => self.bytes.extend([
                0x62,
                high_bits | inverted(first, 4) << 4,
                0x80 | with_second,
                0x40 | inverted(second, 4) << 3,
            ]),
            false => self.bytes.extend([0xc4, high_bits, with_second]),
        }
        self.bytes.extend([opcode.byte, mode << 6 | (first & 7) << 3 | third & 7]);
        self.bytes.extend(words.into_iter().flat_map(|words| (8 * words as u32).to_le_bytes()));
    }

    fn close_the_loop(&mut self) {
        // add rdi, a vector's bytes; cmp rdi, rsi; jb to the start
        self.bytes.extend([
            0x48,
            0x83,
            0xc7,
            if self.is_wide { 64 } else { 32 },
            0x48,
            0x39,
            0xf7,
            0x0f,
            0x82,
        ]);
        self.bytes.extend((-(self.bytes.len() as i32 + 4)).to_le_bytes());
        // vzeroupper; ret
        self.bytes.extend([0xc5, 0xf8, 0x77, 0xc3]);
    }
}
