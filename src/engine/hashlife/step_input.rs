//! Building the node that a step advances, and reading the new cells from its result.
//!
//! A result is only the centre of its node, so the cells need a border. On the infinite plane the
//! border is empty space. A bounded grid also passes its walls down the recursion. A torus is
//! surrounded by copies of itself, and is then advanced like any part of the plane.

use crate::error::Result;
use crate::life::tree::{NodeId, NodeStore, Root};
use crate::life::{Edges, FiniteGrid, Point, Rect, Universe};

/// The limit on steps of a finite grid, which keeps the step's node within 64-bit coordinates.
const MAX_GRID_EXPONENT: u32 = 56;

/// The input of a step of 2^`exponent` generations.
#[derive(Clone, Copy)]
pub(super) struct StepInput {
    pub node: Root,
    pub exponent: u32,
    /// For a bounded grid: the grid, relative to the node's corner.
    pub bounds: Option<Rect>,
}

/// The level of the smallest root that is as wide and as high as a grid.
fn level_of(grid: FiniteGrid) -> u32 {
    grid.size.width.max(grid.size.height).next_power_of_two().ilog2().max(Root::MIN_LEVEL)
}

/// The exponent of the longest step that makes sense in a universe.
pub(super) fn exponent_limit(universe: Universe) -> u32 {
    let Some(grid) = universe.finite else { return Root::MAX_LEVEL };
    let tiles_evenly = grid.size.width.is_power_of_two() && grid.size.height.is_power_of_two();
    // A longer step needs more copies of a torus. Unless its sides are powers of two, each copy is
    // aligned differently in the tree, and would be computed separately.
    if grid.edges == Edges::Dead || tiles_evenly { MAX_GRID_EXPONENT } else { level_of(grid) - 1 }
}

impl StepInput {
    pub fn new(
        store: &mut NodeStore,
        cells: Root,
        universe: Universe,
        exponent: u32,
    ) -> Result<Self> {
        let Some(grid) = universe.finite else {
            // The node's centre must hold everything that the cells can reach during the step.
            let node = store.padded(cells, cells.level.max(exponent + 1) + 2)?;
            return Ok(Self { node, exponent, bounds: None });
        };
        // Move the grid's corner, which is the origin, to the corner of the node's central square.
        let level = level_of(grid).max(exponent + 1) + 1;
        let quarter = Point::new(1 << (level - 2), 1 << (level - 2));
        let (cells, bounds) = if grid.edges == Edges::Dead {
            (cells, Some(grid.size.rect().moved(quarter)))
        } else {
            let centre = Rect::new(0, 0, 1 << (level - 1), 1 << (level - 1));
            (unroll_torus(store, cells, grid.size.rect(), centre.grown(1 << exponent))?, None)
        };
        let centred = store.moved(cells, quarter.negated())?;
        Ok(Self { node: store.padded(centred, level)?, exponent, bounds })
    }

    /// The cells after the step, given the `result` of its node.
    pub fn cells_after(
        self,
        store: &mut NodeStore,
        result: NodeId,
        universe: Universe,
    ) -> Result<Root> {
        let centre = Root { id: result, level: self.node.level - 1 };
        let Some(grid) = universe.grid_rect() else { return store.trimmed(centre) };
        let half = 1 << (centre.level - 1);
        let at_origin = store.moved(centre, Point::new(half, half))?;
        store.cropped(at_origin, grid)
    }
}

/// Fills `area` with copies of a torus, whose cells lie in `grid`.
fn unroll_torus(store: &mut NodeStore, torus: Root, grid: Rect, area: Rect) -> Result<Root> {
    let row_area = Rect { y: 0, height: grid.height, ..area };
    let row = repeat(store, torus, Point::new(grid.right(), 0), row_area)?;
    repeat(store, row, Point::new(0, grid.bottom()), area)
}

/// Fills `area` with copies of `cells` at every multiple of `period`, which points east or south.
/// `area` must reach farther after the origin than before it.
///
/// The run of copies is doubled again and again, so a large area takes few edits.
fn repeat(store: &mut NodeStore, mut cells: Root, mut period: Point, area: Rect) -> Result<Root> {
    // Cropping first saves moving cells that would land outside the area.
    let copy_within_area = |store: &mut NodeStore, cells: Root, offset: Point| {
        let part = store.cropped(cells, area.moved(offset.negated()))?;
        store.moved(part, offset)
    };
    let is_shorter_than =
        |period: Point, x: i64, y: i64| (1..x).contains(&period.x) || (1..y).contains(&period.y);

    // Double the run until one copy of it covers the part before the origin.
    while is_shorter_than(period, -area.x, -area.y) {
        let copy = store.moved(cells, period)?;
        (cells, period) = (store.merged(cells, copy)?, period.plus(period));
    }
    let before_origin = copy_within_area(store, cells, period.negated())?;
    // Go on until it covers the part after the origin.
    while is_shorter_than(period, area.right(), area.bottom()) {
        let copy = copy_within_area(store, cells, period)?;
        (cells, period) = (store.merged(cells, copy)?, period.plus(period));
    }
    let all = store.merged(cells, before_origin)?;
    store.cropped(all, area)
}
