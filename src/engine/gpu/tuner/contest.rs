//! Finds the fastest of some forms, from the time that real work takes in each.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::engine::gpu::form::Form;
use crate::error::Result;
use crate::gpu::Pending;

/// The timings of each entrant that make a verdict. Their median stands for it.
const LAPS: usize = 5;
/// After this many turns each, timings are taken to be unobtainable, as where nobody waits for the device.
const MOST_TURNS: usize = 16;
/// A shorter submission says more of the host than of the device.
const SHORTEST_LAP: Duration = Duration::from_micros(300);

pub(super) enum Call {
    Try(Form),
    Winner(Form),
    NoVerdict,
}

/// A submission that the device has not been seen to finish.
struct Lap {
    /// `None` if it does not count.
    form: Option<Form>,
    updates: f64,
    submitted: Instant,
    /// Whether the device had other work still to do then.
    has_queued: bool,
    done: Pending<()>,
}

struct Entrant {
    form: Form,
    rates: Vec<f64>,
}

pub(super) struct Contest {
    entrants: Vec<Entrant>,
    turns: usize,
    laps: VecDeque<Lap>,
    /// When the last lap ended, if that was seen.
    last_end: Option<Instant>,
}

impl Contest {
    pub fn new(forms: Vec<Form>) -> Self {
        let entrants = forms.into_iter().map(|form| Entrant { form, rates: Vec::new() }).collect();
        Self { entrants, turns: 0, laps: VecDeque::new(), last_end: None }
    }

    /// Is told of every submission of steps.
    pub fn note(&mut self, form: Option<Form>, updates: f64, done: Pending<()>) -> Result<()> {
        let submitted = Instant::now();
        self.collect()?;
        // Nothing is known of what came before the first.
        let has_queued = !self.laps.is_empty() || self.turns <= 1 && self.last_end.is_none();
        self.laps.push_back(Lap { form, updates, submitted, has_queued, done });
        Ok(())
    }

    fn collect(&mut self) -> Result<()> {
        while self.laps.front().map_or(Ok(false), |lap| lap.done.is_ready())? {
            let Some(lap) = self.laps.pop_front() else { break };
            let began = if lap.has_queued { self.last_end } else { Some(lap.submitted) };
            self.last_end = lap.done.seen_ending();
            let took = began.zip(self.last_end).map(|(began, ended)| ended - began);
            if let Some(took) = took.filter(|&took| took >= SHORTEST_LAP)
                && let Some(entrant) =
                    self.entrants.iter_mut().find(|entrant| Some(entrant.form) == lap.form)
            {
                entrant.rates.push(lap.updates / took.as_secs_f64());
            }
        }
        Ok(())
    }

    /// Entrants take turns, so that a change in the work or in the clock favours none.
    pub fn call(&mut self) -> Result<Call> {
        self.collect()?;
        self.turns += 1;
        if self.entrants.iter().all(|entrant| entrant.rates.len() >= LAPS) {
            let median = |entrant: &Entrant| {
                let mut rates = entrant.rates.clone();
                rates.sort_by(f64::total_cmp);
                rates[rates.len() / 2]
            };
            let fastest = self.entrants.iter().max_by(|a, b| median(a).total_cmp(&median(b)));
            return Ok(fastest.map_or(Call::NoVerdict, |entrant| Call::Winner(entrant.form)));
        }
        // Each has two turns on end, since the first may begin with a wait for its compiling.
        Ok(match self.turns <= MOST_TURNS * self.entrants.len() {
            true => Call::Try(self.entrants[(self.turns - 1) / 2 % self.entrants.len()].form),
            false => Call::NoVerdict,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::{Exchange, Method};
    use crate::gpu::Signal;

    /// It is done once the clock, which the test moves, has passed its end.
    struct Scripted {
        end: Instant,
        clock: std::sync::Arc<std::sync::Mutex<Instant>>,
        is_seen: bool,
    }

    impl Signal for Scripted {
        fn is_done(&self) -> Result<bool> {
            Ok(*self.clock.lock().unwrap() >= self.end)
        }

        fn wait(&self) -> Result<()> {
            unreachable!("a contest never waits")
        }

        fn seen_ending(&self) -> Option<Instant> {
            self.is_seen.then_some(self.end)
        }
    }

    /// Sheets of 7 rows are the fastest, but are held up once. The queue is never empty.
    fn verdict(is_seen: bool) -> Option<Method> {
        let sheet = |rows| Form {
            method: Method::Sheet { rows },
            generations: 16,
            exchange: Exchange::Subgroup,
        };
        let mut contest = Contest::new([5, 7, 9].map(sheet).to_vec());
        let mut end = Instant::now();
        let clock = std::sync::Arc::new(std::sync::Mutex::new(end));
        for turn in 0.. {
            let form = match contest.call().unwrap() {
                Call::Try(form) => form,
                Call::Winner(form) => return Some(form.method),
                Call::NoVerdict => break,
            };
            let before = end;
            end += Duration::from_secs(if turn == 2 {
                900
            } else if form == sheet(7) {
                10
            } else {
                11
            });
            let done = Pending::after(Scripted { end, clock: clock.clone(), is_seen }, || Ok(()));
            contest.note(Some(form), 1e9, done).unwrap();
            *clock.lock().unwrap() = before;
        }
        None
    }

    #[test]
    fn the_fastest_form_wins_and_none_does_without_timings() {
        assert_eq!(verdict(true), Some(Method::Sheet { rows: 7 }));
        assert_eq!(verdict(false), None);
    }
}
