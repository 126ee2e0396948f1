//! A *constellation* is some objects in fixed places, such as the four blinkers of a traffic light.
//! A census counts those one by one, so a constellation must be looked for in the ash itself.

use rustc_hash::FxHashSet;

use crate::life::rule::BlockTable;
use crate::life::{Cells, Point, Rect};
use crate::objects::{CellList, Classifier, ObjectCounts, Orbit, Orientation};

/// The longest period that a constellation may have.
const MAX_PERIOD: u64 = 1000;

pub(super) struct Constellation {
    pub objects: ObjectCounts,
    /// Each distinct phase and orientation, with its first cell at the origin.
    forms: Vec<CellList>,
}

impl Constellation {
    /// Returns `None` unless the `cells` repeat without moving.
    pub fn new(cells: &Cells, table: &'static BlockTable) -> Option<Self> {
        let orbit = Orbit::under(table, &cells.into(), MAX_PERIOD).filter(|it| !it.moves())?;
        let mut forms = Vec::new();
        for orientation in Orientation::symmetries_of(table) {
            for phase in &orbit.phases {
                let turned: CellList = phase.iter().map(|&cell| orientation.of(cell)).collect();
                let form = turned.moved(turned.first()?.negated());
                if !forms.contains(&form) {
                    forms.push(form);
                }
            }
        }
        let objects = Classifier::new(table).count_objects(&orbit.phases[0], orbit.period());
        Some(Self { objects, forms })
    }

    /// Whether `objects` has enough of each kind for a copy, wherever they may lie.
    pub fn may_be_among(&self, objects: &ObjectCounts) -> bool {
        self.objects.iter().all(|(code, count)| objects.get(code) >= Some(count))
    }

    /// Counts the copies in one generation of `ash`, and takes their objects out of `objects`.
    pub fn take_copies(&self, ash: &CellList, objects: &mut ObjectCounts) -> u64 {
        let mut live: FxHashSet<Point> = ash.iter().copied().collect();
        let mut copies = 0;
        for &first in ash.iter() {
            if let Some(form) = self.forms.iter().find(|form| stands_at(form, first, &live))
                && self.may_be_among(objects)
            {
                for cell in form.iter() {
                    live.remove(&cell.plus(first));
                }
                for (code, count) in objects.iter_mut() {
                    *count -= self.objects.get(code).unwrap_or(&0);
                }
                copies += 1;
            }
        }
        copies
    }
}

/// Whether all the cells of `form` are live when it is moved to `first`, and no others touch them.
fn stands_at(form: &CellList, first: Point, live: &FxHashSet<Point>) -> bool {
    let is_live = |cell: Point| live.contains(&cell.plus(first));
    let mut around = form.iter().flat_map(|&cell| Rect::cell(cell).grown(1).points());
    form.iter().all(|&cell| is_live(cell))
        && around.all(|cell| !is_live(cell) || form.index_of(cell).is_some())
}
