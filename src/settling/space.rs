//! A universe as the proof sees it: a rectangle whose edges are walls, or are joined by translations.
//!
//! A twisted grid (a Klein bottle, a cross-surface or a sphere) becomes a plain torus two or four
//! times its size, which holds mirrored or turned copies of the pattern. Under an isotropic rule,
//! those copies are exactly what is seen across the twisted edges.

use crate::engine::{nanoseconds_to_step, step_on_plane};
use crate::life::rule::AlternatingRule;
use crate::life::{EdgePair, Edges, Point, Rect, Topology, Universe};
use crate::objects::{CellList, UnionFind, link_within, table_of};

#[derive(Clone, Copy)]
pub(super) enum Axis {
    X,
    Y,
}

impl Axis {
    pub fn of(self, point: Point) -> i64 {
        match self {
            Self::X => point.x,
            Self::Y => point.y,
        }
    }

    /// The first and the last coordinate of `rect` along this axis.
    pub fn ends(self, rect: Rect) -> [i64; 2] {
        match self {
            Self::X => [rect.x, rect.right() - 1],
            Self::Y => [rect.y, rect.bottom() - 1],
        }
    }
}

/// A pair of joined edges: going `by` from any cell leads round to the same cell.
#[derive(Clone, Copy)]
pub(super) struct Wrap {
    pub axis: Axis,
    /// One side of the rectangle along `axis`. On a shifted torus it goes sideways too.
    pub by: Point,
}

impl Wrap {
    pub fn length(self) -> i64 {
        self.axis.of(self.by)
    }

    pub fn times(self, laps: i64) -> Point {
        Point::new(laps * self.by.x, laps * self.by.y)
    }
}

#[derive(Clone)]
pub(super) struct Space {
    pub universe: Universe,
    /// The rules for even and for odd generations, which differ only under B0.
    rule_pair: AlternatingRule,
    /// Holds each cell once. On a twisted grid, the copies lie in it too.
    pub rect: Rect,
    /// The pairs of joined edges. A shifted pair comes first, since crossing it also moves a cell
    /// along the other axis.
    pub wraps: Vec<Wrap>,
}

impl Space {
    /// Gives `None` where objects cannot be followed one by one: if empty space does not stay
    /// empty, or if a twisted edge would change how an object behaves.
    pub fn new(universe: Universe, rule_pair: AlternatingRule) -> Option<Self> {
        let mut rect = universe.rect();
        let edges = universe.finite.map(|grid| grid.edges);
        let (is_wider, is_higher) = match edges {
            Some(Edges::Klein { twisted: EdgePair::TopAndBottom, .. }) => (false, true),
            Some(Edges::Klein { twisted: EdgePair::LeftAndRight, .. }) => (true, false),
            Some(Edges::CrossSurface | Edges::Sphere) => (true, true),
            _ => (false, false),
        };
        if rule_pair.first().has_b0()
            || (is_wider || is_higher) && !rule_pair.first().is_isotropic()
        {
            return None;
        }
        rect.width <<= u32::from(is_wider);
        rect.height <<= u32::from(is_higher);

        let across = |shift| Wrap { axis: Axis::X, by: Point::new(rect.width as i64, shift) };
        let down = |shift| Wrap { axis: Axis::Y, by: Point::new(shift, rect.height as i64) };
        let wraps = match (edges, universe.channel) {
            (Some(Edges::Dead), _) => vec![],
            (Some(Edges::ShiftedTorus { pair: EdgePair::TopAndBottom, shift }), _) => {
                vec![down(-i64::from(shift)), across(0)]
            }
            (Some(Edges::ShiftedTorus { pair: EdgePair::LeftAndRight, shift }), _) => {
                vec![across(-i64::from(shift)), down(0)]
            }
            (Some(_), _) => vec![across(0), down(0)],
            (None, Some(tube)) if tube.wraps && tube.edges == EdgePair::TopAndBottom => {
                vec![down(0)]
            }
            (None, Some(tube)) if tube.wraps => vec![across(0)],
            (None, _) => vec![],
        };
        Some(Self { universe, rule_pair, rect, wraps })
    }

    /// Two cells that are farther apart than this, along either axis, have no neighbour in common.
    pub fn reach(&self) -> u64 {
        2 * u64::from(self.rule_pair.first().range())
    }

    /// Whether the rule differs between even and odd generations.
    pub fn alternates(&self) -> bool {
        self.rule_pair.alternates()
    }

    /// Whether the universe has no end along `axis`.
    pub fn is_endless(&self, axis: Axis) -> bool {
        axis.ends(self.rect) == axis.ends(Rect::EVERYWHERE)
    }

    pub fn has_walls(&self) -> bool {
        self.universe.topology() == Topology::Bounded
    }

    /// Whether a pattern on the plane evolves in the same way if it starts `generations` later, and
    /// is moved by `offset`.
    pub fn is_a_symmetry(&self, generations: u64, offset: Point) -> bool {
        let swaps_rules = self.alternates() && generations % 2 == 1;
        let flips_triangles =
            self.rule_pair.first().is_triangular() && (offset.x + offset.y) % 2 != 0;
        !swaps_rules && !flips_triangles
    }

    /// How many times [`Self::with_copies`] holds the pattern.
    pub fn copies(&self) -> u64 {
        (self.rect.area() / self.universe.rect().area()) as u64
    }

    /// The pattern, together with the copies of it that are seen across twisted edges.
    pub fn with_copies(&self, cells: CellList) -> CellList {
        let Some(grid) = self.universe.finite.filter(|_| self.copies() > 1) else { return cells };
        let (width, height) = (i64::from(grid.size.width), i64::from(grid.size.height));
        let images = |Point { x, y }: Point| match grid.edges {
            Edges::Klein { twisted: EdgePair::TopAndBottom, shifted } => {
                vec![(x, y), (-1 - x - i64::from(shifted), y + height)]
            }
            Edges::Klein { twisted: EdgePair::LeftAndRight, shifted } => {
                vec![(x, y), (x + width, -1 - y - i64::from(shifted))]
            }
            Edges::Sphere => vec![(x, y), (y, -1 - x), (-1 - x, -1 - y), (-1 - y, x)],
            _ => vec![
                (x, y),
                (width - 1 - x, y + height),
                (x + width, height - 1 - y),
                (-1 - x, -1 - y),
            ],
        };
        let copies = cells.with_states().flat_map(|(cell, state)| {
            images(cell).into_iter().map(move |(x, y)| (self.fold(Point::new(x, y)), state))
        });
        copies.collect()
    }

    /// The same cell, brought round the joined edges into the rectangle.
    pub fn fold(&self, cell: Point) -> Point {
        self.wraps.iter().fold(cell, |cell, wrap| {
            cell.minus(wrap.times(wrap.axis.of(cell).div_euclid(wrap.length())))
        })
    }

    /// Each translation by whole laps of the grid, including zero, that brings some of `from` into `to`.
    pub fn translations(&self, from: Rect, to: Rect) -> Vec<Point> {
        let mut translations = vec![Point::default()];
        for &wrap in &self.wraps {
            let [to_first, to_last] = wrap.axis.ends(to);
            let with_this_wrap = |so_far: Point| {
                let [first, last] = wrap.axis.ends(from.moved(so_far));
                let fewest = -(last - to_first).div_euclid(wrap.length());
                let most = (to_last - first).div_euclid(wrap.length());
                (fewest..=most).map(move |laps| so_far.plus(wrap.times(laps)))
            };
            translations = translations.into_iter().flat_map(with_this_wrap).collect();
        }
        translations
    }

    /// `cells`, and their images up to `margin` cells beyond the joined edges.
    pub fn with_ghosts(&self, cells: &CellList, margin: u64) -> CellList {
        let padded = self.rect.grown(margin);
        let images = self.translations(self.rect, padded).into_iter().flat_map(|translation| {
            cells.with_states().map(move |(cell, state)| (cell.plus(translation), state))
        });
        images.filter(|&(cell, _)| padded.contains(cell)).collect()
    }

    /// Puts any two of `cells` that are within [`Self::reach`] of each other in one set, by their
    /// indices. It does not look across joined edges.
    pub fn groups(&self, cells: &CellList) -> UnionFind {
        link_within(cells, &vec![self.reach() as i64; self.reach() as usize + 1])
    }

    /// The generation after `cells`, with the walls and the joined edges. `None` if it is too large.
    pub fn step(&self, cells: &CellList, is_odd: bool) -> Option<CellList> {
        let next = if self.wraps.is_empty() {
            self.step_on_plane(cells, is_odd)
        } else {
            self.step_on_plane(&self.with_ghosts(cells, self.reach() / 2), is_odd)
        };
        Some(next?.within(self.rect))
    }

    /// Like [`Self::step`], but as if there were no edges.
    pub fn step_on_plane(&self, cells: &CellList, is_odd: bool) -> Option<CellList> {
        /// A group is stepped at a byte for each cell of its bounding box.
        const LARGEST_BOX: u128 = 1 << 28;
        let rule = self.rule_pair.0[usize::from(is_odd)];
        if let Some(table) = table_of(rule) {
            return Some(cells.stepped(table));
        }
        let mut next = Vec::with_capacity(cells.len());
        for (group, bbox) in self.boxed_groups(cells) {
            if bbox.area() > LARGEST_BOX {
                return None;
            }
            step_on_plane(rule, &group, bbox, &mut next).ok()?;
        }
        Some(next.into_iter().collect())
    }

    /// About how long a step of `cells` takes. The unit is the time that Life takes for each live cell.
    pub fn cost_of_a_step(&self, cells: &CellList) -> u64 {
        const NANOSECONDS_IN_A_UNIT: u128 = 100;
        const NANOSECONDS_FOR_A_ROW: u128 = 8;
        let (rule, population) = (self.rule_pair.first(), cells.len() as u64);
        if table_of(rule).is_some() {
            return population;
        }
        let times = self.boxed_groups(cells).map(|(_, bbox)| nanoseconds_to_step(rule, bbox));
        // Finding the groups looks through each row within reach of each cell.
        let grouping = u128::from(population * self.reach()) * NANOSECONDS_FOR_A_ROW;
        let cost = (grouping + times.sum::<u128>()) / NANOSECONDS_IN_A_UNIT;
        population.max(cost.try_into().unwrap_or(u64::MAX))
    }

    /// The cells of each of [`Self::groups`], with their bounding box.
    fn boxed_groups(&self, cells: &CellList) -> impl Iterator<Item = (Vec<(Point, u8)>, Rect)> {
        let groups = grouped(cells.with_states(), self.groups(cells).labels());
        groups.into_iter().filter_map(|group| {
            let bbox = group.iter().map(|&(cell, _)| Rect::cell(cell)).reduce(Rect::union)?;
            Some((group, bbox))
        })
    }
}

/// A list of the `items` for each label, from 0 to the highest.
pub(super) fn grouped<T>(
    items: impl IntoIterator<Item = T>,
    labels: impl IntoIterator<Item = usize>,
) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    for (item, label) in items.into_iter().zip(labels) {
        if label >= groups.len() {
            groups.resize_with(label + 1, Vec::new);
        }
        groups[label].push(item);
    }
    groups
}
