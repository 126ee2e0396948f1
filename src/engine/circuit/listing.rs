//! Lowers a netlist, which describes one cell, to operations on the words of a whole row.
//!
//! A row's cells are interleaved over a few words, called *strands*: cell p is bit `p / strands` of
//! word `p % strands`. A cell's neighbour in the row is then the same bit of the next word, and
//! needs a shift only when it wraps from the last word to the first. The CPU's rows and the GPU's
//! texels are both laid out in this way.

use rustc_hash::FxHashMap;

use super::gate::{BinaryOp, Formula, Gate, formula};
use super::netlist::{Element, Netlist, Wire};

/// The result of an operation, named by the operation's index.
pub(in crate::engine) type Value = usize;

/// One step of a [`Listing`], which yields a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine) enum Operation {
    /// All zeros or all ones.
    Constant(bool),
    /// A word of the bit plane `bit_plane`, from `down` rows below the row that is being computed.
    Load { bit_plane: usize, strand: usize, down: i32 },
    /// `from >> by`, or `from << -by` if `by` is negative.
    Shift { from: Value, by: i32 },
    /// A gate of three inputs.
    Gate { gate: Gate, inputs: [Value; 3] },
    /// An operation on two inputs.
    Join { connective: BinaryOp, inputs: [Value; 2] },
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

/// Straight-line code that computes the next generation of a row. No operation appears twice.
pub(in crate::engine) struct Listing {
    /// Each operation comes after its inputs.
    pub operations: Vec<Operation>,
    /// The row's new words, as `outputs[strand][bit plane]`.
    pub outputs: Vec<Vec<Value>>,
}

impl Listing {
    /// Finishes each strand before starting the next, which suits a CPU's few registers. Unless
    /// `three_inputs` is set, gates are broken down into [`Operation::Join`].
    pub fn by_strand(netlist: &Netlist, strands: usize, three_inputs: bool) -> Self {
        ListingBuilder::new(netlist, strands, three_inputs).finished()
    }

    /// Computes each wire for all strands before the next wire, so that no strand's intermediate
    /// values have to be kept until its turn. Gates are broken down into [`Operation::Join`].
    pub fn by_wire(netlist: &Netlist, strands: usize) -> Self {
        let mut lowering = ListingBuilder::new(netlist, strands, false);
        for wire in 0..netlist.elements.len() {
            (0..strands).for_each(|strand| _ = lowering.value(wire, strand));
        }
        lowering.finished()
    }
}

/// A listing that is being built.
struct ListingBuilder<'a> {
    netlist: &'a Netlist,
    three_inputs: bool,
    /// What has been computed so far, as `values[strand][wire]`.
    values: Vec<Vec<Option<Value>>>,
    operations: Vec<Operation>,
    /// The index of each operation, so that a repeated one is reused.
    known: FxHashMap<Operation, Value>,
}

impl<'a> ListingBuilder<'a> {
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
            // Going through the wires in order keeps the recursion in `value` shallow.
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

    /// The word that `wire` carries in `strand`. This adds whatever operations it still needs.
    fn value(&mut self, wire: Wire, strand: usize) -> Value {
        if let Some(known) = self.values[strand][wire] {
            return known;
        }
        let value = match self.netlist.elements[wire] {
            Element::Constant(value) => self.add(Operation::Constant(value)),
            Element::Cell { bit_plane, down } => {
                self.add(Operation::Load { bit_plane, strand, down })
            }
            Element::Beside { wire, right } => {
                let (place, strands) = (strand as i32 + right, self.values.len() as i32);
                let from = self.value(wire, place.rem_euclid(strands) as usize);
                match place.div_euclid(strands) {
                    0 => from,
                    by => self.add(Operation::Shift { from, by }),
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

    /// Adds `gate` as two-input operations.
    fn joined(&mut self, gate: Gate, inputs: [Value; 3]) -> Value {
        match formula(gate) {
            Formula::Constant(value) => self.add(Operation::Constant(value)),
            Formula::Input(input) => inputs[input],
            Formula::Joined(connective, parts) => {
                let mut inputs = parts.map(|part| self.joined(part, inputs));
                // Order the operands where they commute, so that `a & b` and `b & a` are shared.
                if connective != BinaryOp::AndNot {
                    inputs.sort_unstable();
                }
                self.add(Operation::Join { connective, inputs })
            }
        }
    }
}
