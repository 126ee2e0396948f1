//! A sequence of a sweep's runs, by number. It is stored as ranges, so a billion runs in a row take
//! no more room than one.

use std::collections::VecDeque;
use std::ops::Range;

#[derive(Clone, Default)]
pub(super) struct RunList {
    /// No range is empty.
    ranges: VecDeque<Range<u64>>,
}

impl RunList {
    /// Appends some consecutive runs.
    pub fn push(&mut self, runs: Range<u64>) {
        match self.ranges.back_mut() {
            _ if runs.is_empty() => {}
            Some(last) if last.end == runs.start => last.end = runs.end,
            _ => self.ranges.push_back(runs),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> + Clone {
        self.ranges.iter().cloned().flatten()
    }

    pub fn first(&self) -> Option<u64> {
        self.ranges.front().map(|runs| runs.start)
    }

    /// Removes and returns up to `most` consecutive runs from the front.
    pub fn pop_consecutive(&mut self, most: u64) -> Option<Range<u64>> {
        let first = self.ranges.front_mut().filter(|_| most > 0)?;
        let popped = first.start..first.end.min(first.start.saturating_add(most));
        first.start = popped.end;
        self.ranges.pop_front_if(|first| first.is_empty());
        Some(popped)
    }

    pub fn pop(&mut self) -> Option<u64> {
        self.pop_consecutive(1).map(|runs| runs.start)
    }

    pub fn is_in_order(&self) -> bool {
        self.ranges.iter().is_sorted_by_key(|runs| runs.start)
    }

    fn sorted_ranges(&self) -> Vec<Range<u64>> {
        let mut ranges = Vec::from(self.ranges.clone());
        ranges.sort_by_key(|runs| runs.start);
        ranges
    }

    /// A run that is in the list more than once, if there is one.
    pub fn repeated(&self) -> Option<u64> {
        let ranges = self.sorted_ranges();
        ranges.windows(2).find(|pair| pair[1].start < pair[0].end).map(|pair| pair[1].start)
    }

    /// The runs below `end` that are not in this list, in order.
    pub fn missing(&self, end: u64) -> Self {
        let (mut missing, mut next) = (Self::default(), 0);
        for runs in self.sorted_ranges() {
            missing.push(next..runs.start);
            next = runs.end;
        }
        missing.push(next..end);
        missing
    }
}

impl FromIterator<u64> for RunList {
    fn from_iter<Runs: IntoIterator<Item = u64>>(runs: Runs) -> Self {
        let mut list = Self::default();
        runs.into_iter().for_each(|run| list.push(run..run + 1));
        list
    }
}
