//! The reference engine: one byte a cell, one generation at a time, and nothing clever.
//!
//! It shares no stepping code with the other engines, because it is what they are checked against.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use super::{Engine, Work};
use crate::error::{Error, Result};
use crate::life::{Cells, Census, FiniteGrid, Grid, Point, Rect, Rule, Segment, Tally, Universe};
use crate::numbers;
use crate::remedy::Remedy;

/// A reference engine for this universe, whose cells may take `budget` bytes.
pub(crate) fn new(universe: Universe, rule: Rule, budget: u64) -> Result<Box<dyn Engine>> {
    Ok(match universe.finite {
        Some(shape) => {
            let grid = Grid::new(shape.size.height as usize, shape.size.width as usize)?;
            Box::new(Finite { shape, rule, grid })
        }
        None => Box::new(Plane { rule, budget, chunks: HashMap::new() }),
    })
}

/// Sets the next generation of `grid`. `beyond(x, y)` is the state of a cell just outside it.
fn step(grid: &mut Grid, rule: &Rule, beyond: impl Fn(&Grid, Point) -> u8) {
    let (rows, cols) = (grid.rows() as i64, grid.cols() as i64);
    let (table, states) = (rule.table(), rule.states());
    // Which cells of a row are live, with one more at each end. Only state 1 counts as live.
    let live_row = |grid: &Grid, y: i64| -> Vec<bool> {
        let outside = |x| beyond(grid, Point::new(x, y)) == 1;
        if (0..rows).contains(&y) {
            let inside = grid.current_row(y as usize).iter().map(|&state| state == 1);
            [outside(-1)].into_iter().chain(inside).chain([outside(cols)]).collect()
        } else {
            (-1..=cols).map(outside).collect()
        }
    };

    let (mut above, mut level) = (live_row(grid, -1), live_row(grid, 0));
    for row in 0..grid.rows() {
        let below = live_row(grid, row as i64 + 1);
        let column =
            |x: usize| u16::from(above[x]) << 6 | u16::from(level[x]) << 3 | u16::from(below[x]);
        let mut block = column(0) << 1 | column(1);
        for col in 0..grid.cols() {
            // The 3×3 block slides one cell to the right.
            block = block << 1 & 0o666 | column(col + 2);
            let state = grid.get_current(row, col);
            // Under a Generations rule a cell that fails to survive ages until it is dead.
            let aged = if state == 0 || u16::from(state) + 1 == states { 0 } else { state + 1 };
            let lives = (state <= 1) & table.lives(block);
            grid.set_next(row, col, std::hint::select_unpredictable(lives, 1, aged));
        }
        (above, level) = (level, below);
    }
}

/// Calls `generation`, which gives the number of cells it updated, until time or `limit` is up.
fn advance_by_ones(
    limit: u64,
    slice: Duration,
    mut generation: impl FnMut() -> Result<u128>,
) -> Result<Work> {
    let started = Instant::now();
    let mut progress = Work::default();
    while progress.generations == 0 || (progress.generations < limit && progress.busy < slice) {
        match generation() {
            Ok(updates) => progress.updates += updates,
            Err(error) if progress.generations == 0 => return Err(error),
            // The generations that were finished must be counted. The next call meets the error.
            Err(_) => break,
        }
        progress.generations += 1;
        progress.busy = started.elapsed();
    }
    Ok(progress)
}

/// Replaces `rect` of a grid whose top-left cell is at `corner`.
fn write_grid(grid: &mut Grid, corner: Point, rect: Rect, cells: &Cells) {
    for y in rect.rows() {
        grid.current_row_mut((y - corner.y) as usize)[(rect.x - corner.x) as usize..]
            [..rect.width as usize]
            .fill(0);
    }
    for Segment { start, length, state } in cells.cropped(rect).segments() {
        let at = start.minus(corner);
        grid.current_row_mut(at.y as usize)[at.x as usize..][..length as usize].fill(state);
    }
}

/// Adds row `y` of `rect`, from a grid whose top-left cell is at `corner`.
fn read_row(grid: &Grid, corner: Point, rect: Rect, y: i64, cells: &mut Cells) {
    let states = &grid.current_row((y - corner.y) as usize)[(rect.x - corner.x) as usize..];
    cells.push_states(Point::new(rect.x, y), &states[..rect.width as usize]);
}

struct Finite {
    shape: FiniteGrid,
    rule: Rule,
    grid: Grid,
}

impl Engine for Finite {
    fn advance(&mut self, limit: u64, slice: Duration) -> Result<Work> {
        advance_by_ones(limit, slice, || {
            step(&mut self.grid, &self.rule, |grid, cell| {
                self.shape
                    .resolve(cell)
                    .map_or(0, |seen| grid.get_current(seen.y as usize, seen.x as usize))
            });
            self.grid.flip();
            Ok(self.shape.size.area().into())
        })
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        write_grid(&mut self.grid, Point::default(), rect, cells);
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut cells = Cells::default();
        rect.rows().for_each(|y| read_row(&self.grid, Point::default(), rect, y, &mut cells));
        Ok(cells)
    }

    fn occupied(&self) -> Vec<Rect> {
        vec![self.shape.size.rect()]
    }
}

const CHUNK: i64 = 32;

/// The infinite plane, as a small [`Grid`] for each square that holds a live cell.
struct Plane {
    rule: Rule,
    budget: u64,
    /// By top-left cell.
    chunks: HashMap<Point, Grid>,
}

fn chunk_rect(corner: Point) -> Rect {
    Rect::new(corner.x, corner.y, CHUNK as u64, CHUNK as u64)
}

/// The corners of the chunks that `rect` touches.
fn chunks_under(rect: Rect) -> impl Iterator<Item = Point> {
    let starts = |range: std::ops::Range<i64>| {
        (range.start - range.start.rem_euclid(CHUNK)..range.end).step_by(CHUNK as usize)
    };
    starts(rect.rows()).flat_map(move |y| starts(rect.columns()).map(move |x| Point::new(x, y)))
}

/// The box around a chunk's live cells.
fn live_box(corner: Point, chunk: &Grid) -> Option<Rect> {
    let rows = (0..chunk.rows()).filter_map(|row| {
        let states = chunk.current_row(row);
        let (first, last) = (
            states.iter().position(|&state| state != 0)?,
            states.iter().rposition(|&state| state != 0)?,
        );
        Some(Rect::new(first as i64, row as i64, (last + 1 - first) as u64, 1))
    });
    Some(rows.reduce(Rect::union)?.moved(corner))
}

impl Plane {
    fn make_room(&self, chunks: usize) -> Result<()> {
        // Two buffers, the grid's own fields and the map's, for this generation and the next.
        let needed = chunks as u64 * 2 * (2 * (CHUNK * CHUNK) as u64 + 200);
        if needed > self.budget {
            return Err(Error::OutOfMemory(format!(
                "the pattern needs more than the {} that it may use on the reference engine, which is the hungriest: {}",
                numbers::bytes(self.budget),
                Remedy::UseCpu
            )));
        }
        Ok(())
    }

    fn generation(&mut self) -> Result<u128> {
        let boxes = self.chunks.iter().filter_map(|(&corner, chunk)| live_box(corner, chunk));
        let reached: HashSet<Point> = boxes.flat_map(|live| chunks_under(live.grown(1))).collect();
        self.make_room(reached.len())?;

        let empty = Grid::new(CHUNK as usize, CHUNK as usize)?;
        let mut next = HashMap::new();
        for &corner in &reached {
            let around: Vec<&Grid> = chunks_under(chunk_rect(corner).grown(1))
                .map(|corner| self.chunks.get(&corner).unwrap_or(&empty))
                .collect();
            let mut chunk = around[4].clone();
            step(&mut chunk, &self.rule, |_, Point { x, y }| {
                let neighbour =
                    around[(4 + 3 * y.div_euclid(CHUNK) + x.div_euclid(CHUNK)) as usize];
                neighbour.get_current(y.rem_euclid(CHUNK) as usize, x.rem_euclid(CHUNK) as usize)
            });
            chunk.flip();
            if live_box(corner, &chunk).is_some() {
                next.insert(corner, chunk);
            }
        }
        self.chunks = next;
        Ok(reached.len() as u128 * (CHUNK * CHUNK) as u128)
    }
}

impl Engine for Plane {
    fn advance(&mut self, limit: u64, slice: Duration) -> Result<Work> {
        advance_by_ones(limit, slice, || self.generation())
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        let extents = cells.spans(rect.rows()).map(|span| cells.extent(span));
        let new: HashSet<Point> = extents
            .flat_map(chunks_under)
            .filter(|corner| !self.chunks.contains_key(corner))
            .collect();
        self.make_room(self.chunks.len() + new.len())?;
        for corner in new {
            self.chunks.insert(corner, Grid::new(CHUNK as usize, CHUNK as usize)?);
        }
        for (&corner, chunk) in &mut self.chunks {
            if let Some(part) = chunk_rect(corner).intersection(rect) {
                write_grid(chunk, corner, part, cells);
            }
        }
        Ok(())
    }

    fn read(&mut self, rect: Rect) -> Result<Cells> {
        let mut parts: Vec<(Point, Rect)> = self
            .chunks
            .keys()
            .filter_map(|&corner| Some((corner, chunk_rect(corner).intersection(rect)?)))
            .collect();
        parts.sort_by_key(|(corner, _)| corner.reading_order());
        let mut cells = Cells::default();
        for level in parts.chunk_by(|a, b| a.0.y == b.0.y) {
            for y in level[0].1.rows() {
                for &(corner, part) in level {
                    read_row(&self.chunks[&corner], corner, part, y, &mut cells);
                }
            }
        }
        Ok(cells)
    }

    fn occupied(&self) -> Vec<Rect> {
        self.chunks.keys().copied().map(chunk_rect).collect()
    }

    fn clear(&mut self) -> Result<()> {
        self.chunks.clear();
        Ok(())
    }

    fn census(&mut self, rect: Rect, _tally: Tally, top: i64) -> Result<Census> {
        Ok(self.read(rect)?.moved(Point::new(0, top)).census())
    }
}
