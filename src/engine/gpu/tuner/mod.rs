//! Chooses the step kernel's form. Nobody can know every card, so a long run on a real GPU tries a
//! few forms on its own work, keeps the fastest, and remembers it for the next run.

mod contest;
mod field;
mod winners;

use std::time::{Duration, Instant};

use contest::{Contest, Lap, Ruling};
pub(crate) use field::Field;

use super::Licence;
use super::form::Form;
use crate::gpu::Pending;
use crate::life::Size;

/// Each entrant must be compiled, which a shorter run would not repay.
const PATIENCE: Duration = Duration::from_secs(2);

enum TuningStage {
    /// For the run to prove long, from the first time that its work was typical.
    Waiting(Option<Instant>),
    /// The form in use is timed alone, so that nothing is compiled for a run that gives no timings.
    Qualifying(Contest),
    Trying(Contest),
    Decided,
}

pub(super) struct Tuner {
    field: Field,
    licence: Licence,
    stage: TuningStage,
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
            stage: if is_open { TuningStage::Waiting(None) } else { TuningStage::Decided },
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
    pub fn begin_round(&mut self, awake_cells: u64) {
        self.is_typical = awake_cells >= self.field.size.area() / 8;
        match &mut self.stage {
            _ if !self.is_typical => {}
            TuningStage::Waiting(since) => {
                let is_long = since.get_or_insert_with(Instant::now).elapsed() >= PATIENCE;
                if is_long || self.licence == Licence::ContestAtOnce {
                    self.stage = TuningStage::Qualifying(Contest::new(vec![self.form]));
                }
            }
            TuningStage::Qualifying(alone) => match alone.call() {
                Ruling::Try(_) => {}
                Ruling::Winner(_) => {
                    self.stage = TuningStage::Trying(Contest::new(self.field.likeliest()))
                }
                Ruling::NoVerdict => self.stage = TuningStage::Decided,
            },
            TuningStage::Trying(contest) => match contest.call() {
                Ruling::Try(form) => self.form = form,
                Ruling::Winner(form) => {
                    // A cache that cannot be written only means another contest next time.
                    let _ = self.field.remember(form);
                    (self.form, self.stage) = (form, TuningStage::Decided);
                }
                Ruling::NoVerdict => *self = Self::new(self.field, Licence::Guess),
            },
            TuningStage::Decided => {}
        }
    }

    /// Whether each submission must find the device idle, to be timed.
    pub fn is_timing(&self) -> bool {
        self.is_typical && matches!(self.stage, TuningStage::Qualifying(_) | TuningStage::Trying(_))
    }

    /// Is told of each submission of full passes that are not counted.
    pub fn note(&mut self, updates: f64, done: Pending<()>) {
        if let TuningStage::Qualifying(contest) | TuningStage::Trying(contest) = &mut self.stage
            && self.is_typical
        {
            contest.time(Lap { form: self.form, updates, submitted: Instant::now(), done });
        }
    }
}
