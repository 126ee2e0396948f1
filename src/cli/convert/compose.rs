//! Rotates, flips, crops and combines patterns, in the coordinates that `lifewarp run` reports.

use std::path::Path;

use super::flags::Transform;
use crate::cli::args::read_pattern;
use crate::cli::output;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::life::{Cells, Edges, Pattern, Rule, Size, Turn, Universe};
use crate::numbers::grouped;
use crate::simulation::{Simulation, Start};

/// The largest population that is rotated or flipped, since that moves cells one by one.
const MAX_TURNED_CELLS: u64 = 100_000_000;

/// Applies the transforms in order. `given_rule` is the value of `--rule`, which the caller has
/// already applied to `pattern`.
pub(super) fn transformed(
    pattern: Pattern,
    transforms: &[Transform],
    given_rule: Option<Rule>,
) -> Result<Pattern> {
    let has_position = pattern.position.is_some() || pattern.universe.is_some();
    let mut metadata = Pattern { tree: None, cells: Cells::default(), ..pattern.clone() };
    let mut universe = pattern.universe.unwrap_or_default();
    let mut cells = match (&pattern.tree, universe) {
        (None, Universe::INFINITE) => pattern.cells.moved(pattern.position.unwrap_or_default()),
        _ => {
            Simulation::with_options(&Start::pattern(pattern), &EngineKind::Cpu.into())?.cells()?
        }
    };
    for transform in transforms {
        match transform {
            Transform::Turn(turns) => {
                turns.iter().try_for_each(|&turn| apply(turn, &mut cells, &mut universe))?
            }
            Transform::Crop(rect) => cells = cells.cropped(*rect),
            Transform::Add { pattern: name, at } => {
                let options = ReadOptions { is_grid_given: true, ..Default::default() };
                let mut added = read_pattern(name, options)?;
                let own = metadata.rule.unwrap_or_default();
                // Adopt the added pattern's History or Super rule, to keep its extra states.
                if given_rule.is_none() && added.rule.is_some_and(|rule| rule.adds_marks_to(own)) {
                    metadata.rule = added.rule;
                } else {
                    warn_of_another_rule(name, &added, own);
                    added = added.under(own)?;
                }
                if let Some(bbox) = added.cells.bbox()
                    && !universe.rect().covers(bbox.moved(*at).checked()?)
                {
                    let (name, grid) = (name.display(), universe.describe());
                    return Err(Error::input(format!("{name} at {at} reaches outside the {grid}")));
                }
                cells =
                    cells.with_added(&added.cells.moved(*at), metadata.rule.unwrap_or_default());
            }
        }
    }
    let is_turned = transforms.iter().any(|transform| matches!(transform, Transform::Turn(_)));
    if let Some(rule) = metadata.rule.filter(|rule| is_turned && !rule.is_isotropic()) {
        output::warn(format_args!("under {rule}, a pattern may run differently once it is turned"));
    }
    if cells.is_empty() {
        output::warn("no live cell is left");
    }
    metadata.universe = universe.unless_plane();
    let result = metadata.with_cells_of_grid(cells);
    Ok(Pattern { position: result.position.filter(|_| has_position), ..result })
}

/// Warns if the `added` pattern was made for another rule than the result's `own`.
fn warn_of_another_rule(name: &Path, added: &Pattern, own: Rule) {
    let name = name.display();
    let randomness = added.rule.and_then(Rule::randomness);
    if let Some(lost) = randomness.filter(|_| randomness != own.randomness()) {
        output::warn(format_args!(
            "{name} has {}, which the result does not keep",
            lost.describe()
        ));
    }
    let own = own.deterministic();
    let is_another = |other: &Rule| *other != own && !own.adds_marks_to(*other);
    let Some(other) = added.rule.map(Rule::deterministic).filter(is_another) else { return };
    let loss = match added.states_under(own) {
        Some(_) => ", so the marks that this lacks are dropped",
        None => "",
    };
    output::warn(format_args!("{name} was made for {other}, and the rule here is {own}{loss}"));
    added.warning_under(own).into_iter().for_each(output::warn);
}

/// Rotates or flips a finite grid as a whole. On the plane it acts on the cells' bounding box.
fn apply(turn: Turn, cells: &mut Cells, universe: &mut Universe) -> Result<()> {
    let is_plain = universe.channel.is_none()
        && universe.finite.is_none_or(|grid| matches!(grid.edges, Edges::Torus | Edges::Dead));
    if !is_plain {
        return Err(Error::input(format!(
            "the {} cannot be turned, since its edges would join otherwise: give a plain grid with --rule",
            universe.describe()
        )));
    } else if cells.population() > MAX_TURNED_CELLS {
        let most = grouped(MAX_TURNED_CELLS);
        return Err(Error::too_large(format!("at most {most} live cells can be turned")));
    }
    let Some(frame) = universe.grid_rect().or(cells.bbox()) else { return Ok(()) };
    let turned = turn.of_frame(frame).checked()?;
    *cells = turn.of_cells(cells, frame);
    if universe.size().is_some() {
        *universe = Universe::new(universe.topology(), Size::new(turned.width, turned.height)?)?;
    }
    Ok(())
}
