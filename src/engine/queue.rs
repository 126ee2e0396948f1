//! Tracks the submissions that a device has not finished, and measures its speed.
//!
//! The engine states each submission's *load*, in any unit of work. From the measured load per
//! second it can size the next submission to take a chosen time.

use std::collections::VecDeque;
use std::time::Duration;

use crate::error::Result;
use crate::gpu::Pending;
use crate::platform::clock::Instant;

/// One submission running, one ready to follow, and one spare. More would only delay a stop.
pub(super) const MAX_IN_FLIGHT: usize = 3;
/// The speed is measured over at most this many recent submissions.
const MAX_TIMED: usize = 8;

struct Submission<T> {
    result: Pending<Vec<T>>,
    /// Whether to keep the result when it arrives.
    is_wanted: bool,
    is_timed: bool,
    /// The load of all the submissions up to and including this one.
    load_through: u128,
}

/// When a submission was made, and the total load of those before it.
struct Start {
    time: Instant,
    load_before: u128,
}

/// Submissions in flight, each of which brings back a list of `T`.
pub(super) struct Queue<T> {
    in_flight: VecDeque<Submission<T>>,
    starts: VecDeque<Start>,
    /// The total load submitted so far.
    load: u128,
    load_per_second: f64,
    /// The lists that have come back, joined in order of submission.
    pub results: Vec<T>,
}

impl<T: Send + 'static> Queue<T> {
    /// `load_per_second` is a first guess at the speed. It should be low, so that the first
    /// submissions are short even on a slow device.
    pub fn new(load_per_second: f64) -> Self {
        Self {
            in_flight: VecDeque::new(),
            starts: VecDeque::new(),
            load: 0,
            load_per_second,
            results: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.in_flight.len() >= MAX_IN_FLIGHT
    }

    pub fn is_empty(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Ready once the queue has room for another submission.
    pub fn oldest(&self) -> Pending<()> {
        completion(self.in_flight.front())
    }

    /// Ready once every submission so far is done.
    pub fn newest(&self) -> Pending<()> {
        completion(self.in_flight.back())
    }

    /// The load that the device is expected to finish in `time`.
    pub fn load_in(&self, time: Duration) -> f64 {
        self.load_per_second * time.as_secs_f64()
    }

    /// Calls `submit`, and tracks its result. A `load` of 0 leaves it out of the measured speed.
    pub fn submit(
        &mut self,
        load: u64,
        submit: impl FnOnce() -> Result<Pending<Vec<T>>>,
    ) -> Result<()> {
        let start = Start { time: Instant::now(), load_before: self.load };
        let result = submit()?;
        self.load += u128::from(load);
        self.in_flight.push_back(Submission {
            result,
            is_wanted: true,
            is_timed: load > 0,
            load_through: self.load,
        });
        if load > 0 {
            self.starts.push_back(start);
        }
        if self.starts.len() > MAX_TIMED {
            self.starts.pop_front();
        }
        Ok(())
    }

    /// Moves the results of finished submissions to `results`, without blocking.
    pub fn collect(&mut self) -> Result<()> {
        while !self.is_empty() && self.in_flight[0].result.is_ready()? {
            let Some(done) = self.in_flight.pop_front() else { break };
            if done.is_timed {
                self.measure(done.load_through);
            }
            let result = done.result.wait()?;
            if done.is_wanted {
                self.results.extend(result);
            }
        }
        Ok(())
    }

    /// Updates the speed, given that all the load up to `load_done` is finished.
    ///
    /// The work submitted since any recent start was done between then and now, which gives a lower
    /// bound on the speed. This takes the best such bound. Noticing an end late can only lower it,
    /// so no submission is made so large that a driver's watchdog would kill it.
    fn measure(&mut self, load_done: u128) {
        let now = Instant::now();
        let rates = self.starts.iter().map(|start| {
            let seconds = (now - start.time).as_secs_f64().max(1e-7);
            load_done.saturating_sub(start.load_before) as f64 / seconds
        });
        self.load_per_second = rates.fold(0.0, f64::max);
    }

    /// Drops the results that have come back, and those of the submissions still in flight.
    pub fn discard_results(&mut self) {
        self.results.clear();
        for submission in &mut self.in_flight {
            submission.is_wanted = false;
        }
    }
}

fn completion<T: Send + 'static>(submission: Option<&Submission<T>>) -> Pending<()> {
    submission.map_or_else(|| Pending::ready(()), |submission| submission.result.completion())
}

#[test]
fn submissions_with_no_load_leave_the_rate_as_it_is() {
    let mut queue = Queue::<()>::new(1e6);
    for _ in 0..2 * MAX_TIMED {
        queue.submit(0, || Ok(Pending::ready(Vec::new()))).unwrap();
        queue.collect().unwrap();
    }
    assert_eq!(queue.load_in(Duration::from_secs(1)), 1e6);
}
