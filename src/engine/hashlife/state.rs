//! What the engine holds, and how it keeps that within its memory.

use std::time::Duration;

use super::foresight::Kit;
use super::framing::Leap;
use super::kernel::LeafKernel;
use super::noted::Crossings;
use super::recurrence::Recurrence;
use super::streams::{Parted, Streaming, Streams, Weave};
use crate::engine::InstructionSet;
use crate::error::Result;
use crate::life::rule::Law;
use crate::life::tree::{Forest, Id, Keeping, Populations, Root, Shapes};
use crate::life::{Rule, Universe};
use crate::numbers;

/// It collects at this size even if it may grow, unless that frees too little.
const FIRST_COLLECTION: u64 = 2 << 30;
/// What the caches of a large table may take, for all the threads.
const MOST_CACHED: u64 = 1 << 30;
/// Few patterns have work for more threads.
const MOST_THREADS: usize = 8;
/// The exponent of the longest step that is tried before any has been timed.
const FIRST_STEP: u32 = 10;
/// So many collections in one step are worth a word.
const MANY_COLLECTIONS: u32 = 8;

pub(crate) struct HashLife {
    pub(super) forest: Forest,
    pub(super) cells: Root,
    pub(super) populations: Populations,
    pub(super) shapes: Shapes,
    pub(super) universe: Universe,
    pub(super) rule: Rule,
    pub(super) kernel: LeafKernel,
    pub(super) crossings: Crossings,
    /// One for each thread.
    pub(super) kits: Vec<Kit>,
    pub(super) under_way: Option<UnderWay>,
    /// Steps are at most 2 to the power of this.
    pub(super) longest: u32,
    pub(super) recurrence: Recurrence,
    pub(super) streams: Streams,
    next_collection: u64,
    has_told_of_collections: bool,
    pub(super) notices: Vec<String>,
}

/// What a step has that keeps streams apart.
#[derive(Clone, Copy)]
pub(super) struct Woven {
    pub weave: Weave,
    /// The cells of the leap's node.
    pub cells: Parted<Id>,
}

#[derive(Clone, Copy)]
pub(super) struct UnderWay {
    pub leap: Leap,
    pub woven: Option<Woven>,
    pub spent: Duration,
    pub collections: u32,
    pub failed_landings: u32,
}

impl HashLife {
    /// `threads` is at least 1, and its tables may take `budget` bytes.
    pub(in crate::engine) fn new(
        universe: Universe,
        law: Law,
        instructions: InstructionSet,
        threads: usize,
        budget: u64,
        streaming: Streaming,
    ) -> Self {
        let can_stream = law.first() == Rule::default() && universe.size().is_none();
        let threads = threads.min(MOST_THREADS);
        let for_caches =
            if LeafKernel::looks_up(law.first()) { (budget / 4).min(MOST_CACHED) } else { 0 };
        let forest = Forest::new(budget - for_caches);
        forest.set_future(Id::EMPTY, Id::EMPTY);
        Self {
            forest,
            cells: Root::EMPTY,
            populations: Populations::default(),
            shapes: Shapes::default(),
            universe,
            rule: law.first(),
            kernel: LeafKernel::new(law, instructions, for_caches / threads as u64),
            crossings: Crossings::default(),
            kits: std::iter::repeat_with(Kit::default).take(threads).collect(),
            under_way: None,
            longest: FIRST_STEP,
            recurrence: Recurrence::new(Root::EMPTY),
            streams: Streams::new(if can_stream { streaming } else { Streaming::Never }),
            next_collection: FIRST_COLLECTION,
            has_told_of_collections: false,
            notices: Vec::new(),
        }
    }

    /// What `make` gives, which is tried again with less in memory if it fails. It is given the cells.
    pub(super) fn with_room<T>(
        &mut self,
        mut make: impl FnMut(&mut Forest, Root) -> Result<T>,
    ) -> Result<T> {
        if self.forest.bytes() > 2 * self.next_collection {
            self.collect(Keeping::AllFutures);
        }
        make(&mut self.forest, self.cells).or_else(|_| {
            self.give_up_the_step();
            make(&mut self.forest, self.cells)
        })
    }

    /// Replaces the cells. After an error they are as they were.
    pub(super) fn change(
        &mut self,
        mut change: impl FnMut(&mut Forest, Root) -> Result<Root>,
    ) -> Result<()> {
        self.cells = self.with_room(|forest, cells| {
            let changed = change(forest, cells)?;
            forest.trimmed(changed)
        })?;
        (self.under_way, self.recurrence) = (None, Recurrence::new(self.cells));
        self.streams.parted = None;
        Ok(())
    }

    /// It keeps nothing but the cells.
    pub fn give_up_the_step(&mut self) {
        (self.under_way, self.streams.parted) = (None, None);
        self.collect(Keeping::CellsAlone);
    }

    /// Under a law that alternates, no future holds from the other parity.
    pub(super) fn take_parity(&mut self, is_odd: bool) {
        if self.kernel.alternates && self.kernel.is_odd != is_odd {
            self.kernel.is_odd = is_odd;
            self.give_up_the_step();
        }
    }

    /// Makes room for the step under way to go on, and says whether it could.
    pub(super) fn make_room(&mut self) -> bool {
        if self.forest.bytes() < self.next_collection && self.forest.grow() {
            return true;
        }
        let full = self.forest.bytes();
        self.note_a_collection();
        self.collect(Keeping::AllFutures);
        self.next_collection = self.next_collection.max(4 * self.forest.bytes());
        let has_room = |forest: &Forest| forest.bytes() <= full.max(forest.budget) / 3 * 2;
        if !has_room(&self.forest) {
            self.collect(Keeping::RootsFutures);
        }
        has_room(&self.forest) && self.forest.grow()
    }

    fn note_a_collection(&mut self) {
        let Some(step) = &mut self.under_way else { return };
        step.collections += 1;
        if step.collections >= MANY_COLLECTIONS {
            self.tell_of_collections();
        }
    }

    pub(super) fn tell_of_collections(&mut self) {
        if !std::mem::replace(&mut self.has_told_of_collections, true) {
            self.notices.push(format!(
                "hashlife keeps filling the {} of memory that it may use, and forgetting what it needs again: more would be faster",
                numbers::bytes(self.forest.budget)
            ));
        }
    }

    fn collect(&mut self, keeping: Keeping) {
        let mut held = vec![&mut self.cells.id, &mut self.recurrence.mark.id];
        if let Some(parted) = &mut self.streams.parted {
            held.extend([&mut parted.rest.id, &mut parted.northbound.id]);
        }
        if let Some(step) = &mut self.under_way {
            held.push(&mut step.leap.node.id);
            if let Some(Woven { cells, .. }) = &mut step.woven {
                held.extend([&mut cells.rest, &mut cells.northbound]);
            }
            held.extend(self.kits.iter_mut().flat_map(|kit| &mut kit.in_hand));
        }
        let mut roots: Vec<Id> = held.iter().map(|root| **root).collect();
        self.forest.collect(&mut roots, keeping);
        held.into_iter().zip(roots).for_each(|(held, renewed)| *held = renewed);
        for kit in &mut self.kits {
            kit.planter = Default::default();
            kit.desk.saplings.forget_the_leaves();
        }
        (self.populations, self.shapes) = Default::default();
    }
}
