//! A whole generation on its way out, a slab of rows at a time, so that it is never held twice.

use std::path::Path;

use super::Simulation;
use super::setup::Notes;
use crate::engine::SLAB_CELLS;
use crate::error::Result;
use crate::format::checkpoint::{self, Header, Job};
use crate::format::{self, Export, Source};
use crate::life::{Blocks, Cells, DensityMap, Pattern, Rect};
use crate::platform::files::Written;

impl Simulation {
    /// The current generation with its position, rule, grid and notes.
    pub fn to_pattern(&mut self) -> Result<Pattern> {
        Ok(self.about().with_cells_of_grid(self.cells()?))
    }

    fn about(&self) -> Pattern {
        let Notes { name, author, comments } = self.setup.notes.clone();
        let universe = Some(self.setup.universe).filter(|universe| universe.size().is_some());
        let (rule, generation) = (Some(self.setup.rule), self.generation);
        Pattern { rule, universe, generation, name, author, comments, ..Pattern::default() }
    }

    pub(crate) fn save_pattern(&mut self, path: &Path) -> Result<Vec<String>> {
        let origin = self.setup.universe.golly_origin();
        let frame = self.census()?.bbox.unwrap_or(Rect::new(origin.x, origin.y, 0, 0));
        let (about, is_multistate) = (self.about(), self.setup.rule.states() > 2);
        let offset = Some(origin.negated());
        format::save(
            path,
            &mut Export { about: &about, source: self, frame, offset, is_multistate },
        )
    }

    /// The job that these cells belong to, unless they were edited.
    pub(crate) fn job(&self) -> Option<Job> {
        (!self.is_edited).then(|| self.setup.job())
    }

    pub(crate) fn save_checkpoint(
        &mut self,
        path: &Path,
        job: Option<Job>,
        progress: serde_json::Value,
    ) -> Result<()> {
        let Notes { name, author, comments } = self.setup.notes.clone();
        let (rule, grid, generation) = (self.setup.rule, self.setup.universe, self.generation);
        checkpoint::save(
            path,
            &Header { rule, grid, generation, name, author, comments, job, progress },
            self,
        )
    }

    /// Counts the cells within `region` in these blocks.
    pub(crate) fn density(&mut self, region: Rect, blocks: Blocks) -> Result<DensityMap> {
        let mut map = DensityMap::new(blocks);
        for slab in self.slabs(region, SLAB_CELLS) {
            map.add_cells(&self.cells_in(slab)?);
        }
        Ok(map)
    }

    /// Slabs of `region` that hold all its live cells, each with about `cells` of occupied space.
    pub(crate) fn slabs(&self, region: Rect, cells: u64) -> Vec<Rect> {
        let Some(region) = region.intersection(self.setup.universe.rect()) else {
            return Vec::new();
        };
        // Sweeps down the occupied rectangles, keeping the width that they cover.
        let parts =
            self.built.engine.occupied().into_iter().filter_map(|part| part.intersection(region));
        let mut edges: Vec<(i64, i128)> = parts
            .flat_map(|part| {
                [(part.y, part.width.into()), (part.bottom(), -i128::from(part.width))]
            })
            .collect();
        edges.sort_unstable();
        let (mut slabs, mut width, mut room) = (Vec::<Rect>::new(), 0, 0);
        for pair in edges.windows(2) {
            width += pair[0].1;
            let mut top = pair[0].0;
            while width > 0 && top < pair[1].0 {
                if room < width {
                    slabs.push(Rect::spanning(region.columns(), top..top));
                    room = width.max(cells.into());
                }
                let rows = (room / width).min((pair[1].0 - top).into());
                (top, room) = (top + rows as i64, room - rows * width);
                if let Some(slab) = slabs.last_mut() {
                    slab.height = top.abs_diff(slab.y);
                }
            }
        }
        slabs
    }
}

impl Source for Simulation {
    fn each_slab(&mut self, visit: &mut dyn FnMut(&Cells) -> Written) -> Written {
        let slabs = self.slabs(Rect::EVERYWHERE, SLAB_CELLS);
        slabs.into_iter().try_for_each(|slab| visit(&self.built.engine.read(slab)?))
    }
}
