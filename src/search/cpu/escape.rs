//! Finding the ships that have left a soup for good.
//!
//! They lie beyond a few empty diagonals, and are an exact copy of what lay there four generations
//! before, two diagonals farther out. Nothing behind them is faster than that.

use super::LEAD;
use super::board::{BOARD_ROWS, Pane, STRIP_MASK, STRIP_WIDTH, STRIPS, SoupBoard, kept};
use super::lanes::Lanes;
use super::window::Window;

const LAST_X: i32 = (STRIPS * STRIP_WIDTH) as i32 - 1;
const LAST_Y: i32 = BOARD_ROWS as i32 - 1;
const LAST_DIAGONAL: i32 = LAST_X + LAST_Y;

/// Toward one corner of the board, from whose opposite its diagonals are counted.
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

    fn diagonal(self, x: usize, y: usize) -> i32 {
        let from_behind =
            |at: usize, sign: i32, last: i32| if sign > 0 { at as i32 } else { last - at as i32 };
        from_behind(x, self.east, LAST_X) + from_behind(y, self.south, LAST_Y)
    }
}

/// The cells from one diagonal outward.
#[derive(Clone, Copy)]
pub(super) struct Beyond {
    heading: Heading,
    diagonal: i32,
}

impl Beyond {
    pub const EVERYWHERE: Self = Self { heading: Heading::ALL[0], diagonal: 0 };

    pub fn is_everywhere(self) -> bool {
        self.diagonal == 0
    }

    #[inline(always)]
    pub fn touches(self, pane: Pane) -> bool {
        let far = |sign: i32| if sign > 0 { STRIP_WIDTH - 1 } else { 0 };
        let Heading { east, south } = self.heading;
        self.heading.diagonal(pane.left() + far(east), pane.top() + far(south)) >= self.diagonal
    }

    /// Which of a pane's cells it has, laid out as the pane's window is.
    #[inline(always)]
    pub fn in_pane<V: Lanes>(self, pane: Pane) -> Window<V> {
        let Heading { east, south } = self.heading;
        let short_at_the_top = self.diagonal - self.heading.diagonal(pane.left(), pane.top());
        let mut masks = [kept::<V>(); 4];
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

    /// Of ships that lie beyond this, all that they were in the last four generations, and nothing else.
    pub fn with_trails(self) -> Self {
        Self { diagonal: self.diagonal + 2, ..self }
    }

    /// Whether all of it has just moved as one.
    #[inline(always)]
    pub fn is_a_flotilla<V: Lanes>(self, board: &SoupBoard, panes: &[Pane]) -> bool {
        let Heading { east, south } = self.heading;
        let moves = [[east, south], [2 * east, 0], [0, 2 * south]];
        let mut misfits = [V::splat(0); 3];
        for &pane in panes.iter().filter(|&&pane| self.touches(pane)) {
            let [a, b, c, d] = board.window_before::<V>(pane);
            if a.or(b).or(c).or(d).occupied() == 0 {
                continue;
            }
            // From two rows above each lane's four to two below.
            let before = [c.of_previous(), d.of_previous(), a, b, c, d, a.of_next(), b.of_next()];
            let (now, masks) =
                (board.even[pane.strip].load::<V>(pane.lane()), self.in_pane::<V>(pane));
            for (misfit, [right, down]) in misfits.iter_mut().zip(moves) {
                for row in 0..4 {
                    let moved =
                        before[(row as i32 + 2 - down) as usize % 8].lanes_down((4 - right) as u32);
                    *misfit = misfit.or(moved.xor(now[row]).and(masks[row]));
                }
            }
            let [one, two, three] = misfits;
            if one.occupied() != 0 && two.occupied() != 0 && three.occupied() != 0 {
                return false;
            }
        }
        true
    }
}

/// Which diagonals hold a cell: those that run north-east, then those that run south-east.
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

/// A soup as seen along its diagonals.
pub(super) struct Silhouette {
    all: Diagonals,
    asleep: Diagonals,
    /// It is only a hint that the cells are those of another time.
    pub hash: u64,
}

impl Silhouette {
    #[inline(always)]
    pub fn of<V: Lanes>(board: &SoupBoard, panes: &[Pane]) -> Self {
        let mut silhouette = Self { all: Diagonals::new(), asleep: Diagonals::new(), hash: 0 };
        for &pane in panes {
            let [a, b, c, d] = board.even[pane.strip].load::<V>(pane.lane());
            if a.or(b).or(c).or(d).and(kept()).occupied() == 0 {
                continue;
            }
            let rising = a.or(b.lanes_up(1)).or(c.lanes_up(2)).or(d.lanes_up(3)).rows();
            let falling = d.or(c.lanes_up(1)).or(b.lanes_up(2)).or(a.lanes_up(3)).rows();
            let mut bits = [0; 2];
            for lane in 0..6 {
                bits[0] |= u64::from(rising[1 + lane]) << (4 * lane);
                bits[1] |= u64::from(falling[6 - lane]) << (4 * lane);
            }
            let firsts = [
                Heading::ALL[0].diagonal(pane.left(), pane.top()),
                Heading::ALL[2].diagonal(pane.left(), pane.top() + STRIP_WIDTH - 1),
            ];
            let is_asleep = board.awake.bands[pane.strip] >> pane.band & 7 == 0;
            for axis in 0..2 {
                silhouette.all.add(axis, firsts[axis], bits[axis]);
                silhouette.asleep.add(axis, firsts[axis], if is_asleep { bits[axis] } else { 0 });
                silhouette.hash = (silhouette.hash.rotate_left(23) ^ bits[axis])
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
        }
        silhouette
    }

    /// Where the empty diagonals begin that have only moving things beyond them, if there are such.
    #[inline(always)]
    pub fn vanguard(&self, heading: Heading) -> Option<Beyond> {
        let mut empty = 0;
        for diagonal in (0..=self.all.outermost(heading)?).rev() {
            if self.asleep.has(heading, diagonal) {
                break;
            }
            empty = if self.all.has(heading, diagonal) { 0 } else { empty + 1 };
            if empty == LEAD {
                return Some(Beyond { heading, diagonal });
            }
        }
        None
    }
}
