//! The engine's state, and when it grows its node store or collects garbage.

use std::time::Duration;

use super::cycle::CycleDetector;
use super::evaluator::ThreadState;
use super::kernel::LeafKernel;
use super::step_input::StepInput;
use super::streamlife::{StreamLifeMode, StreamPair, StreamPolicy, StreamSplit};
use super::tables::TableStepper;
use super::walls::WallTable;
use crate::engine::InstructionSet;
use crate::error::Result;
use crate::life::rule::AlternatingRule;
use crate::life::tree::{GcPolicy, NodeId, NodeStore, PopulationCache, Root, ShapeCache};
use crate::life::{Rule, Universe};
use crate::numbers;

/// Garbage is first collected at this many bytes, even if the budget would allow more.
const FIRST_GC_THRESHOLD: u64 = 2 << 30;
/// Few patterns have enough parallel work for more threads than this.
const MAX_THREADS: usize = 32;
/// Until a step has been timed, none is longer than 2 to this power.
const FIRST_MAX_EXPONENT: u32 = 10;
/// The user is told that memory is short once a single step needs this many collections.
const GCS_BEFORE_WARNING: u32 = 8;

pub(crate) struct HashLife {
    pub(super) store: NodeStore,
    /// The current generation. It is always trimmed.
    pub(super) root: Root,
    pub(super) populations: PopulationCache,
    pub(super) shapes: ShapeCache,
    pub(super) universe: Universe,
    pub(super) rule: Rule,
    pub(super) kernel: LeafKernel,
    /// Under a rule table, this computes the steps, unless the `kernel` has proved to be faster.
    pub(super) table: Option<TableStepper>,
    pub(super) walls: WallTable,
    /// The first is for the calling thread, and the others for its helpers.
    pub(super) threads: Vec<ThreadState>,
    /// The step that has been begun and not finished.
    pub(super) step: Option<Step>,
    /// The next step is at most 2 to this power generations.
    pub(super) max_exponent: u32,
    pub(super) cycle: CycleDetector,
    pub(super) streams: StreamPolicy,
    /// Once the store takes this many bytes, it is collected before it may grow.
    gc_threshold: u64,
    /// How often a step has had to collect garbage.
    pub(super) total_collections: u64,
    has_warned_of_memory: bool,
    pub(super) notices: Vec<String>,
}

/// A step in progress, which may take many calls.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub input: StepInput,
    /// For a StreamLife step: how it separates the streams, and the input's node as a pair.
    pub streamlife: Option<(StreamSplit, StreamPair<NodeId>)>,
    pub spent: Duration,
    pub collections: u32,
    /// How often the result was ready, but there was no memory to make it the new root.
    pub failed_finishes: u32,
    /// How many nodes the table stepper has evaluated for it.
    pub table_work: u64,
}

impl HashLife {
    /// `threads` is at least 1. The nodes and the caches together may take `budget` bytes.
    pub(in crate::engine) fn new(
        universe: Universe,
        rule_pair: AlternatingRule,
        instructions: InstructionSet,
        threads: usize,
        budget: u64,
        streaming: StreamLifeMode,
    ) -> Self {
        let (rule, threads) = (rule_pair.first(), threads.min(MAX_THREADS));
        let can_stream = rule == Rule::default() && universe.size().is_none();
        let mut store = NodeStore::new(budget);
        store.set_threads(threads);
        // Empty space stays empty. Under a B0 rule, a memo node holds its true result.
        store.inner_nodes().set_result(NodeId::EMPTY, NodeId::EMPTY);
        Self {
            store,
            root: Root::EMPTY,
            populations: PopulationCache::default(),
            shapes: ShapeCache::default(),
            universe,
            rule,
            kernel: LeafKernel::new(rule_pair, instructions),
            table: TableStepper::new(rule, universe.size().is_none(), instructions),
            walls: WallTable::default(),
            threads: std::iter::repeat_with(ThreadState::default).take(threads).collect(),
            step: None,
            max_exponent: FIRST_MAX_EXPONENT,
            cycle: CycleDetector::new(Root::EMPTY),
            streams: StreamPolicy::new(if can_stream { streaming } else { StreamLifeMode::Never }),
            gc_threshold: FIRST_GC_THRESHOLD,
            total_collections: 0,
            has_warned_of_memory: false,
            notices: Vec::new(),
        }
    }

    /// Calls `build` with the store and the current root. If that runs out of memory, it frees
    /// everything but the cells and calls `build` once more.
    pub(super) fn retry_after_gc<T>(
        &mut self,
        mut build: impl FnMut(&mut NodeStore, Root) -> Result<T>,
    ) -> Result<T> {
        // Edits and reads leave garbage too, and there may be no step to collect it.
        if self.store.bytes() > 2 * self.gc_threshold {
            self.collect_garbage(GcPolicy::AllResults);
        }
        build(&mut self.store, self.root).or_else(|_| {
            self.abandon_step();
            build(&mut self.store, self.root)
        })
    }

    /// Replaces the cells with what `edit` makes of them. After an error they are unchanged.
    pub(super) fn edit(
        &mut self,
        mut edit: impl FnMut(&mut NodeStore, Root) -> Result<Root>,
    ) -> Result<()> {
        self.root = self.retry_after_gc(|store, root| {
            let edited = edit(store, root)?;
            store.trimmed(edited)
        })?;
        self.step = None;
        self.cycle = CycleDetector::new(self.root);
        if let Some(table) = &mut self.table {
            table.forget_changes();
        }
        self.streams.last_pair = None;
        Ok(())
    }

    /// Abandons the step in progress, and frees everything but the cells.
    pub fn abandon_step(&mut self) {
        self.step = None;
        self.streams.last_pair = None;
        self.collect_garbage(GcPolicy::CellsOnly);
        if let Some(table) = &mut self.table {
            table.clear();
        }
    }

    /// Records whether the generation is odd. Where two rules alternate, a result is valid only for
    /// the parity that it started from, so a change of parity drops them all.
    pub(super) fn update_parity(&mut self, is_odd: bool) {
        if self.kernel.alternates && self.kernel.is_odd != is_odd {
            self.kernel.is_odd = is_odd;
            self.abandon_step();
        }
    }

    /// Grows the store or collects garbage, so that the step in progress can go on. Returns whether
    /// there is now enough room.
    pub(super) fn make_room(&mut self) -> bool {
        if self.store.bytes() < self.gc_threshold && self.store.grow() {
            return true;
        }
        self.count_collection();
        // Unless a third of the memory is free, the next collection would follow at once.
        let max_live_bytes = self.store.bytes().max(self.store.budget) / 3 * 2;
        self.collect_garbage(GcPolicy::AllResults);
        self.gc_threshold = self.gc_threshold.max(4 * self.store.bytes());
        if self.store.bytes() > max_live_bytes {
            self.collect_garbage(GcPolicy::RootResults);
        }
        self.store.bytes() <= max_live_bytes && self.store.grow()
    }

    /// Records that the step in progress has had to collect garbage.
    pub(super) fn count_collection(&mut self) {
        self.total_collections += 1;
        if let Some(step) = &mut self.step {
            step.collections += 1;
            if step.collections >= GCS_BEFORE_WARNING {
                self.warn_of_memory();
            }
        }
    }

    /// Tells the user, once, that more memory would help.
    pub(super) fn warn_of_memory(&mut self) {
        if !self.has_warned_of_memory {
            self.has_warned_of_memory = true;
            self.notices.push(format!(
                "hashlife keeps filling the {} of memory that it may use, and forgetting what it needs again: more would be faster",
                numbers::bytes(self.store.budget)
            ));
        }
    }

    /// A collection changes ids, so every id that the engine holds is either a root here or dropped.
    pub(super) fn collect_garbage(&mut self, policy: GcPolicy) {
        let mut roots = vec![&mut self.root.id, &mut self.cycle.saved.id];
        if let Some(pair) = &mut self.streams.last_pair {
            roots.extend([&mut pair.rest.id, &mut pair.northbound.id]);
        }
        if let Some(step) = &mut self.step {
            roots.push(&mut step.input.node.id);
            if let Some((_, pair)) = &mut step.streamlife {
                roots.extend([&mut pair.rest, &mut pair.northbound]);
            }
            roots.extend(self.threads.iter_mut().flat_map(|thread| thread.stack.ids_mut()));
        }
        self.store.collect_garbage(&mut roots, policy);
        if let Some(table) = &mut self.table {
            table.forget_ids(&self.store);
        }
        (self.populations, self.shapes) = Default::default();
    }
}
