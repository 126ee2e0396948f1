//! Interprets a rule's circuit, where no machine code can be generated for it.
//!
//! An interpreter keeps its values in memory, so its time goes in loads and stores, and not in the
//! logic between them. Each instruction therefore does as much as it can: it is a whole gate of
//! three inputs, with a precompiled loop for each of the 256 gates, or both gates of a full adder.
//! It is applied to many rows at once, which spreads the cost of starting it.

use std::cell::Cell;

use rustc_hash::FxHashMap;
use wide::u64x2;

use super::memory::{CellLayout, SpillArea};
use crate::engine::circuit::{
    BinaryOp, Gate, GateProgram, Listing, MAJORITY, Netlist, Operation, PARITY, Value,
};
use crate::engine::cpu::vector::Vector;

/// The vectors that one turn of an instruction's loop computes, and the rows in them.
const VECTORS: usize = 4;
const TURN: usize = VECTORS * u64x2::ROWS;
/// The turns in a register. With more, the registers would not fit the first-level cache.
const TURNS: usize = 12;
const ROWS: usize = TURNS * TURN;

/// One word of each of some consecutive rows. An instruction may overwrite its own input, so the
/// vectors are `Cell`s.
type Register = [[Cell<u64x2>; VECTORS]; TURNS];

/// What an instruction works on.
struct Machine<'a> {
    registers: &'a [Register],
    /// The cells, from the first row that is being computed.
    cells: &'a mut [u64],
    /// The turns that hold those rows.
    turns: usize,
}

type Run = fn(&Instruction, &mut Machine<'_>);

struct Instruction {
    run: Run,
    /// The numbers of its registers.
    output: usize,
    inputs: [usize; 3],
    /// The offset of the cells that it loads or stores, the distance of its shift, or the register
    /// for an adder's carry.
    constant: usize,
}

pub(crate) struct Interpreter {
    instructions: Vec<Instruction>,
    registers: usize,
}

impl Interpreter {
    pub(super) fn new(netlist: &Netlist, layout: CellLayout) -> Self {
        let Listing { operations, outputs } = Listing::by_strand(netlist, layout.strands, true);
        let stores = layout.stores(&operations, &outputs);
        // The operation after which each value is no longer needed.
        let mut last_uses = vec![0; operations.len()];
        for (value, operation) in operations.iter().enumerate() {
            operation.inputs().iter().for_each(|&input| last_uses[input] = value);
        }
        for store in &stores {
            last_uses[store.value] = last_uses[store.value].max(store.after + 1);
        }
        let mut by_last_use: Vec<Vec<Value>> = vec![Vec::new(); operations.len() + 1];
        for (value, &last_use) in last_uses.iter().enumerate() {
            by_last_use[last_use.max(value + 1)].push(value);
        }

        let values: FxHashMap<Operation, Value> = operations.iter().copied().zip(0..).collect();
        let value_of = |gate, inputs| values.get(&Operation::Gate { gate, inputs }).copied();

        let (mut instructions, mut registers) = (Vec::new(), Registers::default());
        let mut stores = stores.iter().peekable();
        for (value, &operation) in operations.iter().enumerate() {
            by_last_use[value].iter().for_each(|&dead| registers.release(dead));
            // The second gate of a full adder has been done together with the first.
            if !registers.by_value.contains_key(&value) {
                let mut output = registers.of(value);
                let mut inputs = [output; 3];
                for (register, &input) in inputs.iter_mut().zip(operation.inputs()) {
                    *register = registers.of(input);
                }
                let (run, constant): (Run, usize) = match operation {
                    Operation::Load { bit_plane, strand, down } => {
                        (load, layout.word(bit_plane, strand, netlist.range as i32 + down))
                    }
                    Operation::Constant(is_on) => (gate_loop(if is_on { Gate::MAX } else { 0 }), 0),
                    Operation::Shift { by: by @ 0.., .. } => (shift::<false>, by as usize),
                    Operation::Shift { by, .. } => (shift::<true>, -by as usize),
                    Operation::Gate { gate: PARITY | MAJORITY, inputs }
                        if let Some(sum) = value_of(PARITY, inputs)
                            && let Some(carry) = value_of(MAJORITY, inputs) =>
                    {
                        output = registers.of(sum);
                        (add, registers.of(carry))
                    }
                    Operation::Gate { gate, .. } => (gate_loop(gate), 0),
                    Operation::Join { .. } => unreachable!("the listing has gates of three inputs"),
                };
                instructions.push(Instruction { run, output, inputs, constant });
            }
            while let Some(due) = stores.next_if(|due| due.after == value) {
                let output = registers.of(due.value);
                instructions.push(Instruction {
                    run: store,
                    output,
                    inputs: [output; 3],
                    constant: due.word,
                });
            }
        }
        Self { instructions, registers: registers.count }
    }

    pub(super) fn run(&self, cells: &mut [u64], rows: usize, spills: &mut SpillArea) {
        // The registers live in the spill area, after its constants, which must stay intact.
        let words = ROWS * (1 + self.registers);
        let vectors = bytemuck::cast_slice_mut(&mut spills.words(words)[ROWS..words]);
        let registers = Cell::from_mut(vectors).as_slice_of_cells().as_chunks().0.as_chunks().0;
        // Equal parts, since a short last one would cost as much to start as the others.
        let part = rows.div_ceil(rows.div_ceil(ROWS).max(1)).next_multiple_of(TURN).max(TURN);
        for top in (0..rows).step_by(part) {
            let turns = part.min(rows - top).div_ceil(TURN);
            let mut machine = Machine { registers, cells: &mut cells[top..], turns };
            for instruction in &self.instructions {
                (instruction.run)(instruction, &mut machine);
            }
        }
    }
}

/// Gives each value a register, and reuses those of values that are no longer needed.
#[derive(Default)]
struct Registers {
    by_value: FxHashMap<Value, usize>,
    free: Vec<usize>,
    count: usize,
}

impl Registers {
    fn of(&mut self, value: Value) -> usize {
        *self.by_value.entry(value).or_insert_with(|| {
            let register = self.free.pop().unwrap_or(self.count);
            self.count = self.count.max(register + 1);
            register
        })
    }

    fn release(&mut self, value: Value) {
        self.free.push(self.by_value[&value]);
    }
}

fn gate_loop(gate: Gate) -> Run {
    static LOOPS: [Run; 256] = seq_macro::seq!(GATE in 0..256 { [#(apply_gate::<GATE>,)*] });
    LOOPS[usize::from(gate)]
}

/// Sets each vector of the instruction's output register from the same one of its inputs.
#[inline(always)]
fn each_vector(
    instruction: &Instruction,
    machine: &Machine<'_>,
    new: impl Fn(u64x2, u64x2, u64x2) -> u64x2,
) {
    let (&Instruction { output, inputs: [a, b, c], .. }, all) = (instruction, machine.registers);
    let (output, a, b, c) = (&all[output], &all[a], &all[b], &all[c]);
    for turn in 0..machine.turns.min(TURNS) {
        for index in 0..VECTORS {
            output[turn][index].set(new(
                a[turn][index].get(),
                b[turn][index].get(),
                c[turn][index].get(),
            ));
        }
    }
}

fn apply_gate<const GATE: Gate>(instruction: &Instruction, machine: &mut Machine<'_>) {
    each_vector(
        instruction,
        machine,
        #[inline(always)]
        |a, b, c| evaluate(const { GateProgram::of(GATE) }, a, b, c),
    );
}

/// `program` is a constant, so this compiles to its few operations alone.
#[inline(always)]
fn evaluate(program: GateProgram, a: u64x2, b: u64x2, c: u64x2) -> u64x2 {
    let (zeros, ones) = (<u64x2 as Vector>::splat(0), <u64x2 as Vector>::splat(u64::MAX));
    let mut values = [a, b, c, zeros, ones, zeros, zeros, zeros, zeros, zeros];
    seq_macro::seq!(STEP in 0..5 {
        let (op, [left, right]) = program.steps[STEP];
        let (left, right) = (values[left], values[right]);
        values[GateProgram::FIRST_RESULT..][STEP] = match op {
            BinaryOp::And => left & right,
            BinaryOp::Or => left | right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::AndNot => left & (right ^ ones),
        };
    });
    values[program.output]
}

/// A full adder: the low bit of the sum of three bits, and the carry.
fn add(instruction: &Instruction, machine: &mut Machine<'_>) {
    let (&Instruction { output, inputs: [a, b, c], constant, .. }, all) =
        (instruction, machine.registers);
    let (sum, carry, a, b, c) = (&all[output], &all[constant], &all[a], &all[b], &all[c]);
    for turn in 0..machine.turns.min(TURNS) {
        for index in 0..VECTORS {
            let (a, b, c) = (a[turn][index].get(), b[turn][index].get(), c[turn][index].get());
            sum[turn][index].set(a ^ b ^ c);
            carry[turn][index].set(a & b | (a ^ b) & c);
        }
    }
}

fn shift<const IS_UP: bool>(instruction: &Instruction, machine: &mut Machine<'_>) {
    let by = instruction.constant as u32;
    each_vector(
        instruction,
        machine,
        |a, _, _| if IS_UP { a.shift_up(by) } else { a.shift_down(by) },
    );
}

fn load(instruction: &Instruction, machine: &mut Machine<'_>) {
    let words = machine.cells[instruction.constant..][..machine.turns * TURN].as_chunks::<TURN>().0;
    for (turn, words) in machine.registers[instruction.output].iter().zip(words) {
        for (index, vector) in turn.iter().enumerate() {
            vector.set(Vector::load(words, index * u64x2::ROWS));
        }
    }
}

fn store(instruction: &Instruction, machine: &mut Machine<'_>) {
    let words = &mut machine.cells[instruction.constant..][..machine.turns * TURN];
    for (turn, words) in
        machine.registers[instruction.inputs[0]].iter().zip(words.as_chunks_mut::<TURN>().0)
    {
        for (index, vector) in turn.iter().enumerate() {
            Vector::store(vector.get(), words, index * u64x2::ROWS);
        }
    }
}
