//! The progress bar of a long run. It appears only on a terminal, and only after a moment.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::numbers::{grouped, metric};
use crate::simulation::Simulation;

const QUIET_START: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

pub(super) struct Progress {
    bar: ProgressBar,
    first: u64,
    last: Option<u64>,
    started: Instant,
    next_draw: Duration,
}

impl Progress {
    pub fn new(first: u64, last: Option<u64>) -> Self {
        let template = if last.is_some() {
            "{bar:20} {percent:>3}%  {wide_msg}"
        } else {
            "{spinner} {wide_msg}"
        };
        let bar = ProgressBar::with_draw_target(
            last.map(|last| last - first),
            ProgressDrawTarget::stderr(),
        );
        bar.set_style(
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()),
        );
        Self { bar, first, last, started: Instant::now(), next_draw: QUIET_START }
    }

    pub fn update(&mut self, simulation: &Simulation, is_searching: bool) {
        let elapsed = self.started.elapsed();
        if elapsed < self.next_draw {
            return;
        }
        self.next_draw = elapsed + REFRESH;
        if is_searching {
            return self.bar.set_message("the cells have repeated; finding where the cycle began");
        }
        let (generation, seconds) = (simulation.generation(), elapsed.as_secs_f64());
        let done = generation.saturating_sub(self.first);
        let left = self.last.and_then(|last| {
            Duration::try_from_secs_f64(
                seconds * last.saturating_sub(generation) as f64 / done as f64,
            )
            .ok()
        });
        let left = left.map_or(String::new(), |left| format!(", {} left", HumanDuration(left)));
        self.bar.set_position(done);
        self.bar.set_message(format!(
            "gen {}, {} updates/s{left}",
            grouped(generation),
            metric(simulation.work().updates as f64 / seconds)
        ));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
