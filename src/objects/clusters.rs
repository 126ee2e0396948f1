//! Which cells are near enough to feel each other.

use super::dots::Dots;
use crate::life::rule::BlockTable;
use crate::life::{Point, Rect};

/// Sets of numbers, which can be united.
pub(super) struct Unions(Vec<usize>);

impl Unions {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn unite(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// Each member's set, numbered in the order of their first members.
    pub fn labels(mut self) -> Vec<usize> {
        let (mut labels, mut sets) = (Vec::with_capacity(self.0.len()), 0);
        for member in 0..self.0.len() {
            let root = self.root(member);
            labels.push(if root == member { sets } else { labels[root] });
            sets += usize::from(root == member);
        }
        labels
    }
}

/// Cells that nothing else comes near for a time.
pub(crate) struct Clump {
    /// At the start of that time. There is at least one.
    pub dots: Dots,
    /// Around all that it does in that time.
    pub extent: Rect,
}

/// Runs `start` for `span` generations, between `walls` if there are any, and links all the cells
/// that ever live with those at dx² + dy² ≤ 5.
pub(crate) fn clusters_over(
    start: &Dots,
    table: &BlockTable,
    span: u64,
    walls: Option<Rect>,
) -> Vec<Clump> {
    let (mut phase, mut envelope) = (start.clone(), start.clone());
    for _ in 0..span {
        phase = phase.stepped(table);
        if let Some(walls) = walls {
            phase = phase.within(walls);
        }
        envelope = envelope.iter().chain(phase.iter()).copied().collect();
    }

    let labels = linked(&envelope).labels();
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
    let clump = |(dots, extent): (Vec<Point>, Rect)| Clump { dots: Dots::from_iter(dots), extent };
    members.into_iter().zip(extents).map(clump).collect()
}

fn linked(dots: &Dots) -> Unions {
    let mut unions = Unions::new(dots.len());
    for (up, reach) in [(0, 2), (1, 2), (2, 1)] {
        let mut first = 0;
        for (index, dot) in dots.iter().enumerate() {
            let [from, to] = [-reach, reach].map(|right| [dot.y - up, dot.x + right]);
            while dots[first].reading_order() < from {
                first += 1;
            }
            for other in (first..index).take_while(|&other| dots[other].reading_order() <= to) {
                unions.unite(other, index);
            }
        }
    }
    unions
}
