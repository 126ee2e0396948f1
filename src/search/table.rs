//! The table with a row for each start, and its form as CSV.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::analysis::Kind;
use crate::error::Result;
use crate::objects::ObjectCounts;
use crate::platform::log::{LogFile, LogMark, LogReader, LogResume, Row};

pub(super) const COLUMNS: [&str; 6] = ["id", "kind", "lifespan", "population", "objects", "rle"];

/// What became of one start of a [`SoupSearch`](crate::SoupSearch).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SearchRow {
    /// The start's id.
    pub id: String,
    /// What [`identify`](crate::identify) calls it. An unresolved start is `Unknown`.
    pub kind: Kind,
    /// The generation at which it settled or died out, which is 0 for a still life, an oscillator or
    /// a spaceship. It is `None` for one that grows or is unresolved.
    pub lifespan: Option<u64>,
    /// The number of cells that it began with.
    pub population: u64,
    /// How many it left of each apgcode.
    pub objects: BTreeMap<String, u64>,
    /// The start, as one line of RLE with no header.
    pub rle: String,
}

impl SearchRow {
    /// Its line in a CSV file, with the line end.
    pub(super) fn to_csv(&self) -> String {
        let kind = serde_json::to_value(self.kind).unwrap_or_default();
        let lifespan = self.lifespan.map(|lifespan| lifespan.to_string()).unwrap_or_default();
        let (population, objects) = (self.population.to_string(), as_pairs(&self.objects));
        let kind = kind.as_str().unwrap_or_default();
        csv_line([&self.id, kind, &lifespan, &population, &objects, &self.rle]) + "\n"
    }
}

/// Such as `xp2_7:3 xs4_33:5`.
pub(super) fn as_pairs(objects: &ObjectCounts) -> String {
    objects.iter().map(|(code, count)| format!("{code}:{count}")).collect::<Vec<_>>().join(" ")
}

/// Joins the fields of a row. Only the id needs quoting, because it begins with the user's root. If
/// a spreadsheet would run the id as a formula, or would drop its first character, an apostrophe is
/// put before it.
pub(super) fn csv_line([id, rest @ ..]: [&str; 6]) -> String {
    let guard = if id.starts_with(['=', '+', '-', '@', '\'', '"', ' ']) { "'" } else { "" };
    let rest = rest.join(",");
    match id.contains([',', ';', '"']) {
        true => format!("\"{guard}{}\",{rest}", id.replace('"', "\"\"")),
        false => format!("{guard}{id},{rest}"),
    }
}

/// Opens a table for more rows. Returns `None` unless it begins with the rows of `mark`.
pub(super) fn resume(path: &Path, mark: LogMark) -> Result<Option<LogFile>> {
    let mut reader = LogReader::open_table(path, &COLUMNS, COLUMNS.len(), "this search's table")?;
    let (mut resume, mut found) = (LogResume::new(path)?, LogMark::default());
    let (mut line, mut extra_fields) = (csv_line(COLUMNS), reader.extra_headings().to_vec());
    let mut last_id = None;
    loop {
        resume.keep_table_row(line.as_bytes(), &extra_fields)?;
        found.add((line + "\n").as_bytes());
        if found.bytes >= mark.bytes {
            break;
        }
        let Some(row) = reader.next_row()? else { return Ok(None) };
        line = csv_line(std::array::from_fn(|column| row.fields[column].as_str()));
        (last_id, extra_fields) = (row.fields.into_iter().next(), row.extra_fields);
    }
    if found != mark {
        return Ok(None);
    }
    // A killed search may leave rows past its checkpoint. Those are dropped, and will be written
    // again. Any other row would be lost, so the file is refused.
    while let Some(row) = reader.next_row()? {
        let is_own = row.fields[5].ends_with('!') && row.extra_fields.iter().all(Vec::is_empty);
        let is_torn = last_id.as_ref().map_or(row.may_be_torn, |id| is_torn(&row, id));
        if !is_own && !is_torn {
            return Err(reader.refusal_at(row.line, "is not a row that the checkpoint has reached"));
        }
    }
    resume.finish().map(Some)
}

/// Whether `id` has the same root as `other`, followed by a number.
pub(super) fn has_root_of(id: &str, other: &str) -> bool {
    let root = other.trim_end_matches(|symbol: char| symbol.is_ascii_digit());
    id.strip_prefix(root).is_some_and(|number| number.bytes().all(|it| it.is_ascii_digit()))
}

/// Whether `row` could be what a kill has left of a row for some soup after the one called `last_id`.
pub(super) fn is_torn(row: &Row, last_id: &str) -> bool {
    row.fields_if_torn().is_some_and(|fields| match fields[..] {
        [] => true,
        [id] => last_id.starts_with(id) || has_root_of(id, last_id),
        [id, ..] => !id.is_empty() && has_root_of(id, last_id),
    })
}
