//! Saving a finite grid under a rule with B0, so that Golly continues the pattern as lifewarp
//! would.
//!
//! Under B0 a pattern file holds the cells that differ from the background. A relative run stores
//! exactly those. A literal run stores the live cells, which must be inverted whenever the
//! background is alive: always if the rule has S8, and otherwise in odd generations.

use super::writer::{Export, Source};
use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::life::rule::B0Mode;
use crate::life::{CellRun, Cells, Pattern, Point, Rect, Rule, Topology, Universe};
use crate::platform::files::Written;

/// Cells are inverted in bands of whole rows, each of about this many cells.
const SLAB_CELLS: u64 = 1 << 24;
/// The largest grid that may be inverted. Inverting visits every cell, and HashLife can run grids
/// far too large for that.
const MAX_INVERTED_CELLS: u128 = 1 << 42;

/// The rule and the grid, if the rule has B0 and the grid is finite.
fn finite_b0_run(about: &Pattern) -> Option<(Rule, Universe)> {
    let rule = about.rule.filter(|rule| rule.has_b0())?;
    Some((rule, about.universe.filter(|universe| universe.size().is_some())?))
}

/// Golly's HashLife runs neither a longer range nor a background that flashes.
pub(super) fn golly_has_hashlife_for(rule: Rule) -> bool {
    rule.range() == 1 && (!rule.has_b0() || rule.full_plane_survives())
}

/// Fails if Golly could not continue this rule on this grid from an RLE file, or from a macrocell
/// file if `is_macrocell` is set.
pub(super) fn check(about: &Pattern, is_macrocell: bool) -> Result<()> {
    let Some((rule, universe)) = finite_b0_run(about) else { return Ok(()) };
    let is_literal = about.b0() == B0Mode::Literal;
    if !rule.runs_on_infinite_plane() {
        Err(Error::input(format!(
            "Golly cannot run {rule}, which has B0, so no pattern file would go on there as it does here: save a checkpoint (.lwc) or an array (.npy)"
        )))
    } else if is_literal && (universe.topology() == Topology::Bounded || rule.has_history_states())
    {
        let cause = format!(
            "{rule} runs literally here, and on the {} Golly cannot do the same, so a pattern file would go on differently",
            universe.describe()
        );
        Err(Error::refusal(cause, Hint::RunB0Relative))
    } else if is_macrocell && !golly_has_hashlife_for(rule) {
        Err(Error::input(format!(
            "Golly has no HashLife for {rule}, which has B0, and so could not go on from a macrocell file: save it as .rle or .lwc"
        )))
    } else {
        Ok(())
    }
}

/// The grid, if the file must list its dead cells instead of its live ones.
pub(super) fn grid_to_invert(about: &Pattern) -> Option<Universe> {
    let (rule, universe) = finite_b0_run(about).filter(|_| about.b0() == B0Mode::Literal)?;
    let is_background_alive = rule.full_plane_survives() || about.exact_generation().bit(0);
    is_background_alive.then_some(universe)
}

/// Calls `write` with a copy of `export` whose cells are inverted within the finite grid
/// `universe`.
pub(super) fn write_inverted(
    export: &mut Export<'_>,
    universe: Universe,
    write: impl FnOnce(&mut Export<'_>) -> Written,
) -> Written {
    let offset = export.offset_or_centred();
    let grid = universe.rect().moved(universe.golly_origin().plus(offset).negated());
    if grid.area() > MAX_INVERTED_CELLS {
        let cause = format!(
            "a pattern file would hold the dead cells of the {}, which are too many to list: save a checkpoint (.lwc)",
            universe.describe()
        );
        return Err(Error::too_large(cause).into());
    }
    let mut source = InvertedCells { live: &mut *export.source, grid };
    let (about, offset) = (export.about, Some(offset));
    write(&mut Export { about, source: &mut source, frame: grid, offset, is_multistate: false })
}

/// A source of the cells of `grid` that are dead in `live`.
struct InvertedCells<'a> {
    live: &'a mut dyn Source,
    grid: Rect,
}

impl Source for InvertedCells<'_> {
    fn each_slab(&mut self, visit: &mut dyn FnMut(&Cells) -> Written) -> Written {
        let (grid, mut next_row) = (self.grid, self.grid.y);
        let mut invert_down_to = |bottom: i64, live: &Cells| -> Written {
            let rows = Rect::spanning(grid.columns(), next_row..bottom);
            next_row = bottom;
            if rows.area() == 0 {
                return Ok(());
            }
            rows.slabs(SLAB_CELLS)
                .try_for_each(|slab| visit(&filled(slab).without(&live.cropped(slab))))
        };
        self.live.each_slab(&mut |live| match live.bbox() {
            None => Ok(()),
            Some(bbox) if grid.covers(bbox) => invert_down_to(bbox.bottom(), live),
            Some(_) => Err(Error::input("the pattern reaches outside its grid").into()),
        })?;
        invert_down_to(grid.bottom(), &Cells::default())
    }
}

fn filled(rect: Rect) -> Cells {
    let mut cells = Cells::default();
    for y in rect.rows() {
        cells.push_run(CellRun { start: Point::new(rect.x, y), length: rect.width, state: 1 });
    }
    cells
}
