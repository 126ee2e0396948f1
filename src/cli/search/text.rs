//! Formats a search's results as text.

use std::fmt::Write;

use crate::life::Rule;
use crate::numbers::{count_with_noun, grouped};
use crate::objects::{Symmetry, common_name, is_rare};
use crate::search::{Methuselah, SearchNews, SearchReport};

/// Holds the search's rule and symmetry, which are needed to name objects and to reproduce soups.
#[derive(Clone, Copy)]
pub(super) struct SearchFormatter {
    pub rule: Rule,
    pub symmetry: Symmetry,
}

impl SearchFormatter {
    /// The command that opens the soup `id` in the window.
    fn view(self, id: &str) -> String {
        let separator = if id.starts_with('-') { '=' } else { ' ' };
        let mut command = format!("lifewarp view --soup-id{separator}{}", shell_quoted(id));
        if self.symmetry != Symmetry::default() {
            let _ = write!(command, " --symmetry {}", self.symmetry);
        }
        if self.rule != Rule::default() {
            let _ = write!(command, " --rule {}", self.rule);
        }
        command
    }

    fn object(self, code: &str) -> String {
        common_name(code, 1, self.rule).map_or(code.into(), |name| format!("{name} ({code})"))
    }

    pub fn news(self, news: &SearchNews) -> String {
        match news {
            SearchNews::Note(text) | SearchNews::GpuFailed(text) => format!("note: {text}"),
            SearchNews::Rare { id, apgcode } => {
                format!("rare: {}: {}", self.object(apgcode), self.view(id))
            }
            SearchNews::Record(Methuselah { id, lifespan }) => {
                format!("record: {}: {}", count_with_noun(*lifespan, "generation"), self.view(id))
            }
            SearchNews::Unresolved(id) => format!("unresolved: {}", self.view(id)),
        }
    }

    /// A table of the commonest objects, with at most `rows` of them.
    pub fn table(self, report: &SearchReport, rows: usize) -> String {
        let total: u64 = report.objects.values().sum();
        let width = grouped(total).len().max(5);
        let mut table = format!("{:>width$}    share  object", "count");
        for (code, &count) in report.by_count().into_iter().take(rows) {
            let share = 100.0 * count as f64 / total as f64;
            let name = common_name(code, 1, self.rule).unwrap_or(code.clone());
            let _ = write!(table, "\n{:>width$}  {share:>6.3}%  {name}", grouped(count));
        }
        let _ = write!(table, "\n{:>width$}  in all", grouped(total));
        if let more @ 1.. = report.objects.len().saturating_sub(rows) {
            let _ = write!(table, ", with {}", count_with_noun(more as u64, "more kind"));
        }
        table
    }

    pub fn rate(self, report: &SearchReport) -> String {
        let on = report.adapter.as_deref().unwrap_or("the CPU");
        let soups = count_with_noun(report.soups, "soup");
        format!("{soups}, {} a second on {on}", grouped(report.soups_per_second as u64))
    }

    pub fn summary(self, report: &SearchReport) -> String {
        const ROWS: usize = 20;
        let SearchReport { root, first, rule, symmetry, .. } = report;
        let mut text =
            format!("{}, in {rule} and {symmetry} from {root}{first}.\n\n", self.rate(report));
        text += &self.table(report, ROWS);
        text.push('\n');
        // `is_rare` knows only Life's common objects. Under other rules, an object must also have
        // appeared at most once in 10,000 soups.
        let most = if self.rule == Rule::default() { u64::MAX } else { report.soups / 10_000 };
        let is_worth_a_line = |&(code, &count): &(&String, &u64)| count <= most && is_rare(code);
        for (code, &count) in report.by_count().into_iter().rev().filter(is_worth_a_line).take(ROWS)
        {
            let first = report.samples[code].first().map(|id| self.view(id)).unwrap_or_default();
            let _ = write!(text, "\nRare: {} of {}: {first}", grouped(count), self.object(code));
        }
        if let Some(Methuselah { id, lifespan }) = report.longest_lived.first() {
            let lifespan = count_with_noun(*lifespan, "generation");
            let _ = write!(text, "\nLongest lived: {lifespan}: {}", self.view(id));
        }
        if let Some(id) = report.unresolved.first() {
            let count = grouped(report.unresolved.len() as u64);
            let _ = write!(text, "\nUnresolved: {count}, the first of them {}", self.view(id));
        }
        if report.verified > 0 {
            let count = grouped(report.verified);
            let _ = write!(text, "\nVerified: {count} of the soups, on the reference engine");
        }
        if report.objects.len() > ROWS {
            text += "\n-o FILE and --json give the whole census.";
        }
        text.trim_end().into()
    }
}

/// Quotes `text` for a POSIX shell, if it needs quoting.
fn shell_quoted(text: &str) -> String {
    let is_safe = |symbol: char| symbol.is_ascii_alphanumeric() || "_-+.".contains(symbol);
    if text.chars().all(is_safe) {
        return text.into();
    }
    format!("'{}'", text.replace('\'', r"'\''"))
}
