//! A first generation with nothing left open, which can be put into an engine again and again.

use std::sync::Arc;

use num_bigint::BigUint;

use super::checks::check_rule;
use crate::engine::{Built, SLAB_CELLS, Workload};
use crate::error::Result;
use crate::format::checkpoint::{Checkpoint, Job, stored_rule};
use crate::format::tree_chunk;
use crate::life::rule::Law;
use crate::life::tree::{Tree, digest_of_strip};
use crate::life::{Cells, Pattern, Point, Rect, Rule, Size, Soup, Universe};

/// What a file says about its pattern, carried through to whatever is saved.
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

#[derive(Clone, Debug)]
pub(crate) enum Seed {
    Cells { pattern: Arc<Pattern>, corner: Point },
    Soup { soup: Soup, rect: Rect },
    Checkpoint(Arc<Checkpoint>),
    Tree { tree: Arc<Tree>, offset: Point },
}

impl Seed {
    pub fn cells(cells: Cells) -> Self {
        Self::Cells {
            pattern: Arc::new(Pattern { cells, ..Pattern::default() }),
            corner: Point::default(),
        }
    }

    /// The memory that it holds on to.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Cells { pattern, .. } => pattern.cells.bytes(),
            Self::Tree { tree, .. } => tree.forest.bytes(),
            Self::Soup { .. } | Self::Checkpoint(_) => 0,
        }
    }

    /// Fills an empty engine.
    pub fn plant(&self, built: &mut Built) -> Result<()> {
        let engine = &mut *built.engine;
        match self {
            Self::Tree { tree, offset } => built.plant(tree.view(), *offset),
            Self::Soup { soup, rect } => engine.fill(*rect, soup)?.wait(),
            Self::Cells { pattern, corner } => {
                // Cells that do not fit are refused before any is copied.
                engine.reserve(&pattern.cells, *corner)?;
                pattern.cells.slabs(SLAB_CELLS).try_for_each(|slab| {
                    engine
                        .write(slab.moved(*corner), &pattern.cells.cropped(slab).moved(*corner))?
                        .wait()
                })
            }
            Self::Checkpoint(checkpoint) => {
                let mut planted_to = i64::MIN;
                checkpoint.each_chunk(|mut cells| {
                    let Some(bbox) = cells.bbox() else { return Ok(()) };
                    if bbox.y < planted_to {
                        // Its first row began in the chunk before, whose cells must stay.
                        cells = engine.read(Rect { height: 1, ..bbox })?.wait()?.overlaid(&cells);
                    }
                    planted_to = bbox.bottom();
                    engine.write(bbox, &cells)?.wait()
                })
            }
        }
    }
}

/// A resolved [`Start`](super::Start).
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub universe: Universe,
    pub rule: Rule,
    pub generation: u64,
    /// The generations past that one, if it is the highest that there is.
    pub beyond: BigUint,
    pub seed: Seed,
    pub notes: Notes,
}

impl Setup {
    pub fn on_the_plane(seed: Seed, rule: Rule) -> Self {
        let (universe, beyond, notes) = Default::default();
        Self { universe, rule, generation: 0, beyond, seed, notes }
    }

    pub fn law(&self) -> Law {
        Law::new(self.rule, self.universe)
    }

    pub fn exact_generation(&self) -> BigUint {
        &self.beyond + self.generation
    }

    pub fn of_checkpoint(checkpoint: Arc<Checkpoint>, max_memory: Option<u64>) -> Result<Self> {
        let header = &checkpoint.header;
        let (universe, rule, generation) = (header.grid, header.rule, header.generation);
        check_rule(&rule, universe)?;
        Ok(Self {
            universe,
            rule,
            generation,
            beyond: header.beyond.clone(),
            notes: Notes::of(&checkpoint.about()),
            seed: match checkpoint.is_tree {
                true => Seed::Tree {
                    tree: checkpoint.tree(max_memory)?.into(),
                    offset: Point::default(),
                },
                false => Seed::Checkpoint(checkpoint),
            },
        })
    }

    pub fn workload(&self) -> Workload {
        let mut work = Workload {
            universe: self.universe,
            rule: self.rule,
            active_cells: self.universe.size().map_or(u64::MAX, Size::area),
            cells_to_move: 0,
        };
        if work.can_be_packed() && !Law::new(self.rule, self.universe).first().fills_the_void() {
            work.active_cells = work.active_cells.min(match &self.seed {
                Seed::Soup { rect, .. } => rect.area() as u64,
                Seed::Cells { pattern, .. } => active_area(pattern.cells.population()),
                Seed::Tree { tree, .. } => active_area(tree.view().population()),
                // A live cell packs to about a byte.
                Seed::Checkpoint(checkpoint) => active_area(checkpoint.packed_bytes),
            });
        }
        work
    }

    /// What to call it in a title.
    pub fn subject(&self) -> Option<String> {
        match &self.seed {
            Seed::Soup { soup, .. } => Some(format!(
                "{}% soup, seed {}",
                (soup.threshold as f64 / 2f64.powi(32) * 1e4).round() / 100.0,
                soup.seed
            )),
            _ => self.notes.name.clone(),
        }
    }

    /// Checkpoints store this and later releases compare it, so its wording never changes.
    pub fn job(&self) -> Job {
        let cells = match &self.seed {
            Seed::Soup { soup, rect } => {
                format!(
                    "soup {}/2^32 seed {} over {}x{}",
                    soup.threshold, soup.seed, rect.width, rect.height
                )
            }
            Seed::Cells { pattern, corner } => {
                format!("cells {}", pattern.cells.moved(*corner).census().digest)
            }
            Seed::Tree { tree, offset } => name_of_tree(tree, *offset),
            Seed::Checkpoint(checkpoint) => format!("checkpoint {:08x}", checkpoint.fingerprint),
        };
        // A table's comments and colours may change, and leave it the same job.
        let rule = self.rule.as_table().map_or_else(
            || stored_rule::text(self.rule),
            |table| format!("{} {:08x}", table.name, table.lookup.checksum()),
        );
        Job {
            start: format!("{cells} under {rule}:{}", self.grid_in_job()),
            generation: self.generation,
            beyond: self.beyond.clone(),
        }
    }

    /// How a job's name ends. Literal B0 adds nothing, since it was once the only mode on a finite grid.
    pub fn grid_in_job(&self) -> String {
        match self.rule.is_relative_on_a_grid(self.universe) {
            true => format!("{} with relative B0", self.universe),
            false => self.universe.to_string(),
        }
    }
}

/// One that could be a list of cells is named as that, as it was when files were always expanded.
fn name_of_tree(tree: &Tree, offset: Point) -> String {
    const MOST_LISTED: u128 = 1 << 34;
    let tree = tree.view();
    if tree.is_near()
        && tree.bytes_as_cells() <= MOST_LISTED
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

/// About how much space this many live cells keep busy: an old soup has one in 32.
pub(crate) fn active_area(population: u64) -> u64 {
    population.saturating_mul(32)
}
