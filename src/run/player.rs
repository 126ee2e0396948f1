//! Plays a run at a chosen speed, for the window and the terminal.
//!
//! Commands such as [`Player::toggle`] and [`Player::step`] only set the player's [`PlayerMode`]. The
//! front end calls [`Player::work`] between frames to do the stepping, and may sleep for
//! [`Player::idle_for`].

use std::time::Duration;

use super::Run;
use super::adaptive_step::AdaptiveStep;
use super::population_history::PopulationHistory;
use super::speed::Speed;
use crate::error::Result;
use crate::generation::Generation;
use crate::platform::clock::Instant;
use crate::simulation::Until;
use crate::simulation::stop::Stop;

/// The measured rates are averaged over at least this long.
const RATE_INTERVAL: Duration = Duration::from_millis(750);
/// How often a player that is waiting at `halt_at` checks whether it may go on.
const HALT_INTERVAL: Duration = Duration::from_millis(16);

/// How far the run had got at one moment.
#[derive(Clone)]
struct Mark {
    time: Instant,
    generation: Generation,
    updates: u128,
}

impl Mark {
    fn now(run: &Run) -> Self {
        let simulation = &run.simulation;
        Self {
            time: Instant::now(),
            generation: simulation.now(),
            updates: simulation.work().updates,
        }
    }
}

/// What the player is doing.
#[derive(Clone)]
enum PlayerMode {
    Paused,
    /// Plays at the chosen speed. The generations that are due are counted from this mark.
    Play(Mark),
    /// Goes to this generation at full speed, and pauses there.
    GoTo(Generation),
    /// Runs at full speed until this condition holds.
    RunUntil(Until),
}

pub(crate) struct Player {
    pub run: Run,
    /// The run's original stop condition and limit, which are restored after an edit.
    until: Option<Until>,
    limit: Option<Generation>,
    /// Playing advances by multiples of this many generations.
    pub every: u64,
    /// Playing waits at this generation, without pausing. Steps and jumps may pass it.
    pub halt_at: Option<Generation>,
    /// Set this to have the populations collected.
    pub population_history: Option<PopulationHistory>,
    mode: PlayerMode,
    speed: Speed,
    adaptive_step: AdaptiveStep,
    /// The start of the interval over which the rates are being measured.
    rate_start: Mark,
    rate: f64,
    update_rate: f64,
    /// Why the player paused by itself. It is cleared when the player moves again.
    stop: Option<Stop>,
}

impl Player {
    /// The generations in a big step.
    pub const BIG_STEP: u64 = 100;

    pub fn new(run: Run, speed: Speed) -> Self {
        Self {
            until: run.stop_driver.goal.until,
            every: 1,
            halt_at: None,
            population_history: None,
            limit: run.limit.clone(),
            rate_start: Mark::now(&run),
            run,
            mode: PlayerMode::Paused,
            speed,
            adaptive_step: AdaptiveStep::default(),
            rate: 0.0,
            update_rate: 0.0,
            stop: None,
        }
    }

    pub fn generation(&self) -> Generation {
        self.run.simulation.now()
    }

    /// The generations since `mark`.
    fn since(&self, mark: &Mark) -> Generation {
        self.generation().saturating_sub(&mark.generation)
    }

    pub fn is_playing(&self) -> bool {
        matches!(self.mode, PlayerMode::Play(_) | PlayerMode::RunUntil(_))
    }

    /// Whether it is playing, and is not running flat out toward a stop condition.
    pub fn plays_at_its_speed(&self) -> bool {
        matches!(self.mode, PlayerMode::Play(_))
    }

    /// The generation at which playing must wait, if that applies now.
    fn halt(&self) -> Option<&Generation> {
        self.halt_at.as_ref().filter(|_| self.plays_at_its_speed())
    }

    /// The stop condition that is in force.
    pub fn awaited(&self) -> Option<Until> {
        self.run.stop_driver.goal.until
    }

    /// The generation that the player is stepping or jumping to, if any.
    pub fn destination(&self) -> Option<Generation> {
        if let PlayerMode::GoTo(generation) = &self.mode { Some(generation.clone()) } else { None }
    }

    /// Whether the run is waiting while a copy is stepped to check for a cycle.
    pub fn is_searching(&self) -> bool {
        self.run.stop_driver.is_probing()
    }

    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// Generations a second, as measured.
    pub fn rate(&self) -> f64 {
        if matches!(self.mode, PlayerMode::Paused) { 0.0 } else { self.rate }
    }

    /// Cell updates a second, as measured. Cells that the engine skips do not count.
    pub fn update_rate(&self) -> f64 {
        self.update_rate
    }

    /// Why the player paused by itself, in words for the user.
    pub fn reason(&self) -> Option<String> {
        Some(match self.stop?.outcome() {
            Some(outcome) => outcome.to_string(),
            None => "reached the last generation asked for".into(),
        })
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        if matches!(self.mode, PlayerMode::Play(_)) {
            self.mode = PlayerMode::Play(Mark::now(&self.run));
        }
    }

    pub fn pause(&mut self) {
        if let PlayerMode::RunUntil(_) = std::mem::replace(&mut self.mode, PlayerMode::Paused) {
            self.start_over();
        }
    }

    pub fn run_until(&mut self, until: Until) {
        self.start_moving(PlayerMode::RunUntil(until));
        self.start_over();
    }

    pub fn toggle(&mut self) {
        if self.is_playing() {
            self.pause()
        } else {
            self.start_moving(PlayerMode::Play(Mark::now(&self.run)))
        }
    }

    /// Advances by `generations` and pauses. Steps that are still in progress add up.
    pub fn step(&mut self, generations: u64) {
        self.reach(self.destination().unwrap_or_else(|| self.generation()) + generations);
    }

    pub fn reach(&mut self, generation: Generation) {
        self.start_moving(PlayerMode::GoTo(generation));
    }

    fn start_moving(&mut self, mode: PlayerMode) {
        self.pause();
        // Continuing from a stop removes its cause, or the player would pause again at once.
        match self.stop.take() {
            Some(Stop::Limit) => (self.run.stop_driver.goal.limit, self.run.limit) = (None, None),
            Some(Stop::Found(_)) => self.run.set_stop_condition(None, self.run.limit.clone()),
            None => {}
        }
        (self.mode, self.rate_start, self.rate) = (mode, Mark::now(&self.run), 0.0);
        if let Some(population_history) = &mut self.population_history {
            population_history.start_moving();
        }
    }

    /// Restarts the stop condition and restores the limits, after the cells or the condition
    /// changed.
    pub fn start_over(&mut self) {
        let until = match self.mode {
            PlayerMode::RunUntil(until) => Some(until),
            // An edit may have made the rule random, and then there is no cycle to wait for.
            _ => self.until.filter(|_| !self.run.simulation.rule().is_random()),
        };
        let limit = self.limit.clone().filter(|limit| *limit > self.generation());
        self.run.set_stop_condition(until, limit);
        (self.stop, self.rate_start) = (None, Mark::now(&self.run));
        self.set_speed(self.speed);
    }

    /// Whether [`AdaptiveStep`] chooses the step size.
    fn adapts_step(&self) -> bool {
        matches!(self.mode, PlayerMode::Play(_))
            && self.speed == Speed::FLAT_OUT
            && self.run.simulation.capabilities().takes_long_steps
    }

    fn pace(&self) -> Speed {
        if matches!(self.mode, PlayerMode::RunUntil(_)) { Speed::FLAT_OUT } else { self.speed }
    }

    /// The generations to take at once at `rate`: about a frame's worth, rounded to suit the
    /// engine.
    fn group(&self, rate: u64) -> u64 {
        let (wanted, stride) = ((rate / 30).max(1), self.run.simulation.stride());
        if self.every > 1 {
            return (wanted / self.every).max(1) * self.every;
        }
        // A GPU compiles a shader for each length of pass, so short ones keep to powers of two.
        if wanted < stride { 1 << wanted.ilog2() } else { wanted / stride * stride }
    }

    /// The time until the next step is due, or `None` while paused.
    pub fn idle_for(&self) -> Option<Duration> {
        match (&self.mode, self.speed.rate()) {
            (PlayerMode::Paused, _) => None,
            _ if self.is_searching() => Some(Duration::ZERO),
            _ if self.halt().is_some_and(|halt| self.generation() >= *halt) => Some(HALT_INTERVAL),
            (PlayerMode::Play(from), Some(rate)) => {
                let seconds = (self.since(from) + self.group(rate)).to_f64() / rate as f64;
                let due = Duration::try_from_secs_f64(seconds).unwrap_or_default();
                Some(due.saturating_sub(from.time.elapsed()))
            }
            _ => Some(Duration::ZERO),
        }
    }

    /// The generation that this time slice should reach.
    fn target(&mut self) -> Generation {
        let now = Mark::now(&self.run);
        match (self.mode.clone(), self.pace()) {
            (PlayerMode::Paused, _) => now.generation,
            (PlayerMode::GoTo(generation), _) => generation,
            (PlayerMode::RunUntil(_), _) => (now.generation + 1).max(u64::MAX.into()),
            (PlayerMode::Play(_), Speed::Steps { exponent }) => {
                let exponent =
                    if self.adapts_step() { self.adaptive_step.exponent } else { exponent };
                // Aim for the next multiple of the step. The target then stays the same from one
                // slice to the next, so HashLife can continue an unfinished step.
                (((now.generation.exact() >> exponent) + 1u8) << exponent).into()
            }
            (PlayerMode::Play(from), Speed::Rate(rate)) => {
                let due = (from.time.elapsed().as_secs_f64() * rate as f64) as u64;
                let group = self.group(rate);
                let behind = due.saturating_sub(self.since(&from).saturated());
                let max_backlog = (rate / 4).max(2).next_power_of_two().max(group);
                if behind > max_backlog {
                    // The engine cannot keep up. Drop the backlog, so that there is no burst later.
                    let backlog = Duration::from_secs_f64(max_backlog as f64 / rate as f64);
                    let time = now.time.checked_sub(backlog).unwrap_or(now.time);
                    self.mode = PlayerMode::Play(Mark { time, ..now.clone() });
                }
                now.generation + behind.min(max_backlog) / group * group
            }
        }
    }

    /// Turns the engine's per-generation population counts on or off. Returns whether the
    /// population history should record this step.
    fn arrange_counting(&mut self) -> Result<bool> {
        let is_slow_enough = match (&self.mode, self.pace()) {
            (PlayerMode::GoTo(goal), _) => *goal <= self.generation() + PopulationHistory::MAX_JUMP,
            (_, speed) => speed.rate().is_some_and(|rate| rate <= PopulationHistory::MAX_RATE),
        };
        let simulation = &mut self.run.simulation;
        // A run that waits to settle records its populations at any speed.
        let is_needed = self.population_history.is_some()
            && self.run.stop_driver.goal.until == Some(Until::Settled);
        let is_recorded = self.population_history.is_some()
            && (is_slow_enough || is_needed)
            && simulation.generation() < u64::MAX - PopulationHistory::MAX_JUMP;
        // Otherwise an engine that takes long steps does not count, since it would have to stop at
        // every generation.
        let is_wanted = is_needed || is_recorded && !simulation.capabilities().takes_long_steps;
        if is_wanted != simulation.counts_populations() {
            simulation.count_populations(is_wanted)?;
        }
        Ok(is_recorded)
    }

    /// Steps toward `target`, and collects the populations if they are wanted.
    fn advance(&mut self, mut target: Generation, slice: Duration) -> Result<Option<Stop>> {
        let is_recorded = self.arrange_counting()?;
        let Some(population_history) = self.population_history.as_mut().filter(|_| is_recorded)
        else {
            return self.run.work(target, slice);
        };
        let (before, started) = (self.run.simulation.generation(), Instant::now());
        if population_history.needs_pause(&self.run.simulation) {
            target = target.min((before + 1).into());
        }
        let stop = self.run.work(target, slice)?;
        population_history.catch_up(&mut self.run.simulation, before, started).map(|()| stop)
    }

    /// Does the steps that are due, for up to about `slice`. An error pauses the player.
    pub fn work(&mut self, slice: Duration) -> Result<()> {
        let (started, target) = (Instant::now(), self.target());
        let target = self.halt().map_or(target.clone(), |halt| target.min(halt.clone()));
        let is_due = self.idle_for() == Some(Duration::ZERO);
        if self.is_playing() && self.pace().rate().is_none() {
            // Nobody sees single generations now.
            self.run.stop_driver.goal.may_go_back = true;
        }
        while is_due && started.elapsed() < slice * 3 / 4 {
            // Make one more call after reaching the target, since a stop condition may hold there.
            let is_at_target = self.generation() >= target && !self.is_searching();
            let stop = self.advance(target.clone(), slice).inspect_err(|_| {
                self.pause();
                self.run.set_stop_condition(None, None);
            })?;
            if stop.is_some() {
                self.pause();
                self.stop = stop;
                return Ok(());
            }
            if is_at_target && !self.is_searching() {
                if self.destination().is_some() {
                    self.pause();
                }
                break;
            }
        }
        match self.adapts_step() {
            true => self.adaptive_step.end_slice(self.generation() >= target),
            false => self.adaptive_step = AdaptiveStep::default(),
        }
        let (now, elapsed) = (Mark::now(&self.run), self.rate_start.time.elapsed());
        if elapsed >= RATE_INTERVAL && now.generation > self.rate_start.generation {
            self.rate = self.since(&self.rate_start).to_f64() / elapsed.as_secs_f64();
            self.update_rate =
                now.updates.saturating_sub(self.rate_start.updates) as f64 / elapsed.as_secs_f64();
            self.rate_start = now;
        }
        Ok(())
    }
}
