//! Finds the fastest of some forms, from the time that real work takes in each.
//!
//! The device gets one submission at a time meanwhile, so each is timed from its start to its end.

use std::time::{Duration, Instant};

use crate::engine::gpu::TuningMode;
use crate::engine::gpu::form::Form;
use crate::gpu::Pending;

/// The timings of each entrant that make a verdict. Their median stands for it.
const LAPS: usize = 5;
/// After this many turns each, timings are taken to be unobtainable, as where nobody waits for the device.
const MOST_TURNS: usize = 16;
/// A shorter submission says more of the host than of the device.
const SHORTEST_LAP: Duration = Duration::from_millis(2);

pub(super) enum Ruling {
    Try(Form),
    Winner(Form),
    NoVerdict,
}

/// A submission that is being timed.
pub(super) struct Lap {
    pub form: Form,
    pub updates: f64,
    pub submitted: Instant,
    pub done: Pending<()>,
}

struct Entrant {
    form: Form,
    rates: Vec<f64>,
}

pub(super) struct Contest {
    entrants: Vec<Entrant>,
    turns: usize,
    lap: Option<Lap>,
    shortest_lap: Duration,
}

impl Contest {
    /// The first of the `forms` is the incumbent.
    pub fn new(forms: Vec<Form>, mode: TuningMode) -> Self {
        let entrants = forms.into_iter().map(|form| Entrant { form, rates: Vec::new() }).collect();
        let shortest_lap =
            if mode == TuningMode::ContestAtOnce { Duration::ZERO } else { SHORTEST_LAP };
        Self { entrants, turns: 0, lap: None, shortest_lap }
    }

    pub fn incumbent(&self) -> Form {
        self.entrants[0].form
    }

    /// Says whether it could: the incumbent stays.
    pub fn withdraw(&mut self, form: Form) -> bool {
        let is_challenger = form != self.incumbent();
        self.entrants.retain(|entrant| !is_challenger || entrant.form != form);
        is_challenger
    }

    /// The lap before it is over.
    pub fn time(&mut self, lap: Lap) {
        self.end_lap();
        self.lap = Some(lap);
    }

    /// A lap counts only if somebody was waiting as it ended.
    fn end_lap(&mut self) {
        if let Some(lap) = self.lap.take()
            && let Some(took) = lap.done.seen_ending().map(|ended| ended - lap.submitted)
            && took >= self.shortest_lap
            && let Some(entrant) = self.entrants.iter_mut().find(|entrant| entrant.form == lap.form)
        {
            entrant.rates.push(lap.updates / took.as_secs_f64());
        }
    }

    /// Entrants take turns, so that a change in the work or in the clock favours none.
    pub fn call(&mut self) -> Ruling {
        self.end_lap();
        self.turns += 1;
        if self.entrants.iter().all(|entrant| entrant.rates.len() >= LAPS) {
            let median = |entrant: &Entrant| {
                let mut rates = entrant.rates.clone();
                rates.sort_by(f64::total_cmp);
                rates[rates.len() / 2]
            };
            let fastest = self.entrants.iter().max_by(|a, b| median(a).total_cmp(&median(b)));
            return fastest.map_or(Ruling::NoVerdict, |entrant| Ruling::Winner(entrant.form));
        }
        match self.turns <= MOST_TURNS * self.entrants.len() {
            true => Ruling::Try(self.entrants[(self.turns - 1) % self.entrants.len()].form),
            false => Ruling::NoVerdict,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::{Exchange, Method};
    use crate::error::Result;
    use crate::gpu::Signal;

    struct Ended(Option<Instant>);

    impl Signal for Ended {
        fn is_done(&self) -> Result<bool> {
            Ok(true)
        }

        fn wait(&self) -> Result<()> {
            Ok(())
        }

        fn seen_ending(&self) -> Option<Instant> {
            self.0
        }
    }

    /// Sheets of 7 rows take 10 ticks and the others 11, but the first lap of those is held up.
    fn verdict(tick: Duration, is_seen: bool) -> Option<Method> {
        let sheet = |rows| Form {
            method: Method::Sheet { rows },
            generations: 16,
            exchange: Exchange::Subgroup,
        };
        let (mut contest, submitted) =
            (Contest::new([5, 7, 9].map(sheet).to_vec(), TuningMode::Contest), Instant::now());
        loop {
            let form = match contest.call() {
                Ruling::Try(form) => form,
                Ruling::Winner(form) => return Some(form.method),
                Ruling::NoVerdict => return None,
            };
            let ticks = if contest.turns == 2 {
                900
            } else if form == sheet(7) {
                10
            } else {
                11
            };
            let done = Pending::after(Ended(is_seen.then(|| submitted + tick * ticks)), || Ok(()));
            contest.time(Lap { form, updates: 1e9, submitted, done });
        }
    }

    #[test]
    fn the_fastest_form_wins_and_none_does_without_good_timings() {
        assert_eq!(verdict(Duration::from_millis(1), true), Some(Method::Sheet { rows: 7 }));
        assert_eq!(verdict(Duration::from_millis(1), false), None);
        assert_eq!(verdict(Duration::from_micros(10), true), None);
    }
}
