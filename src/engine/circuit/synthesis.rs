//! Searches for a small circuit for any function of the 3×3 block, such as a Hensel or MAP rule.
//!
//! There are only 512 blocks, so each signal's whole truth table fits in eight words, and candidate
//! gates can be tested exhaustively. The search has two stages:
//!
//! 1. Build a circuit that works. If no single gate gives the function, split the blocks by the
//!    most informative signal, solve both halves, and join them with a multiplexer.
//! 2. Improve it by resubstitution. Pick a gate at random, find the blocks for which its value
//!    matters, and look for other inputs that give the same value there. That often leaves another
//!    gate unused.
//!
//! The random numbers have a fixed seed, so a rule always gets the same circuit.

use super::gate::{Gate, INPUTS, MAJORITY, MUX, PARITY, apply};
use super::netlist::{NetlistBuilder, Wire};
use crate::life::rule::{Block, BlockTable};

/// A set of 3×3 blocks, with one bit for each. As a signal, it is the blocks for which that is on.
type TruthTable = [u64; 8];

/// The signals that the search starts with: the nine cells, and the two bits of each column's sum.
/// Neighbouring cells share those sums, so they count as free.
const FREE_SIGNALS: usize = 15;
/// With `MAX_TRIES`, this limits the second stage to about 15 ms.
const TRIES_PER_GATE: usize = 80;
const MAX_TRIES: usize = 3000;
/// How many of the latest gates the first stage considers reusing.
const RECENT_GATES: usize = 16;
/// How many signals one try of the second stage considers as new inputs.
const MAX_CANDIDATES: usize = 48;

fn each_word(word: impl FnMut(usize) -> u64) -> TruthTable {
    std::array::from_fn(word)
}

fn table_of(holds: impl Fn(Block) -> bool) -> TruthTable {
    each_word(|word| (0..64).map(|bit| u64::from(holds((64 * word + bit) as Block)) << bit).sum())
}

/// The blocks for which a signal must be on, and those for which it must be off. For the remaining
/// blocks either will do.
#[derive(Clone, Copy)]
struct Target {
    on: TruthTable,
    off: TruthTable,
}

impl Target {
    /// The target for only those blocks where `signal` has the value `is_on`.
    #[inline]
    fn restricted(&self, signal: &TruthTable, is_on: bool) -> Self {
        let flip = u64::from(!is_on).wrapping_neg();
        let part = |cases: &TruthTable| each_word(|word| cases[word] & (signal[word] ^ flip));
        Self { on: part(&self.on), off: part(&self.off) }
    }

    /// The constant that meets the target, if one does.
    #[inline]
    fn constant(&self) -> Option<bool> {
        let has = |cases: &TruthTable| cases.iter().fold(0, |any, word| any | word) != 0;
        (!has(&self.on) || !has(&self.off)).then(|| has(&self.on))
    }

    /// `0b10` if `signal` meets the target, and `0b01` if its inverse does. That is the truth table
    /// of a gate with one input.
    #[inline]
    fn met_by(&self, signal: &TruthTable) -> Option<Gate> {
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

    /// A measure of how much is left to tell apart. It is 0 if a constant meets the target.
    fn impurity(&self) -> f32 {
        let [on, off] = [self.on, self.off]
            .map(|cases| cases.iter().map(|word| word.count_ones()).sum::<u32>() as f32);
        (on * off).sqrt()
    }
}

/// The truth tables of up to 64 signals, transposed so that all are tested at once. Entry
/// `[block % 64][block / 64]` has a bit for each signal that is on for that block.
struct Candidates([TruthTable; 64]);

impl Candidates {
    fn new(tables: &[TruthTable], signals: &[usize]) -> Self {
        let mut rows = [[0; 8]; 64];
        for (place, &signal) in signals.iter().enumerate() {
            rows[place] = tables[signal];
        }
        // Each stage exchanges the two off-diagonal quarters of every square of twice this side.
        for side in [32, 16, 8, 4, 2, 1] {
            let low_halves = u64::MAX / ((1 << side) + 1);
            for square in rows.chunks_exact_mut(2 * side) {
                let (upper, lower) = square.split_at_mut(side);
                for (upper, lower) in
                    upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut())
                {
                    let differences = (*upper >> side ^ *lower) & low_halves;
                    (*upper, *lower) = (*upper ^ differences << side, *lower ^ differences);
                }
            }
        }
        Self(rows)
    }

    /// A bit for each signal that meets `target` on a sample of its blocks, or whose inverse does.
    #[inline]
    fn that_may_meet(&self, target: &Target) -> u64 {
        let (mut same, mut inverse) = (u64::MAX, u64::MAX);
        for word in 0..8 {
            for (blocks, flip) in [(target.on[word], 0), (target.off[word], u64::MAX)] {
                let right = self.0[blocks.trailing_zeros() as usize % 64][word] ^ flip;
                let unless_tested = u64::from(blocks == 0).wrapping_neg();
                same &= right | unless_tested;
                inverse &= !right | unless_tested;
            }
        }
        same | inverse
    }
}

/// A gate, and the numbers of the signals that feed it.
#[derive(Clone, Copy)]
struct Node {
    gate: Gate,
    inputs: [usize; 3],
}

/// The circuit that is being searched for. Its signals are numbered: first the free ones, and then
/// the gates, each after its inputs. The last signal is the output.
#[derive(Clone)]
struct Network {
    /// The truth table of each signal.
    tables: Vec<TruthTable>,
    gates: Vec<Node>,
}

/// Builds a wire for what `table` says of the cell's block. `column` has the wires for whether the
/// cell above, the cell itself and the cell below are live.
pub(super) fn build(builder: &mut NetlistBuilder, table: &BlockTable, column: [Wire; 3]) -> Wire {
    let sums = [PARITY, MAJORITY].map(|gate| builder.gate(gate, column));
    let mut wires: Vec<Wire> = column
        .into_iter()
        .chain(sums)
        .flat_map(|wire| [-1, 0, 1].map(|right| builder.beside(wire, right)))
        .collect();
    for Node { gate, inputs } in Network::of(table).gates {
        wires.push(builder.gate(gate, inputs.map(|input| wires[input])));
    }
    wires[wires.len() - 1]
}

impl Network {
    /// Runs both stages of the search.
    fn of(table: &BlockTable) -> Self {
        let mut network = Self {
            tables: (0..9).map(|cell| table_of(|block| block & 0o400 >> cell != 0)).collect(),
            gates: Vec::new(),
        };
        for gate in [PARITY, MAJORITY] {
            for column in 0..3 {
                let inputs = [column, column + 3, column + 6];
                network.tables.push(network.value(Node { gate, inputs }));
            }
        }
        // Offer the bits of the whole block's sum, since most rules depend mainly on that.
        network.add(PARITY, [9, 10, 11]);
        let carry = network.add(MAJORITY, [9, 10, 11]);
        let low = network.add(PARITY, [12, 13, 14]);
        let high = network.add(MAJORITY, [12, 13, 14]);
        let [a, b, c] = INPUTS;
        for gate in [b ^ c, a ^ b & c, a & b & c] {
            network.add(gate, [high, carry, low]);
        }
        let on = table_of(|block| table.lives(block));
        let output =
            network.synthesise(&Target { on, off: on.map(|word| !word) }, network.tables.len());
        // Copy the output, so that it is the last signal.
        network.add(a, [output; 3]);
        network.remove_unused();

        let (mut random, mut tries) = (fastrand::Rng::with_seed(0), 0);
        while tries < MAX_TRIES.min(TRIES_PER_GATE * network.gates.len()) {
            network.rewire(random.usize(..network.gates.len()), &mut random);
            // Tries take longer in a large circuit, so they count for more.
            tries += 1 + network.gates.len() / 64;
        }
        network
    }

    fn value(&self, Node { gate, inputs }: Node) -> TruthTable {
        let [a, b, c] = inputs.map(|input| &self.tables[input]);
        each_word(|word| apply(gate, [a[word], b[word], c[word]]))
    }

    fn add(&mut self, gate: Gate, inputs: [usize; 3]) -> usize {
        self.gates.push(Node { gate, inputs });
        self.tables.push(self.value(Node { gate, inputs }));
        self.tables.len() - 1
    }

    /// Looks for one gate that meets `target`, whose inputs are the signal `a` and two of `others`.
    fn gate_for(&self, target: &Target, a: usize, others: &[usize]) -> Option<Node> {
        let candidates = Candidates::new(&self.tables, others);
        let halves = [false, true].map(|is_on| target.restricted(&self.tables[a], is_on));
        for (place, &b) in others.iter().enumerate() {
            // For each value of `a` and `b`, the output must be a constant, `c` or its inverse.
            let quarter = |case: usize| halves[case / 2].restricted(&self.tables[b], case % 2 == 1);
            let mut constants = [None; 4];
            let mut places_of_c = u64::MAX >> (64 - others.len()) >> place << place;
            for (case, constant) in constants.iter_mut().enumerate() {
                let quarter = quarter(case);
                *constant = quarter.constant().map(|is_on| 0b11 * Gate::from(is_on));
                if constant.is_none() {
                    places_of_c &= candidates.that_may_meet(&quarter);
                }
                if places_of_c == 0 {
                    break;
                }
            }
            while places_of_c != 0 {
                let c = others[places_of_c.trailing_zeros() as usize];
                places_of_c &= places_of_c - 1;
                let part = |case: usize| {
                    let of_c = constants[case].or_else(|| quarter(case).met_by(&self.tables[c]))?;
                    Some(of_c << (2 * case))
                };
                if let Some(gate) = (0..4).map(part).sum() {
                    let c = if constants.iter().all(Option::is_some) { b } else { c };
                    return Some(Node { gate, inputs: [a, b, c] });
                }
            }
        }
        None
    }

    /// The first stage: returns a signal that meets `target`, adding gates as needed. It builds on
    /// the first `always` signals and on the most recent ones.
    fn synthesise(&mut self, target: &Target, always: usize) -> usize {
        let recent = always.max(self.tables.len().saturating_sub(RECENT_GATES))..self.tables.len();
        let signals: Vec<usize> = (0..always).chain(recent).collect();
        let is_match = |signal: usize| target.met_by(&self.tables[signal]) == Some(0b10);
        if let Some(&same) = signals.iter().find(|&&signal| is_match(signal)) {
            return same;
        }
        let gate_from = |first: usize| self.gate_for(target, signals[first], &signals[first..]);
        if let Some(Node { gate, inputs }) = (0..signals.len()).find_map(gate_from) {
            return self.add(gate, inputs);
        }
        let halves = |signal: usize| {
            [true, false].map(|is_on| target.restricted(&self.tables[signal], is_on))
        };
        let left = |signal: &usize| halves(*signal).iter().map(Target::impurity).sum::<f32>();
        let divides = |signal: &usize| {
            halves(*signal).iter().all(|half| half.on != [0; 8] || half.off != [0; 8])
        };
        let best = signals
            .into_iter()
            .filter(divides)
            .min_by(|a, b| left(a).total_cmp(&left(b)))
            .expect("the cells tell any two blocks apart");
        let [yes, no] = halves(best).map(|half| self.synthesise(&half, always));
        self.add(MUX, [best, yes, no])
    }

    /// One try of the second stage: replaces gate number `index` by an existing signal or by a gate
    /// with other inputs, if it finds one that leaves the output unchanged.
    fn rewire(&mut self, index: usize, random: &mut fastrand::Rng) {
        // Invert the gate: it matters for just those blocks where the output then changes.
        // `follows` marks the signals that depend on it, which cannot become its inputs.
        let (signal, mut inverted) = (FREE_SIGNALS + index, self.clone());
        let mut follows = vec![false; self.tables.len()];
        (follows[signal], inverted.tables[signal]) = (true, self.tables[signal].map(|word| !word));
        for (later, &gate) in (FREE_SIGNALS..).zip(&self.gates).skip(index + 1) {
            if gate.inputs.iter().any(|&input| follows[input]) {
                (follows[later], inverted.tables[later]) = (true, inverted.value(gate));
            }
        }
        let last = self.tables.len() - 1;
        let matters = each_word(|word| self.tables[last][word] ^ inverted.tables[last][word]);
        let target = Target {
            on: each_word(|word| matters[word] & self.tables[signal][word]),
            off: each_word(|word| matters[word] & !self.tables[signal][word]),
        };

        let own = self.gates[index].inputs;
        let (kept, dropped) = (own[random.usize(..3)], own[random.usize(..3)]);
        let mut others: Vec<usize> =
            (0..last).filter(|&other| !follows[other] && !own.contains(&other)).collect();
        let is_match = |other: usize| target.met_by(&self.tables[other]) == Some(0b10);
        if signal < last
            && let Some(&same) = others.iter().chain(&own).find(|&&other| is_match(other))
        {
            for input in self.gates.iter_mut().flat_map(|gate| &mut gate.inputs) {
                if *input == signal {
                    *input = same;
                }
            }
            return self.remove_unused();
        }
        random.shuffle(&mut others);
        others.truncate(MAX_CANDIDATES);
        others.extend(own.into_iter().filter(|&input| input != dropped));
        let first = if kept == dropped { others[0] } else { kept };
        if let Some(gate) = self.gate_for(&target, first, &others) {
            self.gates[index] = gate;
            self.remove_unused();
        }
    }

    /// Keeps only the gates that the output needs, and sorts each after its inputs.
    fn remove_unused(&mut self) {
        let old = std::mem::take(&mut self.gates);
        self.tables.truncate(FREE_SIGNALS);
        self.copy(&old, FREE_SIGNALS + old.len() - 1, &mut vec![None; old.len()]);
    }

    /// Adds the `old` circuit's `signal` and all that it needs, and returns its new number.
    /// `numbers` has the new numbers of the gates that are already copied.
    fn copy(&mut self, old: &[Node], signal: usize, numbers: &mut [Option<usize>]) -> usize {
        let Some(index) = signal.checked_sub(FREE_SIGNALS) else { return signal };
        if let Some(known) = numbers[index] {
            return known;
        }
        let inputs = old[index].inputs.map(|input| self.copy(old, input, numbers));
        *numbers[index].insert(self.add(old[index].gate, inputs))
    }
}

#[test]
fn the_sample_keeps_the_signals_that_meet_a_target_and_drops_the_others() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut tables: Vec<TruthTable> = (0..64).map(|_| each_word(|_| random.u64(..))).collect();
    tables[63] = tables[5].map(|word| !word);
    let candidates = Candidates::new(&tables, &Vec::from_iter(0..64));
    let mut matters = each_word(|_| random.u64(..));
    matters[3] = 0;
    let target = Target {
        on: each_word(|word| matters[word] & tables[5][word]),
        off: each_word(|word| matters[word] & !tables[5][word]),
    };
    assert_eq!(candidates.that_may_meet(&target), 1 << 5 | 1 << 63);
}
