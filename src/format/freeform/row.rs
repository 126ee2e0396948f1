//! The kinds of line in a free-form pattern.

use crate::format::scanner::Location;

pub(super) struct Row {
    pub place: Location,
    pub text: String,
}

impl Row {
    /// The line and column of the byte at `offset` in the row's text.
    pub fn at(&self, offset: usize) -> Location {
        Location { column: self.place.column + offset as u64, ..self.place }
    }
}

pub(super) enum Line {
    Row(Row),
    /// A comment, without its `#` or `!`.
    Comment(Row),
    Blank(Location),
    /// The heading that `lifewarp term` prints above each generation.
    Generation(u64, Location),
}

pub(super) fn rows(lines: &[Line]) -> impl Iterator<Item = &Row> + Clone {
    lines.iter().filter_map(|line| if let Line::Row(row) = line { Some(row) } else { None })
}
