//! The reference engine's universe when it is infinite in one direction or both. Space is divided
//! into square *chunks*, and each that holds a live cell is a small [`Grid`].

use std::collections::{HashMap, HashSet};

use super::byte_grid::{ByteGrid, read_row, write_grid};
use super::patch::Patch;
use super::rules::step;
use crate::error::{Error, Result};
use crate::life::{CellDraws, Cells, Grid, Point, Rect, Rule, Universe};
use crate::platform::memory;

pub(super) struct Plane {
    universe: Universe,
    /// The most bytes that the chunks may take.
    budget: u64,
    /// The side of a chunk, which is a power of two.
    side: u64,
    /// The chunks, by their top-left cells.
    chunks: HashMap<Point, Grid>,
}

/// The bounding box of a chunk's live cells.
fn live_box(corner: Point, chunk: &Grid) -> Option<Rect> {
    let rows = (0..chunk.rows()).filter_map(|row| {
        let states = chunk.current_row(row);
        let first = states.iter().position(|&state| state != 0)?;
        let last = states.iter().rposition(|&state| state != 0)?;
        Some(Rect::new(first as i64, row as i64, (last + 1 - first) as u64, 1))
    });
    Some(rows.reduce(Rect::union)?.moved(corner))
}

impl Plane {
    pub fn new(universe: Universe, range: u32, budget: u64) -> Self {
        Self {
            universe,
            budget,
            side: range.next_power_of_two().max(32).into(),
            chunks: HashMap::new(),
        }
    }

    /// The memory for one chunk: two buffers and some bookkeeping, in both this generation and the
    /// next.
    fn chunk_bytes(&self) -> u64 {
        2 * (2 * self.side * self.side + 200)
    }

    fn new_chunk(&self) -> Result<Grid> {
        Grid::new(self.side as usize, self.side as usize)
    }

    fn chunk_rect(&self, corner: Point) -> Rect {
        Rect::new(corner.x, corner.y, self.side, self.side)
    }

    /// The corners of the chunks, existing or not, that cover the part of `rect` within the
    /// universe.
    fn chunks_under(&self, rect: Rect) -> impl Iterator<Item = Point> + use<> {
        let side = self.side;
        let parts = rect
            .intersection(self.universe.rect())
            .into_iter()
            .flat_map(move |rect| rect.cut(side, side));
        parts.map(move |part| Point::new(part.x & -(side as i64), part.y & -(side as i64)))
    }

    /// The offsets at which the universe's cells appear: in place, and for a tube also one lap to
    /// each side.
    fn copies(&self) -> Vec<Point> {
        match self.universe.channel {
            Some(tube) if tube.wraps => {
                [-1, 0, 1].map(|laps| tube.across(laps * i64::from(tube.breadth))).into()
            }
            _ => vec![Point::default()],
        }
    }

    /// Copies `core` and all the cells within `range` of it.
    fn patch(&self, core: Rect, range: u32) -> Patch {
        let mut patch = Patch::new(core, range);
        for by in self.copies() {
            for corner in self.chunks_under(patch.rect.moved(by.negated())) {
                let part = self.chunk_rect(corner).intersection(self.universe.rect());
                if let Some((chunk, part)) = self.chunks.get(&corner).zip(part) {
                    patch.copy(chunk, corner.plus(by), part.moved(by));
                }
            }
        }
        patch
    }

    /// Fails if there is no memory for this many chunks in all.
    fn check_memory(&self, chunks: usize) -> Result<()> {
        if chunks as u64 * self.chunk_bytes() > self.budget {
            return Err(Error::over_budget(self.budget));
        }
        memory::check_address_space(
            chunks.saturating_sub(self.chunks.len()) as u64 * self.chunk_bytes(),
        )
    }

    /// The corner of each existing chunk that `rect` touches, with the part of `rect` in that
    /// chunk.
    fn parts(&self, rect: Rect) -> Vec<(Point, Rect)> {
        let part = |corner: Point| Some((corner, self.chunk_rect(corner).intersection(rect)?));
        if rect.area() <= u128::from(self.side * self.side) {
            return self
                .chunks_under(rect)
                .filter(|corner| self.chunks.contains_key(corner))
                .filter_map(part)
                .collect();
        }
        self.chunks.keys().copied().filter_map(part).collect()
    }
}

impl ByteGrid for Plane {
    fn bytes(&self) -> u64 {
        self.chunks.len() as u64 * self.chunk_bytes()
    }

    fn generation(&mut self, rule: Rule, mut draws: Option<CellDraws>) -> Result<u128> {
        // Only chunks within range of a live cell can hold one in the next generation.
        let mut reached = HashSet::new();
        for live in self.chunks.iter().filter_map(|(&corner, chunk)| live_box(corner, chunk)) {
            for by in self.copies() {
                reached.extend(self.chunks_under(live.grown(rule.range().into()).moved(by)));
            }
        }
        self.check_memory(reached.len())?;

        let mut next = HashMap::new();
        for &corner in &reached {
            let Some(core) = self.chunk_rect(corner).intersection(self.universe.rect()) else {
                continue;
            };
            let mut chunk = self.new_chunk()?;
            let before = self.chunks.get(&corner);
            step(rule, &self.patch(core, rule.range()), |cell, mut state| {
                let (row, column) = ((cell.y - corner.y) as usize, (cell.x - corner.x) as usize);
                if let Some(draws) = &mut draws {
                    let now = before.map_or(0, |before| before.get_current(row, column));
                    state = draws.next_state(cell, now, state);
                }
                chunk.set_next(row, column, state);
            });
            chunk.flip();
            if live_box(corner, &chunk).is_some() {
                next.insert(corner, chunk);
            }
        }
        self.chunks = next;
        Ok(reached.len() as u128 * u128::from(self.side * self.side))
    }

    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()> {
        let mut new = HashSet::new();
        for corner in cells.extents(offset).flat_map(|extent| self.chunks_under(extent)) {
            if !self.chunks.contains_key(&corner) {
                new.insert(corner);
            }
            if new.len() as u64 * self.chunk_bytes() > self.budget {
                break;
            }
        }
        self.check_memory(self.chunks.len() + new.len())?;
        for corner in new {
            self.chunks.insert(corner, self.new_chunk()?);
        }
        Ok(())
    }

    fn write(&mut self, rect: Rect, cells: &Cells) {
        for (&corner, chunk) in &mut self.chunks {
            if let Some(part) =
                Rect::new(corner.x, corner.y, self.side, self.side).intersection(rect)
            {
                write_grid(chunk, corner, part, cells);
            }
        }
    }

    fn clear(&mut self) {
        self.chunks.clear();
    }

    fn read(&self, rect: Rect) -> Cells {
        let mut parts = self.parts(rect);
        parts.sort_by_key(|(corner, _)| corner.reading_order());
        let mut cells = Cells::default();
        // `Cells` must be built in reading order, so chunks that lie side by side take turns.
        for chunk_row in parts.chunk_by(|a, b| a.0.y == b.0.y) {
            for y in chunk_row[0].1.rows() {
                for &(corner, part) in chunk_row {
                    read_row(&self.chunks[&corner], corner, part, y, &mut cells);
                }
            }
        }
        cells
    }

    fn occupied(&self, rect: Rect) -> Vec<Rect> {
        self.parts(rect).into_iter().map(|(_, part)| part).collect()
    }
}
