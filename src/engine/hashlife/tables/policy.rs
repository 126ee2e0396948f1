//! Deciding whether to leave the byte tree, to follow changes or for the main tree's circuit.
//!
//! Work is counted and never timed, so a busy machine decides as an idle one does. Its unit is one
//! evaluated *node* of the byte tree, which takes about 0.13 µs.

use super::tree::{ByteTree, LEAF_LEVEL};
use crate::engine::circuit;
use crate::engine::hashlife::leaf_job::BASE_LEVEL;
use crate::life::Rule;
use crate::life::rule::DecisionTree;

/// Another way must be this many times as fast as the byte tree to be chosen.
const MIN_GAIN: f64 = 1.5;

/// Changes are followed for no fewer generations than this, which repays reading the tiles.
pub(super) const MIN_FOLLOWED_GENERATIONS: u64 = 256;
/// The length of the byte tree's first turn, in nodes.
const FIRST_TURN: u64 = 12_000;
/// The most work for finding the cells that change, which is not interrupted.
const MAX_SEARCH: u64 = 1 << 20;
/// For how many doublings of the step the byte tree is expected to go on getting cheaper.
const MAX_TREND_DOUBLINGS: u32 = 6;
/// How many times as long as the byte tree's turn the next may be, if it can finish the run.
const LAST_TURN_RATIO: f64 = 32.0;

/// Lets the byte tree and the following of changes take turns.
///
/// An ant that wanders is far quicker to follow, but once it builds a highway the tree reaches any
/// generation at once. Nothing tells when that will be. So after each of the tree's turns in which it
/// was the slower, changes are followed for as much work, and the tree's next turn is twice as long.
/// Once the tree has had a small part of the work that following would need for the whole run,
/// following finishes the run.
pub(super) struct Turns {
    /// The work of following one change.
    change_cost: f64,
    /// The length of the tree's current turn, and the work that it has done in it.
    turn: u64,
    done: u64,
    /// The tree's last step, unless that was too short to tell anything.
    last_step: Option<StepCost>,
    /// Whether changes were followed after the tree's last turn.
    has_followed: bool,
}

#[derive(Clone, Copy)]
struct StepCost {
    exponent: u32,
    /// The work for each generation.
    rate: f64,
    /// What doubling the step did to that rate. It is about 1 for chaos, and 0.7 for a spiral.
    trend: f64,
}

/// The terms on which changes are followed.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    /// The work that may be spent on finding the cells that change.
    pub max_search: u64,
    /// With more changes than this in a generation, the byte tree is as fast.
    pub max_changes: usize,
    /// How many changes to follow before the tree is tried again.
    pub length: u64,
}

impl Turn {
    /// The most changes with which it is worth starting.
    pub fn max_first_changes(self) -> usize {
        (self.max_changes as f64 / MIN_GAIN) as usize
    }
}

impl Turns {
    pub fn new(rule: &DecisionTree) -> Self {
        // Each of a change's neighbours is looked up, with one load for each of its own neighbours.
        let change_cost = 0.08 + 0.003 * rule.order.len().pow(2) as f64;
        Self { change_cost, turn: FIRST_TURN, done: 0, last_step: None, has_followed: false }
    }

    /// Records that the byte tree took `work` for a step of 2^`exponent` generations.
    pub fn record_step(&mut self, work: u64, exponent: u32) {
        self.done += work;
        let rate = work as f64 / f64::from(exponent).exp2();
        let trend = match self.last_step {
            Some(last) if exponent == last.exponent + 1 => (rate / last.rate).min(1.0),
            _ => 1.0,
        };
        let is_long = exponent >= MIN_FOLLOWED_GENERATIONS.ilog2();
        self.last_step = is_long.then_some(StepCost { exponent, rate, trend });
    }

    /// Returns a turn if the tree's is over, and a few changes would be quicker to follow. The run has
    /// `remaining` generations to go.
    pub fn next_turn(&mut self, remaining: u64) -> Option<Turn> {
        if self.done < self.turn || remaining < MIN_FOLLOWED_GENERATIONS {
            return None;
        }
        let StepCost { exponent, rate, trend } = self.last_step?;
        let doublings = remaining.ilog2().saturating_sub(exponent + 1).min(MAX_TREND_DOUBLINGS);
        let rate = rate * trend.powi(doublings as i32);
        let done = std::mem::take(&mut self.done);
        self.turn = 2 * done;
        let turn = Turn {
            max_search: MAX_SEARCH.min(if self.has_followed { done } else { done / 12 }),
            max_changes: (rate / self.change_cost) as usize,
            length: (done as f64 / self.change_cost) as u64,
        };
        // Even one ant changes two cells in each generation.
        let can_finish = 2.0 * remaining as f64 <= LAST_TURN_RATIO * turn.length as f64;
        let length = if can_finish { LAST_TURN_RATIO as u64 * turn.length } else { turn.length };
        (turn.max_first_changes() >= 2).then_some(Turn { length, ..turn })
    }

    /// Records whether the search for a turn's changes found few enough. If not, the next waits longer.
    pub fn after_search(&mut self, is_followed: bool) {
        if !is_followed {
            self.turn = self.turn.saturating_mul(4);
        }
        self.has_followed = is_followed;
    }
}

/// The byte tree is left once the circuit would have saved this much work. Until a run has met its
/// pattern's small pieces, they are all new, which looks like chaos.
const MAX_LOST_WORK: f64 = 200_000.0;

/// Compares the byte tree's work with what the main tree's circuit would have taken.
///
/// Both trees evaluate the same nodes from 64×64 cells up. The circuit costs the same for each node
/// of that size, whereas the byte tree pays for every new square within it, which in chaos is hundreds.
pub(super) struct CircuitComparison {
    rule: Rule,
    /// The circuit's gates, or infinity if there is none. Building a circuit takes milliseconds, so
    /// until that seems worthwhile this is a low guess.
    gates: f64,
    /// The byte tree's counts, as [`Self::counts`] gives them, from when it was last ahead.
    baseline: [u64; 2],
}

impl CircuitComparison {
    pub fn new(rule: Rule, tree: Option<&DecisionTree>) -> Self {
        let entries = tree.map(|tree| tree.levels.iter().map(Vec::len).sum::<usize>());
        let gates = entries.map_or(f64::INFINITY, |entries| entries as f64 / 16.0);
        Self { rule, gates, baseline: [0; 2] }
    }

    /// The nodes of 64×64 cells that have been evaluated, and all those up to that size.
    fn counts(tree: &ByteTree) -> [u64; 2] {
        let levels = &tree.levels[LEAF_LEVEL..=BASE_LEVEL as usize];
        [levels[levels.len() - 1].evaluated, levels.iter().map(|level| level.evaluated).sum()]
    }

    /// How much more work the byte tree has done since the baseline than the circuit may.
    fn lost_work(&self, counts: [u64; 2]) -> f64 {
        let [large, all] = [0, 1].map(|which| (counts[which] - self.baseline[which]) as f64);
        all - MIN_GAIN * large.max(1.0) * (4.0 + self.gates / 3.0)
    }

    /// Whether the circuit should take over.
    pub fn prefers_circuit(&mut self, tree: &ByteTree) -> bool {
        let counts = Self::counts(tree);
        if self.lost_work(counts) > MAX_LOST_WORK {
            let netlist = circuit::netlist(self.rule);
            self.gates = netlist.map_or(f64::INFINITY, |netlist| netlist.gates() as f64);
        }
        if self.lost_work(counts) < 0.0 {
            self.baseline = counts;
        }
        self.lost_work(counts) > MAX_LOST_WORK
    }
}
