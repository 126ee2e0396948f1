//! Moving a tree's cells. Unless that is by whole squares it makes every square anew, so it alone among
//! the edits can take long. It can therefore stop for the clock, and go on later.

use std::time::Instant;

use rustc_hash::FxHashMap;

use super::forest::{Forest, Id, Quarters, Windows};
use super::leaf::Leaf;
use super::root::Root;
use crate::error::Result;
use crate::life::Point;

/// Some milliseconds' worth, which is more than the way back to where it stopped takes.
const WINDOWS_BETWEEN_LOOKS: usize = 1 << 13;

impl Forest {
    /// What `edit` makes, or `None` if its moves take it past the `deadline`. The same call then
    /// goes on from there.
    pub fn edit_until<T>(
        &mut self,
        deadline: Instant,
        edit: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.moves.deadline = Some(deadline);
        let made = edit(self);
        let moves = std::mem::take(&mut self.moves);
        if moves.is_late {
            self.moves.windows = moves.windows;
        }
        made.map(|made| (!moves.is_late).then_some(made))
    }

    /// The same cells, each moved `by` columns and rows.
    pub fn moved(&mut self, root: Root, by: Point) -> Result<Root> {
        if by == Point::default() {
            return Ok(root);
        }
        let reach = by.x.unsigned_abs().max(by.y.unsigned_abs()).ilog2() + 2;
        let root = self.padded(root, root.level.max(reach) + 1)?;
        // The new root starts at -by from the old one's corner, so perhaps in the square before it.
        let mut around = [Id::EMPTY; 4];
        around[2 * usize::from(by.y > 0) + usize::from(by.x > 0)] = root.id;
        let mut made = self.moves.windows.remove(&(root.id, by)).unwrap_or_default();
        let id = self.window(around, root.level, by.negated(), &mut made)?;
        if self.moves.deadline.is_some() {
            let kept = if self.moves.is_late { made } else { FxHashMap::from_iter([(around, id)]) };
            self.moves.windows.insert((root.id, by), kept);
        }
        self.trimmed(Root { id, ..root })
    }

    /// The square that starts at `offset`, modulo its side, in the first of four of this level. Once
    /// it is late it gives any square, since the whole edit will be dropped.
    fn window(
        &mut self,
        four: Quarters,
        level: u32,
        offset: Point,
        made: &mut Windows,
    ) -> Result<Id> {
        if four == [Id::EMPTY; 4]
            || (offset.x | offset.y).trailing_zeros() >= level
            || self.moves.is_late
        {
            return Ok(four[0]);
        } else if let Some(&id) = made.get(&four) {
            return Ok(id);
        }
        let id = if level == Leaf::LEVEL {
            let [x, y] = [offset.x, offset.y].map(|offset| offset as usize % Leaf::SIDE);
            self.layer_by_layer(four, &|four| Leaf::among(four, x, y))?
        } else {
            let [x, y] =
                [offset.x, offset.y].map(|offset| (offset >> (level - 1).min(63)) as usize & 1);
            let ninths = self.ninths(four);
            self.join_each(|forest, index| {
                forest.window(ninths[3 * (y + index / 2) + x + index % 2], level - 1, offset, made)
            })?
        };
        if !self.moves.is_late {
            made.insert(four, id);
            self.moves.is_late = made.len().is_multiple_of(WINDOWS_BETWEEN_LOOKS)
                && self.moves.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        }
        Ok(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{Cells, Rect};

    #[test]
    fn moves_that_run_out_of_time_go_on_where_they_stopped() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut cell = |_| (Point::new(random.i64(0..4000), random.i64(0..4000)), 1);
        let cells = Cells::new((0..20_000).map(&mut cell)).unwrap();
        let mut forest = Forest::new(u64::MAX);
        let root = forest.tree_of(&cells).unwrap();
        let twice = |forest: &mut Forest| {
            let halfway = forest.moved(root, Point::new(5, 0))?;
            forest.moved(halfway, Point::new(0, -4001))
        };
        let attempts: Vec<_> =
            (0..10).map(|_| forest.edit_until(Instant::now(), twice).unwrap()).collect();
        assert_eq!(attempts[..2], [None, None]);
        let moved = attempts.into_iter().flatten().next().unwrap();
        assert_eq!(forest.cells(moved, Rect::EVERYWHERE), cells.moved(Point::new(5, -4001)));
    }
}
