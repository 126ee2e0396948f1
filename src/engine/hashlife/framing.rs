//! Putting the cells into a node whose future is the next generation wanted, and taking that out.

use crate::error::Result;
use crate::life::tree::{Forest, Id, Root};
use crate::life::{Edges, FiniteGrid, Point, Rect, Universe};

/// A finite grid's nodes keep to 64-bit coordinates.
const LONGEST_ON_A_GRID: u32 = 56;

/// A step of 2^`exponent` generations.
#[derive(Clone, Copy)]
pub(super) struct Leap {
    pub node: Root,
    pub exponent: u32,
    /// A bounded grid, counted from the node's corner.
    pub within: Option<Rect>,
}

/// The level of the smallest square that holds a grid.
fn level_of(grid: FiniteGrid) -> u32 {
    grid.size.width.max(grid.size.height).next_power_of_two().ilog2().max(Root::LOWEST)
}

pub(super) fn longest_exponent(universe: Universe) -> u32 {
    let Some(grid) = universe.finite else { return Root::HIGHEST };
    let tiles_evenly = grid.size.width.is_power_of_two() && grid.size.height.is_power_of_two();
    // Each copy of any other torus lies differently in the tree, and would be worked out anew.
    if grid.edges == Edges::Dead || tiles_evenly { LONGEST_ON_A_GRID } else { level_of(grid) - 1 }
}

impl Leap {
    pub fn new(
        forest: &mut Forest,
        cells: Root,
        universe: Universe,
        exponent: u32,
    ) -> Result<Self> {
        let Some(grid) = universe.finite else {
            // The middle half must hold all that the cells can reach.
            let node = forest.padded(cells, cells.level.max(exponent + 1) + 2)?;
            return Ok(Self { node, exponent, within: None });
        };
        // The grid's corner goes to the corner of the node's middle half.
        let level = level_of(grid).max(exponent + 1) + 1;
        let quarter = Point::new(1 << (level - 2), 1 << (level - 2));
        let (cells, within) = match grid.edges {
            Edges::Dead => (cells, Some(grid.size.rect().moved(quarter))),
            _ => {
                let seen = Rect::new(0, 0, 1 << (level - 1), 1 << (level - 1)).grown(1 << exponent);
                (tiled(forest, cells, grid.size.rect(), seen)?, None)
            }
        };
        let centred = forest.moved(cells, quarter.negated())?;
        Ok(Self { node: forest.padded(centred, level)?, exponent, within })
    }

    /// The cells, given the `future` of its node.
    pub fn landing(self, forest: &mut Forest, future: Id, universe: Universe) -> Result<Root> {
        let middle = Root { id: future, level: self.node.level - 1 };
        let Some(grid) = universe.grid_rect() else { return forest.trimmed(middle) };
        let half = 1 << (middle.level - 1);
        let in_place = forest.moved(middle, Point::new(half, half))?;
        forest.cropped(in_place, grid)
    }
}

/// `wanted`, filled with copies of a torus.
fn tiled(forest: &mut Forest, torus: Root, grid: Rect, wanted: Rect) -> Result<Root> {
    let row = repeated(
        forest,
        torus,
        Point::new(grid.right(), 0),
        Rect { y: 0, height: grid.height, ..wanted },
    )?;
    repeated(forest, row, Point::new(0, grid.bottom()), wanted)
}

/// `wanted`, filled with copies of `cells` at every multiple of `period`, which is along one side.
/// It reaches farther after the origin than before it.
fn repeated(forest: &mut Forest, mut cells: Root, mut period: Point, wanted: Rect) -> Result<Root> {
    let copied = |forest: &mut Forest, from: Root, by: Point| {
        let part = forest.cropped(from, wanted.moved(by.negated()))?;
        forest.moved(part, by)
    };
    let is_short =
        |period: Point, x: i64, y: i64| (1..x).contains(&period.x) || (1..y).contains(&period.y);
    let mut before = None;
    loop {
        if before.is_none() && !is_short(period, -wanted.x, -wanted.y) {
            before = Some(copied(forest, cells, period.negated())?);
        }
        if let Some(before) = before.filter(|_| !is_short(period, wanted.right(), wanted.bottom()))
        {
            let all = forest.merged(cells, before)?;
            return forest.cropped(all, wanted);
        }
        // Until the copy before the origin has been made, the cells must be whole periods.
        let copy = match before {
            Some(_) => copied(forest, cells, period)?,
            None => forest.moved(cells, period)?,
        };
        (cells, period) = (forest.merged(cells, copy)?, period.plus(period));
    }
}
