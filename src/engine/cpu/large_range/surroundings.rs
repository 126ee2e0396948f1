//! Reads the cells of a tile and its neighbours as one rectangle.

use super::table::CELLS;
use super::tile::TileBuffer;
use crate::engine::cpu::plane_packing::insert_plane;
use crate::engine::tiles::{Shape, Task};
use crate::life::{BRICK, Point, Rect, brick_mask, occupied_bits};

/// The cells that one tile has within range of the rows being computed.
#[derive(Clone, Copy)]
struct Part<'a> {
    words: &'a [u32],
    /// The tile's corner, and a box around the cells, both relative to the tile being computed.
    corner: Point,
    cells: Rect,
}

/// The cells within range of the rows being computed. Coordinates are relative to those rows' tile.
pub(super) struct Surroundings<'a> {
    shape: &'a Shape,
    parts: Vec<Part<'a>>,
}

impl<'a> Surroundings<'a> {
    /// The cells within `rect`, which is relative to the task's tile, in that tile and around it.
    pub fn new(shape: &'a Shape, rect: Rect, task: &Task, tiles: &'a [TileBuffer]) -> Self {
        let lefts = [-i64::from(task.west_width), 0, task.width.into()];
        let tops = [-i64::from(task.north_height), 0, task.height.into()];
        let mut parts = Vec::with_capacity(4);
        for (slots, top) in task.around.iter().zip(tops) {
            for (slot, left) in slots.iter().zip(lefts) {
                let Some(slot) = slot else { continue };
                let (tile, corner) = (&tiles[slot.0 as usize], Point::new(left, top));
                if let Some(cells) = tile.bounds(shape, rect.moved(corner.negated())) {
                    parts.push(Part { words: &tile.words, corner, cells: cells.moved(corner) });
                }
            }
        }
        Self { shape, parts }
    }

    /// A box around the cells whose state is not 0, or `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        self.parts.iter().map(|part| part.cells).reduce(Rect::union)
    }

    /// A bit for each cell of `rect` that is in state 1, row after row. The width must be a whole
    /// number of bricks.
    pub fn live_cells<'b>(&self, rect: Rect, bits: &'b mut Vec<u32>) -> &'b [u32] {
        // A constant number of bit planes makes the usual case much simpler.
        match self.shape.bit_planes {
            1 => self.gather(1, rect, None, bits),
            planes => self.gather(planes, rect, None, bits),
        }
    }

    /// Copies a bit for each cell of `rect` into `bits`, row after row. The bit is that of `plane`,
    /// or for `None`, whether the cell is in state 1. The width must be a whole number of bricks.
    #[inline(always)]
    fn gather<'b>(
        &self,
        planes: usize,
        rect: Rect,
        plane: Option<usize>,
        bits: &'b mut Vec<u32>,
    ) -> &'b [u32] {
        let length = self.shape.row_words();
        let row_words = rect.width as usize / CELLS;
        // A brick straddles two words, so there is one to spare at either end.
        bits.clear();
        bits.resize(row_words * rect.height as usize + 2, 0);
        let bits = &mut bits[..];
        for &Part { words, corner, cells } in &self.parts {
            let Some(cells) = cells.intersection(rect) else { continue };
            let own = cells.moved(corner.negated());
            for column in own.bricks() {
                let mask = brick_mask(column, &own.columns());
                let position = (column * BRICK + corner.x - rect.x + BRICK) as usize;
                let mut from = own.y as usize * length + column as usize * planes;
                let mut to = (cells.y - rect.y) as usize * row_words + position / CELLS;
                for _ in 0..own.height {
                    let mut brick = words[from + plane.unwrap_or(0)] & mask;
                    if planes > 1 && plane.is_none() {
                        brick &= !occupied_bits(&words[from + 1..from + planes]);
                    }
                    let moved = u64::from(brick) << (position % CELLS);
                    bits[to + 1] |= (moved >> CELLS) as u32;
                    bits[to] |= moved as u32;
                    (from, to) = (from + length, to + row_words);
                }
            }
        }
        &bits[1..]
    }

    /// The state of each cell of `rect`, row after row. The width must be a whole number of bricks.
    pub fn states<'b>(
        &self,
        rect: Rect,
        bits: &mut Vec<u32>,
        states: &'b mut Vec<[u8; CELLS]>,
    ) -> &'b [u8] {
        states.clear();
        states.resize(rect.area() as usize / CELLS, [0; CELLS]);
        for plane in 0..self.shape.bit_planes {
            let bits = self.gather(self.shape.bit_planes, rect, Some(plane), bits);
            for (brick, &bits) in states.iter_mut().zip(bits) {
                insert_plane(brick, bits, plane);
            }
        }
        states.as_flattened()
    }
}
