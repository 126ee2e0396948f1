//! Finds the ships that have left a soup for good.
//!
//! Look along the diagonals toward one corner. A glider advances two diagonals in four generations,
//! and so does an orthogonal c/2 ship. Under the rules that [`super::ships_can_escape`] accepts,
//! nothing is faster. So the outermost cells have escaped if both of these hold:
//!
//! - A gap of [`ESCAPE_GAP`] empty diagonals separates them from the rest. A [`Projection`] finds
//!   it.
//! - They are an exact copy of what was there four generations ago, moved two diagonals outward.
//!   [`HalfPlane::moves_as_one`] checks that.

use super::ESCAPE_GAP;
use super::board::{BOARD_ROWS, Board, STRIP_MASK, STRIP_WIDTH, STRIPS, Tile, tile_mask};
use super::lanes::Lanes;
use super::window::Window;

const LAST_X: i32 = (STRIPS * STRIP_WIDTH) as i32 - 1;
const LAST_Y: i32 = BOARD_ROWS as i32 - 1;
const LAST_DIAGONAL: i32 = LAST_X + LAST_Y;

/// The direction toward one corner of the board. Each field is 1 or -1.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    east: i32,
    south: i32,
}

impl Heading {
    pub const ALL: [Self; 4] = [
        Self { east: 1, south: 1 },
        Self { east: -1, south: -1 },
        Self { east: 1, south: -1 },
        Self { east: -1, south: 1 },
    ];

    /// The number of a cell's diagonal. It is 0 in the opposite corner, and grows along this
    /// heading.
    fn diagonal(self, x: usize, y: usize) -> i32 {
        let from_behind =
            |at: usize, sign: i32, last: i32| if sign > 0 { at as i32 } else { last - at as i32 };
        from_behind(x, self.east, LAST_X) + from_behind(y, self.south, LAST_Y)
    }
}

/// The cells on one diagonal and on all those further along a heading.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane {
    heading: Heading,
    diagonal: i32,
}

impl HalfPlane {
    pub const EVERYWHERE: Self = Self { heading: Heading::ALL[0], diagonal: 0 };

    pub fn is_everywhere(self) -> bool {
        self.diagonal == 0
    }

    #[inline(always)]
    pub fn touches(self, tile: Tile) -> bool {
        let far = |sign: i32| if sign > 0 { STRIP_WIDTH - 1 } else { 0 };
        let Heading { east, south } = self.heading;
        self.heading.diagonal(tile.left() + far(east), tile.top() + far(south)) >= self.diagonal
    }

    /// The mask of a tile's cells that lie in this half-plane, laid out like the tile's window.
    #[inline(always)]
    pub fn mask_in<V: Lanes>(self, tile: Tile) -> Window<V> {
        let Heading { east, south } = self.heading;
        let short_at_the_top = self.diagonal - self.heading.diagonal(tile.left(), tile.top());
        let mut masks = [tile_mask::<V>(); 4];
        for (first_row, masks) in (-4..).zip(&mut masks) {
            let mut rows = [0; 8];
            for (lane, row) in (0..).zip(&mut rows) {
                let short_by = short_at_the_top - south * (first_row + 4 * lane);
                *row = match east {
                    1 => STRIP_MASK << short_by.clamp(0, 24),
                    _ => STRIP_MASK >> (short_by + 23).clamp(0, 24),
                };
            }
            *masks = masks.and(V::from_rows(rows));
        }
        masks
    }

    /// Moves the boundary two diagonals into the gap. The result holds all that the escaped ships
    /// covered in the last four generations, and nothing that the rest of the soup did.
    pub fn envelope_region(self) -> Self {
        Self { diagonal: self.diagonal + 2, ..self }
    }

    /// Whether everything in this half-plane has moved by the same step in the last four
    /// generations: one cell diagonally, two along the rows, or two along the columns.
    #[inline(always)]
    pub fn moves_as_one<V: Lanes>(self, board: &Board, tiles: &[Tile]) -> bool {
        let Heading { east, south } = self.heading;
        let moves = [[east, south], [2 * east, 0], [0, 2 * south]];
        let mut mismatches = [V::splat(0); 3];
        for &tile in tiles.iter().filter(|&&tile| self.touches(tile)) {
            let [a, b, c, d] = board.window_before::<V>(tile);
            if a.or(b).or(c).or(d).occupied() == 0 {
                continue;
            }
            // The old rows, from two above each lane's four rows to two below.
            let before = [
                c.previous_lanes(),
                d.previous_lanes(),
                a,
                b,
                c,
                d,
                a.next_lanes(),
                b.next_lanes(),
            ];
            let (now, masks) =
                (board.even[tile.strip].load::<V>(tile.lane()), self.mask_in::<V>(tile));
            for (mismatch, [right, down]) in mismatches.iter_mut().zip(moves) {
                for row in 0..4 {
                    let moved =
                        before[(row as i32 + 2 - down) as usize % 8].shift_west((4 - right) as u32);
                    *mismatch = mismatch.or(moved.xor(now[row]).and(masks[row]));
                }
            }
            let [one, two, three] = mismatches;
            if one.occupied() != 0 && two.occupied() != 0 && three.occupied() != 0 {
                return false;
            }
        }
        true
    }
}

/// A bit for each diagonal that holds a cell: first those that run north-east, then those that run
/// south-east.
struct Diagonals([[u64; LAST_DIAGONAL as usize / 64 + 2]; 2]);

impl Diagonals {
    fn new() -> Self {
        Self([[0; _]; 2])
    }

    #[inline(always)]
    fn add(&mut self, axis: usize, first: i32, bits: u64) {
        let (word, spread) = (first as usize / 64, u128::from(bits) << (first % 64));
        self.0[axis][word] |= spread as u64;
        self.0[axis][word + 1] |= (spread >> 64) as u64;
    }

    fn words(&self, heading: Heading) -> &[u64] {
        &self.0[usize::from(heading.east != heading.south)]
    }

    fn has(&self, heading: Heading, diagonal: i32) -> bool {
        let bit = if heading.east > 0 { diagonal } else { LAST_DIAGONAL - diagonal } as usize;
        self.words(heading)[bit / 64] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    fn outermost(&self, heading: Heading) -> Option<i32> {
        let mut words = self.words(heading).iter().enumerate().filter(|(_, word)| **word != 0);
        if heading.east > 0 {
            words.next_back().map(|(number, word)| 64 * number as i32 + word.ilog2() as i32)
        } else {
            words.next().map(|(number, word)| {
                LAST_DIAGONAL - 64 * number as i32 - word.trailing_zeros() as i32
            })
        }
    }
}

/// A soup's cells, projected onto both diagonal axes.
pub(super) struct Projection {
    all: Diagonals,
    /// The cells of the tiles that have stopped changing, and so hold no ship.
    asleep: Diagonals,
    /// A hash of the projection. Equal hashes are only a hint that the cells are equal.
    pub hash: u64,
}

impl Projection {
    #[inline(always)]
    pub fn of<V: Lanes>(board: &Board, tiles: &[Tile]) -> Self {
        let mut projection = Self { all: Diagonals::new(), asleep: Diagonals::new(), hash: 0 };
        for &tile in tiles {
            let [a, b, c, d] = board.even[tile.strip].load::<V>(tile.lane());
            if a.or(b).or(c).or(d).and(tile_mask()).occupied() == 0 {
                continue;
            }
            // Shifting each row by its number lines up the cells of a diagonal in one bit.
            let rising = a.or(b.shift_east(1)).or(c.shift_east(2)).or(d.shift_east(3)).rows();
            let falling = d.or(c.shift_east(1)).or(b.shift_east(2)).or(a.shift_east(3)).rows();
            let mut bits = [0; 2];
            for lane in 0..6 {
                bits[0] |= u64::from(rising[1 + lane]) << (4 * lane);
                bits[1] |= u64::from(falling[6 - lane]) << (4 * lane);
            }
            let firsts = [
                Heading::ALL[0].diagonal(tile.left(), tile.top()),
                Heading::ALL[2].diagonal(tile.left(), tile.top() + STRIP_WIDTH - 1),
            ];
            let is_asleep = board.awake.bands[tile.strip] >> tile.band & 7 == 0;
            for axis in 0..2 {
                projection.all.add(axis, firsts[axis], bits[axis]);
                projection.asleep.add(axis, firsts[axis], if is_asleep { bits[axis] } else { 0 });
                projection.hash = (projection.hash.rotate_left(23) ^ bits[axis])
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
        projection
    }

    /// The half-plane that starts with the outermost gap along `heading`. Returns `None` if there
    /// is no gap, or if something beyond it is asleep.
    #[inline(always)]
    pub fn leading_region(&self, heading: Heading) -> Option<HalfPlane> {
        let mut empty = 0;
        for diagonal in (0..=self.all.outermost(heading)?).rev() {
            if self.asleep.has(heading, diagonal) {
                break;
            }
            empty = if self.all.has(heading, diagonal) { 0 } else { empty + 1 };
            if empty == ESCAPE_GAP {
                return Some(HalfPlane { heading, diagonal });
            }
        }
        None
    }
}
