//! The packed engine's [`Store`]: it keeps tiles in textures, and does to them whatever the tiled
//! engine asks.

use std::ops::Range;
use std::sync::Arc;

use super::pages::Pages;
use super::source::Program;
use super::stepper::{Batch, Stepper};
use super::tile_ops::TileOps;
use super::tuner::{Autotuner, Candidates};
use super::{AutotuneMode, Exchange, KernelConfig, tile_copy};
use crate::engine::tiles::{PassOutput, Passes, Piece, PieceCopy, Shape, Slot, Store, Task};
use crate::engine::{Advance, Density, PackedRows};
use crate::error::Result;
use crate::gpu::{Gpu, Pending};
use crate::life::rule::AlternatingRule;
use crate::life::{Census, CensusKind, Soup, Universe};

/// The checks of kernels against known answers. They are passed in because each of them builds a
/// [`GpuStore`] itself.
#[derive(Clone, Copy)]
pub(super) struct SelfTests {
    pub step: fn(&Arc<Gpu>, &KernelConfig, AlternatingRule, Program) -> Result<bool>,
    pub copies: fn(&Arc<Gpu>, &KernelConfig) -> Result<bool>,
}

impl SelfTests {
    /// Every kernel passes.
    pub const NONE: Self = Self { step: |_, _, _, _| Ok(true), copies: |_, _| Ok(true) };
}

type SubmitFn = dyn Fn(&mut Stepper, &mut Batch, Passes, &mut Pages) -> Result<PassOutput> + Send;

/// What a store is for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// It holds the user's cells, so each program must pass the self-test before it is used.
    Run(SelfTests, AutotuneMode),
    /// It runs the self-test of this one program.
    SelfTest(Program),
}

pub(super) struct GpuStore {
    gpu: Arc<Gpu>,
    kernel: KernelConfig,
    rule_pair: AlternatingRule,
    purpose: Purpose,
    pages: Pages,
    stepper: Stepper,
    /// [`Stepper::submit`], unless a benchmark has wrapped it.
    pub submit_passes: Box<SubmitFn>,
    tuner: Autotuner,
    is_finite: bool,
    /// The result of the self-test of copying, once that has been needed.
    copies_correctly: Option<bool>,
    /// Messages for the user that have not been collected yet.
    notices: Vec<String>,
}

impl GpuStore {
    /// The store's textures may take `budget` bytes.
    pub fn new(
        gpu: Arc<Gpu>,
        kernel: KernelConfig,
        rule_pair: AlternatingRule,
        universe: Universe,
        budget: u64,
        purpose: Purpose,
    ) -> Self {
        let candidates = Candidates::new(gpu.found, kernel, rule_pair, universe);
        let tuner = match purpose {
            Purpose::Run(_, mode) => Autotuner::new(candidates, mode),
            Purpose::SelfTest(program) => Autotuner::fixed(candidates, program.config),
        };
        Self {
            pages: Pages::new(&kernel, budget, universe.size()),
            stepper: Stepper::new(gpu.clone(), kernel),
            submit_passes: Box::new(Stepper::submit),
            tuner,
            is_finite: universe.size().is_some(),
            copies_correctly: None,
            notices: Vec::new(),
            gpu,
            kernel,
            rule_pair,
            purpose,
        }
    }

    /// Compiles `program`, tests it, and gives it to the stepper. If the driver rejects it or it
    /// gives wrong cells, this returns the words that say so.
    fn add_program(&mut self, program: Program) -> Result<Option<&'static str>> {
        let source = program.source(&self.kernel, self.rule_pair);
        let Some(pipeline) = self.stepper.compile(program, &source) else {
            // A lost device rejects every shader, and that is an error of its own.
            return self.gpu.check().map(|()| Some("would not compile a kernel"));
        };
        if let Purpose::Run(self_tests, _) = self.purpose
            && !self.gpu.has_passed_self_test(&source)
        {
            if !(self_tests.step)(&self.gpu, &self.kernel, self.rule_pair, program)? {
                return Ok(Some("failed a known-answer test"));
            }
            self.gpu.mark_self_test_passed(source);
        }
        self.stepper.add_pipeline(program, pipeline);
        Ok(None)
    }

    fn tile_ops(&self) -> TileOps<'_> {
        TileOps::new(&self.gpu, &self.kernel, &self.pages)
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
            // The cells that the pages have room for: eight to a byte, in two buffers.
            self.tuner.grow_to(4 * self.pages.bytes());
        }
        self.tuner.begin_round(awake_cells);
        self.tuner.config.generations
    }

    fn is_timing_itself(&self) -> bool {
        self.tuner.is_timing()
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Batch> {
        let variant = if let Purpose::SelfTest(program) = self.purpose {
            Some(program.variant)
        } else {
            None
        };
        self.stepper.prepare(&tasks, self.tuner.config, variant, &self.pages)
    }

    fn is_outdated(&self, batch: &Batch) -> bool {
        batch.config != self.tuner.config
    }

    fn is_compiled(&self, batch: &Batch, passes: Passes) -> bool {
        self.stepper.first_missing(batch, passes).is_none()
    }

    /// Compiles one missing program. If that goes wrong, the store falls back by one step: from a
    /// configuration on trial to the usual one, from subgroups to workgroup memory, and finally to
    /// reporting that the adapter cannot be trusted.
    fn compile(&mut self, batch: &Batch, passes: Passes) -> Result<Advance> {
        if let Some(program) = self.stepper.first_missing(batch, passes)
            && let Some(fault) = self.add_program(program)?
            && !self.tuner.reject_candidate()
        {
            let failed = format!("{} {fault}", self.gpu.found.info.name);
            if program.config.exchange == Exchange::Workgroup
                || matches!(self.purpose, Purpose::SelfTest(_))
            {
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

    fn submit(&mut self, batch: &mut Batch, passes: Passes) -> Result<PassOutput> {
        let pass_output = (self.submit_passes)(&mut self.stepper, batch, passes, &mut self.pages)?;
        // Only full passes that count nothing are comparable timings.
        if passes.length == batch.config.generations && !passes.is_counted {
            let updates = batch.cells as f64 * f64::from(passes.count * passes.length);
            self.tuner.record_submission(updates, pass_output.change_scan.completion());
        }
        Ok(pass_output)
    }

    fn swap(&mut self) {
        self.pages.current ^= 1;
    }

    fn read(&mut self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        self.tile_ops().read(pieces)
    }

    fn write(&mut self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>> {
        self.tile_ops().write(pieces, words)
    }

    fn can_copy(&mut self) -> Result<bool> {
        // A software adapter's cells are in main memory anyway, and the host copies them faster.
        let (Purpose::Run(self_tests, _), true) = (self.purpose, self.kernel.is_for_hardware)
        else {
            return Ok(false);
        };
        if self.copies_correctly.is_none() {
            let is_right = (self_tests.copies)(&self.gpu, &self.kernel)?;
            if !is_right {
                let name = &self.gpu.found.info.name;
                self.notices.push(format!(
                    "{name} failed a known-answer test, so the grid's edges are joined on the CPU"
                ));
            }
            self.copies_correctly = Some(is_right);
        }
        Ok(self.copies_correctly == Some(true))
    }

    fn copy(&mut self, targets: &[Piece], copies: &[PieceCopy]) -> Result<()> {
        tile_copy::submit(&self.tile_ops(), targets, copies)
    }

    fn pack(
        &mut self,
        pieces: &[Piece],
        packed: &mut PackedRows,
        rows: Range<usize>,
    ) -> Result<()> {
        self.tile_ops().pack(pieces, packed, rows)
    }

    fn unpack(&mut self, pieces: &[Piece], packed: &mut PackedRows, _: Range<usize>) -> Result<()> {
        self.tile_ops().unpack(pieces, packed)
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        self.tile_ops().fill(pieces, soup)
    }

    fn census(&mut self, pieces: &[Piece], tally: CensusKind) -> Result<Pending<Census>> {
        self.tile_ops().census(pieces, tally)
    }

    fn survivors(&mut self, pieces: &[Piece]) -> Result<Pending<u64>> {
        self.tile_ops().survivors(pieces)
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        self.tile_ops().density(pieces, density)
    }

    fn bank(&self, slot: Slot) -> usize {
        self.pages.page_of(slot)
    }
}
