//! Formats a census as tables: the commonest objects, and then the rarer ones.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::life::Rule;
use crate::numbers::{count_with_noun, grouped};
use crate::objects::common_name;
use crate::search::by_count;

/// The most rows in the table of the commonest objects.
pub(super) const COMMON_ROWS: usize = 20;
/// The most rows in the table of rarer objects.
const RARER_ROWS: usize = 60;

/// The width of the column of counts.
fn count_width(objects: &BTreeMap<String, u64>) -> usize {
    grouped(objects.values().sum()).len().max(5)
}

/// A table of the commonest objects, with at most `rows` of them.
pub(super) fn census_table(objects: &BTreeMap<String, u64>, rule: Rule, rows: usize) -> String {
    let (total, width) = (objects.values().sum::<u64>(), count_width(objects));
    let mut table = format!("{:>width$}    share  object", "count");
    for (code, count) in by_count(objects).into_iter().take(rows) {
        let share = 100.0 * count as f64 / total as f64;
        let name = common_name(code, 1, rule).unwrap_or(code.into());
        let _ = write!(table, "\n{:>width$}  {share:>6.3}%  {name}", grouped(count));
    }
    let _ = write!(table, "\n{:>width$}  in all", grouped(total));
    if let more @ 1.. = objects.len().saturating_sub(rows) {
        let _ = write!(table, ", with {}", count_with_noun(more as u64, "more kind"));
    }
    table
}

/// A table of the objects after the [`COMMON_ROWS`], each with the first start that left it, between
/// blank lines. If there are too many, the commoner still lifes are left out first. `noun` is what a
/// start is called.
pub(super) fn rarer_table(
    objects: &BTreeMap<String, u64>,
    samples: &BTreeMap<String, Vec<String>>,
    rule: Rule,
    noun: &str,
) -> String {
    let mut rows: Vec<_> = by_count(objects).into_iter().skip(COMMON_ROWS).collect();
    if rows.is_empty() {
        return String::new();
    }
    let left_out = rows.len().saturating_sub(RARER_ROWS);
    rows.sort_by_key(|&(code, count)| (code.starts_with("xs"), count));
    rows.truncate(RARER_ROWS);
    rows.sort_by_key(|&(code, count)| (std::cmp::Reverse(count), code));

    let first =
        |code: &str| samples.get(code).and_then(|ids| ids.first()).map_or("", String::as_str);
    let heading = format!("first {noun}");
    let id_width =
        rows.iter().map(|(code, _)| first(code).chars().count()).fold(heading.len(), usize::max);
    let width = count_width(objects);
    let mut table = format!("\n{:>width$}  {heading:<id_width$}  rarer object\n", "count");
    for (code, count) in rows {
        let name = common_name(code, 1, rule).unwrap_or(code.into());
        let _ = writeln!(table, "{:>width$}  {:<id_width$}  {name}", grouped(count), first(code));
    }
    if left_out > 0 {
        let kinds = count_with_noun(left_out as u64, "kind");
        let _ =
            writeln!(table, "That leaves out {kinds}. -o FILE and --json give the whole census.");
    }
    table
}
