//! The data of the population graph: the populations along one path through the history.

use super::history::{History, Moment};
use crate::life::{Sample, Series};
use crate::numbers::saturated;

pub(super) struct Timeline {
    pub series: Series,
    /// The end of the path. Going back does not move it, so the user can scrub forward again.
    pub frontier: Moment,
}

impl Timeline {
    pub fn new(frontier: Moment) -> Self {
        Self { series: Series::default(), frontier }
    }

    /// Adds `samples`, which were counted on the way to `now`. If `now` is not on the path, the
    /// path is first cut where the two diverge.
    pub fn note(
        &mut self,
        history: &History,
        now: Moment,
        samples: impl IntoIterator<Item = Sample>,
    ) {
        if history.earlier(self.frontier.clone(), now.generation.clone()) != now {
            match history
                .divergence(&self.frontier, &now)
                .and_then(|at| saturated(&at).checked_sub(1))
            {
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
