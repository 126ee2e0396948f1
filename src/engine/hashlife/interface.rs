//! HashLife as an `Engine`. Wherever it can, it answers from the tree's distinct nodes, without
//! visiting each cell.

use std::time::Duration;

use num_bigint::BigUint;

use super::leaf_job::BASE_GENERATIONS;
use super::state::HashLife;
use crate::engine::{Advance, Capabilities, Density, Engine, Region, SLAB_CELLS};
use crate::error::{Error, Result};
use crate::generation::Generation;
use crate::gpu::Pending;
use crate::life::tree::{Drawing, Extent, Root, ShapeSum, TreeView, digest_of_strip};
use crate::life::{Cells, Census, CensusKind, Digest, Point, Rect, Soup};

/// A digest reads every copy of every leaf. This many bytes of leaves take some minutes.
const MAX_DIGEST_BYTES: u128 = 1 << 40;

impl HashLife {
    fn view(&self, root: Root) -> TreeView<'_> {
        TreeView { node_store: &self.store, root }
    }

    /// The current cells within `rect`.
    fn cropped(&mut self, rect: Rect) -> Result<Root> {
        if self.root.level <= Root::MAX_ADDRESSABLE_LEVEL && rect.covers(self.universe.rect()) {
            return Ok(self.root);
        }
        self.retry_after_gc(|store, root| store.cropped(root, rect))
    }

    /// The digest of a tree, computed with the processor's best instructions.
    fn digest(&self, tree: TreeView<'_>) -> Digest {
        tree.digest(|store, strip| {
            let mut digest = Digest::default();
            self.kernel.instructions.enabled(
                #[inline(always)]
                || digest = digest_of_strip(store, strip),
            );
            digest
        })
    }
}

impl Engine for HashLife {
    fn capabilities(&self) -> Capabilities {
        Capabilities { takes_long_steps: true, compresses_cells: true }
    }

    fn free_caches(&mut self) {
        self.abandon_step();
    }

    fn stride(&self) -> u64 {
        BASE_GENERATIONS.into()
    }

    fn bytes(&self) -> u64 {
        self.store.bytes() + self.table.as_ref().map_or(0, |table| table.bytes())
    }

    fn advance(&mut self, limit: u64, time: Duration) -> Result<Advance> {
        let generations = self.leap(&limit.into(), time)?.try_into().unwrap_or(limit);
        Ok(Advance::By { generations, updates: self.take_updates() })
    }

    fn advance_unbounded(
        &mut self,
        limit: &Generation,
        time: Duration,
    ) -> Result<Advance<Generation>> {
        let generations = self.leap(&limit.exact(), time)?.into();
        Ok(Advance::By { generations, updates: self.take_updates() })
    }

    fn unfinished_generations(&self) -> f64 {
        self.generations_in_progress()
    }

    fn set_generation(&mut self, generation: u64) {
        self.update_parity(generation % 2 == 1);
    }

    fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.edit(|store, root| {
            let (outside, inside) = (store.erased(root, rect)?, store.tree_of(cells)?);
            store.merged(outside, inside)
        })?;
        Ok(Pending::ready(()))
    }

    fn replace(&mut self, rect: Rect, cells: &Cells) -> Result<()> {
        self.write(rect, cells)?.wait()
    }

    fn load_tree(&mut self, tree: TreeView<'_>, offset: Point) -> Result<()> {
        self.edit(|store, _| {
            let copy = store.imported(tree.node_store, tree.root)?;
            store.moved(copy, offset)
        })
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        for slab in rect.slabs(SLAB_CELLS) {
            self.write(slab, &soup.cells(slab))?.wait()?;
        }
        Ok(Pending::ready(()))
    }

    /// The cached results stay, since the same cells are likely to be loaded again.
    fn clear(&mut self) -> Result<()> {
        self.edit(|_, _| Ok(Root::EMPTY))
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        let mut root = self.root;
        if rect.area() > SLAB_CELLS.into() {
            root = self.cropped(rect)?;
            self.view(root).check_fits_as_one_list(Some(self.store.budget))?;
        }
        Ok(Pending::ready(self.store.cells(root, rect)))
    }

    fn census(&mut self, rect: Rect, tally: CensusKind, origin: Point) -> Result<Pending<Census>> {
        if tally == CensusKind::Everything && origin != Point::default() {
            // A tree's digest is always relative to (0, 0), so list the cells and move them.
            let cells = self.read(rect)?;
            return Ok(cells.map(move |cells| cells.moved(origin.negated()).partial_census(tally)));
        }
        let root = self.cropped(rect)?;
        let mut census = Census::default();
        if tally == CensusKind::Shape {
            // This needs no memory, but more cells than would fit in memory would take hours.
            self.view(root).check_fits_as_cells(None)?;
            census.digest = self.view(root).shape(origin);
            return Ok(Pending::ready(census));
        }
        self.populations.clear_if_large(&self.store);
        census.population = self.populations.saturating(&self.store, root.id);
        if tally == CensusKind::Everything {
            let tree = self.view(root);
            if census.population > 1 << 24 && tree.bytes_as_cells() > MAX_DIGEST_BYTES {
                return Err(Error::too_large("the pattern has too many cells to take a digest of"));
            }
            census.bbox = tree.extent().and_then(|extent| extent.rect());
            census.digest = self.digest(tree);
        }
        Ok(Pending::ready(census))
    }

    fn population(&mut self, _universe: Rect) -> Result<Pending<BigUint>> {
        self.populations.clear_if_large(&self.store);
        Ok(Pending::ready(self.populations.exact(&self.store, self.root.id)))
    }

    fn count_odd_states(&mut self, _universe: Rect) -> Result<BigUint> {
        Ok(self.view(self.root).count_odd_states())
    }

    fn extent(&mut self, _universe: Rect) -> Result<Pending<Option<Extent>>> {
        Ok(Pending::ready(self.view(self.root).extent()))
    }

    fn tree_hash(&mut self, _universe: Rect, origin: Point) -> Result<ShapeSum> {
        Ok(self.shapes.hash(&self.store, self.root, origin))
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        let root = if rect == density.blocks.cells() { self.root } else { self.cropped(rect)? };
        self.populations.clear_if_large(&self.store);
        let map = density.on_host();
        Drawing { store: &self.store, populations: &mut self.populations, map }.draw(root);
        Ok(Pending::ready(()))
    }

    /// Empty space costs a tree nothing to read, so there is no need to leave any out.
    fn occupied(&self, rect: Rect) -> Vec<Region> {
        vec![Region { rect, bank: 0 }]
    }

    /// A tree is not read cell by cell, so any rectangle is one slab.
    fn slabs(&self, rect: Rect, _cells: u64) -> Vec<Rect> {
        vec![rect]
    }

    fn tree(&self) -> Option<TreeView<'_>> {
        Some(self.view(self.root))
    }

    fn is_addressable(&self) -> bool {
        self.root.level <= Root::MAX_ADDRESSABLE_LEVEL
    }

    #[cfg(feature = "faults")]
    fn collections_and_shared_items(&self) -> Option<(u64, u64)> {
        let shared_items = self.threads[1..].iter().map(|helper| helper.items_taken).sum();
        Some((self.total_collections, shared_items))
    }
}
