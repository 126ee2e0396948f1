//! An engine together with the facts that were decided when it was built.

use std::ops::{Deref, DerefMut};

use super::gpu::Adapter;
use super::step::Step;
use super::{Engine, EngineKind, Options, SLAB_CELLS};
use crate::error::Result;
use crate::life::tree::TreeView;
use crate::life::{Point, Rect};

/// Owns an engine, and dereferences to it.
pub(crate) struct EngineHandle {
    pub engine: Box<dyn Engine>,
    /// Never [`EngineKind::Auto`].
    pub kind: EngineKind,
    /// The GPU that the engine runs on, if any.
    pub adapter: Option<Adapter>,
    /// The bytes that the engine may use.
    pub budget: u64,
    /// Why this is a CPU engine although a GPU was wanted.
    pub notice: Option<String>,
}

impl EngineHandle {
    /// Like [`Engine::load_tree`], but a tree that would expand beyond the budget is refused at once.
    pub fn load_tree_if_it_fits(&mut self, tree: TreeView<'_>, offset: Point) -> Result<()> {
        if !self.capabilities().compresses_cells {
            tree.check_fits_as_cells(Some(self.budget))?;
        }
        self.load_tree(tree, offset)
    }

    /// Copies all the cells of `universe` to `other`, which is empty and has the same rule and grid.
    pub fn copy_to(&mut self, universe: Rect, other: &mut Self) -> Result<()> {
        if let Some(tree) = self.tree() {
            return other.load_tree_if_it_fits(tree, Point::default());
        }
        for slab in self.slabs(universe, SLAB_CELLS) {
            let cells = self.read(slab)?.wait()?;
            if let Some(bbox) = cells.bbox() {
                other.write(bbox, &cells)?.wait()?;
            }
        }
        Ok(())
    }

    /// Advances the cells of generation `first` by this many `generations`, and waits until that is done.
    pub fn step_and_wait(&mut self, first: u64, generations: u64) -> Result<()> {
        self.set_generation(first);
        Step::of(generations).finish(&mut *self.engine, &mut || {})?;
        self.steps_done()?.wait()
    }

    /// Changes `options` so that they build another engine of this kind. If this one fell back to
    /// the CPU, the adapter that they name is dropped.
    pub fn options_for_same_kind(&self, options: &Options) -> Options {
        let adapter = options.adapter.clone().filter(|_| self.adapter.is_some());
        Options { engine: self.kind, adapter, ..options.clone() }
    }
}

impl Deref for EngineHandle {
    type Target = dyn Engine;

    fn deref(&self) -> &Self::Target {
        &*self.engine
    }
}

impl DerefMut for EngineHandle {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut *self.engine
    }
}
