//! Finds the soups that lived longest.
//!
//! The kernels give only an upper bound on each lifespan, which may be a few hundred generations
//! too high. The exact figure takes ten times as long, so soups are kept as candidates by
//! their bounds, and are measured only when they might be among the longest. No candidate is
//! dropped until ten soups are known to have outlived it.

use std::cmp::Reverse;
use std::sync::Arc;

use super::haul::MethuselahCandidate;
use super::lifespan_meter::LifespanMeter;
use super::source::Starts;
use super::spec::SearchConfig;
use crate::engine::Options;
use crate::error::Result;
use crate::life::Cells;

/// How many of the longest lives are reported.
pub(super) const RECORDS: usize = 10;
/// With more candidates than this, the longest are measured so that the rest can be dropped.
const MAX_CANDIDATES: usize = 8192;
/// An upper bound is seldom more than this many generations too high.
const USUAL_SLACK: u64 = 360;

/// The sort key: longer lives come first, and of two that are equal the earlier soup.
fn rank(candidate: &MethuselahCandidate) -> (Reverse<u64>, u64) {
    (Reverse(candidate.lifespan), candidate.soup)
}

#[derive(Clone)]
struct Entry {
    candidate: MethuselahCandidate,
    /// The start, if it is listed and so cannot be made again from its number.
    listed: Option<Arc<Cells>>,
}

/// The soups that may be the longest lived. It ignores cancellation, so that an interrupted search
/// still reports exact lifespans.
pub(super) struct LongestLives {
    /// Sorted by [`rank`].
    entries: Vec<Entry>,
    /// The tenth longest of the exact lifespans. A soup must outrank it to be a candidate.
    cutoff: Option<MethuselahCandidate>,
    /// The highest number among the ten soups that set the cutoff.
    last_ranked_soup: Option<u64>,
    starts: Starts,
    pub meter: LifespanMeter,
}

impl LongestLives {
    pub fn new(config: &SearchConfig, options: &Options) -> Result<Self> {
        let meter = LifespanMeter::new(config, options)?;
        let starts = config.starts.clone();
        Ok(Self { entries: Vec::new(), cutoff: None, last_ranked_soup: None, starts, meter })
    }

    /// Whether only soups before `soup` could rule it out. A thread that gets its batches out of
    /// order must not let later soups do that, since the search may be stopped before they count.
    pub fn can_judge(&self, soup: u64) -> bool {
        self.last_ranked_soup.is_none_or(|last| last < soup)
    }

    /// Considers a soup, and returns whether it may be one of the longest lived. If the starts come
    /// from a list, `listed` must hold the soup's cells, unless its lifespan is exact already.
    pub fn offer(
        &mut self,
        candidate: MethuselahCandidate,
        listed: Option<&Arc<Cells>>,
    ) -> Result<bool> {
        if self.is_ruled_out(candidate, listed) {
            return Ok(false);
        }
        self.insert(Entry { candidate, listed: listed.cloned() });
        if self.entries.len() > MAX_CANDIDATES {
            self.longest(RECORDS)?;
            self.entries.truncate(RECORDS);
        }
        Ok(true)
    }

    /// The `count` longest lives so far, measured exactly. `count` must be at most [`RECORDS`].
    pub fn longest(&mut self, count: usize) -> Result<Vec<MethuselahCandidate>> {
        while let Some(index) =
            self.entries.iter().take(count).position(|it| !it.candidate.is_exact)
        {
            let Entry { candidate, listed } = self.entries.remove(index);
            if !self.is_ruled_out(candidate, listed.as_ref()) {
                let cells = self.cells(candidate.soup, listed.as_ref());
                let lifespan = self.meter.measure(&cells)?.map_or(0, |(_, lifespan)| lifespan);
                let candidate = MethuselahCandidate { lifespan, is_exact: true, ..candidate };
                self.insert(Entry { candidate, listed });
            }
        }
        Ok(self.entries.iter().take(count).map(|entry| entry.candidate).collect())
    }

    /// The longest life, as of the last call of [`Self::longest`].
    pub fn record(&self) -> Option<MethuselahCandidate> {
        self.exact().next()
    }

    /// The cells of a candidate that was offered with them.
    pub fn listed(&self, soup: u64) -> Option<Arc<Cells>> {
        self.entries.iter().find(|entry| entry.candidate.soup == soup)?.listed.clone()
    }

    fn exact(&self) -> impl Iterator<Item = MethuselahCandidate> {
        self.entries.iter().map(|entry| entry.candidate).filter(|candidate| candidate.is_exact)
    }

    fn cells(&self, soup: u64, listed: Option<&Arc<Cells>>) -> Arc<Cells> {
        listed.cloned().or_else(|| self.starts.make(soup)).unwrap_or_default()
    }

    fn insert(&mut self, entry: Entry) {
        let candidate = entry.candidate;
        let index = self.entries.partition_point(|other| rank(&other.candidate) < rank(&candidate));
        // A batch is run twice if a GPU has failed on it.
        if self.entries.get(index).is_some_and(|other| other.candidate == candidate) {
            return;
        }
        self.entries.insert(index, entry);
        if !candidate.is_exact {
            return;
        }
        let cutoff = self.exact().nth(RECORDS - 1);
        self.cutoff = cutoff;
        if let Some(cutoff) = cutoff {
            let kept =
                self.entries.partition_point(|other| rank(&other.candidate) <= rank(&cutoff));
            self.entries.truncate(kept);
            self.last_ranked_soup = self.exact().map(|it| it.soup).max();
        }
    }

    /// Whether `candidate` is known not to outrank the cutoff, without measuring it.
    fn is_ruled_out(
        &mut self,
        candidate: MethuselahCandidate,
        listed: Option<&Arc<Cells>>,
    ) -> bool {
        let Some(cutoff) = self.cutoff else { return false };
        if rank(&candidate) > rank(&cutoff) {
            return true;
        }
        // Under a rule whose soups die young, every upper bound is above the cutoff. So check
        // whether the soup has settled by the last generation that would still rank it below the
        // cutoff. That is cheaper than measuring its lifespan.
        let too_short = cutoff.lifespan.checked_sub(u64::from(candidate.soup < cutoff.soup));
        !candidate.is_exact
            && candidate.lifespan <= cutoff.lifespan + USUAL_SLACK
            && too_short.is_some_and(|generation| {
                let cells = self.cells(candidate.soup, listed);
                self.meter.has_settled_by(&cells, generation)
            })
    }
}
