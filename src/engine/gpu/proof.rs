//! A known-answer case for each kernel, before it is trusted with a user's cells. Drivers do
//! miscompile shaders, and subgroups differ among cards in ways that no limit tells.

use std::sync::Arc;
use std::time::Duration;

use super::cell::CellEngine;
use super::source::Program;
use super::store::{GpuStore, Standing};
use super::{Kernel, Method};
use crate::engine::tiles::Tiled;
use crate::engine::tuning::Tuning;
use crate::engine::{Advance, Engine, cpu, reference};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::life::{Census, Edges, FiniteGrid, Point, Rule, Size, Soup, Tally, Universe};

/// Enough for many subgroups of a sheet, and for several bands.
const MOST_ROWS: u32 = 160;

/// Whether this very pipeline gets a soup right, on one tile that is its own neighbour or has
/// walls, in each way of loading a strip that it has. It takes a few milliseconds.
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
    let kernel = Kernel { generations: length, spell: 1, ..*kernel };
    for (_, width, edges) in cases.into_iter().filter(|&(is_possible, ..)| is_possible) {
        let size = Size { width, height: kernel.tile_rows.min(MOST_ROWS) };
        let universe = Universe::joined(size, edges)?;
        let store = GpuStore::new(
            gpu.clone(),
            kernel,
            rule,
            universe,
            u64::MAX,
            Standing::OnTrial(program),
        );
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

/// The same for the textbook shader, on a small grid of the same kind.
pub(in crate::engine) fn is_textbook_right(
    gpu: &Arc<Gpu>,
    grid: FiniteGrid,
    rule: Rule,
) -> Result<bool> {
    // A square suits every way of joining edges.
    let size = Size { width: 40, height: 40 };
    let universe = Universe::joined(size, grid.edges)?;
    let mut engine = CellEngine::new(gpu.clone(), universe.finite.unwrap_or(grid), rule)?;
    let mut witness = reference::new(universe, rule, u64::MAX)?;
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
        let mut left = step;
        while left > 0 {
            match engine.advance(left, Duration::from_secs(1))? {
                Advance::By { generations, .. } => left -= generations,
                Advance::Blocked(pending) | Advance::Compiling(pending) => pending.wait()?,
                Advance::Distrusted(_) => return Ok(answers),
            }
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
