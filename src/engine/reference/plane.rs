//! The infinite plane, as a small [`Grid`] for each square that holds a live cell.

use std::collections::{HashMap, HashSet};

use super::bytes::{Bytes, read_row, step, write_grid};
use crate::error::{Error, Result};
use crate::life::{Cells, Grid, Point, Rect, Rule};
use crate::numbers;
use crate::platform::memory;
use crate::remedy::Remedy;

const CHUNK: i64 = 32;
/// Two buffers, the grid's own fields and the map's, for this generation and the next.
const CHUNK_BYTES: u64 = 2 * (2 * (CHUNK * CHUNK) as u64 + 200);

pub(super) struct Plane {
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
    pub fn new(rule: Rule, budget: u64) -> Self {
        Self { rule, budget, chunks: HashMap::new() }
    }

    fn make_room(&self, chunks: usize) -> Result<()> {
        if chunks as u64 * CHUNK_BYTES > self.budget {
            return Err(Error::OutOfMemory(format!(
                "the pattern needs more than the {} that it may use on the reference engine, which is the hungriest: {}",
                numbers::bytes(self.budget),
                Remedy::UseCpu
            )));
        }
        memory::check_address_space(chunks.saturating_sub(self.chunks.len()) as u64 * CHUNK_BYTES)
    }

    /// The corner of each chunk that `rect` touches, and the part of `rect` in it.
    fn parts(&self, rect: Rect) -> Vec<(Point, Rect)> {
        let part = |corner: Point| Some((corner, chunk_rect(corner).intersection(rect)?));
        if rect.area() <= (CHUNK * CHUNK) as u128 {
            return chunks_under(rect)
                .filter(|corner| self.chunks.contains_key(corner))
                .filter_map(part)
                .collect();
        }
        self.chunks.keys().copied().filter_map(part).collect()
    }
}

impl Bytes for Plane {
    fn bytes(&self) -> u64 {
        self.chunks.len() as u64 * CHUNK_BYTES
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

    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()> {
        let mut new = HashSet::new();
        for corner in cells.extents(offset).flat_map(chunks_under) {
            new.extend((!self.chunks.contains_key(&corner)).then_some(corner));
            if new.len() as u64 * CHUNK_BYTES > self.budget {
                break;
            }
        }
        self.make_room(self.chunks.len() + new.len())?;
        for corner in new {
            self.chunks.insert(corner, Grid::new(CHUNK as usize, CHUNK as usize)?);
        }
        Ok(())
    }

    fn write(&mut self, rect: Rect, cells: &Cells) {
        for (&corner, chunk) in &mut self.chunks {
            if let Some(part) = chunk_rect(corner).intersection(rect) {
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
        for level in parts.chunk_by(|a, b| a.0.y == b.0.y) {
            for y in level[0].1.rows() {
                for &(corner, part) in level {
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
