//! Gives a listing's values registers. When those run out, the value that is needed last is put aside.

use super::instruction::{Address, Arrangement, Instruction, Register};
use crate::engine::circuit::{Listing, Netlist, Operation, Value, with_inputs_swapped};

pub(super) struct Allocation {
    pub instructions: Vec<Instruction>,
    pub registers: usize,
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    pub spare_places: usize,
}

#[derive(Clone, Copy)]
enum Scheduled {
    Compute(Value),
    Store { value: Value, word: usize },
}

struct Allocator {
    instructions: Vec<Instruction>,
    most_registers: usize,
    /// By register.
    held: Vec<Option<Value>>,
    free: Vec<Register>,
    // These three are by value.
    registers: Vec<Option<Register>>,
    spare: Vec<Option<usize>>,
    /// The items that still need it, the next one last.
    uses: Vec<Vec<usize>>,
    free_places: Vec<usize>,
    spare_places: usize,
}

/// Each result is stored as soon as nothing is left to be read from its strand.
fn schedule(listing: &Listing, arrangement: Arrangement) -> Vec<Scheduled> {
    let Arrangement { strands, pitch } = arrangement;
    let mut last_loads = vec![0; 8 * strands];
    for (value, operation) in listing.operations.iter().enumerate() {
        if let Operation::Load { layer, strand, .. } = operation {
            last_loads[layer * strands + strand] = value;
        }
    }
    let mut items: Vec<(usize, Scheduled)> =
        (0..listing.operations.len()).map(|value| (value, Scheduled::Compute(value))).collect();
    for (strand, layers) in listing.outputs.iter().enumerate() {
        for (layer, &value) in layers.iter().enumerate() {
            let column = layer * strands + strand;
            items.push((
                value.max(last_loads[column]),
                Scheduled::Store { value, word: column * pitch },
            ));
        }
    }
    items.sort_by_key(|&(after, _)| after);
    items.into_iter().map(|(_, item)| item).collect()
}

pub(super) fn allocate(
    netlist: &Netlist,
    arrangement: Arrangement,
    most_registers: usize,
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
        most_registers,
        held: Vec::new(),
        free: Vec::new(),
        registers: vec![None; count],
        spare: vec![None; count],
        uses,
        free_places: Vec::new(),
        spare_places: 2,
    };
    let word_of = |layer: usize, strand: usize, down: i32| {
        (layer * arrangement.strands + strand) * arrangement.pitch
            + (netlist.range as i32 + down) as usize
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
    Allocation {
        registers: allocator.held.len(),
        spare_places: allocator.spare_places,
        instructions: allocator.instructions,
    }
}

impl Allocator {
    fn compute(
        &mut self,
        value: Value,
        operation: Operation,
        word_of: impl Fn(usize, usize, i32) -> usize,
    ) {
        let instruction = match operation {
            Operation::Constant(is_on) => return self.spare[value] = Some(is_on.into()),
            Operation::Load { layer, strand, down } => Instruction::Load {
                to: self.claim(value, &[]),
                from: Address::Cells(word_of(layer, strand, down)),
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
                let place = inputs.iter().position(|&input| input == to).unwrap_or_else(|| {
                    self.instructions.push(Instruction::Shift {
                        to,
                        from: std::mem::replace(&mut inputs[0], to),
                        by: 0,
                    });
                    0
                });
                inputs.swap(0, place);
                Instruction::Gate { gate: with_inputs_swapped(gate, place), inputs }
            }
        };
        self.instructions.push(instruction);
    }

    /// Brings values into registers for one use each. Those that have no more are freed.
    fn take<const N: usize>(&mut self, values: [Value; N]) -> [Register; N] {
        // What is needed now is never the one that is needed last.
        let registers = values.map(|value| {
            self.registers[value].unwrap_or_else(|| {
                let (to, place) = (
                    self.claim(value, &[]),
                    self.spare[value].expect("a value is somewhere until its last use"),
                );
                self.instructions.push(Instruction::Load { to, from: Address::Spare(place) });
                to
            })
        });
        for (value, register) in values.into_iter().zip(registers) {
            self.uses[value].pop();
            if self.uses[value].is_empty() {
                self.held[register] = None;
                self.free.push(register);
                self.free_places.extend(self.spare[value].filter(|&place| place >= 2));
            }
        }
        registers
    }

    /// A register for `value`: the last to be freed, if any is. None of `kept` is emptied for it.
    fn claim(&mut self, value: Value, kept: &[Register]) -> Register {
        let register = match self.free.pop() {
            Some(free) => free,
            None if self.held.len() < self.most_registers => {
                self.held.push(None);
                self.held.len() - 1
            }
            None => self.put_aside(kept),
        };
        (self.held[register], self.registers[value]) = (Some(value), Some(register));
        register
    }

    fn put_aside(&mut self, kept: &[Register]) -> Register {
        let held = self.held.iter().enumerate().filter(|(register, _)| !kept.contains(register));
        let (from, value) = held
            .filter_map(|(register, value)| Some((register, (*value)?)))
            .max_by_key(|&(_, value)| self.uses[value].last().copied().unwrap_or(usize::MAX))
            .expect("there are more registers than a gate has inputs");
        self.registers[value] = None;
        if self.spare[value].is_none() {
            let place = self.free_places.pop().unwrap_or(self.spare_places);
            self.spare_places = self.spare_places.max(place + 1);
            self.spare[value] = Some(place);
            self.instructions.push(Instruction::Store { to: Address::Spare(place), from });
        }
        from
    }
}
