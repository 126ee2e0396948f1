//! A netlist laid out as operations on words, for a row whose position p is bit `p / strands` of word
//! `p % strands`. Both the CPU's rows and a GPU's texels are so.

use rustc_hash::FxHashMap;

use super::gate::{Connective, Formula, Gate, formula};
use super::netlist::{Element, Netlist, Wire};

/// The number of the operation that gives it.
pub(in crate::engine) type Value = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine) enum Operation {
    Constant(bool),
    Load {
        layer: usize,
        strand: usize,
        down: i32,
    },
    /// Each bit takes the one so many places higher.
    Shift {
        from: Value,
        by: i32,
    },
    Gate {
        gate: Gate,
        inputs: [Value; 3],
    },
    Join {
        connective: Connective,
        inputs: [Value; 2],
    },
}

impl Operation {
    pub fn inputs(&self) -> &[Value] {
        match self {
            Self::Constant(_) | Self::Load { .. } => &[],
            Self::Shift { from, .. } => std::slice::from_ref(from),
            Self::Gate { inputs, .. } => inputs,
            Self::Join { inputs, .. } => inputs,
        }
    }
}

pub(in crate::engine) struct Listing {
    pub operations: Vec<Operation>,
    /// By strand, then by layer.
    pub outputs: Vec<Vec<Value>>,
}

impl Listing {
    /// Finishes each strand before the next, which suits the few registers of a CPU. Without
    /// `three_inputs`, every gate is made of [`Operation::Join`].
    pub fn by_strand(netlist: &Netlist, strands: usize, three_inputs: bool) -> Self {
        Laying::new(netlist, strands, three_inputs).finished()
    }

    /// Takes all strands through a wire before the next, so that no strand's half-done work waits for
    /// its turn. Every gate is made of [`Operation::Join`].
    pub fn by_wire(netlist: &Netlist, strands: usize) -> Self {
        let mut laying = Laying::new(netlist, strands, false);
        for wire in 0..netlist.elements.len() {
            (0..strands).for_each(|strand| _ = laying.value(wire, strand));
        }
        laying.finished()
    }
}

struct Laying<'a> {
    netlist: &'a Netlist,
    three_inputs: bool,
    /// By strand, then by wire.
    values: Vec<Vec<Option<Value>>>,
    operations: Vec<Operation>,
    known: FxHashMap<Operation, Value>,
}

impl<'a> Laying<'a> {
    fn new(netlist: &'a Netlist, strands: usize, three_inputs: bool) -> Self {
        Self {
            netlist,
            three_inputs,
            values: vec![vec![None; netlist.elements.len()]; strands],
            operations: Vec::new(),
            known: FxHashMap::default(),
        }
    }

    fn finished(mut self) -> Listing {
        let (netlist, mut outputs) = (self.netlist, Vec::new());
        for strand in 0..self.values.len() {
            // In order, so that only a look to the side needs any recursion.
            (0..netlist.elements.len()).for_each(|wire| _ = self.value(wire, strand));
            outputs.push(netlist.outputs.iter().map(|&wire| self.value(wire, strand)).collect());
        }
        Listing { operations: self.operations, outputs }
    }

    fn add(&mut self, operation: Operation) -> Value {
        *self.known.entry(operation).or_insert_with(|| {
            self.operations.push(operation);
            self.operations.len() - 1
        })
    }

    fn value(&mut self, wire: Wire, strand: usize) -> Value {
        if let Some(known) = self.values[strand][wire] {
            return known;
        }
        let value = match self.netlist.elements[wire] {
            Element::Constant(value) => self.add(Operation::Constant(value)),
            Element::Cell { layer, down } => self.add(Operation::Load { layer, strand, down }),
            Element::Beside { wire, right } => {
                let (place, strands) = (strand as i32 + right, self.values.len() as i32);
                match (
                    self.value(wire, place.rem_euclid(strands) as usize),
                    place.div_euclid(strands),
                ) {
                    (from, 0) => from,
                    (from, by) => self.add(Operation::Shift { from, by }),
                }
            }
            Element::Gate { gate, inputs } => {
                let inputs = inputs.map(|input| self.value(input, strand));
                if self.three_inputs {
                    self.add(Operation::Gate { gate, inputs })
                } else {
                    self.joined(gate, inputs)
                }
            }
        };
        *self.values[strand][wire].insert(value)
    }

    fn joined(&mut self, gate: Gate, inputs: [Value; 3]) -> Value {
        match formula(gate) {
            Formula::Constant(value) => self.add(Operation::Constant(value)),
            Formula::Input(input) => inputs[input],
            Formula::Joined(connective, parts) => {
                let mut inputs = parts.map(|part| self.joined(part, inputs));
                if connective != Connective::AndNot {
                    inputs.sort_unstable();
                }
                self.add(Operation::Join { connective, inputs })
            }
        }
    }
}
