//! One period of a still life, an oscillator or a spaceship.

use super::cell_list::CellList;
use crate::life::Point;
use crate::life::rule::BlockTable;

pub(crate) struct Orbit {
    /// The cells of each generation of one period. There is at least one, and none is empty.
    pub phases: Vec<CellList>,
    /// How far it moves in one period.
    pub displacement: Point,
}

impl Orbit {
    /// Runs `start` alone on the infinite plane. Returns `None` unless it comes back, perhaps
    /// moved, within `longest` generations.
    pub fn under(table: &BlockTable, start: &CellList, longest: u64) -> Option<Self> {
        Self::of(start, longest, |cells, _| Some(cells.stepped(table)), |_, _| true)
    }

    /// The same as [`Self::under`], for any rule and grid.
    ///
    /// `step` is given a generation's cells and its number from 0, and returns the next generation,
    /// or `None` to give up. `is_a_repeat` is given the age and the offset of a copy, and says
    /// whether the copy will go on as the original did. One that has moved toward a wall will not.
    pub fn of(
        start: &CellList,
        longest: u64,
        mut step: impl FnMut(&CellList, u64) -> Option<CellList>,
        is_a_repeat: impl Fn(u64, Point) -> bool,
    ) -> Option<Self> {
        // No known object swells more than this, and following an explosion would take long.
        let max_cells = 64 * start.len() + 1000;
        let mut phases = vec![start.clone()];
        while phases.len() as u64 <= longest {
            let now = phases.len();
            let next = step(&phases[now - 1], now as u64 - 1)?;
            let repeat_of = |then: usize| {
                let offset = next.offset_from(&phases[then])?;
                is_a_repeat((now - then) as u64, offset).then_some(offset)
            };
            if let Some(displacement) = repeat_of(0) {
                return Some(Self { phases, displacement });
            }
            // If a later phase recurs before the first does, the first never will.
            let has_become_something_else = repeat_of(now / 2).is_some();
            if next.is_empty() || next.len() > max_cells || has_become_something_else {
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

    /// The cells and their states at `generation`, which counts from the first phase and may be
    /// negative.
    pub fn at(&self, generation: i64) -> impl Iterator<Item = (Point, u8)> {
        let period = self.phases.len() as i64;
        let periods = generation.div_euclid(period);
        let offset = Point::new(periods * self.displacement.x, periods * self.displacement.y);
        let phase = &self.phases[generation.rem_euclid(period) as usize];
        phase.with_states().map(move |(cell, state)| (cell.plus(offset), state))
    }
}
