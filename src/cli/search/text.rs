//! Formats a search's results as text.

use std::fmt::Write;

use super::census::{COMMON_ROWS, census_table, rarer_table};
use crate::life::Rule;
use crate::numbers::{count_with_noun, grouped};
use crate::objects::{ObjectCounts, Symmetry, common_name, in_words, is_rare};
use crate::search::{
    Match, Methuselah, SearchNews, SearchOptions, SearchReport, SoupSearch, by_count,
};

/// Holds what is needed to name a search's objects and to reproduce its starts.
#[derive(Clone, Copy)]
pub(super) struct SearchFormatter {
    pub rule: Rule,
    pub symmetry: Symmetry,
    /// What one start is called, such as "soup".
    pub noun: &'static str,
}

impl SearchFormatter {
    fn has_soups(self) -> bool {
        self.noun == "soup"
    }

    /// The command that opens a start in the window. A soup is opened by its id, and any other
    /// start by its `rle`. If there is no `rle`, or it is too long, this only names the start.
    fn view(self, id: &str, rle: Option<&str>) -> String {
        /// A longer RLE would fill the screen.
        const MAX_RLE_LENGTH: usize = 2000;
        let mut command = match rle.filter(|rle| rle.len() <= MAX_RLE_LENGTH) {
            _ if self.has_soups() => {
                let separator = if id.starts_with('-') { '=' } else { ' ' };
                format!("lifewarp view --soup-id{separator}{}", shell_quoted(id))
            }
            Some(rle) => format!("{} {id}: lifewarp view {}", self.noun, shell_quoted(rle)),
            None => return format!("{} {id}", self.noun),
        };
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

    /// Such as "2 blocks, 1 glider".
    fn leaves(self, objects: &ObjectCounts) -> String {
        if objects.is_empty() { "nothing".into() } else { in_words(objects, self.rule).join(", ") }
    }

    /// What a match leaves, and how to see it.
    fn match_in_words(self, Match { id, objects, rle, .. }: &Match) -> String {
        format!("{}: {}", self.leaves(objects), self.view(id, Some(rle)))
    }

    pub fn news(self, news: &SearchNews, search: &SoupSearch) -> String {
        let view = |id: &str| self.view(id, search.rle_of(id));
        match news {
            SearchNews::Note(text) | SearchNews::GpuFailed(text) => format!("note: {text}"),
            SearchNews::Rare { id, apgcode } => {
                format!("rare: {}: {}", self.object(apgcode), view(id))
            }
            SearchNews::Record(Methuselah { id, lifespan }) => {
                format!("record: {}: {}", count_with_noun(*lifespan, "generation"), view(id))
            }
            SearchNews::Unresolved(id) => format!("unresolved: {}", view(id)),
            SearchNews::Match(found) => format!("match: {}", self.match_in_words(found)),
            SearchNews::Skipped(why) => format!("warning: {why}; it was skipped"),
        }
    }

    pub fn rate(self, report: &SearchReport) -> String {
        let on = report.adapter.as_deref().unwrap_or("the CPU");
        let soups = count_with_noun(report.soups, self.noun);
        format!("{soups}, {} a second on {on}", grouped(report.soups_per_second as u64))
    }

    pub fn summary(self, report: &SearchReport, options: &SearchOptions) -> String {
        let SearchReport { root, first, rule, symmetry, objects, samples, .. } = report;
        let mut text = format!("{}, in {rule}", self.rate(report));
        if self.has_soups() {
            let _ = write!(text, " and {symmetry} from {root}{first}");
        } else if *first > 0 {
            let _ = write!(text, " from number {first}");
        }
        let _ = writeln!(text, ".\n\n{}", census_table(objects, self.rule, COMMON_ROWS));
        text += &rarer_table(objects, samples, self.rule, self.noun);
        for line in self.findings(report, options) {
            let _ = write!(text, "\n{line}");
        }
        text.trim_end().into()
    }

    /// The lines below the census.
    fn findings(self, report: &SearchReport, options: &SearchOptions) -> Vec<String> {
        let view = |id: &str| self.view(id, report.patterns.get(id).map(String::as_str));
        let mut lines = Vec::new();
        // `is_rare` knows only Life's common objects. Under other rules, an object must also have
        // appeared at most once in 10,000 soups.
        let most = if self.rule == Rule::default() { u64::MAX } else { report.soups / 10_000 };
        let rarest_first = by_count(&report.objects).into_iter().rev();
        for (code, count) in
            rarest_first.filter(|&(code, count)| count <= most && is_rare(code)).take(COMMON_ROWS)
        {
            let first = report.samples[code].first().map(|id| view(id)).unwrap_or_default();
            lines.push(format!("Rare: {} of {}: {first}", grouped(count), self.object(code)));
        }
        // A soup can be opened again by its id. Other starts are shown only here, so more of their
        // records are listed.
        let records = if self.has_soups() { 1 } else { 5 };
        for (place, Methuselah { id, lifespan }) in
            report.longest_lived.iter().take(records).enumerate()
        {
            let label = if place == 0 { "Longest lived:" } else { "          then" };
            lines.push(format!(
                "{label} {}: {}",
                count_with_noun(*lifespan, "generation"),
                view(id)
            ));
            if let Some(objects) = report.ash.get(id) {
                lines.push(format!("{:15}It leaves {}.", "", self.leaves(objects)));
            }
        }
        if let Some(id) = report.unresolved.first() {
            let count = grouped(report.unresolved.len() as u64);
            lines.push(format!("Unresolved: {count}, the first of them {}", view(id)));
        }
        if report.skipped > 0 {
            lines.push(format!("Skipped: {} of the list's entries", grouped(report.skipped)));
        }
        if report.verified > 0 {
            let count = grouped(report.verified);
            lines.push(format!("Verified: {count} of the {}s, on the reference engine", self.noun));
        }
        if !options.find.is_empty() {
            lines.push(format!("Matches: {}", count_with_noun(report.matched, self.noun)));
        }
        if let Some(cleanest) = report.matches.first() {
            lines.push(format!("The cleanest leaves {}", self.match_in_words(cleanest)));
        }
        lines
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
