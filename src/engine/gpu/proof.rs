//! A known-answer case for each kernel, before it is trusted with a user's cells. Drivers do
//! miscompile shaders, and subgroups differ among cards in ways that no limit tells.

use std::sync::Arc;

use super::cell::CellEngine;
use super::source::{Program, tile_prelude};
use super::store::{Duty, GpuStore};
use super::{Kernel, Method, TuningMode};
use crate::engine::step::Step;
use crate::engine::tiles::Tiled;
use crate::engine::tuning::Tuning;
use crate::engine::{Engine, cpu, reference};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::life::rule::Law;
use crate::life::{Cells, Census, Edges, FiniteGrid, Point, Rule, Size, Soup, Tally, Universe};

/// Enough for several bands.
const FEWEST_ROWS: u32 = 160;

/// Whether this very pipeline gets a soup right, on one tile that is its own neighbour or has
/// walls: as a plain strip and as an awkward one, if it takes both. Loads from a second texture are
/// not tried. It takes a few milliseconds.
pub(super) fn is_right(
    gpu: &Arc<Gpu>,
    kernel: &Kernel,
    law: Law,
    program: Program,
) -> Result<bool> {
    let (variant, length) = (program.variant, program.form.generations);
    let (plain, awkward) = (kernel.shape().width, kernel.shape().width - 3);
    let cases = [
        (variant.has_plain, plain, Edges::Torus),
        (variant.has_others, awkward, Edges::Torus),
        (variant.has_walls, if variant.has_others { awkward } else { plain }, Edges::Dead),
    ];
    // One generation tells more of a rule that soon kills everything, but a walk has only one length.
    let steps: &[u64] = match program.form.method {
        Method::Sheet { .. } => &[1, length.into()],
        Method::Walk { .. } => &[length.into()],
    };
    let height = match program.form.method {
        Method::Sheet { .. } => program.form.tallest_strip(kernel, 0),
        Method::Walk { .. } => FEWEST_ROWS,
    };
    let kernel = Kernel { generations: length, spell: 1, ..*kernel };
    for (_, width, edges) in cases.into_iter().filter(|&(is_possible, ..)| is_possible) {
        let size = Size { width, height: kernel.tile_rows.min(height) };
        let universe = Universe::joined(size, edges)?;
        let store =
            GpuStore::new(gpu.clone(), kernel, law, universe, u64::MAX, Duty::Proof(program));
        let case = Drill {
            size,
            states: law.first().states(),
            steps,
            is_counted: program.is_counted,
            is_odd: program.is_odd,
        };
        let found = case.answers(&mut Tiled::new(store, universe, law, false))?;
        if found != case.answers(&mut *cpu::new(universe, law, &Tuning::default(), 1, u64::MAX))? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether cells get into these tiles and out again unchanged. Only then can they be handed to the
/// CPU, should a step kernel turn out wrong.
pub(in crate::engine) fn are_transfers_right(gpu: &Arc<Gpu>, kernel: &Kernel) -> Result<bool> {
    let name = tile_prelude(kernel);
    if gpu.trusts(&name) {
        return Ok(true);
    }
    let size = Size { width: kernel.shape().width - 3, height: 32 };
    let (universe, rule) = (Universe::joined(size, Edges::Torus)?, Rule::default().into());
    let store = GpuStore::new(
        gpu.clone(),
        *kernel,
        rule,
        universe,
        u64::MAX,
        Duty::Work(is_right, TuningMode::Guess),
    );
    let (mut engine, cells) =
        (Tiled::new(store, universe, rule, false), noise(size, 1 << kernel.layers));
    engine.write(size.rect(), &cells)?;
    let is_right = engine.read(size.rect())?.wait()? == cells;
    if is_right {
        gpu.trust(name);
    }
    Ok(is_right)
}

/// Whether the textbook shader gets a soup right, on a small grid of the same kind.
pub(in crate::engine) fn is_textbook_right(
    gpu: &Arc<Gpu>,
    grid: FiniteGrid,
    rule: Rule,
) -> Result<bool> {
    // A square suits every way of joining edges.
    let size = Size { width: 40, height: 40 };
    let universe = Universe::joined(size, grid.edges)?;
    let mut engine = CellEngine::new(gpu.clone(), universe.finite.unwrap_or(grid), rule)?;
    let mut witness = reference::new(universe, rule.into(), u64::MAX)?;
    let case =
        Drill { size, states: rule.states(), steps: &[1, 5], is_counted: false, is_odd: false };
    Ok(case.answers(&mut engine)? == case.answers(&mut *witness)?)
}

#[derive(Default, PartialEq)]
struct Answers {
    after_each_step: Vec<Census>,
    populations: Vec<u64>,
}

struct Drill<'a> {
    size: Size,
    states: u16,
    steps: &'a [u64],
    is_counted: bool,
    is_odd: bool,
}

/// Cells in any of so many states, with enough in the first two for something to happen.
fn noise(size: Size, states: u16) -> Cells {
    let mut random = fastrand::Rng::with_seed(0);
    let mut state = || {
        let end = if random.bool() { states } else { 2 };
        random.u16(..end) as u8
    };
    let cells: Vec<u8> = (0..size.area()).map(|_| state()).collect();
    Cells::from_states(size.rect(), &cells)
}

impl Drill<'_> {
    fn answers(&self, engine: &mut dyn Engine) -> Result<Answers> {
        let (mut answers, whole) = (Answers::default(), self.size.rect());
        match self.states {
            2 => engine.fill(whole, &Soup::new(0.375, 0)?)?,
            states => engine.write(whole, &noise(self.size, states))?,
        };
        engine.count_populations(self.is_counted)?;
        engine.set_parity(self.is_odd);
        for &step in self.steps {
            if !Step::is_taken(engine, step)? {
                break;
            }
            // The survey is in by then, so a census that misses the cells shows that to be wrong.
            engine.steps_done()?.wait()?;
            answers.populations.extend(engine.populations()?);
            answers
                .after_each_step
                .push(engine.census(whole, Tally::Everything, Point::default())?.wait()?);
        }
        Ok(answers)
    }
}
