//! The `gpu` engine's store: tiles in storage textures, advanced by the kernels of `shaders/step/`.

use std::ops::Range;
use std::sync::Arc;

use super::model;
use super::pages::Pages;
use super::pieces::Visitor;
use super::source::Program;
use super::stepper::{Batch, Stepper};
use super::tuner::{Candidates, Tuner};
use super::{Exchange, Kernel, TuningMode};
use crate::engine::tiles::{Findings, Passes, Piece, Shape, Slot, Store, Task};
use crate::engine::{Advance, Density, PackedRows};
use crate::error::Result;
use crate::gpu::{Gpu, Pending};
use crate::life::rule::Law;
use crate::life::{Census, Soup, Tally, Universe};

/// Whether a program gets a known answer right.
pub(super) type Prover = fn(&Arc<Gpu>, &Kernel, Law, Program) -> Result<bool>;

#[derive(Clone, Copy)]
pub(super) enum Duty {
    /// It holds a user's cells, so each program must pass this first.
    Work(Prover, TuningMode),
    /// It runs the known-answer case of this one program.
    Proof(Program),
}

pub(super) struct GpuStore {
    gpu: Arc<Gpu>,
    kernel: Kernel,
    law: Law,
    duty: Duty,
    pages: Pages,
    stepper: Stepper,
    tuner: Tuner,
    is_finite: bool,
    notices: Vec<String>,
}

impl GpuStore {
    /// Its textures may take `budget` bytes.
    pub fn new(
        gpu: Arc<Gpu>,
        kernel: Kernel,
        law: Law,
        universe: Universe,
        budget: u64,
        duty: Duty,
    ) -> Self {
        let candidates = Candidates::new(gpu.found, kernel, law, universe);
        let tuner = match duty {
            Duty::Work(_, mode) => Tuner::new(candidates, mode),
            Duty::Proof(program) => Tuner::fixed(candidates, program.form),
        };
        Self {
            pages: Pages::new(&kernel, budget, universe.size()),
            stepper: Stepper::new(gpu.clone(), kernel),
            tuner,
            is_finite: universe.size().is_some(),
            notices: Vec::new(),
            gpu,
            kernel,
            law,
            duty,
        }
    }

    /// Compiles `program` and adopts it, or else says what the adapter did wrong.
    fn admit(&mut self, program: Program) -> Result<Option<&'static str>> {
        let source = program.source(&self.kernel, self.law);
        let Some(pipeline) = self.stepper.compile(program, &source) else {
            // A device that is lost refuses everything.
            return self.gpu.check().map(|()| Some("would not compile a kernel"));
        };
        if let Duty::Work(is_right, _) = self.duty
            && !self.gpu.trusts(&source)
            && self.gpu.stand_in.is_none()
        {
            if !is_right(&self.gpu, &self.kernel, self.law, program)? {
                return Ok(Some("failed a known-answer test"));
            }
            self.gpu.trust(source);
        }
        self.stepper.adopt(program, pipeline);
        Ok(None)
    }

    fn visitor(&self) -> Visitor<'_> {
        Visitor { gpu: &self.gpu, kernel: &self.kernel, pages: &self.pages }
    }
}

impl Store for GpuStore {
    type Batch = Batch;

    fn shape(&self) -> Shape {
        self.kernel.shape()
    }

    fn budget(&self) -> u64 {
        self.pages.budget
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

    fn next_length(&mut self, awake_cells: u64) -> u32 {
        if !self.is_finite {
            // Two buffers, of eight cells a byte.
            self.tuner.grow_to(4 * self.pages.bytes());
        }
        self.tuner.begin_round(awake_cells);
        self.tuner.form.generations
    }

    fn is_timing_itself(&self) -> bool {
        self.tuner.is_timing()
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Batch> {
        let variant =
            if let Duty::Proof(program) = self.duty { Some(program.variant) } else { None };
        self.stepper.prepare(&tasks, self.tuner.form, variant, &self.pages)
    }

    fn is_outdated(&self, batch: &Batch) -> bool {
        batch.form != self.tuner.form
    }

    fn is_compiled(&self, batch: &Batch, passes: Passes) -> bool {
        self.stepper.first_missing(batch, passes).is_none()
    }

    fn compile(&mut self, batch: &Batch, passes: Passes) -> Result<Advance> {
        if let Some(program) = self.stepper.first_missing(batch, passes)
            && let Some(fault) = self.admit(program)?
            // A form that was only being tried has harmed nothing.
            && !self.tuner.disqualify()
        {
            let failed = format!("{} {fault}", self.gpu.found.info.name);
            if program.form.exchange == Exchange::Workgroup || matches!(self.duty, Duty::Proof(_)) {
                return Ok(Advance::Distrusted(failed));
            }
            self.notices.push(format!("{failed} with subgroups, so this goes on without them"));
            self.tuner.give_up_subgroups();
        }
        Ok(Advance::Compiling(Pending::ready(())))
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn submit(&mut self, batch: &mut Batch, passes: Passes) -> Result<Findings> {
        model::charge(&self.gpu, &self.kernel, || batch.load(), passes);
        let findings = self.stepper.submit(batch, passes, &mut self.pages)?;
        if passes.length == batch.form.generations && !passes.is_counted {
            let updates = batch.cells as f64 * f64::from(passes.count * passes.length);
            self.tuner.note(updates, findings.survey.completion());
        }
        Ok(if self.gpu.stand_in.is_some() { model::as_if_a_soup(findings) } else { findings })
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

    fn pack(
        &mut self,
        pieces: &[Piece],
        packed: &mut PackedRows,
        rows: Range<usize>,
    ) -> Result<()> {
        self.visitor().pack(pieces, packed, rows)
    }

    fn unpack(&mut self, pieces: &[Piece], packed: &mut PackedRows, _: Range<usize>) -> Result<()> {
        self.visitor().unpack(pieces, packed)
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        self.visitor().fill(pieces, soup)
    }

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Pending<Census>> {
        self.visitor().census(pieces, tally)
    }

    fn survivors(&mut self, pieces: &[Piece]) -> Result<Pending<u64>> {
        self.visitor().survivors(pieces)
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        self.visitor().density(pieces, density)
    }

    fn bank(&self, slot: Slot) -> usize {
        self.pages.page_of(slot)
    }
}
