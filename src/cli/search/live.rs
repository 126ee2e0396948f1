//! The census table and the rate of a running search, redrawn twice a second on a terminal.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar};

use super::census::census_table;
use super::text::SearchFormatter;
use crate::cli::output;
use crate::numbers::grouped;
use crate::search::SoupSearch;

const REFRESH: Duration = Duration::from_millis(500);
const ROWS: usize = 12;

/// Dropping it clears it from the terminal.
pub(super) struct LiveTable {
    bar: ProgressBar,
    formatter: SearchFormatter,
    last_drawn: Instant,
}

impl LiveTable {
    pub fn new(formatter: SearchFormatter) -> Self {
        let bar = output::progress_bar(None, "{msg}");
        Self { bar, formatter, last_drawn: Instant::now() }
    }

    /// Prints the search's new messages, such as rare objects and record lifespans, above the table.
    /// Redraws the table if that is due.
    pub fn update(&mut self, search: &mut SoupSearch) {
        for news in search.take_news() {
            self.bar.suspend(|| output::print_to_stderr(self.formatter.news(&news, search)));
        }
        if self.bar.is_hidden() || self.last_drawn.elapsed() < REFRESH {
            return;
        }
        self.last_drawn = Instant::now();
        let report = search.report();
        let left = search.soups_left().map(|soups| soups as f64 / report.soups_per_second);
        let ending = match left.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()) {
            Some(left) => format!("{} left", HumanDuration(left)),
            None => "Ctrl-C ends it".into(),
        };
        let table = census_table(&report.objects, self.formatter.rule, ROWS);
        let mut rate = self.formatter.rate(&report);
        if report.matched > 0 {
            rate += &format!("; {} matched", grouped(report.matched));
        }
        self.bar.set_message(format!("{table}\n{rate}; {ending}"));
    }
}
