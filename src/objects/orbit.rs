//! One period of something that comes back, in place or elsewhere.

use super::dots::Dots;
use crate::life::Point;
use crate::life::rule::BlockTable;

pub(crate) struct Orbit {
    /// At least one, and none is empty.
    pub phases: Vec<Dots>,
    pub displacement: Point,
}

impl Orbit {
    /// Runs `start` alone, for at most `longest` generations.
    pub fn of(start: &Dots, table: &BlockTable, longest: u64) -> Option<Self> {
        // No known object swells more, and an explosion would take long.
        let most_cells = 64 * start.len() + 1000;
        let mut phases = vec![start.clone()];
        while phases.len() as u64 <= longest {
            let next = phases[phases.len() - 1].stepped(table);
            if let Some(displacement) = next.offset_from(start) {
                return Some(Self { phases, displacement });
            }
            let has_become_something_else = next.offset_from(&phases[phases.len() / 2]).is_some();
            if next.is_empty() || next.len() > most_cells || has_become_something_else {
                break;
            }
            phases.push(next);
        }
        None
    }

    pub fn period(&self) -> u64 {
        self.phases.len() as u64
    }

    pub fn moves(&self) -> bool {
        self.displacement != Point::default()
    }

    pub fn phase_at(&self, generation: i64) -> &Dots {
        &self.phases[generation.rem_euclid(self.phases.len() as i64) as usize]
    }

    /// Its cells so many generations after its first phase, or before.
    pub fn at(&self, generation: i64) -> impl Iterator<Item = Point> {
        let laps = generation.div_euclid(self.phases.len() as i64);
        let offset = Point::new(laps * self.displacement.x, laps * self.displacement.y);
        self.phase_at(generation).iter().map(move |dot| dot.plus(offset))
    }
}
