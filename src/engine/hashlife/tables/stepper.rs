//! The byte tree with everything that it needs to advance a node of the main tree, within a budget
//! of memory.

use super::copying::Copies;
use super::evaluator::{Allowance, Evaluator, Scratch, Stop};
use super::following::Follower;
use super::kernel::Kernel;
use super::node_table::Id;
use super::policy::CircuitComparison;
use super::tree::{ByteTree, LEAF_LEVEL};
use crate::engine::InstructionSet;
use crate::engine::hashlife::step_input::StepInput;
use crate::life::Rule;
use crate::life::tree::{NodeId, NodeStore};
use crate::platform::clock::Instant;
use crate::platform::memory::address_space_to_spare;
use crate::platform::os;

/// The byte tree is first collected at this size, even if the budget would allow more. Each collection
/// raises that by a quarter, up to the second size, in case it has freed what is needed again.
const FIRST_GC_THRESHOLD: u64 = 192 << 20;
const LAST_GC_THRESHOLD: u64 = 2 << 30;
/// The main tree is not collected below this size. It holds no results, so it has little to lose.
const MIN_STORE_GC_THRESHOLD: u64 = 16 << 20;

/// Why a node's result is not ready.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unfinished {
    /// Trying again will go on from where it stopped.
    Paused,
    /// The same, but garbage had to be collected.
    Collected,
    /// The byte tree has no room for the step.
    TreeIsFull,
    /// The main tree has no room for the result.
    StoreIsFull,
}

pub(in crate::engine::hashlife) struct TableStepper {
    tree: ByteTree,
    copies: Copies,
    kernel: Kernel,
    scratch: Box<Scratch>,
    /// `None` if changes cannot be followed under this rule or in this universe.
    pub(super) follower: Option<Follower>,
    circuit: CircuitComparison,
    /// Once the byte tree takes this many bytes, it is collected before it may grow.
    gc_threshold: u64,
    /// How many nodes had been evaluated at the byte tree's last collection.
    evaluated_at_last_gc: Option<u64>,
    /// The bytes of the main tree after its last collection.
    live_store_bytes: u64,
}

impl TableStepper {
    /// Returns `None` unless the rule is a table.
    pub fn new(rule: Rule, is_plane: bool, instructions: InstructionSet) -> Option<Self> {
        os::leave_out_of_small_wasm!(None);
        let lookup = &rule.as_table()?.lookup;
        Some(Self {
            tree: ByteTree::default(),
            copies: Copies::default(),
            kernel: Kernel::new(lookup, instructions),
            scratch: Box::default(),
            follower: lookup.as_tree().filter(|_| is_plane).map(Follower::new),
            circuit: CircuitComparison::new(rule, lookup.as_tree()),
            gc_threshold: FIRST_GC_THRESHOLD,
            evaluated_at_last_gc: None,
            live_store_bytes: 0,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.tree.bytes() + self.copies.bytes()
    }

    /// Must be called after a garbage collection of the main tree, which gives its nodes new ids.
    pub fn forget_ids(&mut self, store: &NodeStore) {
        self.copies = Copies::default();
        self.live_store_bytes = store.bytes();
    }

    /// Must be called after the cells have been edited.
    pub fn forget_changes(&mut self) {
        if let Some(follower) = &mut self.follower {
            follower.stop();
        }
    }

    /// Frees all the byte tree's nodes.
    pub fn clear(&mut self) {
        self.tree.clear();
        (self.copies, self.evaluated_at_last_gc) = Default::default();
    }

    /// Whether earlier generations take up most of the main tree.
    pub(super) fn should_collect(&self, store: &NodeStore) -> bool {
        store.bytes() > MIN_STORE_GC_THRESHOLD.min(store.budget / 8).max(4 * self.live_store_bytes)
    }

    pub(super) fn prefers_circuit(&mut self) -> bool {
        self.circuit.prefers_circuit(&self.tree)
    }

    /// How many nodes have been evaluated in all.
    pub(super) fn work(&self) -> u64 {
        self.tree.evaluated()
    }

    /// Cells times generations, for all the leaves that the kernel has produced.
    pub(super) fn updates(&self) -> u64 {
        self.tree.levels.get(LEAF_LEVEL + 1).map_or(0, |level| 32 * level.evaluated)
    }

    /// The result of a step's node. It pauses at any `deadline`, or after about `max_work` nodes.
    pub(super) fn advance(
        &mut self,
        store: &mut NodeStore,
        input: StepInput,
        deadline: Option<Instant>,
        max_work: u64,
    ) -> Result<NodeId, Unfinished> {
        // The main tree may have to double, to take the result.
        let budget = store.budget.saturating_sub(2 * store.bytes());
        let level = input.node.level as usize;
        self.tree.extend_to(level);
        self.tree.spare_bytes = budget
            .min(self.gc_threshold)
            .saturating_sub(self.bytes())
            .min(address_space_to_spare());

        let mut allowance = Allowance::new(deadline, max_work);
        allowance.guarantee_progress(level);
        let node =
            match self.copies.import((store, &mut self.tree), input.node.id, level, &mut allowance)
            {
                Ok(node) => node,
                Err(Stop::Paused) => return Err(Unfinished::Paused),
                Err(Stop::Full) => return Err(self.make_room_to_import(budget)),
            };
        allowance.guarantee_progress(level);
        let result = match self.evaluate(node, input, allowance) {
            Ok(result) => result,
            Err(Stop::Paused) => return Err(Unfinished::Paused),
            Err(Stop::Full) => return Err(self.make_room_to_evaluate(budget)),
        };
        self.evaluated_at_last_gc = None;
        self.copies
            .export((store, &self.tree), result, level - 1)
            .map_err(|_| Unfinished::StoreIsFull)
    }

    fn evaluate(&mut self, node: Id, input: StepInput, allowance: Allowance) -> Result<Id, Stop> {
        let (levels, higher) = self.tree.levels.split_at_mut(input.node.level as usize + 1);
        higher.iter_mut().for_each(|level| level.in_use.clear());
        levels[levels.len() - 1].in_use = vec![node];
        let mut evaluator = Evaluator {
            kernel: &mut self.kernel,
            scratch: &mut self.scratch,
            exponent: input.exponent,
            allowance,
            spare_bytes: self.tree.spare_bytes,
        };
        match input.bounds {
            Some(grid) => evaluator.result_within(levels, node, grid),
            None => evaluator.result(levels, node),
        }
    }

    /// A collection would free the part that has been copied, so this must make room for the whole.
    fn make_room_to_import(&mut self, budget: u64) -> Unfinished {
        let work = Some(self.work());
        if self.gc_threshold < budget.min(2 * self.bytes()) {
            self.gc_threshold *= 2;
            Unfinished::Paused
        } else if self.evaluated_at_last_gc != work {
            self.clear();
            self.evaluated_at_last_gc = work;
            Unfinished::Collected
        } else {
            Unfinished::TreeIsFull
        }
    }

    fn make_room_to_evaluate(&mut self, budget: u64) -> Unfinished {
        if self.evaluated_at_last_gc.replace(self.work()) == Some(self.work()) {
            return Unfinished::TreeIsFull;
        }
        // Unless a third of the memory is free, the next collection would follow at once.
        let max_live_bytes = budget / 3 * 2;
        let copies_bytes = std::mem::take(&mut self.copies).bytes();
        self.tree.collect_garbage(true);
        let raised = (self.gc_threshold / 4 * 5).min(LAST_GC_THRESHOLD).max(self.gc_threshold);
        self.gc_threshold = raised.max(3 * (self.tree.bytes() + copies_bytes));
        if self.tree.bytes() > max_live_bytes {
            self.tree.collect_garbage(false);
        }
        if self.tree.bytes() <= max_live_bytes {
            Unfinished::Collected
        } else {
            Unfinished::TreeIsFull
        }
    }
}
