//! Lines above a picture that look like rows of cells: banners of `#`, a stated size, and labels.

use super::layout::{RowLayout, Spacing};
use super::lines::is_only_hashes;
use super::row::{Line, Row, rows};
use super::symbols::{is_live, of_field};
use crate::error::Result;
use crate::format::reader::Reader;
use crate::format::scanner::Location;

/// Removes the leading lines of only `#` that decorate the comments. They are kept as rows unless
/// the picture uses another live symbol, or they sit among comments and differ from its width.
pub(super) fn drop_banners(reader: &mut Reader<'_>, opening: &mut Vec<Line>) {
    let is_sure = |line: &Line| match line {
        Line::Row(row) => !is_only_hashes(&row.text),
        Line::Generation(..) => true,
        Line::Comment(_) | Line::Blank(_) => false,
    };
    let (doubtful, sure) =
        opening.split_at(opening.iter().position(is_sure).unwrap_or(opening.len()));
    let has_other_live = rows(sure).any(|row| row.text.contains(|c| c != '#' && is_live(c)));
    let layout = RowLayout::of(sure);
    let width = |row: &Row| layout.spacing.width(&row.text);
    let full_width = rows(sure).next().map(width).filter(|_| layout.is_rectangle);
    let has_comments = !reader.pattern.comments.is_empty()
        || doubtful.iter().any(|line| matches!(line, Line::Comment(_)));
    let is_no_row = |line: &Line| match line {
        Line::Row(row) => {
            has_other_live || has_comments && full_width.is_some_and(|full| full != width(row))
        }
        line => matches!(line, Line::Comment(_)) && rows(sure).next().is_some(),
    };
    let count = doubtful.iter().rposition(is_no_row).map_or(0, |last| last + 1);
    for line in opening.drain(..count) {
        match line {
            Line::Comment(comment) => reader.labelled_comment(&comment.text),
            Line::Row(row) if row.text.trim() != "#" || !has_other_live => {
                reader.warn_at(row.place, "this line of '#' was read as a comment, not as cells");
            }
            _ => {}
        }
    }
}

/// Warns if the first row and column could be the labels that pandas gives a table: an empty corner,
/// and then the numbers from 0. In a larger table than 2 by 2 they include a 2, which is an error.
pub(super) fn warn_if_labelled(reader: &mut Reader<'_>, opening: &[Line], layout: RowLayout) {
    let symbols = |row: &'_ Row| -> Option<String> {
        layout.spacing.fields(&row.text).take(4).map(|field| of_field(field.text)).collect()
    };
    let Some(first) = rows(opening).next() else { return };
    let first_column: Option<String> =
        rows(opening).take(4).map(|row| symbols(row)?.chars().next()).collect();
    let is_labels = |line: Option<String>| matches!(line.as_deref(), Some(" 0" | " 01"));
    if is_labels(symbols(first)) && is_labels(first_column) {
        let warning =
            "the first row and column were read as cells: if they are labels, remove them";
        reader.warn_at(first.place, warning);
    }
}

/// The size that the first line or two gave: a width, or a width and a height in either order.
pub(super) struct StatedSize {
    place: Location,
    sides: Vec<u64>,
}

/// Removes one or two numbers from the start, if one of them is the width of the rows that follow.
pub(super) fn take_size(reader: &mut Reader<'_>, opening: &mut Vec<Line>) -> Option<StatedSize> {
    [2, 1].into_iter().find_map(|count| {
        let (above, below) = opening.split_at_checked(count)?;
        let words = rows(above).flat_map(|row| row.text.split([' ', '\t', ',', ';', 'x']));
        // A third word is enough to show that this is no size, and a row may have millions.
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).take(3).collect();
        let side = |word: &&str| word.parse().ok().filter(|_| !word.starts_with(['0', '+']));
        let sides: Vec<u64> = words.iter().map(side).collect::<Option<_>>()?;
        let spacing = Spacing::of(rows(below));
        let width = spacing.width(&rows(below).next()?.text);
        let is_size = (count..=2).contains(&sides.len())
            && sides.contains(&(width as u64))
            && width > 1
            && rows(above).all(|row| {
                spacing.width(&row.text) != width || row.text.contains(|c| ('2'..='9').contains(&c))
            });
        let place = rows(above).next().filter(|_| is_size)?.place;
        reader.warn_at(place, "the numbers above the rows were read as their size, not as cells");
        opening.drain(..count);
        Some(StatedSize { place, sides })
    })
}

impl StatedSize {
    /// Fails if the picture that was read has a different size.
    pub fn check(&self, reader: &Reader<'_>) -> Result<()> {
        let (width, height) = (reader.pattern.width, reader.pattern.height);
        if self.sides == [width] || self.sides == [width, height] || self.sides == [height, width] {
            return Ok(());
        }
        let problem = format!(
            "found what looks like a size, but the rows below it are {width}x{height}: correct it, or remove it"
        );
        Err(reader.error_at(self.place, problem))
    }
}
