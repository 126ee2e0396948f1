//! Chooses the step kernel's form. Nobody can know every card, so a long run on a real GPU tries a
//! few forms on its own work, keeps the fastest, and remembers it for the next run.

mod candidates;
mod contest;
mod winners;

use std::time::{Duration, Instant};

pub(crate) use candidates::Candidates;
use contest::{Contest, Lap, Ruling};

use super::TuningMode;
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
    candidates: Candidates,
    mode: TuningMode,
    stage: TuningStage,
    pub form: Form,
    /// Whether the work in hand is like that for which a winner would be remembered.
    is_typical: bool,
}

impl Tuner {
    pub fn new(candidates: Candidates, mode: TuningMode) -> Self {
        let remembered = if mode == TuningMode::Guess { None } else { candidates.remembered() };
        let is_open =
            remembered.is_none() && matches!(mode, TuningMode::Contest | TuningMode::ContestAtOnce);
        let form = remembered.unwrap_or_else(|| Form::guess(&candidates.kernel, candidates.size));
        Self {
            form,
            stage: if is_open { TuningStage::Waiting(None) } else { TuningStage::Decided },
            is_typical: false,
            candidates,
            mode,
        }
    }

    pub fn fixed(candidates: Candidates, form: Form) -> Self {
        Self { form, ..Self::new(candidates, TuningMode::Guess) }
    }

    /// Starts over with the forms that need no optional feature.
    pub fn give_up_subgroups(&mut self) {
        // The round in hand may have the longest passes, which only the first guess is sure to take.
        *self = Self::new(
            Candidates { kernel: self.candidates.kernel.without_subgroups(), ..self.candidates },
            TuningMode::Guess,
        );
    }

    /// On the infinite plane, the size is that of a square with about the `cells` held so far.
    pub fn grow_to(&mut self, cells: u64) {
        let side = (cells.isqrt().next_power_of_two() as u32).min(Size::LONGEST_SIDE);
        if side > self.candidates.size.width {
            *self = Self::new(
                Candidates { size: Size { width: side, height: side }, ..self.candidates },
                self.mode,
            );
        }
    }

    /// Settles the form of the next round. The last one computed `awake_cells`.
    pub fn begin_round(&mut self, awake_cells: u64) {
        self.is_typical = awake_cells >= self.candidates.size.area() / 8;
        match &mut self.stage {
            TuningStage::Trying(contest) if !self.is_typical => self.form = contest.incumbent(),
            _ if !self.is_typical => {}
            TuningStage::Waiting(since) => {
                let is_long = since.get_or_insert_with(Instant::now).elapsed() >= PATIENCE;
                if is_long || self.mode == TuningMode::ContestAtOnce {
                    self.stage = TuningStage::Qualifying(Contest::new(vec![self.form], self.mode));
                }
            }
            TuningStage::Qualifying(alone) => match alone.call() {
                Ruling::Try(_) => {}
                Ruling::Winner(_) => {
                    self.stage =
                        TuningStage::Trying(Contest::new(self.candidates.likeliest(), self.mode))
                }
                Ruling::NoVerdict => self.stage = TuningStage::Decided,
            },
            TuningStage::Trying(contest) => match contest.call() {
                Ruling::Try(form) => self.form = form,
                Ruling::Winner(form) => {
                    // A cache that cannot be written only means another contest next time.
                    let _ = self.candidates.remember(form);
                    (self.form, self.stage) = (form, TuningStage::Decided);
                }
                Ruling::NoVerdict => *self = Self::new(self.candidates, TuningMode::Guess),
            },
            TuningStage::Decided => {}
        }
    }

    /// Takes the form in use out of the contest, if it was only being tried, and says so.
    pub fn disqualify(&mut self) -> bool {
        let TuningStage::Trying(contest) = &mut self.stage else { return false };
        // The incumbent has the longest passes, so it can finish the round in hand.
        let entrant = std::mem::replace(&mut self.form, contest.incumbent());
        contest.withdraw(entrant)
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
