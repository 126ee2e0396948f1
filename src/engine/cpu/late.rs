//! The tiled engine on a store whose results come late, as a real GPU's do, but on cue.

#![cfg(test)]

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::store::CpuStore;
use super::vector::InstructionSet;
use crate::engine::queue::MOST_IN_FLIGHT;
use crate::engine::tiles::{Findings, Passes, Piece, Shape, Slot, Store, Task, Tiled};
use crate::engine::tuning::Tuning;
use crate::engine::{Advance, Density, Engine, PackedRows};
use crate::error::Result;
use crate::gpu::{Pending, Signal};
use crate::life::{Cells, Census, Pattern, Point, Rule, Soup, Tally, Universe};

/// Counts of submissions. One is done only when somebody waits for it, or for a later one.
#[derive(Default)]
struct Pipeline {
    submitted: AtomicU64,
    done: AtomicU64,
    most_in_flight: AtomicU64,
}

struct Cue {
    pipeline: Arc<Pipeline>,
    number: u64,
}

impl Signal for Cue {
    fn is_done(&self) -> Result<bool> {
        Ok(self.pipeline.done.load(Relaxed) >= self.number)
    }

    fn wait(&self) -> Result<()> {
        self.pipeline.done.fetch_max(self.number, Relaxed);
        Ok(())
    }
}

struct LateStore {
    store: CpuStore<4>,
    pipeline: Arc<Pipeline>,
}

impl Store for LateStore {
    type Batch = <CpuStore<4> as Store>::Batch;

    fn submit(&mut self, batch: &mut Self::Batch, passes: Passes) -> Result<Findings> {
        let Findings { survey, populations } = self.store.submit(batch, passes)?;
        let pipeline = &self.pipeline;
        let number = pipeline.submitted.fetch_add(1, Relaxed) + 1;
        pipeline.most_in_flight.fetch_max(number - pipeline.done.load(Relaxed), Relaxed);
        let cue = || Cue { pipeline: pipeline.clone(), number };
        Ok(Findings {
            survey: Pending::after(cue(), || survey.wait()),
            populations: Pending::after(cue(), || populations.wait()),
        })
    }

    fn shape(&self) -> Shape {
        self.store.shape()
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

    fn pack(
        &mut self,
        pieces: &[Piece],
        packed: &mut PackedRows,
        rows: Range<usize>,
    ) -> Result<()> {
        self.store.pack(pieces, packed, rows)
    }

    fn unpack(
        &mut self,
        pieces: &[Piece],
        packed: &mut PackedRows,
        rows: Range<usize>,
    ) -> Result<()> {
        self.store.unpack(pieces, packed, rows)
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        self.store.fill(pieces, soup)
    }

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Pending<Census>> {
        self.store.census(pieces, tally)
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        self.store.density(pieces, density)
    }
}

fn late_engine(universe: Universe, rule: Rule, pipeline: Arc<Pipeline>) -> Box<dyn Engine> {
    let narrow = super::shape(Some("200x128".parse().unwrap()), &Tuning::default());
    let shape = Shape { longest_pass: 8, round: 16, reach: 48, spell: 16, ..narrow };
    let store = CpuStore::new(shape, rule, InstructionSet::best(), 1, u64::MAX);
    Box::new(Tiled::new(LateStore { store, pipeline }, universe, rule, false))
}

fn step(engine: &mut dyn Engine, mut generations: u64) {
    while generations > 0 {
        match engine.advance(generations, Duration::from_secs(1)).unwrap() {
            Advance::By { generations: done, .. } => generations -= done,
            Advance::Blocked(room) | Advance::Compiling(room) => room.wait().unwrap(),
            Advance::Distrusted(why) => panic!("{why}"),
        }
    }
}

#[test]
fn late_surveys_lose_no_cell_through_odd_steps_and_edits() {
    // Under Seeds these fly at the speed of light, which is as fast as a survey goes out of date.
    let moons = ["bo$o$o$bo!", "o$bo$bo$o!", "b2o$o2bo!", "o2bo$b2o!"];
    let classics = ["bo$2bo$3o!", "b2o$2o$bo!", "3o!", "bo2bo$o$o3bo$4o!"];
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (rule, pieces) = if seed % 2 == 0 { ("B2/S", moons) } else { ("B3/S23", classics) };
        let rule: Rule = rule.parse().unwrap();
        let universe: Universe =
            ["T0,0", "T700,500", "P700,500"][seed as usize % 3].parse().unwrap();
        let pipeline = Arc::new(Pipeline::default());
        let mut engines = [
            late_engine(universe, rule, pipeline.clone()),
            super::new(universe, rule, &"sleepless".parse().unwrap(), 1, u64::MAX),
        ];
        for turn in 0..8 {
            let corner = Point::new(random.i64(0..690), random.i64(0..490));
            let piece = pieces[turn % 4].parse::<Pattern>().unwrap().cells.moved(corner);
            let generations = if turn % 3 == 0 { 160 } else { random.u64(1..90) };
            let [found, expected]: [Cells; 2] = engines.each_mut().map(|engine| {
                if turn < 4 {
                    engine.write(piece.bbox().unwrap(), &piece).unwrap().wait().unwrap();
                }
                step(&mut **engine, generations);
                engine.read(universe.rect()).unwrap().wait().unwrap()
            });
            assert!(found == expected, "seed {seed}, turn {turn}");
        }
        assert_eq!(pipeline.most_in_flight.load(Relaxed), MOST_IN_FLIGHT as u64, "seed {seed}");
    }
}
