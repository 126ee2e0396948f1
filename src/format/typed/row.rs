//! The kinds of line that a typed pattern has.

use crate::format::scanner::Place;

pub(super) struct Row {
    pub place: Place,
    pub text: String,
}

impl Row {
    /// The place of this byte of the text.
    pub fn at(&self, offset: usize) -> Place {
        Place { column: self.place.column + offset as u64, ..self.place }
    }
}

pub(super) enum Line {
    Row(Row),
    /// Without its `#` or `!`.
    Comment(Row),
    Blank(Place),
    /// What `lifewarp term` prints above each picture.
    Generation(u64, Place),
}

pub(super) fn rows(lines: &[Line]) -> impl Iterator<Item = &Row> + Clone {
    lines.iter().filter_map(|line| if let Line::Row(row) = line { Some(row) } else { None })
}
