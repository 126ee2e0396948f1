//! The cells of a first generation, in each form that they can be given in.

use std::sync::Arc;

use crate::engine::{EngineHandle, SLAB_CELLS};
use crate::error::Result;
use crate::format::checkpoint::Checkpoint;
use crate::life::tree::Tree;
use crate::life::{Cells, Pattern, Point, Rect, Soup};

/// Cells that can be loaded into an engine any number of times. A clone shares their memory.
#[derive(Clone, Debug)]
pub(crate) enum InitialCells {
    /// The cells of `pattern`, moved by `corner`.
    List { pattern: Arc<Pattern>, corner: Point },
    /// Random cells, which the engine generates itself.
    Soup { soup: Soup, rect: Rect },
    /// An open file, which is read a chunk at a time.
    Checkpoint(Arc<Checkpoint>),
    /// A quadtree, moved by `offset`.
    Tree { tree: Arc<Tree>, offset: Point },
}

impl InitialCells {
    pub fn list(cells: Cells) -> Self {
        let pattern = Arc::new(Pattern { cells, ..Pattern::default() });
        Self::List { pattern, corner: Point::default() }
    }

    pub fn tree(tree: Tree) -> Self {
        Self::Tree { tree: Arc::new(tree), offset: Point::default() }
    }

    /// The memory that keeping these cells takes.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::List { pattern, .. } => pattern.cells.bytes(),
            Self::Tree { tree, .. } => tree.node_store.bytes(),
            Self::Soup { .. } | Self::Checkpoint(_) => 0,
        }
    }

    /// Loads the cells into an empty engine.
    pub fn load_into(&self, engine: &mut EngineHandle) -> Result<()> {
        match self {
            Self::Tree { tree, offset } => engine.load_tree_if_it_fits(tree.view(), *offset),
            Self::Soup { soup, rect } => engine.fill(*rect, soup)?.wait(),
            Self::List { pattern, corner } => {
                // Cells that do not fit are refused before any is copied.
                engine.reserve(&pattern.cells, *corner)?;
                for slab in pattern.cells.slabs(SLAB_CELLS) {
                    let cells = pattern.cells.cropped(slab).moved(*corner);
                    engine.write(slab.moved(*corner), &cells)?.wait()?;
                }
                Ok(())
            }
            Self::Checkpoint(checkpoint) => {
                let mut first_empty_row = i64::MIN;
                checkpoint.each_chunk(|mut cells| {
                    let Some(bbox) = cells.bbox() else { return Ok(()) };
                    if bbox.y < first_empty_row {
                        // The previous chunk ended within this row, and writing would erase its part.
                        cells = engine.read(Rect { height: 1, ..bbox })?.wait()?.overlaid(&cells);
                    }
                    first_empty_row = bbox.bottom();
                    engine.write(bbox, &cells)?.wait()
                })
            }
        }
    }
}
