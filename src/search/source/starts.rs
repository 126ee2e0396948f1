//! [`Starts`], which gives the cells of each start of a search by its number.

use std::ops::Range;
use std::sync::Arc;

use super::collisions::Collisions;
use super::queue::StartQueue;
use crate::life::Cells;
use crate::objects::{SoupGenerator, Symmetry};

/// Clones share their data.
#[derive(Clone)]
pub(in crate::search) enum Starts {
    Soups(Arc<SoupGenerator>),
    Collisions(Arc<Collisions>),
    Listed(Arc<StartQueue>),
}

impl Starts {
    /// The id by which the user knows a start.
    pub fn id(&self, number: u64) -> String {
        match self {
            Self::Soups(generator) => generator.id(number),
            _ => number.to_string(),
        }
    }

    pub fn queue(&self) -> Option<&Arc<StartQueue>> {
        if let Self::Listed(queue) = self { Some(queue) } else { None }
    }

    /// How many starts there are, if that is known beforehand. It is `u64::MAX` otherwise.
    pub fn count(&self) -> u64 {
        match self {
            Self::Collisions(collisions) => collisions.count(),
            _ => u64::MAX,
        }
    }

    /// Makes a start from its number. Returns `None` if the starts are listed.
    pub fn make(&self, number: u64) -> Option<Arc<Cells>> {
        match self {
            Self::Soups(generator) => Some(soup_cells(generator, number).into()),
            Self::Collisions(collisions) => Some(collisions.cells(number).into()),
            Self::Listed(_) => None,
        }
    }

    pub fn batch(&self, numbers: Range<u64>) -> StartBatch {
        let listed = self.queue().map(|queue| queue.cells(numbers.clone())).unwrap_or_default();
        StartBatch { numbers, starts: self.clone(), listed }
    }

    /// Up to `count` starts for a GPU's known-answer test. A list may have none yet, so soups stand
    /// in for its patterns.
    pub fn test_batch(&self, count: u64) -> StartBatch {
        let mut batch = self.batch(0..count.min(self.count()));
        if let Self::Listed(_) = self {
            let generator = SoupGenerator::new("test", Symmetry::default());
            batch.listed =
                (0..count).map(|soup| Some(soup_cells(&generator, soup).into())).collect();
        }
        batch
    }
}

/// Some consecutive starts, which can be read without a lock.
pub(in crate::search) struct StartBatch {
    pub numbers: Range<u64>,
    starts: Starts,
    /// Empty unless the starts are listed.
    listed: Vec<Option<Arc<Cells>>>,
}

impl StartBatch {
    /// A listed start's cells. Returns `None` if it is skipped, or if the starts are not listed.
    pub fn listed(&self, number: u64) -> Option<&Arc<Cells>> {
        self.listed.get((number - self.numbers.start) as usize)?.as_ref()
    }

    /// Whether this number belongs to an entry of a list that cannot be run.
    pub fn is_skipped(&self, number: u64) -> bool {
        !self.listed.is_empty() && self.listed(number).is_none()
    }

    /// The cells of the start with this number. They are empty if the start is skipped.
    pub fn cells(&self, number: u64) -> Arc<Cells> {
        self.listed(number).cloned().or_else(|| self.starts.make(number)).unwrap_or_default()
    }
}

pub(in crate::search) fn soup_cells(generator: &SoupGenerator, number: u64) -> Cells {
    let mut cells = Cells::default();
    for (y, row) in (0..).zip(generator.soup(number).0).filter(|&(_, row)| row != 0) {
        cells.push_brick(y, 0, &[row]);
    }
    cells
}
