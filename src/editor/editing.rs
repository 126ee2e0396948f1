//! Edits: strokes, selections, pasted pieces and whole new grids. None of it needs a window.

use super::document::Document;
use crate::error::{Error, Result};
use crate::life::{Cells, Pattern, Point, Rect, Rule, Soup, Tally, Turn, Universe};
use crate::numbers::grouped;
use crate::simulation::Seed;

/// The most live cells that are turned or copied, which is done one by one.
const MOST_HANDLED: u64 = 20_000_000;
/// The most cells that are filled on the host.
const MOST_FILLED: u128 = 1 << 30;

/// Cells in a frame whose corner is (0, 0), lifted off the grid.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Clip {
    pub cells: Cells,
    pub frame: Rect,
}

impl Clip {
    pub fn of(pattern: Pattern) -> Result<Self> {
        check_handleable(pattern.cells.population())?;
        let Pattern { cells, width, height, .. } = pattern.cells.into();
        match cells.is_empty() {
            true => Err(Error::input("there is nothing to paste: that pattern has no live cells")),
            false => Ok(Self { cells, frame: Rect::new(0, 0, width, height) }),
        }
    }

    pub fn turned(&self, turn: Turn) -> Self {
        Self { cells: turn.of_cells(&self.cells, self.frame), frame: turn.of_frame(self.frame) }
    }

    /// Where it lies when its middle is at `cell`.
    pub fn around(&self, cell: Point) -> Rect {
        self.frame.moved(cell.minus(self.frame.middle()))
    }
}

pub(super) fn check_handleable(population: u64) -> Result<()> {
    match population {
        ..=MOST_HANDLED => Ok(()),
        count => Err(Error::TooLarge(format!(
            "{} live cells are too many to copy, paste, turn or identify; the most is {}. Save and open a file instead",
            grouped(count),
            grouped(MOST_HANDLED)
        ))),
    }
}

/// The cells of a straight line, each touching the one before, with both ends.
fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let Point { x: across, y: down } = to.minus(from);
    let steps = across.abs().max(down.abs());
    let part = move |whole: i64, step: i64| {
        (2 * i128::from(whole) * i128::from(step) + i128::from(steps))
            .div_euclid(2 * i128::from(steps.max(1))) as i64
    };
    (0..=steps).map(move |step| from.plus(Point::new(part(across, step), part(down, step))))
}

impl Document {
    /// Draws or erases along the lines that join `points`. What lies off the grid is left out.
    pub fn stroke(&mut self, points: &[Point], is_live: bool) -> Result<()> {
        let grid = self.universe().rect();
        let joined = points.windows(2).flat_map(|pair| line(pair[0], pair[1]));
        let path: Vec<Point> = points
            .iter()
            .copied()
            .take(1)
            .chain(joined)
            .filter(|&cell| grid.contains(cell))
            .collect();
        for part in path.chunks(1024) {
            let cells = Cells::from_unsorted(part.iter().map(|&cell| (cell, 1)).collect());
            let Some(rect) = cells.bbox() else { continue };
            self.patch(rect, |before| {
                if is_live { before.overlaid(&cells) } else { before.without(&cells) }
            })?;
        }
        Ok(())
    }

    pub fn lift(&mut self, selection: Rect) -> Result<Clip> {
        self.check_present()?;
        if let Some(within) = selection.intersection(self.universe().rect()) {
            let counted =
                self.simulation().census_in(within, Tally::Population, Point::default())?;
            check_handleable(counted.population)?;
        }
        let cells = self.simulation().cells_in(selection)?;
        Ok(Clip {
            cells: cells.moved(selection.corner().negated()),
            frame: selection.moved(selection.corner().negated()),
        })
    }

    fn check_room(&self, place: Rect) -> Result<()> {
        match self.universe().rect().covers(place.checked()?) {
            true => Ok(()),
            false => Err(Error::input(format!(
                "{}x{} cells do not fit there in the {}",
                place.width,
                place.height,
                self.universe().describe()
            ))),
        }
    }

    /// Adds a clip's cells to those that are there.
    pub fn stamp_clip(&mut self, clip: &Clip, middle: Point) -> Result<()> {
        let place = clip.around(middle);
        self.check_room(place)?;
        self.mark();
        self.patch(place, |before| before.overlaid(&clip.cells.moved(place.corner())))
    }

    /// Turns a selection about its middle, and gives where it then lies.
    pub fn turn(&mut self, selection: Rect, turn: Turn) -> Result<Rect> {
        let turned = self.lift(selection)?.turned(turn);
        let place = turned.around(selection.middle());
        self.check_room(place)?;
        self.clear(Some(selection))?;
        self.patch(place, |before| before.overlaid(&turned.cells.moved(place.corner())))?;
        Ok(place)
    }

    /// With no selection, everything.
    pub fn clear(&mut self, selection: Option<Rect>) -> Result<()> {
        self.mark();
        // A patch lists the cells that it takes away, and a tree may have too many for that.
        let everything = match self.simulation().is_a_tree() {
            true => self.simulation().extent()?.and_then(|extent| extent.rect()),
            false => None,
        };
        let everything = everything.unwrap_or(self.universe().rect());
        match selection.filter(|rect| !rect.covers(everything)) {
            Some(rect) => match self.simulation().without_a_vast_part(rect)? {
                Some(rest) => self.begin(rest, self.rule(), self.universe()),
                None => self.patch(rect, |_| Cells::default()),
            },
            None => self.begin(Seed::cells(Cells::default()), self.rule(), self.universe()),
        }
    }

    pub fn fill(&mut self, rect: Rect, soup: Soup) -> Result<()> {
        if rect == self.universe().rect() {
            return self.begin(Seed::Soup { soup, rect }, self.rule(), self.universe());
        }
        if rect.area() > MOST_FILLED {
            return Err(Error::TooLarge(format!(
                "{}x{} cells are too many to fill: select fewer",
                rect.width, rect.height
            )));
        }
        self.mark();
        self.patch(rect, |_| soup.cells(rect))
    }

    /// Keeps the cells about the middle. Unless `crops`, cells that do not fit are an error.
    pub fn change_rule_and_grid(
        &mut self,
        rule: Rule,
        universe: Universe,
        crops: bool,
    ) -> Result<()> {
        self.check_present()?;
        let has_every_state = rule.states() >= self.rule().states();
        if universe == self.universe() && has_every_state && self.simulation().is_a_tree() {
            let seed = self.simulation().snapshot()?;
            return self.begin(seed, rule, universe);
        }
        let mut cells = self.simulation().cells()?;
        if u16::from(cells.highest_state()) >= rule.states() && self.rule().is_marked() {
            // A marked cell is still a live one.
            cells = cells.odd_states();
        } else if u16::from(cells.highest_state()) >= rule.states() {
            cells = Cells::from_unsorted(
                cells.iter().filter(|&(_, state)| u16::from(state) < rule.states()).collect(),
            );
        }
        if let Some(bbox) = cells.bbox().filter(|_| universe != self.universe()) {
            let in_place = universe.golly_origin().minus(self.universe().golly_origin());
            let centred = universe.golly_origin().minus(bbox.middle());
            let fitting =
                [in_place, centred].into_iter().find(|&by| universe.rect().covers(bbox.moved(by)));
            let by = fitting.or(crops.then_some(centred)).ok_or_else(|| {
                Error::input(format!(
                    "the pattern is {}x{}, which does not fit in the {}",
                    bbox.width,
                    bbox.height,
                    universe.describe()
                ))
            })?;
            cells = cells.moved(by).cropped(universe.rect());
        }
        self.begin(Seed::cells(cells), rule, universe)
    }
}
