//! The current generation as a checkpoint, as a [`Pattern`], or as a [`Source`] for a file writer.

use std::path::Path;

use super::Simulation;
use super::resolved_start::Notes;
use crate::engine::SLAB_CELLS;
use crate::error::Result;
use crate::format::Source;
use crate::format::checkpoint::{self, Header, Job};
use crate::life::tree::TreeView;
use crate::life::{Cells, Pattern, Rect};
use crate::platform::files::Written;

impl Simulation {
    /// The current generation with its position, rule, grid and notes.
    pub fn to_pattern(&mut self) -> Result<Pattern> {
        Ok(self.pattern_without_cells().with_cells_of_grid(self.cells()?))
    }

    /// What a pattern file's header says: the generation, the rule, the grid and the notes.
    pub(crate) fn pattern_without_cells(&self) -> Pattern {
        let Notes { name, author, comments } = self.start.notes.clone();
        let (generation, beyond) = self.generation.to_stored();
        let rule_and_grid = Pattern::for_a_run(self.start.rule, self.start.universe);
        Pattern { generation, beyond, name, author, comments, ..rule_and_grid }
    }

    /// Identifies the start that these cells came from, unless they have been edited.
    pub(crate) fn job(&self) -> Option<Job> {
        (!self.is_edited).then(|| self.start.job())
    }

    /// Writes a checkpoint. `progress` is whatever the caller needs in order to resume from it.
    pub(crate) fn save_checkpoint(
        &mut self,
        path: &Path,
        job: Option<Job>,
        progress: serde_json::Value,
    ) -> Result<()> {
        let Notes { name, author, comments } = self.start.notes.clone();
        let (rule, grid) = (self.start.rule, self.start.universe);
        let (generation, beyond) = self.generation.to_stored();
        let randomness = rule.randomness().map(|randomness| randomness.to_string());
        let header = Header {
            rule,
            randomness,
            grid,
            generation,
            beyond,
            name,
            author,
            comments,
            job,
            progress,
        };
        checkpoint::save(path, &header, self)
    }
}

/// A writer gets the cells a slab of rows at a time, so that they are never in memory twice.
impl Source for Simulation {
    fn each_slab(&mut self, visit: &mut dyn FnMut(&Cells) -> Written) -> Written {
        if let Some(tree) = self.engine.tree() {
            return tree.node_store.each_slab(tree.root, SLAB_CELLS / 8, visit);
        }
        for slab in self.slabs(Rect::EVERYWHERE, SLAB_CELLS) {
            visit(&self.read(slab)?)?;
        }
        Ok(())
    }

    fn tree(&mut self) -> Option<TreeView<'_>> {
        self.engine.tree()
    }
}
