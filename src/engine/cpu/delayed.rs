//! For tests: a CPU store whose results arrive late, as a real GPU's do.
//!
//! A submission counts as unfinished until something waits for it. That makes the tiled engine plan
//! ahead of its change scans, in a repeatable way and with no GPU. The tuning `late` selects it.

#![cfg(feature = "faults")]

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::layout::{LINE, tile_width};
use super::store::CpuStore;
use super::vector::InstructionSet;
use crate::engine::tiles::{PassOutput, Passes, Piece, Shape, Slot, Store, Task, Tiled};
use crate::engine::{Density, Engine};
use crate::error::Result;
use crate::gpu::{Pending, Signal};
use crate::life::rule::AlternatingRule;
use crate::life::{Census, CensusKind, Soup, Universe};

/// Counts submissions. One is done only once something has waited for it or for a later one.
#[derive(Default)]
struct Pipeline {
    submitted: AtomicU64,
    done: AtomicU64,
    most_in_flight: AtomicU64,
}

/// The completion of submission `number`.
struct ManualSignal {
    pipeline: Arc<Pipeline>,
    number: u64,
}

impl Signal for ManualSignal {
    fn is_done(&self) -> Result<bool> {
        Ok(self.pipeline.done.load(Relaxed) >= self.number)
    }

    fn wait(&self) -> Result<()> {
        self.pipeline.done.fetch_max(self.number, Relaxed);
        Ok(())
    }
}

struct DelayedStore {
    store: CpuStore<4>,
    pipeline: Arc<Pipeline>,
}

impl Store for DelayedStore {
    type Batch = <CpuStore<4> as Store>::Batch;

    fn submit(&mut self, batch: &mut Self::Batch, passes: Passes) -> Result<PassOutput> {
        let PassOutput { change_scan, populations } = self.store.submit(batch, passes)?;
        let pipeline = &self.pipeline;
        let number = pipeline.submitted.fetch_add(1, Relaxed) + 1;
        pipeline.most_in_flight.fetch_max(number - pipeline.done.load(Relaxed), Relaxed);
        let signal = || ManualSignal { pipeline: pipeline.clone(), number };
        Ok(PassOutput {
            change_scan: Pending::after(signal(), || change_scan.wait()),
            populations: Pending::after(signal(), || populations.wait()),
        })
    }

    fn shape(&self) -> Shape {
        self.store.shape()
    }

    fn budget(&self) -> u64 {
        u64::MAX
    }

    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>> {
        self.store.allocate(count)
    }

    fn release(&mut self, slot: Slot) {
        self.store.release(slot);
    }

    fn clear(&mut self) {
        self.store.clear();
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Self::Batch> {
        self.store.prepare(tasks)
    }

    fn swap(&mut self) {
        self.store.swap();
    }

    fn read(&mut self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        self.store.read(pieces)
    }

    fn write(&mut self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>> {
        self.store.write(pieces, words)
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        self.store.fill(pieces, soup)
    }

    fn census(&mut self, pieces: &[Piece], tally: CensusKind) -> Result<Pending<Census>> {
        self.store.census(pieces, tally)
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        self.store.density(pieces, density)
    }
}

pub(in crate::engine) fn new(universe: Universe, rule_pair: AlternatingRule) -> Box<dyn Engine> {
    delayed_engine(universe, rule_pair, Arc::default())
}

/// Its tiles are small and its rounds short, so that even a small pattern goes through many of
/// both.
fn delayed_engine(
    universe: Universe,
    rule_pair: AlternatingRule,
    pipeline: Arc<Pipeline>,
) -> Box<dyn Engine> {
    let (width, height) = (tile_width(4) as u32, 128);
    let (bit_planes, range) = (rule_pair.first().bit_planes(), rule_pair.first().range());
    let (band, bytes) = (LINE as u32, 2 * 4 * 8 * u64::from(height) * bit_planes as u64);
    let longest_pass = (8 / range.next_power_of_two()).max(1);
    let shape = Shape {
        width,
        height,
        band,
        bit_planes,
        range,
        longest_pass: if rule_pair.first().is_random() { 1 } else { longest_pass },
        round: 2 * longest_pass,
        reach: (48 / range).max(2 * longest_pass),
        dense_phase: 16,
        initial_rate: 1e7,
        bytes,
    };
    let store = CpuStore::new(shape, rule_pair, InstructionSet::best(), 1, u64::MAX);
    Box::new(Tiled::new(DelayedStore { store, pipeline }, universe, rule_pair, false))
}

#[test]
fn rounds_are_planned_ahead_of_their_change_scans_until_the_queue_is_full() {
    use crate::engine::Advance;

    let pipeline = Arc::new(Pipeline::default());
    let mut engine =
        delayed_engine(Universe::default(), crate::life::Rule::default().into(), pipeline.clone());
    let glider = crate::life::Pattern::named("glider").unwrap().cells;
    engine.write(glider.bbox().unwrap(), &glider).unwrap().wait().unwrap();
    let mut left = 320;
    while left > 0 {
        match engine.advance(left, std::time::Duration::from_secs(3600)).unwrap() {
            Advance::By { generations, .. } => left -= generations,
            Advance::Blocked(spills) | Advance::Compiling(spills) => spills.wait().unwrap(),
            Advance::Distrusted(why) => panic!("{why}"),
        }
    }
    assert_eq!(pipeline.most_in_flight.load(Relaxed), crate::engine::queue::MAX_IN_FLIGHT as u64);
}
