//! A hash of what surrounds each cell, which no move, turn or reflection of an object changes.
//!
//! So it repeats once every object does, even while ships fly apart and the cells as a whole do not.

use super::mix::mix;
use super::{Cells, Digest, Point, Rect, Universe};

/// Clockwise from the north.
const RING: [Point; 8] = [
    Point::new(0, -1),
    Point::new(1, -1),
    Point::new(1, 0),
    Point::new(1, 1),
    Point::new(0, 1),
    Point::new(-1, 1),
    Point::new(-1, 0),
    Point::new(-1, -1),
];

pub(crate) fn texture(cells: &Cells, universe: Universe) -> Digest {
    // The neighbours on any one side come in reading order too, so each side needs only one pass.
    let mut passes = RING.map(|_| cells.iter().peekable());
    let (whole, mut sum) = (universe.rect(), Digest::default());
    for (cell, state) in cells.iter() {
        let ring = std::array::from_fn(|side| {
            let (place, pass) = (cell.plus(RING[side]), &mut passes[side]);
            if !whole.covers(Rect::cell(place)) {
                return universe.resolve(place).map_or(0, |seen| cells.get(seen));
            }
            while pass.next_if(|(other, _)| (other.y, other.x) < (place.y, place.x)).is_some() {}
            pass.next_if(|&(other, _)| other == place).map_or(0, |(_, state)| state)
        });
        let ring = least_image(u64::from_le_bytes(ring));
        sum = sum.plus(Digest(mix([ring as u32, (ring >> 32) as u32, state.into(), 0])));
    }
    sum
}

/// The least of the eight turns and reflections of a ring of states. A ship comes back through a
/// twisted edge as one of those.
fn least_image(ring: u64) -> u64 {
    let mirrored = ring.swap_bytes().rotate_left(8);
    let turned =
        |quarters: u32| ring.rotate_left(16 * quarters).min(mirrored.rotate_left(16 * quarters));
    (1..4).map(turned).fold(turned(0), u64::min)
}
