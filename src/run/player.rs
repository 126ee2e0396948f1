//! Paces a run against the clock, for the window and the terminal.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::Run;
use super::chronicle::Chronicle;
use super::hop::Hop;
use super::speed::Speed;
use crate::error::Result;
use crate::numbers::{approximately, saturated};
use crate::simulation::Until;
use crate::simulation::stop::{Stop, StopDriver};

/// The real rate is averaged over at least this long.
const METERING: Duration = Duration::from_millis(750);

#[derive(Clone)]
struct Mark {
    time: Instant,
    generation: BigUint,
    updates: u128,
}

#[derive(Clone)]
enum Pursuit {
    Rest,
    /// Keeps to the speed, counted from this moment.
    Play(Mark),
    Reach(BigUint),
    /// Goes flat out, whatever the speed, until this holds.
    Await(Until),
}

pub(crate) struct Player {
    pub run: Run,
    until: Option<Until>,
    /// It plays in groups of a multiple of so many generations.
    pub every: u64,
    /// While somebody wants the populations.
    pub chronicle: Option<Chronicle>,
    limit: Option<u64>,
    far_limit: Option<BigUint>,
    pursuit: Pursuit,
    speed: Speed,
    hop: Hop,
    metered: Mark,
    rate: f64,
    update_rate: f64,
    /// Why it paused by itself, until it moves again.
    stop: Option<Stop>,
}

impl Player {
    /// The generations in a big step.
    pub const BIG_STEP: u64 = 100;

    pub fn new(run: Run, speed: Speed) -> Self {
        Self {
            until: run.course.until,
            every: 1,
            chronicle: None,
            limit: run.course.limit,
            far_limit: run.far_limit.clone(),
            metered: Mark {
                time: Instant::now(),
                generation: run.simulation.exact_generation().0,
                updates: 0,
            },
            run,
            pursuit: Pursuit::Rest,
            speed,
            hop: Hop::default(),
            rate: 0.0,
            update_rate: 0.0,
            stop: None,
        }
    }

    fn watch_for(&mut self, until: Option<Until>, limit: Option<u64>) {
        self.run.course = StopDriver::new(until, limit, self.run.attendance, self.run.canceller());
    }

    fn now(&self) -> Mark {
        Mark {
            time: Instant::now(),
            generation: self.generation(),
            updates: self.run.simulation.work().updates,
        }
    }

    pub fn generation(&self) -> BigUint {
        self.run.simulation.exact_generation().0
    }

    /// The generations since `mark`.
    fn since(&self, mark: &Mark) -> BigUint {
        self.generation().max(mark.generation.clone()) - &mark.generation
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.pursuit, Pursuit::Play(_) | Pursuit::Await(_))
    }

    /// The condition on which it will pause.
    pub fn awaited(&self) -> Option<Until> {
        self.run.course.until
    }

    /// The generation that it is on its way to, if it is not just playing.
    pub fn destination(&self) -> Option<BigUint> {
        if let Pursuit::Reach(generation) = &self.pursuit { Some(generation.clone()) } else { None }
    }

    /// Whether it stands still while a cycle is looked into.
    pub fn is_searching(&self) -> bool {
        self.run.course.is_probing()
    }

    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// Generations a second, as measured.
    pub fn rate(&self) -> f64 {
        if matches!(self.pursuit, Pursuit::Rest) { 0.0 } else { self.rate }
    }

    /// The cells that are really computed in a second.
    pub fn update_rate(&self) -> f64 {
        self.update_rate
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
        if matches!(self.pursuit, Pursuit::Play(_)) {
            self.pursuit = Pursuit::Play(self.now());
        }
    }

    pub fn pause(&mut self) {
        if let Pursuit::Await(_) = std::mem::replace(&mut self.pursuit, Pursuit::Rest) {
            self.start_over();
        }
    }

    pub fn run_until(&mut self, until: Until) {
        self.set_out(Pursuit::Await(until));
        self.start_over();
    }

    pub fn toggle(&mut self) {
        if self.is_playing() { self.pause() } else { self.set_out(Pursuit::Play(self.now())) }
    }

    /// Pauses after this many more generations, counted from any that are still to be done.
    pub fn step(&mut self, generations: u64) {
        self.reach(self.destination().unwrap_or_else(|| self.generation()) + generations);
    }

    pub fn reach(&mut self, generation: BigUint) {
        self.set_out(Pursuit::Reach(generation));
    }

    fn set_out(&mut self, pursuit: Pursuit) {
        self.pause();
        // Whoever goes on from a stop has seen it, and wants to get past it.
        match self.stop.take() {
            Some(Stop::Limit) => (self.run.course.limit, self.run.far_limit) = (None, None),
            Some(Stop::Found(_)) => self.watch_for(None, self.run.course.limit),
            None => {}
        }
        (self.pursuit, self.metered, self.rate) = (pursuit, self.now(), 0.0);
        if let Some(chronicle) = &mut self.chronicle {
            chronicle.set_out();
        }
    }

    /// Watches for the stop condition afresh, after the cells or the condition were changed.
    pub fn start_over(&mut self) {
        self.watch_for(
            if let Pursuit::Await(until) = self.pursuit { Some(until) } else { self.until },
            self.limit.filter(|&limit| limit > self.run.simulation.generation()),
        );
        self.run.far_limit = self.far_limit.clone().filter(|limit| *limit > self.generation());
        (self.stop, self.metered) = (None, self.now());
        self.set_speed(self.speed);
    }

    fn hops(&self) -> bool {
        matches!(self.pursuit, Pursuit::Play(_))
            && self.speed == Speed::FLAT_OUT
            && self.run.simulation.capabilities().takes_long_steps
    }

    fn pace(&self) -> Speed {
        if matches!(self.pursuit, Pursuit::Await(_)) { Speed::FLAT_OUT } else { self.speed }
    }

    /// Generations are taken in groups, about one a frame, of a length that suits the engine.
    fn group(&self, rate: u64) -> u64 {
        let (wanted, stride) = ((rate / 30).max(1), self.run.simulation.stride());
        if self.every > 1 {
            return (wanted / self.every).max(1) * self.every;
        }
        // A GPU compiles a shader for each length of pass, so short ones keep to powers of two.
        if wanted < stride { 1 << wanted.ilog2() } else { wanted / stride * stride }
    }

    /// How long until there is work to do. `None` is for ever.
    pub fn idle_for(&self) -> Option<Duration> {
        match (&self.pursuit, self.speed.rate()) {
            (Pursuit::Rest, _) => None,
            _ if self.is_searching() => Some(Duration::ZERO),
            (Pursuit::Play(from), Some(rate)) => {
                let due = approximately(&(self.since(from) + self.group(rate))) / rate as f64;
                Some(
                    Duration::try_from_secs_f64(due)
                        .unwrap_or_default()
                        .saturating_sub(from.time.elapsed()),
                )
            }
            _ => Some(Duration::ZERO),
        }
    }

    fn target(&mut self) -> BigUint {
        let now = self.now();
        match (self.pursuit.clone(), self.pace()) {
            (Pursuit::Rest, _) => now.generation,
            (Pursuit::Reach(generation), _) => generation,
            (Pursuit::Await(_), _) => (now.generation + 1u8).max(u64::MAX.into()),
            (Pursuit::Play(_), Speed::Steps { exponent }) => {
                let exponent = if self.hops() { self.hop.exponent } else { exponent };
                // A target that stays put lets a tree take one long step to it.
                ((now.generation >> exponent) + 1u8) << exponent
            }
            (Pursuit::Play(from), Speed::Rate(rate)) => {
                let due = (from.time.elapsed().as_secs_f64() * rate as f64) as u64;
                let (group, behind) =
                    (self.group(rate), due.saturating_sub(saturated(&self.since(&from))));
                let most = (rate / 4).max(2).next_power_of_two().max(group);
                if behind > most {
                    // The engine cannot keep up. What it has missed is not made up for later.
                    let time =
                        now.time.checked_sub(Duration::from_secs_f64(most as f64 / rate as f64));
                    self.pursuit =
                        Pursuit::Play(Mark { time: time.unwrap_or(now.time), ..now.clone() });
                }
                now.generation + behind.min(most) / group * group
            }
        }
    }

    /// Has the engine count on its way or not, and says whether the chronicle is to have the counts.
    fn arrange_counting(&mut self) -> Result<bool> {
        let is_leisurely = match (&self.pursuit, self.pace()) {
            (Pursuit::Reach(goal), _) => *goal <= self.generation() + Chronicle::LONGEST_WAY,
            (_, speed) => speed.rate().is_some_and(|rate| rate <= Chronicle::HIGHEST_RATE),
        };
        let (is_needed, simulation) =
            (self.run.course.wants_populations(&self.run.simulation), &mut self.run.simulation);
        let is_chronicled = self.chronicle.is_some()
            && (is_leisurely || is_needed)
            && simulation.generation() < u64::MAX - Chronicle::LONGEST_WAY;
        // Long steps are not given up for a graph.
        let is_wanted = is_needed || is_chronicled && !simulation.capabilities().takes_long_steps;
        if is_wanted != simulation.counts_populations() {
            simulation.count_populations(is_wanted)?;
        }
        Ok(is_chronicled)
    }

    /// One piece of work toward `target`.
    fn advance(&mut self, target: &BigUint, slice: Duration) -> Result<Option<Stop>> {
        let is_chronicled = self.arrange_counting()?;
        let Some(chronicle) = self.chronicle.as_mut().filter(|_| is_chronicled) else {
            return self.run.work(target, slice);
        };
        let (before, started) = (self.run.simulation.generation(), Instant::now());
        let next = BigUint::from(before + 1);
        let stops = chronicle.wants_a_stop(&self.run.simulation);
        let stop = self.run.work(if stops { target.min(&next) } else { target }, slice)?;
        chronicle.catch_up(&mut self.run.simulation, before, started).map(|()| stop)
    }

    /// Does what is due, for up to about `slice`. After an error it is paused.
    pub fn work(&mut self, slice: Duration) -> Result<()> {
        let (started, target) = (Instant::now(), self.target());
        let is_due = self.idle_for() == Some(Duration::ZERO);
        if self.is_playing() && self.pace().rate().is_none() {
            self.run.course.hurry();
        }
        while is_due && started.elapsed() < slice * 3 / 4 {
            // The target is looked at once more after it is reached, since it may end the run.
            let is_last_look = self.generation() >= target && !self.is_searching();
            let stop = self.advance(&target, slice).inspect_err(|_| {
                self.pause();
                self.watch_for(None, None);
            })?;
            if stop.is_some() {
                self.pause();
                self.stop = stop;
                return Ok(());
            }
            if is_last_look && !self.is_searching() {
                if self.destination().is_some() {
                    self.pause();
                }
                break;
            }
        }
        match self.hops() {
            true => self.hop.after_a_slice(self.generation() >= target),
            false => self.hop = Hop::default(),
        }
        let (now, elapsed) = (self.now(), self.metered.time.elapsed());
        if elapsed >= METERING && now.generation > self.metered.generation {
            self.rate = approximately(&self.since(&self.metered)) / elapsed.as_secs_f64();
            self.update_rate =
                now.updates.saturating_sub(self.metered.updates) as f64 / elapsed.as_secs_f64();
            self.metered = now;
        }
        Ok(())
    }
}
