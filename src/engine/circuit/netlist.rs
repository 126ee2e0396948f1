//! The gates that give one cell's next state, and a way to wire them that never makes one twice.

use rustc_hash::FxHashMap;

use super::gate::{CHOICE, Gate, INPUTS, composed, heeds};

/// The number of the element whose value it carries.
pub(in crate::engine) type Wire = usize;

pub(super) const OFF: Wire = 0;
pub(super) const ON: Wire = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::engine) enum Element {
    Constant(bool),
    /// One bit of the state of the cell so many rows down.
    Cell {
        layer: usize,
        down: i32,
    },
    /// What a wire carries for the cell so many columns to the right. Whatever a column's cells have
    /// in common is so worked out once.
    Beside {
        wire: Wire,
        right: i32,
    },
    /// An input that it does not heed is the same as one that it does.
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

pub(in crate::engine) struct Netlist {
    /// Each comes after its inputs, and as late as it can.
    pub elements: Vec<Element>,
    /// One for each layer.
    pub outputs: Vec<Wire>,
    pub range: u32,
}

impl Netlist {
    pub fn gates(&self) -> usize {
        self.elements.iter().filter(|element| matches!(element, Element::Gate { .. })).count()
    }
}

pub(super) struct Wiring {
    elements: Vec<Element>,
    known: FxHashMap<Element, Wire>,
}

impl Wiring {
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

    /// The bits of the state of the cell so many rows down, the lowest first.
    pub fn state(&mut self, layers: usize, down: i32) -> Vec<Wire> {
        (0..layers).map(|layer| self.add(Element::Cell { layer, down })).collect()
    }

    pub fn beside(&mut self, wire: Wire, right: i32) -> Wire {
        match self.elements[wire] {
            _ if right == 0 || wire <= ON => wire,
            Element::Beside { wire, right: already } => self.beside(wire, already + right),
            _ => self.add(Element::Beside { wire, right }),
        }
    }

    /// It swallows the gates before it, where that leaves it no more than three inputs.
    pub fn gate(&mut self, gate: Gate, inputs: [Wire; 3]) -> Wire {
        let (mut gate, mut inputs) = [7, 3, 5, 6, 1, 2, 4]
            .into_iter()
            .chain([0])
            .find_map(|opened| self.fused(gate, inputs, opened))
            .expect("three wires are three inputs");
        let heeded: Vec<usize> = (0..3).filter(|&input| heeds(gate, input)).collect();
        let Some(&first) = heeded.first() else { return usize::from(gate != 0) };
        if gate == INPUTS[first] {
            return inputs[first];
        } else if heeded.len() < 3 {
            (gate, inputs) = self
                .fused(
                    gate,
                    [0, 1, 2]
                        .map(|input| if heeded.contains(&input) { inputs[input] } else { OFF }),
                    0,
                )
                .unwrap_or((gate, inputs));
        }
        self.add(Element::Gate { gate, inputs })
    }

    /// The same gate over distinct wires in order, with the `opened` inputs, a bit each, replaced by their own.
    fn fused(&self, gate: Gate, inputs: [Wire; 3], opened: u32) -> Option<(Gate, [Wire; 3])> {
        let parts = [0, 1, 2].map(|input| match self.elements[inputs[input]] {
            Element::Gate { gate, inputs } if opened >> input & 1 == 1 => (gate, inputs),
            _ => (INPUTS[0], [inputs[input]; 3]),
        });
        let (mut wires, mut count) = ([Wire::MAX; 3], 0);
        for wire in parts.iter().flat_map(|(_, inputs)| *inputs).filter(|&wire| wire > ON) {
            if !wires.contains(&wire) {
                *wires.get_mut(count)? = wire;
                count += 1;
            }
        }
        wires.sort_unstable();
        let as_gate = |wire: Wire| {
            wires
                .iter()
                .position(|&own| own == wire)
                .map_or(if wire == ON { 0xff } else { 0 }, |input| INPUTS[input])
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
        self.gate(CHOICE, [condition, yes, no])
    }

    /// Any function of the number whose `bits` these are, the lowest first. Where it gives `None`, either will do.
    pub fn function(&mut self, bits: &[Wire], value: impl Fn(usize) -> Option<bool>) -> Wire {
        self.decide(bits, &(0..1 << bits.len()).map(value).collect::<Vec<_>>())
    }

    fn decide(&mut self, bits: &[Wire], values: &[Option<bool>]) -> Wire {
        let Some((&highest, lower)) = bits
            .split_last()
            .filter(|_| values.contains(&Some(true)) && values.contains(&Some(false)))
        else {
            return usize::from(values.contains(&Some(true)));
        };
        let (low, high) = values.split_at(values.len() / 2);
        if low.iter().zip(high).all(|(a, b)| a.is_none() || b.is_none() || a == b) {
            return self
                .decide(lower, &low.iter().zip(high).map(|(a, b)| a.or(*b)).collect::<Vec<_>>());
        }
        let (no, yes) = (self.decide(lower, low), self.decide(lower, high));
        self.choose(highest, yes, no)
    }

    /// Just what `outputs` need, in the order in which it was wired.
    pub fn finish_as_wired(mut self, outputs: &[Wire], range: u32) -> Netlist {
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

    /// Just what `outputs` need, each wire as late as it can be.
    pub fn finish(self, outputs: &[Wire], range: u32) -> Netlist {
        self.arranged(outputs, outputs, range)
    }

    /// Takes the `goals` in turn, each after what it needs.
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
        Netlist {
            elements,
            outputs: outputs.iter().filter_map(|&output| numbers[output]).collect(),
            range,
        }
    }
}
