//! The `gpu` engine's store: tiles in storage textures, advanced by the kernels of `shaders/step/`.

use std::sync::Arc;

use super::Kernel;
use super::form::Form;
use super::pages::Pages;
use super::pieces::Visitor;
use super::stepper::{Batch, Stepper};
use crate::engine::tiles::{Findings, Passes, Piece, Shape, Slot, Store, Task, Tiled};
use crate::engine::tuning::Tuning;
use crate::engine::{Density, Engine};
use crate::error::Result;
use crate::gpu::{Gpu, Pending};
use crate::life::{Census, Rule, Size, Soup, Tally, Universe};

/// The engine. Its textures may take `budget` bytes.
pub(in crate::engine) fn new(
    gpu: Arc<Gpu>,
    kernel: Kernel,
    universe: Universe,
    rule: Rule,
    tuning: &Tuning,
    budget: u64,
) -> Box<dyn Engine> {
    let store = GpuStore {
        pages: Pages::new(&kernel, budget, universe.size()),
        stepper: Stepper::new(gpu.clone(), kernel, rule),
        form: Form::guess(
            &kernel,
            universe.size().unwrap_or(Size { width: 16_384, height: 16_384 }),
        ),
        gpu,
        kernel,
    };
    Box::new(Tiled::new(store, universe, rule, tuning.sleepless))
}

struct GpuStore {
    gpu: Arc<Gpu>,
    kernel: Kernel,
    pages: Pages,
    stepper: Stepper,
    form: Form,
}

impl GpuStore {
    fn visitor(&self) -> Visitor<'_> {
        Visitor { gpu: &self.gpu, kernel: &self.kernel, pages: &self.pages }
    }
}

impl Store for GpuStore {
    type Batch = Batch;

    fn shape(&self) -> Shape {
        self.kernel.shape()
    }

    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>> {
        self.pages.allocate(&self.gpu, count)
    }

    fn release(&mut self, slot: Slot) {
        self.pages.release(slot);
    }

    fn clear(&mut self) {
        self.pages.clear();
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Batch> {
        self.stepper.prepare(&tasks, self.form, &self.pages)
    }

    fn is_compiled(&self, batch: &Batch, passes: Passes) -> bool {
        self.stepper.is_compiled(batch, passes)
    }

    fn compile(&mut self, batch: &Batch, passes: Passes) -> Result<Pending<()>> {
        self.stepper.compile(batch, passes);
        Ok(Pending::ready(()))
    }

    fn submit(&mut self, batch: &mut Batch, passes: Passes) -> Result<Findings> {
        self.stepper.submit(batch, passes, &mut self.pages)
    }

    fn swap(&mut self) {
        self.pages.current ^= 1;
    }

    fn read(&mut self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        self.visitor().read(pieces)
    }

    fn write(&mut self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>> {
        self.visitor().write(pieces, words)
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        self.visitor().fill(pieces, soup)
    }

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Pending<Census>> {
        self.visitor().census(pieces, tally)
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        self.visitor().density(pieces, density)
    }

    fn bank(&self, slot: Slot) -> usize {
        self.pages.page_of(slot)
    }
}
