//! Register allocation for a compiled rule.
//!
//! The code is one straight line, so every future use of a value is known. When the registers run
//! out, the value whose next use is farthest away is spilled to memory (Belady's algorithm).

use super::instruction::{Address, Instruction, Register};
use super::memory::{CellLayout, Store};
use crate::engine::circuit::{Listing, Netlist, Operation, Value, swap_inputs};

/// The body of a compiled rule's loop.
pub(super) struct Allocation {
    pub instructions: Vec<Instruction>,
    /// The number of spill slots that it uses, including the two constants.
    pub spill_slots: usize,
}

/// One step of the loop, before it has registers.
#[derive(Clone, Copy)]
enum Scheduled {
    Compute(Value),
    Store { value: Value, word: usize },
}

struct Allocator {
    instructions: Vec<Instruction>,
    max_registers: usize,
    /// The value in each register.
    held: Vec<Option<Value>>,
    free: Vec<Register>,
    /// For each value, the register that holds it.
    registers: Vec<Option<Register>>,
    /// For each value, the spill slot that holds it.
    spilled: Vec<Option<usize>>,
    /// For each value, the steps that still need it, with the soonest last.
    uses: Vec<Vec<usize>>,
    free_slots: Vec<usize>,
    spill_slots: usize,
}

/// Adds the stores to a listing.
fn schedule(listing: &Listing, arrangement: CellLayout) -> Vec<Scheduled> {
    let mut items: Vec<(usize, Scheduled)> =
        (0..listing.operations.len()).map(|value| (value, Scheduled::Compute(value))).collect();
    for Store { after, value, word } in arrangement.stores(&listing.operations, &listing.outputs) {
        items.push((after, Scheduled::Store { value, word }));
    }
    items.sort_by_key(|&(after, _)| after);
    items.into_iter().map(|(_, item)| item).collect()
}

/// Compiles a netlist for a machine with `max_registers`. `three_inputs` says whether it has
/// [`Instruction::Gate`].
pub(super) fn allocate(
    netlist: &Netlist,
    arrangement: CellLayout,
    max_registers: usize,
    three_inputs: bool,
) -> Allocation {
    let listing = Listing::by_strand(netlist, arrangement.strands, three_inputs);
    let (items, count) = (schedule(&listing, arrangement), listing.operations.len());
    let mut uses = vec![Vec::new(); count];
    for (time, item) in items.iter().enumerate().rev() {
        match *item {
            Scheduled::Compute(value) => {
                listing.operations[value].inputs().iter().for_each(|&input| uses[input].push(time))
            }
            Scheduled::Store { value, .. } => uses[value].push(time),
        }
    }
    let mut allocator = Allocator {
        instructions: Vec::new(),
        max_registers,
        held: Vec::new(),
        free: Vec::new(),
        registers: vec![None; count],
        spilled: vec![None; count],
        uses,
        free_slots: Vec::new(),
        spill_slots: 2,
    };
    let word_of = |bit_plane: usize, strand: usize, down: i32| {
        arrangement.word(bit_plane, strand, netlist.range as i32 + down)
    };
    for item in items {
        match item {
            Scheduled::Compute(value) => {
                allocator.compute(value, listing.operations[value], word_of)
            }
            Scheduled::Store { value, word } => {
                let [from] = allocator.take([value]);
                allocator.instructions.push(Instruction::Store { to: Address::Cells(word), from });
            }
        }
    }
    Allocation { spill_slots: allocator.spill_slots, instructions: allocator.instructions }
}

impl Allocator {
    /// Emits the instructions for one operation. `word_of` gives the offset of a load's word.
    fn compute(
        &mut self,
        value: Value,
        operation: Operation,
        word_of: impl Fn(usize, usize, i32) -> usize,
    ) {
        let instruction = match operation {
            // The constants are always in spill slots 0 and 1.
            Operation::Constant(is_on) => return self.spilled[value] = Some(is_on.into()),
            Operation::Load { bit_plane, strand, down } => Instruction::Load {
                to: self.claim(value, &[]),
                from: Address::Cells(word_of(bit_plane, strand, down)),
            },
            Operation::Shift { from, by } => {
                let [from] = self.take([from]);
                Instruction::Shift { to: self.claim(value, &[]), from, by }
            }
            Operation::Join { connective, inputs } => {
                let inputs = self.take(inputs);
                Instruction::Join { connective, to: self.claim(value, &[]), inputs }
            }
            Operation::Gate { gate, inputs } => {
                let mut inputs = self.take(inputs);
                let to = self.claim(value, &inputs);
                // The instruction overwrites its first input. If no input's register has come
                // free, copy one to the result's register.
                let reused = inputs.iter().position(|&input| input == to);
                if reused.is_none() {
                    self.instructions.push(Instruction::Shift { to, from: inputs[0], by: 0 });
                    inputs[0] = to;
                }
                let first = reused.unwrap_or(0);
                inputs.swap(0, first);
                Instruction::Gate { gate: swap_inputs(gate, first), inputs }
            }
        };
        self.instructions.push(instruction);
    }

    /// Brings `values` into registers for the current step, and frees those that it uses for the
    /// last time.
    fn take<const N: usize>(&mut self, values: [Value; N]) -> [Register; N] {
        // Loading one cannot spill another, because no value's next use is sooner than theirs.
        let registers = values.map(|value| {
            self.registers[value].unwrap_or_else(|| {
                let to = self.claim(value, &[]);
                let slot = self.spilled[value].expect("a value is somewhere until its last use");
                self.instructions.push(Instruction::Load { to, from: Address::Spill(slot) });
                to
            })
        });
        for (value, register) in values.into_iter().zip(registers) {
            self.uses[value].pop();
            if self.uses[value].is_empty() {
                self.held[register] = None;
                self.free.push(register);
                self.free_slots.extend(self.spilled[value].filter(|&slot| slot >= 2));
            }
        }
        registers
    }

    /// Assigns a register to `value`, preferring the one that was freed last. It may spill any
    /// register but those in `kept`.
    fn claim(&mut self, value: Value, kept: &[Register]) -> Register {
        let register = match self.free.pop() {
            Some(free) => free,
            None if self.held.len() < self.max_registers => {
                self.held.push(None);
                self.held.len() - 1
            }
            None => self.spill(kept),
        };
        (self.held[register], self.registers[value]) = (Some(value), Some(register));
        register
    }

    /// Empties and returns the register, outside `kept`, whose value is needed latest.
    fn spill(&mut self, kept: &[Register]) -> Register {
        let held = self.held.iter().enumerate().filter(|(register, _)| !kept.contains(register));
        let (from, value) = held
            .filter_map(|(register, value)| Some((register, (*value)?)))
            .max_by_key(|&(_, value)| self.uses[value].last().copied().unwrap_or(usize::MAX))
            .expect("there are more registers than a gate has inputs");
        self.registers[value] = None;
        if self.spilled[value].is_none() {
            let slot = self.free_slots.pop().unwrap_or(self.spill_slots);
            self.spill_slots = self.spill_slots.max(slot + 1);
            self.spilled[value] = Some(slot);
            self.instructions.push(Instruction::Store { to: Address::Spill(slot), from });
        }
        from
    }
}
