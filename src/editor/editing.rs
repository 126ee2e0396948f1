//! The edits that can be made to a document: drawing, pasting, moving, clearing, filling and
//! changing the grid.

use super::clip::{Clip, PasteMode, TimeDirection, check_clip_size};
use super::document::{Document, Stamp};
use crate::error::{Error, Result};
use crate::life::{Cells, CensusKind, Point, Rect, Rule, Soup, Turn, Universe};
use crate::simulation::InitialCells;

/// The largest selection that can be filled, since its soup is generated on the CPU.
const MAX_FILL_CELLS: u128 = 1 << 30;
/// The longest straight part of a stroke, in cells. Only zooming during a drag makes a longer one.
const MAX_LINE_CELLS: i64 = 1 << 21;

/// The cells of a straight line, including both ends, that lie `within` a rectangle. Each touches
/// the one before. The work is bounded by the rectangle's side, however long the line is.
pub(crate) fn line(from: Point, to: Point, within: Rect) -> impl Iterator<Item = Point> {
    let Point { x: across, y: down } = to.minus(from);
    let steps = across.abs().max(down.abs());
    let part = move |whole: i64, step: i64| {
        (2 * i128::from(whole) * i128::from(step) + i128::from(steps))
            .div_euclid(2 * i128::from(steps.max(1))) as i64
    };
    // Each step moves one cell along the longer axis.
    let (way, low, high) = if across.abs() >= down.abs() {
        (across, within.x - from.x, within.right() - from.x)
    } else {
        (down, within.y - from.y, within.bottom() - from.y)
    };
    let (first, last) = if way < 0 { (-high, -low) } else { (low, high) };
    (first.max(0)..=last.min(steps))
        .map(move |step| from.plus(Point::new(part(across, step), part(down, step))))
        .filter(move |&cell| within.contains(cell))
}

/// A selection that has just been moved. Moving it again restores the cells that it covered.
pub(super) struct Shifted {
    pub place: Rect,
    clip: Clip,
    covered: Cells,
    /// The document's stamp after the move. The rest is only valid while that is current.
    stamp: Stamp,
}

impl Document {
    /// Draws lines through `points` in `state`. Cells outside the grid are left out.
    pub fn stroke(&mut self, points: &[Point], state: u8) -> Result<()> {
        let mut moves = points.windows(2).map(|pair| pair[1].minus(pair[0]));
        if moves.any(|by| by.x.abs().max(by.y.abs()) > MAX_LINE_CELLS) {
            return Err(Error::input("that line is too long to draw: draw it in shorter parts"));
        }
        let grid = self.universe().rect();
        let joined = points.windows(2).flat_map(|pair| line(pair[0], pair[1], grid));
        let whole = points.first().copied().into_iter().chain(joined);
        let path: Vec<Point> = whole.filter(|&cell| grid.contains(cell)).collect();
        for part in path.chunks(1024) {
            let cells =
                Cells::from_unsorted(part.iter().map(|&cell| (cell, state.max(1))).collect());
            let Some(rect) = cells.bbox() else { continue };
            self.patch(rect, |before| {
                if state > 0 { before.overlaid(&cells) } else { before.without(&cells) }
            })?;
        }
        Ok(())
    }

    /// Copies the selected cells, leaving the grid unchanged.
    pub fn copy_cells(&mut self, selection: Rect) -> Result<Clip> {
        self.check_not_seeking()?;
        if let Some(within) = selection.intersection(self.universe().rect()) {
            let counted =
                self.simulation().census_in(within, CensusKind::Population, Point::default())?;
            check_clip_size(counted.population)?;
        }
        let back = selection.corner().negated();
        let cells = self.simulation().cells_in(selection)?.moved(back);
        Ok(Clip { cells, frame: selection.moved(back), rule: None })
    }

    /// Pastes `clip`, centred on `middle`. Cells outside the grid are left out.
    pub fn paste_clip(&mut self, clip: &Clip, middle: Point, mode: PasteMode) -> Result<()> {
        let place = clip.around(middle).checked()?;
        let Some(within) = place.intersection(self.universe().rect()) else { return Ok(()) };
        let rule = self.rule();
        self.mark();
        self.patch(within, |under| {
            mode.combine(under, &clip.cells.moved(place.corner()).cropped(within), rule)
        })
    }

    /// Replaces `selection` with `left`, and adds `clip` at `place`. Returns the cells that were
    /// there before.
    fn exchange(
        &mut self,
        selection: Rect,
        left: Cells,
        clip: &Clip,
        place: Rect,
    ) -> Result<Cells> {
        if !self.universe().rect().covers(place.checked()?) {
            let (Rect { width, height, .. }, grid) = (place, self.universe().describe());
            return Err(Error::input(format!(
                "{width}x{height} cells do not fit there in the {grid}"
            )));
        }
        self.mark();
        self.patch(selection, |_| left)?;
        let (mut covered, rule) = (Cells::default(), self.rule());
        self.patch(place, |under| {
            covered = under.clone();
            under.with_added(&clip.cells.moved(place.corner()), rule)
        })?;
        Ok(covered)
    }

    /// Rotates or flips a selection about its middle, and returns its new rectangle.
    pub fn turn(&mut self, selection: Rect, turn: Turn) -> Result<Rect> {
        let turned = self.copy_cells(selection)?.turned(turn);
        let place = turned.around(selection.middle());
        self.exchange(selection, Cells::default(), &turned, place).map(|_| place)
    }

    /// Moves a selection in time by one generation, in isolation, and returns its new rectangle.
    pub(super) fn move_in_time(
        &mut self,
        selection: Rect,
        direction: TimeDirection,
    ) -> Result<Rect> {
        let (next, place) = self.copy_cells(selection)?.moved_in_time(direction, self.rule())?;
        let place = place.moved(selection.corner());
        self.exchange(selection, Cells::default(), &next, place).map(|_| place)
    }

    /// Splits the selection into the cells that move with it, and those that its `last` move
    /// covered.
    pub(super) fn pick_up(
        &mut self,
        selection: Rect,
        last: Option<&Shifted>,
    ) -> Result<(Clip, Cells)> {
        match last.filter(|last| last.place == selection && last.stamp == self.stamp()) {
            Some(last) => Ok((last.clip.clone(), last.covered.clone())),
            None => Ok((self.copy_cells(selection)?, Cells::default())),
        }
    }

    pub(super) fn shift(
        &mut self,
        selection: Rect,
        by: Point,
        last: Option<&Shifted>,
    ) -> Result<Shifted> {
        let ((clip, left), place) = (self.pick_up(selection, last)?, selection.moved(by));
        let covered = self.exchange(selection, left, &clip, place)?;
        Ok(Shifted { place, clip, covered, stamp: self.stamp() })
    }

    /// Clears the selection, or without one the whole grid.
    pub fn clear(&mut self, selection: Option<Rect>) -> Result<()> {
        self.mark();
        // A patch stores the cells that it removes, and a quadtree may have too many. So a
        // selection that covers the whole tree clears the grid instead.
        let mut everything = self.universe().rect();
        if self.simulation().capabilities().compresses_cells {
            let extent = self.simulation().extent()?;
            everything = extent.and_then(|extent| extent.rect()).unwrap_or(everything);
        }
        match selection.filter(|rect| !rect.covers(everything)) {
            Some(rect) => match self.simulation().snapshot_without(rect)? {
                Some(rest) => self.begin(rest, self.rule(), self.universe()),
                None => self.patch(rect, |_| Cells::default()),
            },
            None => self.begin(InitialCells::list(Cells::default()), self.rule(), self.universe()),
        }
    }

    pub fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        if rect == self.universe().rect() {
            return self.begin(InitialCells::Soup { soup, rect }, self.rule(), self.universe());
        }
        if rect.area() > MAX_FILL_CELLS {
            return Err(Error::too_large(format!(
                "{}x{} cells are too many to fill: select fewer",
                rect.width, rect.height
            )));
        }
        self.mark();
        self.patch(rect, |_| soup.cells(rect))
    }

    /// Changes the rule and the grid. Cells keep their Golly coordinates if they fit, and are
    /// otherwise centred. If they still do not fit, they are cut off with `crops`, and are an error
    /// without.
    pub fn change_rule_and_grid(
        &mut self,
        rule: Rule,
        universe: Universe,
        crops: bool,
    ) -> Result<()> {
        self.check_not_seeking()?;
        let new_state = self.rule().states_under(rule);
        let suits_every_state = new_state.is_some() || rule.states() >= self.rule().states();
        let is_compressed = self.simulation().capabilities().compresses_cells;
        if universe == self.universe() && suits_every_state && is_compressed {
            let mut seed = self.simulation().snapshot()?;
            if let (InitialCells::Tree { tree, .. }, Some(new_state)) = (&mut seed, new_state) {
                *tree = tree.view().with_states(new_state)?.into();
            }
            return self.begin(seed, rule, universe);
        }
        let mut cells = self.simulation().cells()?;
        if let Some(new_state) = new_state {
            cells = cells.with_states(new_state);
        } else if u16::from(cells.highest_state()) >= rule.states() {
            let kept = cells.iter().filter(|&(_, state)| u16::from(state) < rule.states());
            cells = Cells::from_unsorted(kept.collect());
        }
        if let Some(bbox) = cells.bbox().filter(|_| universe != self.universe()) {
            let in_place = universe.golly_origin().minus(self.universe().golly_origin());
            let centred = universe.golly_origin().minus(bbox.middle());
            let fitting =
                [in_place, centred].into_iter().find(|&by| universe.rect().covers(bbox.moved(by)));
            let Some(by) = fitting.or(crops.then_some(centred)) else {
                let (Rect { width, height, .. }, grid) = (bbox, universe.describe());
                let why =
                    format!("the pattern is {width}x{height}, which does not fit in the {grid}");
                return Err(Error::input(why));
            };
            cells = cells.moved(by).cropped(universe.rect());
        }
        self.begin(InitialCells::list(cells), rule, universe)
    }
}
