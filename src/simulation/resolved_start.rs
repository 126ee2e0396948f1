//! A first generation whose rule, grid and position have all been decided.

use std::sync::Arc;

use super::checks::check_rule;
use super::initial_cells::InitialCells;
use crate::engine::Workload;
use crate::error::Result;
use crate::format::checkpoint::{Checkpoint, Job, stored_rule};
use crate::format::tree_chunk;
use crate::generation::Generation;
use crate::life::rule::AlternatingRule;
use crate::life::tree::{Tree, digest_of_strip};
use crate::life::{Pattern, Point, Rule, Size, Universe};

/// A pattern's name, author and comments, which are copied into every file that is saved from it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Notes {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
}

impl Notes {
    pub fn of(file: &Pattern) -> Self {
        Self {
            name: file.name.clone(),
            author: file.author.clone(),
            comments: file.comments.clone(),
        }
    }
}

/// A [`Start`](super::Start) with nothing left open. A simulation can begin from it again and
/// again, and a clone is cheap.
#[derive(Clone, Debug)]
pub(crate) struct ResolvedStart {
    pub universe: Universe,
    pub rule: Rule,
    pub generation: Generation,
    pub cells: InitialCells,
    pub notes: Notes,
}

impl ResolvedStart {
    /// These cells at generation 0 of the infinite plane.
    pub fn on_the_plane(cells: InitialCells, rule: Rule) -> Self {
        let (universe, notes) = Default::default();
        Self { universe, rule, generation: 0.into(), cells, notes }
    }

    pub fn rule_pair(&self) -> AlternatingRule {
        AlternatingRule::new(self.rule, self.universe)
    }

    /// A checkpoint that holds a quadtree is read now, within `max_memory`. Any other is read when
    /// it is loaded.
    pub fn of_checkpoint(checkpoint: Arc<Checkpoint>, max_memory: Option<u64>) -> Result<Self> {
        let header = &checkpoint.header;
        let (universe, rule) = (header.grid, header.rule);
        check_rule(&rule, universe)?;
        let generation = Generation::from_stored(header.generation, &header.beyond);
        let notes = Notes::of(&checkpoint.about());
        let cells = if checkpoint.is_tree {
            InitialCells::tree(checkpoint.tree(max_memory)?)
        } else {
            InitialCells::Checkpoint(checkpoint)
        };
        Ok(Self { universe, rule, generation, cells, notes })
    }

    /// The rule, the grid and an estimate of the active area, by which an engine is chosen.
    pub fn workload(&self) -> Workload {
        let mut work = Workload {
            universe: self.universe,
            rule: self.rule,
            active_cells: self.universe.size().map_or(u64::MAX, Size::area),
        };
        // The last resort, which is the reference engine, computes the whole of a finite grid.
        if (work.can_be_a_tree() || work.can_be_packed())
            && !self.rule_pair().first().fills_empty_space()
        {
            work.active_cells = work.active_cells.min(match &self.cells {
                InitialCells::Soup { rect, .. } => rect.area() as u64,
                InitialCells::List { pattern, .. } => active_area(pattern.cells.population()),
                InitialCells::Tree { tree, .. } => active_area(tree.view().population()),
                // A live cell packs to about a byte.
                InitialCells::Checkpoint(checkpoint) => active_area(checkpoint.packed_bytes),
            });
        }
        work
    }

    /// The seed of the synchrony and the noise, or else the soup's, or else 0.
    pub fn seed(&self) -> u64 {
        match (self.rule.randomness(), &self.cells) {
            (Some(randomness), _) => randomness.seed(),
            (None, InitialCells::Soup { soup, .. }) => soup.seed,
            (None, _) => 0,
        }
    }

    /// What to call the pattern in a title.
    pub fn subject(&self) -> Option<String> {
        match &self.cells {
            InitialCells::Soup { soup, .. } => Some(format!(
                "{}% soup, seed {}",
                (soup.threshold as f64 / 2f64.powi(32) * 1e4).round() / 100.0,
                soup.seed
            )),
            _ => self.notes.name.clone(),
        }
    }

    /// Identifies this start. Checkpoints store the text and later releases compare it, so its
    /// wording must never change.
    pub fn job(&self) -> Job {
        let cells = match &self.cells {
            InitialCells::Soup { soup, rect } => {
                format!(
                    "soup {}/2^32 seed {} over {}x{}",
                    soup.threshold, soup.seed, rect.width, rect.height
                )
            }
            InitialCells::List { pattern, corner } => {
                format!("cells {}", pattern.cells.moved(*corner).census().digest)
            }
            InitialCells::Tree { tree, offset } => name_of_tree(tree, *offset),
            InitialCells::Checkpoint(checkpoint) => {
                format!("checkpoint {:08x}", checkpoint.fingerprint)
            }
        };
        // Only a table's transitions count, so editing its comments or colours keeps the job.
        let rule = self.rule.as_table().map_or_else(
            || stored_rule::text(self.rule),
            |table| format!("{} {:08x}", table.name, table.lookup.checksum()),
        );
        let (generation, beyond) = self.generation.to_stored();
        Job { start: format!("{cells} under {rule}:{}", self.grid_in_job()), generation, beyond }
    }

    /// The grid as [`Self::job`] words it. Literal B0 is not mentioned, because stored jobs date from
    /// when that was the only mode on a finite grid. A random rule's settings follow the grid.
    pub fn grid_in_job(&self) -> String {
        if let Some(randomness) = self.rule.randomness() {
            format!("{} with {randomness}", self.universe)
        } else if self.rule.is_relative_on_a_grid(self.universe) {
            format!("{} with relative B0", self.universe)
        } else {
            self.universe.to_string()
        }
    }
}

/// A quadtree as a job words it. A tree that is small enough to list is named by its digest, like a
/// list, because stored jobs date from when macrocell files were always expanded.
fn name_of_tree(tree: &Tree, offset: Point) -> String {
    const MAX_LISTED_BYTES: u128 = 1 << 34;
    let tree = tree.view();
    if tree.is_within_limit()
        && tree.bytes_as_cells() <= MAX_LISTED_BYTES
        && let Ok(placed) = tree.moved(offset)
    {
        return format!("cells {}", placed.view().digest(digest_of_strip));
    }
    let mut sum = crc32fast::Hasher::new();
    let Ok(()) = tree_chunk::encode::<std::convert::Infallible>(tree, |chunk| {
        sum.update(&chunk);
        Ok(())
    });
    format!("tree {:08x} moved by {offset}", sum.finalize())
}

/// Estimates the area that this many live cells keep active. In an old soup, one cell in 32 is alive.
pub(crate) fn active_area(population: u64) -> u64 {
    population.saturating_mul(32)
}
