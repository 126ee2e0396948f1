//! The progress bar of a long run. It appears only on a terminal, and only after half a second.

use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar};

use crate::cli::output;
use crate::numbers::{grouped, metric};
use crate::run::{Progress, Run};

const INITIAL_DELAY: Duration = Duration::from_millis(500);
const REFRESH: Duration = Duration::from_millis(100);

/// Dropping it clears it from the terminal.
pub(super) struct Bar {
    bar: ProgressBar,
    next_draw: Duration,
}

impl Bar {
    pub fn new(&Progress { first, last, .. }: &Progress) -> Self {
        let template = match last {
            Some(_) => "{bar:20} {percent:>3}%  {wide_msg}",
            None => "{spinner} {wide_msg}",
        };
        let bar = output::progress_bar(last.map(|last| last - first), template);
        Self { bar, next_draw: INITIAL_DELAY }
    }

    /// Redraws the bar if that is due, and prints the run's notices above it.
    pub fn update(&mut self, run: &mut Run) {
        let progress = run.progress();
        if progress.elapsed < self.next_draw {
            return;
        }
        self.next_draw = progress.elapsed + REFRESH;
        let notices = run.take_notices();
        if !notices.is_empty() {
            self.bar.suspend(|| output::notices(notices));
        }
        self.bar.set_position(progress.generation.saturating_sub(progress.first));
        self.bar.set_message(describe(&progress));
    }
}

fn describe(progress: &Progress) -> String {
    if progress.is_searching {
        return "looking into a cycle, on a copy".into();
    }
    let speed = metric(progress.updates as f64 / progress.elapsed.as_secs_f64());
    let left =
        time_left(progress).map_or(String::new(), |left| format!(", {} left", HumanDuration(left)));
    format!("gen {}, {speed} updates/s{left}", grouped(progress.generation))
}

/// Estimates the remaining time from the average speed so far.
fn time_left(progress: &Progress) -> Option<Duration> {
    let done = progress.generation.saturating_sub(progress.first);
    let left = progress.last?.saturating_sub(progress.generation);
    Duration::try_from_secs_f64(progress.elapsed.as_secs_f64() * left as f64 / done as f64).ok()
}
