//! The populations along one line through the history, which the graph shows and travels on.

use super::history::{History, Moment};
use crate::life::{Sample, Series};
use crate::numbers::saturated;

pub(super) struct Timeline {
    pub series: Series,
    /// The farthest moment of the line. Going back leaves it, so that one can come forward again.
    pub frontier: Moment,
}

impl Timeline {
    pub fn new(frontier: Moment) -> Self {
        Self { series: Series::default(), frontier }
    }

    /// Makes it a line that goes through `now`, and adds `samples` from the way there.
    pub fn note(
        &mut self,
        history: &History,
        now: Moment,
        samples: impl IntoIterator<Item = Sample>,
    ) {
        if history.earlier(self.frontier.clone(), now.generation.clone()) != now {
            match history.parting(&self.frontier, &now).and_then(|at| saturated(&at).checked_sub(1))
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
