//! Notices that a finite grid has come back to cells that it had, which its root tells at no cost.

use crate::life::tree::Root;

/// The cells are compared with a mark, which is moved after 1, 2, 4 and so on steps.
pub(super) struct Recurrence {
    pub mark: Root,
    since_mark: u128,
    steps: u64,
    /// A multiple of the period, once there is one.
    pub period: Option<u128>,
}

impl Recurrence {
    pub fn new(mark: Root) -> Self {
        Self { mark, since_mark: 0, steps: 0, period: None }
    }

    pub fn note_step(&mut self, generations: u128, cells: Root) {
        self.since_mark += generations;
        self.steps += 1;
        if cells == self.mark {
            self.period.get_or_insert(self.since_mark);
        } else if self.steps.is_power_of_two() {
            (self.mark, self.since_mark) = (cells, 0);
        }
    }
}
