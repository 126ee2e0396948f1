//! The data of the population graph: the populations along one path through the history.

use super::history::{History, Position};
use crate::life::{Sample, Series};

pub(super) struct Timeline {
    pub series: Series,
    /// The end of the path. Going back does not move it, so the user can scrub forward again.
    pub frontier: Position,
}

impl Timeline {
    pub fn new(frontier: Position) -> Self {
        Self { series: Series::default(), frontier }
    }

    /// Adds `samples`, which were counted on the way to `now`. If `now` is not on the path, the
    /// path is first cut where the two diverge.
    pub fn note(
        &mut self,
        history: &History,
        now: Position,
        samples: impl IntoIterator<Item = Sample>,
    ) {
        if history.earlier(self.frontier.clone(), now.generation.clone()) != now {
            let divergence = history.divergence(&self.frontier, &now);
            match divergence.and_then(|at| at.saturated().checked_sub(1)) {
                Some(last_shared) => self.series.forget_after(last_shared),
                None => self.series = Series::default(),
            }
            self.frontier = now;
        } else if now.generation > self.frontier.generation {
            self.frontier = now;
        }
        samples.into_iter().for_each(|sample| self.series.insert(sample));
    }
}
