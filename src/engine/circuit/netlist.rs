//! A netlist is the gates that compute one cell's next state. Its builder simplifies as it goes: it
//! folds constants, merges small gates, and never makes the same gate twice.

use rustc_hash::FxHashMap;

use super::gate::{Gate, INPUTS, MUX, composed, depends_on};

/// The output of an element, named by the element's index.
pub(crate) type Wire = usize;

/// A [`NetlistBuilder`] starts with the two constants, so a bit can be used as a wire.
pub(super) const OFF: Wire = 0;
pub(super) const ON: Wire = 1;

/// An input or a gate of a netlist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    Constant(bool),
    /// Bit `bit_plane` of the state of the cell `down` rows below. Negative is above.
    Cell {
        bit_plane: usize,
        down: i32,
    },
    /// The value that `wire` has for the cell `right` columns to the right. With this, a column's
    /// sum is computed once, and used by all the cells that have the column in their neighbourhood.
    Beside {
        wire: Wire,
        right: i32,
    },
    /// If the gate needs fewer than three inputs, the spare ones repeat a wire that it does need.
    Gate {
        gate: Gate,
        inputs: [Wire; 3],
    },
}

impl Element {
    fn inputs_mut(&mut self) -> &mut [Wire] {
        match self {
            Self::Constant(_) | Self::Cell { .. } => &mut [],
            Self::Beside { wire, .. } => std::slice::from_mut(wire),
            Self::Gate { inputs, .. } => inputs,
        }
    }
}

/// The circuit for one cell's next state.
pub(crate) struct Netlist {
    /// Each element comes after its inputs.
    pub elements: Vec<Element>,
    /// The bits of the next state, the lowest first.
    pub outputs: Vec<Wire>,
    /// The farthest that the circuit looks, in cells.
    pub range: u32,
}

impl Netlist {
    pub fn gates(&self) -> usize {
        self.elements.iter().filter(|element| matches!(element, Element::Gate { .. })).count()
    }
}

/// A netlist that is being built. It may hold unused elements, which finishing it drops.
pub(super) struct NetlistBuilder {
    elements: Vec<Element>,
    /// The index of each element, so that a repeated one is reused.
    known: FxHashMap<Element, Wire>,
}

impl NetlistBuilder {
    pub fn new() -> Self {
        Self {
            elements: vec![Element::Constant(false), Element::Constant(true)],
            known: FxHashMap::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.elements.len()
    }

    fn add(&mut self, element: Element) -> Wire {
        *self.known.entry(element).or_insert_with(|| {
            self.elements.push(element);
            self.elements.len() - 1
        })
    }

    /// The bits of the state of the cell `down` rows below, the lowest first.
    pub fn state(&mut self, planes: usize, down: i32) -> Vec<Wire> {
        (0..planes).map(|bit_plane| self.add(Element::Cell { bit_plane, down })).collect()
    }

    /// The value of `wire` for the cell `right` columns to the right.
    pub fn beside(&mut self, wire: Wire, right: i32) -> Wire {
        match self.elements[wire] {
            _ if right == 0 || wire <= ON => wire,
            Element::Beside { wire, right: already } => self.beside(wire, already + right),
            _ => self.add(Element::Beside { wire, right }),
        }
    }

    /// Adds a gate, merged with the gates that feed it as far as three inputs allow. If it comes
    /// down to a constant or to one of its inputs, that wire is returned instead.
    pub fn gate(&mut self, gate: Gate, inputs: [Wire; 3]) -> Wire {
        // Try merging with all three inputs, then two, then one, then none.
        let (mut gate, mut inputs) = [0b111, 0b011, 0b101, 0b110, 0b001, 0b010, 0b100, 0]
            .into_iter()
            .find_map(|expanded| self.fused(gate, inputs, expanded))
            .expect("three wires are three inputs");
        let Some(first) = (0..3).find(|&input| depends_on(gate, input)) else {
            return if gate == 0 { OFF } else { ON };
        };
        if gate == INPUTS[first] {
            return inputs[first];
        }
        // Disconnect the inputs that make no difference.
        let used = [0, 1, 2].map(|input| if depends_on(gate, input) { inputs[input] } else { OFF });
        if used.contains(&OFF) {
            (gate, inputs) = self.fused(gate, used, 0).unwrap_or((gate, inputs));
        }
        self.add(Element::Gate { gate, inputs })
    }

    /// Rewrites a gate in terms of distinct wires that are not constant, in ascending order. Each
    /// input whose bit is set in `expanded` is replaced by the inputs of the gate that drives it.
    /// Returns `None` if that makes more than three wires.
    fn fused(&self, gate: Gate, inputs: [Wire; 3], expanded: u32) -> Option<(Gate, [Wire; 3])> {
        let parts = [0, 1, 2].map(|input| match self.elements[inputs[input]] {
            Element::Gate { gate, inputs } if expanded >> input & 1 == 1 => (gate, inputs),
            _ => (INPUTS[0], [inputs[input]; 3]),
        });
        // `Wire::MAX` marks an unused place, and sorts last.
        let (mut wires, mut count) = ([Wire::MAX; 3], 0);
        for wire in parts.iter().flat_map(|(_, inputs)| *inputs).filter(|&wire| wire > ON) {
            if !wires.contains(&wire) {
                *wires.get_mut(count)? = wire;
                count += 1;
            }
        }
        wires.sort_unstable();
        let as_gate = |wire: Wire| match wires.iter().position(|&other| other == wire) {
            Some(input) => INPUTS[input],
            None if wire == ON => 0xff,
            None => 0x00,
        };
        let gate = composed(gate, parts.map(|(gate, inputs)| composed(gate, inputs.map(as_gate))));
        Some((gate, wires.map(|wire| if wire == Wire::MAX { wires[0] } else { wire })))
    }

    pub fn not(&mut self, a: Wire) -> Wire {
        self.gate(!INPUTS[0], [a, OFF, OFF])
    }

    pub fn and(&mut self, a: Wire, b: Wire) -> Wire {
        self.choose(a, b, OFF)
    }

    pub fn and_not(&mut self, a: Wire, b: Wire) -> Wire {
        self.choose(b, OFF, a)
    }

    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        self.choose(a, ON, b)
    }

    /// `sum | a & b`.
    pub fn or_both(&mut self, sum: Wire, a: Wire, b: Wire) -> Wire {
        self.gate(INPUTS[0] | INPUTS[1] & INPUTS[2], [sum, a, b])
    }

    pub fn choose(&mut self, condition: Wire, yes: Wire, no: Wire) -> Wire {
        self.gate(MUX, [condition, yes, no])
    }

    /// Builds any function of a number, given the wires of its `bits`, the lowest first. `value`
    /// returns `None` for numbers that cannot occur, which often saves gates.
    pub fn function(&mut self, bits: &[Wire], value: impl Fn(usize) -> Option<bool>) -> Wire {
        self.decide(bits, &(0..1 << bits.len()).map(value).collect::<Vec<_>>())
    }

    /// Builds the truth table `values` as a tree of multiplexers, splitting on the highest bit.
    fn decide(&mut self, bits: &[Wire], values: &[Option<bool>]) -> Wire {
        let (can_be_on, can_be_off) = (values.contains(&Some(true)), values.contains(&Some(false)));
        let (highest, lower) = match bits.split_last() {
            Some((&highest, lower)) if can_be_on && can_be_off => (highest, lower),
            _ => return if can_be_on { ON } else { OFF },
        };
        let (low, high) = values.split_at(values.len() / 2);
        // If the halves agree wherever both are defined, the highest bit is not needed.
        if low.iter().zip(high).all(|(a, b)| a.is_none() || b.is_none() || a == b) {
            let merged: Vec<_> = low.iter().zip(high).map(|(a, b)| a.or(*b)).collect();
            return self.decide(lower, &merged);
        }
        let (no, yes) = (self.decide(lower, low), self.decide(lower, high));
        self.choose(highest, yes, no)
    }

    /// Keeps the elements that `outputs` need, in the order in which they were added.
    pub fn finish_in_order(mut self, outputs: &[Wire], range: u32) -> Netlist {
        let mut is_needed = vec![false; self.len()];
        outputs.iter().for_each(|&output| is_needed[output] = true);
        for wire in (0..self.len()).rev() {
            if is_needed[wire] {
                self.elements[wire].inputs_mut().iter().for_each(|&input| is_needed[input] = true);
            }
        }
        let needed: Vec<Wire> = (0..self.len()).filter(|&wire| is_needed[wire]).collect();
        self.arranged(&needed, outputs, range)
    }

    /// Keeps the elements that `outputs` need, each as late as possible, which saves registers.
    pub fn finish(self, outputs: &[Wire], range: u32) -> Netlist {
        self.arranged(outputs, outputs, range)
    }

    /// Lists the `goals` in turn, each after the elements that it needs, and renumbers the wires.
    /// The depth-first search has its own stack, because a rule table's circuit can be very deep.
    fn arranged(mut self, goals: &[Wire], outputs: &[Wire], range: u32) -> Netlist {
        let (mut numbers, mut elements) = (vec![None; self.len()], Vec::new());
        let mut waiting: Vec<Wire> = goals.iter().rev().copied().collect();
        while let Some(&wire) = waiting.last() {
            let inputs = self.elements[wire].inputs_mut();
            if numbers[wire].is_some() {
                waiting.pop();
            } else if let Some(&missing) =
                inputs.iter().rev().find(|&&input| numbers[input].is_none())
            {
                waiting.push(missing);
            } else {
                inputs.iter_mut().for_each(|input| *input = numbers[*input].unwrap_or_default());
                numbers[wire] = Some(elements.len());
                elements.push(self.elements[wire]);
            }
        }
        let outputs = outputs.iter().filter_map(|&output| numbers[output]).collect();
        Netlist { elements, outputs, range }
    }
}
