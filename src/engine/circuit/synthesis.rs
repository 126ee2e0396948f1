//! Finds a small circuit for any function of a block of nine cells.
//!
//! A first one comes of splitting the cases by whichever signal tells most. Then gates are rewired at
//! random, each in some way that changes no output. Often that leaves another gate unused.

use super::gate::{CHOICE, Gate, INPUTS, MAJORITY, PARITY, apply};
use super::netlist::{Wire, Wiring};
use crate::life::rule::{Block, BlockTable};

/// A bit for each block.
type Truth = [u64; 8];

/// The nine cells, and the two bits of each column's sum. Neighbours share those, so they are free.
const GIVEN: usize = 15;
/// Tries for each gate, and in all: some 20 ms at most.
const TRIES_FOR_A_GATE: usize = 80;
const MOST_TRIES: usize = 3000;
/// The latest gates, among which the first circuit looks for something to use again.
const REMEMBERED: usize = 16;
/// The most signals among which one try chooses.
const MOST_CANDIDATES: usize = 48;

fn each_word(word: impl FnMut(usize) -> u64) -> Truth {
    std::array::from_fn(word)
}

fn truth_of(holds: impl Fn(Block) -> bool) -> Truth {
    each_word(|word| (0..64).map(|bit| u64::from(holds((64 * word + bit) as Block)) << bit).sum())
}

/// The blocks for which something must be on, and those for which it must be off.
#[derive(Clone, Copy)]
struct Demand {
    on: Truth,
    off: Truth,
}

impl Demand {
    #[inline]
    fn given(&self, signal: &Truth, is_on: bool) -> Self {
        let flip = u64::from(!is_on).wrapping_neg();
        let part = |cases: &Truth| each_word(|word| cases[word] & (signal[word] ^ flip));
        Self { on: part(&self.on), off: part(&self.off) }
    }

    #[inline]
    fn constant(&self) -> Option<bool> {
        let has = |cases: &Truth| cases.iter().fold(0, |any, word| any | word) != 0;
        (!has(&self.on) || !has(&self.off)).then(|| has(&self.on))
    }

    /// The gate of one input that meets it, as two bits.
    #[inline]
    fn met_by(&self, signal: &Truth) -> Option<Gate> {
        let (mut misses, mut inverse_misses) = (0, 0);
        for ((on, off), signal) in self.on.iter().zip(&self.off).zip(signal) {
            misses |= on & !signal | off & signal;
            inverse_misses |= on & signal | off & !signal;
            if misses != 0 && inverse_misses != 0 {
                return None;
            }
        }
        Some(if misses == 0 { 0b10 } else { 0b01 })
    }

    /// How much is left to tell apart.
    fn disorder(&self) -> f32 {
        let [on, off] = [self.on, self.off]
            .map(|cases| cases.iter().map(|word| word.count_ones()).sum::<u32>() as f32);
        (on * off).sqrt()
    }
}

#[derive(Clone, Copy)]
struct DraftGate {
    gate: Gate,
    inputs: [usize; 3],
}

/// Signals are numbered: the given ones, and then the gates, each after its inputs. The last is the output.
#[derive(Clone)]
struct Sketch {
    truths: Vec<Truth>,
    gates: Vec<DraftGate>,
}

/// `column` tells whether a cell is live: the one above, the cell itself, and the one below.
pub(super) fn wire(wiring: &mut Wiring, table: &BlockTable, column: [Wire; 3]) -> Wire {
    let sums = [PARITY, MAJORITY].map(|gate| wiring.gate(gate, column));
    let mut wires: Vec<Wire> = column
        .into_iter()
        .chain(sums)
        .flat_map(|wire| [-1, 0, 1].map(|right| wiring.beside(wire, right)))
        .collect();
    for DraftGate { gate, inputs } in Sketch::of(table).gates {
        wires.push(wiring.gate(gate, inputs.map(|input| wires[input])));
    }
    wires[wires.len() - 1]
}

impl Sketch {
    fn of(table: &BlockTable) -> Self {
        let mut draft = Self {
            truths: (0..9).map(|cell| truth_of(|block| block & 0o400 >> cell != 0)).collect(),
            gates: Vec::new(),
        };
        for gate in [PARITY, MAJORITY] {
            (0..3).for_each(|column| {
                draft
                    .truths
                    .push(draft.value(DraftGate { gate, inputs: [column, column + 3, column + 6] }))
            });
        }
        // The sum of the block, which most rules mostly go by.
        draft.add(PARITY, [9, 10, 11]);
        let (carry, low, high) = (
            draft.add(MAJORITY, [9, 10, 11]),
            draft.add(PARITY, [12, 13, 14]),
            draft.add(MAJORITY, [12, 13, 14]),
        );
        let [a, b, c] = INPUTS;
        for gate in [b ^ c, a ^ b & c, a & b & c] {
            draft.add(gate, [high, carry, low]);
        }
        let on = truth_of(|block| table.lives(block));
        let output = draft.meet(&Demand { on, off: on.map(|word| !word) }, draft.truths.len());
        draft.add(a, [output; 3]);
        draft.tidy();

        let (mut random, mut tries) = (fastrand::Rng::with_seed(0), 0);
        while tries < MOST_TRIES.min(TRIES_FOR_A_GATE * draft.gates.len()) {
            draft.rewire(random.usize(..draft.gates.len()), &mut random);
            // A large circuit's tries take longer.
            tries += 1 + draft.gates.len() / 64;
        }
        draft
    }

    fn value(&self, DraftGate { gate, inputs }: DraftGate) -> Truth {
        let [a, b, c] = inputs.map(|input| &self.truths[input]);
        each_word(|word| apply(gate, [a[word], b[word], c[word]]))
    }

    fn add(&mut self, gate: Gate, inputs: [usize; 3]) -> usize {
        self.gates.push(DraftGate { gate, inputs });
        self.truths.push(self.value(DraftGate { gate, inputs }));
        self.truths.len() - 1
    }

    /// One gate that meets `demand`, of `a` and two of `others`.
    fn gate_for(&self, demand: &Demand, a: usize, others: &[usize]) -> Option<DraftGate> {
        let halves = [false, true].map(|is_on| demand.given(&self.truths[a], is_on));
        for (place, &b) in others.iter().enumerate() {
            let quarters =
                [0, 1, 2, 3].map(|case| halves[case / 2].given(&self.truths[b], case % 2 == 1));
            let constants = [0, 1, 2, 3]
                .map(|case| quarters[case].constant().map(|is_on| 0b11 * Gate::from(is_on)));
            for &c in &others[place..] {
                let part = |case: usize| {
                    Some(
                        constants[case].or_else(|| quarters[case].met_by(&self.truths[c]))?
                            << (2 * case),
                    )
                };
                if let Some(gate) = (0..4).map(part).sum() {
                    let c = if constants.iter().all(Option::is_some) { b } else { c };
                    return Some(DraftGate { gate, inputs: [a, b, c] });
                }
            }
        }
        None
    }

    /// A signal that meets `demand`. The first `always` signals are always worth a look.
    fn meet(&mut self, demand: &Demand, always: usize) -> usize {
        let recent = always.max(self.truths.len().saturating_sub(REMEMBERED))..self.truths.len();
        let signals: Vec<usize> = (0..always).chain(recent).collect();
        if let Some(&same) =
            signals.iter().find(|&&signal| demand.met_by(&self.truths[signal]) == Some(0b10))
        {
            return same;
        } else if let Some(DraftGate { gate, inputs }) = (0..signals.len())
            .find_map(|first| self.gate_for(demand, signals[first], &signals[first..]))
        {
            return self.add(gate, inputs);
        }
        let halves =
            |signal: usize| [true, false].map(|is_on| demand.given(&self.truths[signal], is_on));
        let left = |signal: &usize| halves(*signal).iter().map(Demand::disorder).sum::<f32>();
        let divides = |signal: &usize| {
            halves(*signal).iter().all(|half| half.on != [0; 8] || half.off != [0; 8])
        };
        let best = signals
            .into_iter()
            .filter(divides)
            .min_by(|a, b| left(a).total_cmp(&left(b)))
            .expect("the cells tell any two blocks apart");
        let [yes, no] = halves(best).map(|half| self.meet(&half, always));
        self.add(CHOICE, [best, yes, no])
    }

    /// Gives one gate other inputs, if some are found.
    fn rewire(&mut self, index: usize, random: &mut fastrand::Rng) {
        // The output with this gate inverted shows where the gate matters.
        let (signal, mut inverted) = (GIVEN + index, self.clone());
        let mut follows = vec![false; self.truths.len()];
        (follows[signal], inverted.truths[signal]) = (true, self.truths[signal].map(|word| !word));
        for (later, &gate) in (GIVEN..).zip(&self.gates).skip(index + 1) {
            if gate.inputs.iter().any(|&input| follows[input]) {
                (follows[later], inverted.truths[later]) = (true, inverted.value(gate));
            }
        }
        let last = self.truths.len() - 1;
        let matters = each_word(|word| self.truths[last][word] ^ inverted.truths[last][word]);
        let demand = Demand { on: matters, off: [0; 8] }.given(&self.truths[signal], true);
        let demand = Demand { off: each_word(|word| matters[word] & !demand.on[word]), ..demand };

        let own = self.gates[index].inputs;
        let (kept, dropped) = (own[random.usize(..3)], own[random.usize(..3)]);
        let mut others: Vec<usize> =
            (0..last).filter(|&other| !follows[other] && !own.contains(&other)).collect();
        if let Some(&same) = others
            .iter()
            .chain(&own)
            .find(|&&other| signal < last && demand.met_by(&self.truths[other]) == Some(0b10))
        {
            self.gates
                .iter_mut()
                .flat_map(|gate| &mut gate.inputs)
                .filter(|input| **input == signal)
                .for_each(|input| *input = same);
            return self.tidy();
        }
        random.shuffle(&mut others);
        others.truncate(MOST_CANDIDATES);
        others.extend(own.into_iter().filter(|&input| input != dropped));
        let first = if kept == dropped { others[0] } else { kept };
        if let Some(gate) = self.gate_for(&demand, first, &others) {
            self.gates[index] = gate;
            self.tidy();
        }
    }

    /// Keeps the gates that the output needs, and puts them in order.
    fn tidy(&mut self) {
        let old = std::mem::take(&mut self.gates);
        self.truths.truncate(GIVEN);
        self.copy(&old, GIVEN + old.len() - 1, &mut vec![None; old.len()]);
    }

    fn copy(&mut self, old: &[DraftGate], signal: usize, numbers: &mut [Option<usize>]) -> usize {
        let Some(index) = signal.checked_sub(GIVEN) else { return signal };
        if let Some(known) = numbers[index] {
            return known;
        }
        let inputs = old[index].inputs.map(|input| self.copy(old, input, numbers));
        *numbers[index].insert(self.add(old[index].gate, inputs))
    }
}
