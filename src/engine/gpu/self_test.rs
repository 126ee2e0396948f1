//! Checks each kernel against the CPU on a small case, before it is given the user's cells.
//!
//! Drivers do miscompile shaders, and subgroups differ between cards in ways that no reported limit
//! reveals. A device remembers the packed engine's shaders that passed, so each is tested once.

use std::sync::Arc;

use super::cell::CellEngine;
use super::source::{Program, tile_prelude};
use super::store::{GpuStore, Purpose, SelfTests};
use super::tile_ops::compile_common_kernels;
use super::{AutotuneMode, KernelConfig, Method, tile_copy};
use crate::engine::step::Step;
use crate::engine::tiles::Tiled;
use crate::engine::tuning::Tuning;
use crate::engine::{Engine, RectCopy, cpu, reference};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::life::rule::AlternatingRule;
use crate::life::{
    Cells, Census, CensusKind, Edges, FiniteGrid, Point, Rect, Rule, Size, Soup, Universe,
};

/// The tests that a store runs on its kernels before it gives them the user's cells.
pub(super) const SELF_TESTS: SelfTests =
    SelfTests { step: self_test_step, copies: self_test_copies };

/// The height of a walk's test grid: enough for the change scan to report on several bands of rows.
const WALK_TEST_ROWS: u32 = 160;
/// A sheet's test grid is as tall as the sheet, but a short one would hardly test the rule.
const MIN_SHEET_TEST_ROWS: u32 = 32;

/// Whether `program` advances a soup correctly. This takes a few milliseconds.
///
/// The grid is one tile, which is either its own neighbour or has dead edges. There is a case for
/// each kind of strip that the program was compiled for. Loads from a second page are not tested.
fn self_test_step(
    gpu: &Arc<Gpu>,
    kernel: &KernelConfig,
    rule_pair: AlternatingRule,
    program: Program,
) -> Result<bool> {
    let (variant, length) = (program.variant, program.config.generations);
    let (regular, irregular) = (kernel.shape().width, kernel.shape().width - 3);
    let cases = [
        (variant.has_regular, regular, Edges::Torus),
        (variant.has_irregular, irregular, Edges::Torus),
        (variant.has_walls, if variant.has_irregular { irregular } else { regular }, Edges::Dead),
    ];
    // A single generation is the better test of a rule that soon kills everything, but a walk's
    // pipeline has only one length.
    let steps: &[u64] = match program.config.method {
        Method::Sheet { .. } => &[1, length.into()],
        Method::Walk { .. } => &[length.into()],
    };
    let height = match program.config.method {
        Method::Sheet { .. } => program.config.max_strip_rows(kernel, 0).max(MIN_SHEET_TEST_ROWS),
        Method::Walk { .. } => WALK_TEST_ROWS,
    };
    let kernel = KernelConfig { generations: length, dense_phase: 1, ..*kernel };
    for (_, width, edges) in cases.into_iter().filter(|&(is_possible, ..)| is_possible) {
        let size = Size { width, height: kernel.tile_rows.min(height) };
        let universe = Universe::joined(size, edges)?;
        let store = GpuStore::new(
            gpu.clone(),
            kernel,
            rule_pair,
            universe,
            u64::MAX,
            Purpose::SelfTest(program),
        );
        let case = SelfTest {
            size,
            states: rule_pair.first().states(),
            steps,
            is_counted: program.is_counted,
            is_odd: program.is_odd,
        };
        let found = case.answers(&mut Tiled::new(store, universe, rule_pair, false))?;
        if found
            != case.answers(&mut *cpu::new(universe, rule_pair, &Tuning::default(), 1, u64::MAX))?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether cells can be written to this kernel's tiles and read back unchanged. The fallback for a
/// wrong step kernel is to move the cells to the CPU, which relies on this.
pub(in crate::engine) fn self_test_transfers(
    gpu: &Arc<Gpu>,
    kernel: &KernelConfig,
) -> Result<bool> {
    let name = tile_prelude(kernel);
    if gpu.has_passed_self_test(&name) {
        return Ok(true);
    }
    compile_common_kernels(gpu, kernel);
    let (mut engine, size) = one_tile(gpu, kernel)?;
    let cells = noise(size, 1 << kernel.planes);
    engine.write(size.rect(), &cells)?;
    let is_right = engine.read(size.rect())?.wait()? == cells;
    if is_right {
        gpu.mark_self_test_passed(name);
    }
    Ok(is_right)
}

/// An engine for a small grid within one tile, which tests nothing itself, and the grid's size.
fn one_tile(gpu: &Arc<Gpu>, kernel: &KernelConfig) -> Result<(Tiled<GpuStore>, Size)> {
    let size = Size { width: kernel.shape().width - 3, height: 32 };
    let (universe, rule) = (Universe::joined(size, Edges::Torus)?, Rule::default().into());
    let purpose = Purpose::Run(SelfTests::NONE, AutotuneMode::Off);
    let store = GpuStore::new(gpu.clone(), *kernel, rule, universe, u64::MAX, purpose);
    Ok((Tiled::new(store, universe, rule, false), size))
}

/// Whether the device copies cells between tiles correctly: as they are, mirrored and transposed.
fn self_test_copies(gpu: &Arc<Gpu>, kernel: &KernelConfig) -> Result<bool> {
    let name = tile_copy::source(kernel);
    if gpu.has_passed_self_test(&name) {
        return Ok(true);
    }
    let (source, bit_planes) = (Size { width: 21, height: 13 }, kernel.planes as usize);
    let cells = noise(source, 1 << kernel.planes);
    let (mut engine, source) = (one_tile(gpu, kernel)?.0, source.rect());
    engine.write(source, &cells)?;
    for turn in 0..8 {
        let [transposes, mirrors_x, mirrors_y] = [1, 2, 4].map(|bit| turn & bit != 0);
        // The place straddles two bricks.
        let place = if transposes { Rect::new(27, 3, 13, 21) } else { Rect::new(27, 3, 21, 13) };
        let copy = RectCopy { source, place, transposes, mirrors_x, mirrors_y };
        engine.copy_on_device(&[place], &[copy])?;
        let mut expected = Cells::default().to_rows(place, bit_planes);
        copy.add_to_rows(&cells, &mut expected, place, bit_planes);
        if engine.read(place)?.wait()?.to_rows(place, bit_planes) != expected {
            return Ok(false);
        }
    }
    gpu.mark_self_test_passed(name);
    Ok(true)
}

/// Whether the textbook kernel advances a soup correctly, on a small grid with the same edges.
pub(in crate::engine) fn self_test_cell_kernel(
    gpu: &Arc<Gpu>,
    grid: FiniteGrid,
    rule: Rule,
) -> Result<bool> {
    // A sphere must be square, and every other topology may be.
    let size = Size { width: 40, height: 40 };
    let universe = Universe::joined(size, grid.edges)?;
    let mut engine = CellEngine::new(gpu.clone(), universe.finite.unwrap_or(grid), rule)?;
    let mut reference_engine =
        reference::new(universe, AlternatingRule::new(rule, universe), u64::MAX)?;
    let case =
        SelfTest { size, states: rule.states(), steps: &[1, 5], is_counted: false, is_odd: false };
    Ok(case.answers(&mut engine)? == case.answers(&mut *reference_engine)?)
}

/// What two engines must agree on.
#[derive(Default, PartialEq)]
struct Answers {
    after_each_step: Vec<Census>,
    populations: Vec<u64>,
}

/// A test case, which can be run on any engine.
struct SelfTest<'a> {
    size: Size,
    states: u16,
    /// The length of each step, in generations.
    steps: &'a [u64],
    /// Whether to ask for the population of every generation.
    is_counted: bool,
    /// Whether each step starts at an odd generation, for a rule that alternates.
    is_odd: bool,
}

/// Random cells in all of `states` states. At least half are 0 or 1, so that something happens.
fn noise(size: Size, states: u16) -> Cells {
    let mut random = fastrand::Rng::with_seed(0);
    let mut state = || {
        let end = if random.bool() { states } else { 2 };
        random.u16(..end) as u8
    };
    let cells: Vec<u8> = (0..size.area()).map(|_| state()).collect();
    Cells::from_states(size.rect(), &cells)
}

impl SelfTest<'_> {
    /// Runs the case on an empty `engine`.
    fn answers(&self, engine: &mut dyn Engine) -> Result<Answers> {
        let (mut answers, whole) = (Answers::default(), self.size.rect());
        match self.states {
            2 => engine.fill(whole, &Soup::new(0.375, 0)?)?,
            states => engine.write(whole, &noise(self.size, states))?,
        };
        engine.count_populations(self.is_counted)?;
        for &step in self.steps {
            // Each parity has a program of its own, and only one is being tested.
            engine.set_generation(self.is_odd.into());
            if !Step::is_taken(engine, step)? {
                break;
            }
            // Wait for the change scan too. The census skips whatever that calls empty, so a wrong
            // scan shows as a wrong census.
            engine.steps_done()?.wait()?;
            answers.populations.extend(engine.populations()?);
            let census = engine.census(whole, CensusKind::Everything, Point::default())?.wait()?;
            answers.after_each_step.push(census);
        }
        Ok(answers)
    }
}
