//! Finds the *main part* of a pattern: everything but the spaceships that have flown away from it.
//!
//! After a long run, a few escaped gliders make the bounding box so large that the rest is a speck.
//! Views and animations therefore frame the main part. It is found in three steps:
//!
//! 1. Density maps locate the crowded middle of a large pattern, which is never listed.
//! 2. The other cells are split into clusters, and each is run alone to see if it is a spaceship.
//! 3. A ship has escaped if it is well outside the box around the non-ships, and heading away.
//!
//! Cells are kept whenever there is doubt. A pattern that has only spaceships keeps them all.

use rustc_hash::FxHashMap;

use crate::engine::step_on_plane;
use crate::error::Result;
use crate::life::{Blocks, Point, Rect, Rule};
use crate::objects::{CellList, Orbit, link_within, table_of};
use crate::simulation::Simulation;

/// Up to this population, all the cells are listed, and no crowded middle is looked for.
const FEW_CELLS: u64 = 1 << 12;
/// If more cells than this would have to be listed, the whole pattern is its main part.
const MAX_LISTED_CELLS: u64 = 1 << 18;
/// Larger or slower spaceships are not recognised, and so are kept.
const MAX_SHIP_CELLS: usize = 256;
const MAX_SHIP_PERIOD: u64 = 64;
/// A ship that is within this many cells of the rest has not escaped yet.
const MIN_ESCAPE_DISTANCE: u64 = 20;
/// A pattern no wider or taller than this is clear in any view, so it is always shown whole.
const SMALL_SIDE: u64 = 64;

fn longer_side(rect: Rect) -> u64 {
    rect.width.max(rect.height)
}

impl Simulation {
    /// What a view should show of a pattern whose bounding box is `whole`: the main part, unless
    /// that would hardly be drawn any larger.
    pub(crate) fn part_to_show(&mut self, whole: Rect) -> Result<Rect> {
        if longer_side(whole) <= SMALL_SIDE {
            return Ok(whole);
        }
        let main = self.main_part(whole)?;
        Ok(if longer_side(main) < longer_side(whole) / 3 * 2 { main } else { whole })
    }

    /// The box around the main part of a pattern whose bounding box is `whole`.
    pub(super) fn main_part(&mut self, whole: Rect) -> Result<Rect> {
        if self.rule().has_b0() || self.check_addressable().is_err() {
            return Ok(whole);
        }
        let Some(middle) = self.crowded_middle(whole)? else { return Ok(whole) };
        let mut cells = Vec::new();
        for part in around(middle, whole) {
            cells.extend(self.cells_in(part)?.iter());
        }
        Ok(without_escaped_ships(&cells.into_iter().collect(), middle, self.rule())
            .unwrap_or(whole))
    }

    /// A box within `whole` that leaves few enough cells outside it to be listed. It is empty if
    /// all the cells can be. Returns `None` if too many are scattered.
    fn crowded_middle(&mut self, whole: Rect) -> Result<Option<Rect>> {
        let (mut middle, mut outside) = (whole, 0);
        loop {
            let level = (longer_side(middle) / 128).next_power_of_two().ilog2().max(6);
            let blocks = Blocks::covering(middle, level.min(Blocks::MAX_LEVEL));
            let map = self.density(middle, blocks)?;
            let total = map.total();
            // A stream of ships is a line, so its count grows only with a block's side.
            let crowded = (3 << (blocks.level - 1)).min(total / 8);
            let counts = blocks.rect.points().zip(map.values.iter().map(|&count| u64::from(count)));
            let (counts, nothing) = (counts.collect::<Vec<_>>(), Rect::new(0, 0, 0, 0));
            let crowd = counts.iter().filter(|&&(_, count)| total > FEW_CELLS && count > crowded);
            let rect = crowd.map(|&(block, _)| Rect::cell(block)).reduce(Rect::union);
            let rect = rect.unwrap_or(nothing);
            let others = counts.iter().filter(|&&(block, _)| !rect.contains(block));
            outside += others.map(|&(_, count)| count).sum::<u64>();
            if outside > MAX_LISTED_CELLS {
                return Ok(None);
            }
            let smaller = Blocks { rect, ..blocks }.cells().intersection(middle);
            match smaller {
                Some(smaller) if longer_side(smaller) < longer_side(middle) / 2 => middle = smaller,
                _ => return Ok(Some(smaller.unwrap_or(nothing))),
            }
        }
    }
}

/// Rectangles that cover all of `whole` except `middle`, which lies within it or is empty.
fn around(middle: Rect, whole: Rect) -> Vec<Rect> {
    if middle.area() == 0 {
        return vec![whole];
    }
    vec![
        Rect::spanning(whole.columns(), whole.y..middle.y),
        Rect::spanning(whole.x..middle.x, middle.rows()),
        Rect::spanning(middle.right()..whole.right(), middle.rows()),
        Rect::spanning(whole.columns(), middle.bottom()..whole.bottom()),
    ]
}

/// The box around `middle` and `cells`, less any escaped ships. `None` if there are only ships.
fn without_escaped_ships(cells: &CellList, middle: Rect, rule: Rule) -> Option<Rect> {
    let mut rest = Some(middle).filter(|middle| middle.area() > 0);
    let (mut ships, mut headings) = (Vec::new(), FxHashMap::default());
    for cluster in clusters(cells, rule) {
        let bbox = cluster.bbox()?;
        if rest.is_some_and(|rest| rest.covers(bbox)) {
            continue;
        }
        match *headings.entry(cluster.at_origin()).or_insert_with_key(|shape| heading(shape, rule))
        {
            Some(heading) => ships.push((bbox, heading)),
            None => rest = Some(rest.map_or(bbox, |rest| rest.union(bbox))),
        }
    }
    let rest = rest?;
    let near = rest.grown(MIN_ESCAPE_DISTANCE.max(longer_side(rest) / 16));
    let has_escaped = |ship: Rect, heading: Point| {
        heading.x < 0 && ship.x < near.x
            || heading.x > 0 && ship.right() > near.right()
            || heading.y < 0 && ship.y < near.y
            || heading.y > 0 && ship.bottom() > near.bottom()
    };
    let kept = ships.into_iter().filter(|&(ship, heading)| !has_escaped(ship, heading));
    Some(kept.fold(rest, |all, (ship, _)| all.union(ship)))
}

/// Groups the cells that are close together. The largest groups come first.
fn clusters(cells: &CellList, rule: Rule) -> Vec<CellList> {
    // Wide enough to join a spaceship and its sparks.
    let reach = rule.range() as usize + 2;
    let labels = link_within(cells, &vec![reach as i64; reach + 1]).labels();
    let mut groups = vec![Vec::new(); labels.iter().max().map_or(0, |last| last + 1)];
    for (cell, label) in cells.with_states().zip(labels) {
        groups[label].push(cell);
    }
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    groups.into_iter().map(CellList::from_iter).collect()
}

/// How far `cluster` moves in one period, if it is a spaceship.
fn heading(cluster: &CellList, rule: Rule) -> Option<Point> {
    let step = |cells: &CellList, _| {
        if cells.len() > MAX_SHIP_CELLS {
            return None;
        } else if let Some(table) = table_of(rule) {
            return Some(cells.stepped(table));
        }
        let mut next = Vec::new();
        step_on_plane(rule, &cells.with_states().collect::<Vec<_>>(), cells.bbox()?, &mut next)
            .ok()?;
        Some(next.into_iter().collect())
    };
    let orbit = Orbit::of(cluster, MAX_SHIP_PERIOD, step, |_, _| true)?;
    orbit.moves().then_some(orbit.displacement)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{EngineKind, Pattern, Start};

    fn parts(start: &Start, generations: u64, engine: EngineKind) -> [Rect; 2] {
        let mut life = Simulation::with_options(start, &engine.into()).unwrap();
        life.step(generations).unwrap();
        let whole = life.bbox().unwrap().unwrap();
        [life.part_to_show(whole).unwrap(), whole]
    }

    fn start(rle: &str) -> Start {
        Start::pattern(rle.parse::<Pattern>().unwrap())
    }

    #[test]
    fn the_ash_of_the_r_pentomino_is_found_however_far_its_gliders_are() {
        for (generations, engine) in [(1500, EngineKind::Cpu), (1 << 50, EngineKind::HashLife)] {
            let [main, _] = parts(&start("b2o$2o$bo!"), generations, engine);
            assert_eq!((main.width, main.height), (109, 51), "{generations}");
        }
    }

    #[test]
    fn a_large_soup_keeps_all_its_ash_and_none_of_its_far_gliders() {
        let mut soup = Simulation::new(&Start::soup(0.4, 1).size("500".parse().unwrap())).unwrap();
        let start = Start::pattern(soup.cells().unwrap().into());
        let [main, whole] = parts(&start, 1 << 17, EngineKind::HashLife);
        assert!(longer_side(main) < 2000 && whole.width > 60_000, "{main:?} {whole:?}");
        // Only ships are outside, so nothing there is in the same place 120 generations later.
        let mut life = Simulation::with_options(&start, &EngineKind::HashLife.into()).unwrap();
        life.step(1 << 17).unwrap();
        let before = life.cells().unwrap();
        life.step(120).unwrap();
        let after = life.cells().unwrap();
        assert!(before.population() > FEW_CELLS);
        assert!(before.iter().all(|(cell, _)| main.contains(cell) || after.get(cell) == 0));
    }

    #[test]
    fn only_a_ship_that_is_leaving_something_behind_is_left_out() {
        for (rle, is_whole) in [
            ("2o$2o300$300b2o$300b2o!", true),
            ("2o$2o300$300b3o$300bo$301bo!", true),
            ("3o$o$bo300$301bo$302bo$300b3o!", true),
            ("2o$2o300$301bo$302bo$300b3o!", false),
            ("x = 0, y = 0, rule = 345/2/4\n.A$3A$.A300$CBA$CBA!", true),
            ("x = 0, y = 0, rule = 345/2/4\n.A$3A$.A300$300.CBA$300.CBA!", false),
        ] {
            let [main, whole] = parts(&start(rle), 0, EngineKind::Cpu);
            assert_eq!(main == whole, is_whole, "{rle}");
        }
    }
}
