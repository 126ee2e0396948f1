//! The submissions that a device has not finished yet, and how fast it gets through them.
//!
//! An engine says what the *load* of each is, in any unit. A submission may bring back a list of `T`.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::error::Result;
use crate::gpu::Pending;

/// One being computed, one ready to follow it, and one to spare. More would only delay a stop.
pub(super) const MOST_IN_FLIGHT: usize = 3;
/// The rate is taken over at most this many submissions.
const MOST_TIMED: usize = 8;

struct Submission<T> {
    findings: Pending<Vec<T>>,
    is_wanted: bool,
    is_timed: bool,
    /// The load of all the submissions up to and including this one.
    load_through: u128,
}

struct Departure {
    time: Instant,
    load_before: u128,
}

pub(super) struct Queue<T> {
    in_flight: VecDeque<Submission<T>>,
    departures: VecDeque<Departure>,
    load: u128,
    load_per_second: f64,
    /// What has come back, in order.
    pub found: Vec<T>,
}

impl<T: Send + 'static> Queue<T> {
    /// The first guess at the rate should be low, so that the first submissions are short on any device.
    pub fn new(load_per_second: f64) -> Self {
        Self {
            in_flight: VecDeque::new(),
            departures: VecDeque::new(),
            load: 0,
            load_per_second,
            found: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.in_flight.len() >= MOST_IN_FLIGHT
    }

    pub fn is_empty(&self) -> bool {
        self.in_flight.is_empty()
    }

    pub fn oldest(&self) -> Pending<()> {
        completion(self.in_flight.front())
    }

    pub fn newest(&self) -> Pending<()> {
        completion(self.in_flight.back())
    }

    /// The load that the device gets through in `time`.
    pub fn load_in(&self, time: Duration) -> f64 {
        self.load_per_second * time.as_secs_f64()
    }

    /// With a `load` of 0, it has no part in the rate.
    pub fn submit(
        &mut self,
        load: u64,
        submit: impl FnOnce() -> Result<Pending<Vec<T>>>,
    ) -> Result<()> {
        let departure = Departure { time: Instant::now(), load_before: self.load };
        let findings = submit()?;
        self.load += u128::from(load);
        self.in_flight.push_back(Submission {
            findings,
            is_wanted: true,
            is_timed: load > 0,
            load_through: self.load,
        });
        self.departures.extend((load > 0).then_some(departure));
        if self.departures.len() > MOST_TIMED {
            self.departures.pop_front();
        }
        Ok(())
    }

    /// Takes in the submissions that are done.
    pub fn collect(&mut self) -> Result<()> {
        while !self.is_empty() && self.in_flight[0].findings.is_ready()? {
            let Some(done) = self.in_flight.pop_front() else { break };
            if done.is_timed {
                self.measure(done.load_through);
            }
            let findings = done.findings.wait()?;
            if done.is_wanted {
                self.found.extend(findings);
            }
        }
        Ok(())
    }

    /// All that set out since any one departure was done between then and now. So the rate is
    /// never too high, however late an end is noticed, and no submission outlasts a driver's patience.
    fn measure(&mut self, load_done: u128) {
        let now = Instant::now();
        let rates = self.departures.iter().map(|departure| {
            let seconds = (now - departure.time).as_secs_f64().max(1e-7);
            load_done.saturating_sub(departure.load_before) as f64 / seconds
        });
        self.load_per_second = rates.fold(0.0, f64::max);
    }

    /// Drops what has come back, and what will.
    pub fn forgo_findings(&mut self) {
        self.found.clear();
        for submission in &mut self.in_flight {
            submission.is_wanted = false;
        }
    }
}

fn completion<T: Send + 'static>(submission: Option<&Submission<T>>) -> Pending<()> {
    submission.map_or_else(|| Pending::ready(()), |submission| submission.findings.completion())
}

#[test]
fn submissions_with_no_load_leave_the_rate_as_it_is() {
    let mut queue = Queue::<()>::new(1e6);
    for _ in 0..2 * MOST_TIMED {
        queue.submit(0, || Ok(Pending::ready(Vec::new()))).unwrap();
        queue.collect().unwrap();
    }
    assert_eq!(queue.load_in(Duration::from_secs(1)), 1e6);
}
