//! Runs a simulation against the clock, for the window and the terminal.

use std::fmt;
use std::time::{Duration, Instant};

use super::watch::{Attendance, Course, Stop};
use super::{Simulation, Until};
use crate::error::Result;
use crate::numbers::grouped;
use crate::platform::cancel::Canceller;

/// Generations a second. One past the end is as fast as the engine goes.
const RATES: [u64; 14] = [1, 2, 4, 8, 15, 30, 60, 120, 240, 500, 1000, 4000, 16_000, 64_000];
/// The real rate is averaged over at least this long.
const METERING: Duration = Duration::from_millis(750);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Speed(pub usize);

impl Speed {
    pub const FLAT_OUT: Self = Self(RATES.len());

    pub fn faster(self) -> Self {
        Self((self.0 + 1).min(Self::FLAT_OUT.0))
    }

    pub fn slower(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    fn rate(self) -> Option<u64> {
        RATES.get(self.0).copied()
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self(5)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.rate().map_or("flat out".into(), |rate| format!("{} gen/s", grouped(rate))))
    }
}

impl std::str::FromStr for Speed {
    type Err = &'static str;

    /// `max`, or a rate, for which the nearest speed is taken.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let nearest =
            |rate: u64| (0..RATES.len()).min_by_key(|&index| RATES[index].abs_diff(rate)).map(Self);
        let speed =
            if text == "max" { Some(Self::FLAT_OUT) } else { text.parse().ok().and_then(nearest) };
        speed.ok_or("give generations a second, such as 60, or max")
    }
}

#[derive(Clone, Copy)]
struct Mark {
    time: Instant,
    generation: u64,
}

#[derive(Clone, Copy)]
enum Goal {
    Rest,
    /// Keeps to the speed, counted from this moment.
    Play(Mark),
    Reach(u64),
}

pub(crate) struct Player {
    pub simulation: Simulation,
    pub until: Option<Until>,
    limit: Option<u64>,
    course: Course,
    goal: Goal,
    speed: Speed,
    metered: Mark,
    rate: f64,
    /// Why it paused by itself, until it moves again.
    stop: Option<Stop>,
}

impl Player {
    /// The generations in a big step.
    pub const BIG_STEP: u64 = 100;

    pub fn new(
        simulation: Simulation,
        until: Option<Until>,
        limit: Option<u64>,
        speed: Speed,
    ) -> Self {
        let metered = Mark { time: Instant::now(), generation: simulation.generation() };
        let course = attended(until, limit);
        Self {
            simulation,
            until,
            limit,
            course,
            goal: Goal::Rest,
            speed,
            metered,
            rate: 0.0,
            stop: None,
        }
    }

    fn now(&self) -> Mark {
        Mark { time: Instant::now(), generation: self.simulation.generation() }
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.goal, Goal::Play(_))
    }

    /// The generation that it is on its way to, if it is not just playing.
    pub fn destination(&self) -> Option<u64> {
        if let Goal::Reach(generation) = self.goal { Some(generation) } else { None }
    }

    /// Whether it stands still while a cycle is looked into.
    pub fn is_searching(&self) -> bool {
        self.course.is_searching()
    }

    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// Generations a second, as measured.
    pub fn rate(&self) -> f64 {
        if matches!(self.goal, Goal::Rest) { 0.0 } else { self.rate }
    }

    /// Why it has paused by itself.
    pub fn reason(&self) -> Option<String> {
        self.stop.map(|stop| {
            stop.outcome().map_or("reached the last generation asked for".into(), |outcome| {
                outcome.to_string()
            })
        })
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        if self.is_playing() {
            self.goal = Goal::Play(self.now());
        }
    }

    pub fn pause(&mut self) {
        self.goal = Goal::Rest;
    }

    pub fn toggle(&mut self) {
        if self.is_playing() { self.pause() } else { self.set_out(Goal::Play(self.now())) }
    }

    /// Pauses after this many more generations, counted from any that are still to be done.
    pub fn step(&mut self, generations: u64) {
        self.reach(
            self.destination().unwrap_or(self.simulation.generation()).saturating_add(generations),
        );
    }

    pub fn reach(&mut self, generation: u64) {
        self.set_out(Goal::Reach(generation));
    }

    fn set_out(&mut self, goal: Goal) {
        // Whoever goes on from a stop has seen it, and wants to get past it.
        match self.stop.take() {
            Some(Stop::Limit) => self.course.limit = None,
            Some(Stop::Found(_)) => self.course = attended(None, self.course.limit),
            None => {}
        }
        (self.goal, self.metered, self.rate) = (goal, self.now(), 0.0);
    }

    /// Watches for the stop condition afresh, after the cells or the condition were changed.
    pub fn start_over(&mut self) {
        self.course =
            attended(self.until, self.limit.filter(|&limit| limit > self.simulation.generation()));
        (self.stop, self.metered) = (None, self.now());
        self.set_speed(self.speed);
    }

    /// Generations are taken in groups of a power of two, which are whole passes of an engine.
    fn group(rate: u64) -> u64 {
        1 << (rate / 30).max(1).ilog2()
    }

    /// How long until there is work to do. `None` is for ever.
    pub fn idle_for(&self) -> Option<Duration> {
        match (self.goal, self.speed.rate()) {
            (Goal::Rest, _) => None,
            _ if self.is_searching() => Some(Duration::ZERO),
            (Goal::Play(from), Some(rate)) => {
                let done = self.simulation.generation().saturating_sub(from.generation);
                Some(
                    Duration::from_secs_f64((done + Self::group(rate)) as f64 / rate as f64)
                        .saturating_sub(from.time.elapsed()),
                )
            }
            _ => Some(Duration::ZERO),
        }
    }

    fn target(&mut self) -> u64 {
        const FAR: u64 = 1 << 16;
        let now = self.now();
        match (self.goal, self.speed.rate()) {
            (Goal::Rest, _) => now.generation,
            (Goal::Reach(generation), _) => generation,
            (Goal::Play(_), None) => now.generation.saturating_add(FAR),
            (Goal::Play(from), Some(rate)) => {
                let due = from
                    .generation
                    .saturating_add((from.time.elapsed().as_secs_f64() * rate as f64) as u64);
                let (group, behind) = (Self::group(rate), due.saturating_sub(now.generation));
                let most = (rate / 4).max(2).next_power_of_two();
                if behind > most {
                    // The engine cannot keep up. What it has missed is not made up for later.
                    let time =
                        now.time.checked_sub(Duration::from_secs_f64(most as f64 / rate as f64));
                    self.goal = Goal::Play(Mark { time: time.unwrap_or(now.time), ..now });
                }
                now.generation.saturating_add(behind.min(most) / group * group)
            }
        }
    }

    /// Does what is due, for up to about `slice`. After an error it is paused.
    pub fn work(&mut self, slice: Duration) -> Result<()> {
        let (started, target) = (Instant::now(), self.target());
        // A generation that has been reached is looked at once more, since it may end the run.
        let mut has_arrived = self.idle_for() != Some(Duration::ZERO);
        while !has_arrived && started.elapsed() < slice * 3 / 4 {
            has_arrived = self.simulation.generation() >= target && !self.is_searching();
            let stop =
                self.course.advance(&mut self.simulation, target, slice).inspect_err(|_| {
                    (self.goal, self.course) = (Goal::Rest, attended(None, None));
                })?;
            if stop.is_some() {
                (self.goal, self.stop) = (Goal::Rest, stop);
                return Ok(());
            }
            has_arrived &= !self.is_searching();
        }
        if has_arrived && self.destination().is_some() {
            self.goal = Goal::Rest;
        }
        let (now, elapsed) = (self.now(), self.metered.time.elapsed());
        if elapsed >= METERING && now.generation > self.metered.generation {
            self.rate = (now.generation - self.metered.generation) as f64 / elapsed.as_secs_f64();
            self.metered = now;
        }
        Ok(())
    }
}

fn attended(until: Option<Until>, limit: Option<u64>) -> Course {
    Course::new(until, limit, Attendance::Attended, Canceller::default())
}
