//! Chooses the step kernel's form. Nobody can know every card, so a long run on a real GPU tries a
//! few forms on its own work, keeps the fastest, and remembers it for the next run.

mod contest;
mod field;
mod winners;

use std::time::{Duration, Instant};

use contest::{Call, Contest};
pub(crate) use field::Field;

use super::Licence;
use super::form::Form;
use crate::error::Result;
use crate::gpu::Pending;
use crate::life::Size;

/// Each entrant must be compiled, which a shorter run would not repay.
const PATIENCE: Duration = Duration::from_secs(2);

enum Progress {
    /// For the run to prove long, and to be held back by its device. A contest of one shows that,
    /// since only a run that waits for its device has timings.
    Waiting {
        since: Option<Instant>,
        alone: Contest,
    },
    Trying(Contest),
    Decided,
}

pub(super) struct Tuner {
    field: Field,
    licence: Licence,
    progress: Progress,
    pub form: Form,
    /// Whether the work in hand is like that for which a winner would be remembered.
    is_typical: bool,
}

impl Tuner {
    pub fn new(field: Field, licence: Licence) -> Self {
        let remembered = if licence == Licence::Guess { None } else { field.remembered() };
        let is_open =
            remembered.is_none() && matches!(licence, Licence::Contest | Licence::ContestAtOnce);
        let form = remembered.unwrap_or_else(|| Form::guess(&field.kernel, field.size));
        Self {
            form,
            progress: if is_open {
                Progress::Waiting { since: None, alone: Contest::new(vec![form]) }
            } else {
                Progress::Decided
            },
            is_typical: false,
            field,
            licence,
        }
    }

    pub fn fixed(field: Field, form: Form) -> Self {
        Self { form, ..Self::new(field, Licence::Guess) }
    }

    /// Starts over with the forms that need no optional feature.
    pub fn give_up_subgroups(&mut self) {
        // The round in hand may have the longest passes, which only the first guess is sure to take.
        *self = Self::new(
            Field { kernel: self.field.kernel.without_subgroups(), ..self.field },
            Licence::Guess,
        );
    }

    /// On the infinite plane, the size is that of a square with about the `cells` held so far.
    pub fn grow_to(&mut self, cells: u64) {
        let side = (cells.isqrt().next_power_of_two() as u32).min(Size::LONGEST_SIDE);
        if side > self.field.size.width {
            *self = Self::new(
                Field { size: Size { width: side, height: side }, ..self.field },
                self.licence,
            );
        }
    }

    /// Settles the form of the next round. The last one computed `awake_cells`.
    pub fn begin_round(&mut self, awake_cells: u64) -> Result<()> {
        self.is_typical = awake_cells >= self.field.size.area() / 8;
        match &mut self.progress {
            _ if !self.is_typical => {}
            Progress::Waiting { since, alone } => {
                let is_long = since.get_or_insert_with(Instant::now).elapsed() >= PATIENCE;
                let is_timed = matches!(alone.call()?, Call::Winner(_));
                if is_long && is_timed || self.licence == Licence::ContestAtOnce {
                    self.progress = Progress::Trying(Contest::new(self.field.likeliest()));
                    return self.begin_round(awake_cells);
                }
            }
            Progress::Trying(contest) => match contest.call()? {
                Call::Try(form) => self.form = form,
                Call::Winner(form) => {
                    // A cache that cannot be written only means another contest next time.
                    let _ = self.field.remember(form);
                    (self.form, self.progress) = (form, Progress::Decided);
                }
                Call::NoVerdict => *self = Self::new(self.field, Licence::Guess),
            },
            Progress::Decided => {}
        }
        Ok(())
    }

    /// Is told of each submission of steps. `is_plain` says that its passes are full, and not counted.
    pub fn note(&mut self, is_plain: bool, updates: f64, done: Pending<()>) -> Result<()> {
        match &mut self.progress {
            Progress::Waiting { alone: contest, .. } | Progress::Trying(contest) => {
                contest.note((is_plain && self.is_typical).then_some(self.form), updates, done)
            }
            Progress::Decided => Ok(()),
        }
    }
}
