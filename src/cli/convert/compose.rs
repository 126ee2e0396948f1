//! Making those changes. Coordinates are those that `run` would report.

use std::path::Path;

use super::steps::Alteration;
use crate::cli::args::read_pattern;
use crate::cli::output;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::format::ReadOptions;
use crate::life::{Cells, Edges, Pattern, Rule, Size, Turn, Universe};
use crate::numbers::grouped;
use crate::simulation::{Simulation, Start};

/// Cells are turned one by one.
const MOST_TURNED: u64 = 100_000_000;

/// `given_rule` is the one that the user asked for, which `pattern` has already.
pub(super) fn altered(
    pattern: Pattern,
    alterations: &[Alteration],
    given_rule: Option<Rule>,
) -> Result<Pattern> {
    let has_position = pattern.position.is_some() || pattern.universe.is_some();
    let mut about = Pattern { tree: None, cells: Cells::default(), ..pattern.clone() };
    let mut universe = pattern.universe.unwrap_or_default();
    let mut cells = match (&pattern.tree, universe) {
        (None, Universe::INFINITE) => pattern.cells.moved(pattern.position.unwrap_or_default()),
        _ => {
            Simulation::with_options(&Start::pattern(pattern), &EngineKind::Cpu.into())?.cells()?
        }
    };
    for alteration in alterations {
        match alteration {
            Alteration::Turn(turns) => {
                turns.iter().try_for_each(|&turn| apply(turn, &mut cells, &mut universe))?
            }
            Alteration::Crop(rect) => cells = cells.cropped(*rect),
            Alteration::Add { pattern: name, at } => {
                let options = ReadOptions { is_grid_given: true, ..Default::default() };
                let mut added = read_pattern(name, options)?;
                let own = about.rule.unwrap_or_default();
                // The result takes a History or Super form of its rule, so that no mark is lost.
                if given_rule.is_none() && added.rule.is_some_and(|rule| rule.adds_marks_to(own)) {
                    about.rule = added.rule;
                } else {
                    warn_of_another_rule(name, &added, own);
                    added = added.under(own)?;
                }
                if let Some(bbox) = added.cells.bbox()
                    && !universe.rect().covers(bbox.moved(*at).checked()?)
                {
                    return Err(Error::input(format!(
                        "{} at {at} reaches outside the {}",
                        name.display(),
                        universe.describe()
                    )));
                }
                cells = cells.with_added(&added.cells.moved(*at), about.rule.unwrap_or_default());
            }
        }
    }
    let is_turned = alterations.iter().any(|alteration| matches!(alteration, Alteration::Turn(_)));
    if let Some(rule) = about.rule.filter(|rule| is_turned && !rule.is_isotropic()) {
        output::warn(format_args!("under {rule}, a pattern may run differently once it is turned"));
    }
    if cells.is_empty() {
        output::warn("no live cell is left");
    }
    about.universe = universe.unless_plane();
    let result = about.with_cells_of_grid(cells);
    Ok(Pattern { position: result.position.filter(|_| has_position), ..result })
}

fn warn_of_another_rule(name: &Path, added: &Pattern, own: Rule) {
    let is_another = |other: &Rule| *other != own && !own.adds_marks_to(*other);
    let Some(other) = added.rule.filter(is_another) else { return };
    let loss = match added.states_under(own) {
        Some(_) => ", so the marks that this lacks are dropped",
        None => "",
    };
    output::warn(format_args!(
        "{} was made for {other}, and the rule here is {own}{loss}",
        name.display()
    ));
    added.warning_under(own).into_iter().for_each(output::warn);
}

/// Turns a whole grid, or else the box around the cells.
fn apply(turn: Turn, cells: &mut Cells, universe: &mut Universe) -> Result<()> {
    let is_plain = universe.channel.is_none()
        && universe.finite.is_none_or(|grid| matches!(grid.edges, Edges::Torus | Edges::Dead));
    if !is_plain {
        return Err(Error::input(format!(
            "the {} cannot be turned, since its edges would join otherwise: give a plain grid with --rule",
            universe.describe()
        )));
    } else if cells.population() > MOST_TURNED {
        return Err(Error::TooLarge(format!(
            "at most {} live cells can be turned",
            grouped(MOST_TURNED)
        )));
    }
    let Some(frame) = universe.grid_rect().or(cells.bbox()) else { return Ok(()) };
    let turned = turn.of_frame(frame).checked()?;
    *cells = turn.of_cells(cells, frame);
    if universe.size().is_some() {
        *universe = Universe::new(universe.topology(), Size::new(turned.width, turned.height)?)?;
    }
    Ok(())
}
