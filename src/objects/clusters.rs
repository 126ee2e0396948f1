//! Groups the cells that come near enough to affect each other.

use super::cell_list::CellList;
use crate::life::rule::BlockTable;
use crate::life::{Point, Rect};

/// Disjoint sets of the numbers from 0 up to some count.
pub(crate) struct UnionFind {
    parents: Vec<usize>,
}

impl UnionFind {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] != member {
            self.parents[member] = self.parents[self.parents[member]];
            member = self.parents[member];
        }
        member
    }

    pub fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b);
    }

    /// The number of each member's set. Sets are numbered in the order of their first members.
    pub fn labels(mut self) -> Vec<usize> {
        let (mut labels, mut sets) = (Vec::with_capacity(self.parents.len()), 0);
        for member in 0..self.parents.len() {
            let root = self.root(member);
            labels.push(if root == member { sets } else { labels[root] });
            sets += usize::from(root == member);
        }
        labels
    }
}

/// Collects every place that is occupied in any of several generations.
#[derive(Default)]
pub(crate) struct Envelope {
    sorted: CellList,
    unsorted: Vec<Point>,
}

impl Envelope {
    pub fn add(&mut self, generation: &CellList) {
        self.unsorted.extend_from_slice(generation);
        // Sorting after every generation would take quadratic time as a ship's trail grows.
        if self.unsorted.len() > 2 * self.sorted.len() {
            self.sorted();
        }
    }

    /// Returns all the places so far, in reading order.
    pub fn sorted(&mut self) -> &CellList {
        self.sorted = self.sorted.iter().copied().chain(self.unsorted.drain(..)).collect();
        &self.sorted
    }
}

/// Cells that nothing else comes near for a time.
pub(crate) struct Cluster {
    /// The cells at the start of that time. There is at least one.
    pub cells: CellList,
    /// The box around all that they do in that time.
    pub extent: Rect,
}

/// Runs `start` for `span` generations, between `walls` if there are any, and groups its cells as
/// Catagolue does: two places that are ever occupied are linked if dx² + dy² ≤ 5.
pub(crate) fn clusters_over(
    start: &CellList,
    table: &BlockTable,
    span: u64,
    walls: Option<Rect>,
) -> Vec<Cluster> {
    let (mut phase, mut envelope) = (start.clone(), Envelope::default());
    envelope.add(start);
    for _ in 0..span {
        phase = phase.stepped(table);
        if let Some(walls) = walls {
            phase = phase.within(walls);
        }
        envelope.add(&phase);
    }
    let envelope = envelope.sorted();

    let labels = link_within(envelope, &[2, 2, 1]).labels();
    let (mut members, mut extents): (Vec<Vec<Point>>, Vec<Rect>) = Default::default();
    let mut starting = start.iter().peekable();
    for (point, &label) in envelope.iter().zip(&labels) {
        if label == members.len() {
            members.push(Vec::new());
            extents.push(Rect::cell(*point));
        }
        extents[label] = extents[label].union(Rect::cell(*point));
        members[label].extend(starting.next_if_eq(&point));
    }
    let cluster = |(cells, extent)| Cluster { cells: CellList::from_iter(cells), extent };
    members.into_iter().zip(extents).map(cluster).collect()
}

/// Unites the indices of any two `cells` that are `dy` rows and at most `reaches[dy]` columns apart.
/// No reach may be larger than the first.
pub(crate) fn link_within(cells: &CellList, reaches: &[i64]) -> UnionFind {
    let mut sets = UnionFind::new(cells.len());
    for (dy, &reach) in (0..).zip(reaches) {
        // `cells[first..end]` are those within reach, `dy` rows above the current cell.
        let (mut first, mut end) = (0, 0);
        for (index, cell) in cells.iter().enumerate() {
            while cells[first].reading_order() < [cell.y - dy, cell.x - reach] {
                first += 1;
            }
            while end < index && cells[end].reading_order() <= [cell.y - dy, cell.x + reach] {
                end += 1;
            }
            // Any cell between the first and the last is linked to one of them along their own row.
            if first < end {
                sets.unite(first, index);
                sets.unite(end - 1, index);
            }
        }
    }
    sets
}
