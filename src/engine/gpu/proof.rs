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
use crate::life::{Census, Edges, FiniteGrid, Point, Rule, Size, Soup, Tally, Universe};

/// Enough for several bands.
const FEWEST_ROWS: u32 = 160;

/// Whether this very pipeline gets a soup right, on one tile that is its own neighbour or has
/// walls: as a plain strip and as an awkward one, if it takes both. Loads from a second texture are
/// not tried. It takes a few milliseconds.
pub(super) fn is_right(
    gpu: &Arc<Gpu>,
    kernel: &Kernel,
    rule: Rule,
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
            GpuStore::new(gpu.clone(), kernel, rule, universe, u64::MAX, Duty::Proof(program));
        let found = answers(
            &mut Tiled::new(store, universe, rule, false),
            size,
            steps,
            program.is_counted,
        )?;
        let mut witness = cpu::new(universe, rule, &Tuning::default(), 1, u64::MAX);
        if found != answers(&mut *witness, size, steps, program.is_counted)? {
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
    let (universe, rule, soup) =
        (Universe::joined(size, Edges::Torus)?, Rule::default(), Soup::new(0.375, 0)?);
    let store = GpuStore::new(
        gpu.clone(),
        *kernel,
        rule,
        universe,
        u64::MAX,
        Duty::Work(is_right, TuningMode::Guess),
    );
    let (mut engine, cells) = (Tiled::new(store, universe, rule, false), soup.cells(size.rect()));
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
    Ok(answers(&mut engine, size, &[1, 5], false)? == answers(&mut *witness, size, &[1, 5], false)?)
}

#[derive(Default, PartialEq)]
struct Answers {
    after_each_step: Vec<Census>,
    populations: Vec<u64>,
}

fn answers(
    engine: &mut dyn Engine,
    size: Size,
    steps: &[u64],
    is_counted: bool,
) -> Result<Answers> {
    let mut answers = Answers::default();
    engine.fill(size.rect(), &Soup::new(0.375, 0)?)?;
    engine.count_populations(is_counted)?;
    for &step in steps {
        if !Step::is_taken(engine, step)? {
            break;
        }
        // The survey is in by then, so a census that misses the cells shows that to be wrong.
        engine.steps_done()?.wait()?;
        answers.populations.extend(engine.populations()?);
        answers
            .after_each_step
            .push(engine.census(size.rect(), Tally::Everything, Point::default())?.wait()?);
    }
    Ok(answers)
}
