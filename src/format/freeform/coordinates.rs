//! Reading live cells as rows of `x,y`, perhaps under a heading such as `x,y` or `row,col`.

use std::collections::HashSet;

use super::layout::{RowLayout, Spacing};
use super::row::{Line, Row, rows};
use super::symbols::{SEPARATORS, of_field};
use crate::error::Result;
use crate::format::reader::Reader;
use crate::life::Point;

#[derive(Clone, Copy)]
pub(super) enum Axes {
    XFirst,
    YFirst,
}

fn two_words(row: &str) -> Option<[&str; 2]> {
    let words = row.split(|c| c == ' ' || SEPARATORS.contains(&c));
    let mut words =
        words.map(|word| word.trim_matches(['"', '\''])).filter(|word| !word.is_empty());
    let pair = [words.next()?, words.next()?];
    words.next().is_none().then_some(pair)
}

fn numbers(row: &str) -> Option<[i64; 2]> {
    let number = |word: &str| {
        let whole = word.strip_suffix(".0").unwrap_or(word);
        // A leading zero, as in "01", means a row of a picture rather than a number.
        whole.parse().ok().filter(|_| whole == "0" || !whole.starts_with('0'))
    };
    let [first, second] = two_words(row)?;
    Some([number(first)?, number(second)?])
}

pub(super) fn heading(row: &str) -> Option<Axes> {
    let [first, second] = two_words(row)?.map(str::to_ascii_lowercase);
    let is_x = |word: &str| ["x", "c", "col", "column"].contains(&word);
    let is_y = |word: &str| ["y", "r", "row"].contains(&word);
    if is_x(&first) && is_y(&second) {
        Some(Axes::XFirst)
    } else if is_y(&first) && is_x(&second) {
        Some(Axes::YFirst)
    } else {
        None
    }
}

pub(super) fn is_pair(row: &str) -> bool {
    numbers(row).is_some() || heading(row).is_some()
}

/// Returns the order of the axes if the opening rows are coordinates, and removes their heading.
/// The heading may also be among the `comments`, where NumPy writes it.
pub(super) fn axes(opening: &mut Vec<Line>, comments: &[String]) -> Option<Axes> {
    if let Line::Row(first) = opening.first()?
        && let Some(axes) = heading(&first.text)
    {
        opening.remove(0);
        return Some(axes);
    }
    let commented = comments.iter().rev().find_map(|comment| heading(comment));
    if commented.is_some() && rows(opening).next().is_some_and(|row| numbers(&row.text).is_some()) {
        return commented;
    }
    // With no heading, most rows that are not blank must be pairs. The parser reports any that are
    // not.
    let filled = rows(opening).filter(|row| {
        row.text.contains(|c: char| c.is_ascii_graphic() && !SEPARATORS.contains(&c))
    });
    let pairs: Vec<[i64; 2]> = filled.clone().filter_map(|row| numbers(&row.text)).collect();
    let is_no_matrix = pairs.as_flattened().iter().any(|number| !(0..=1).contains(number));
    (is_no_matrix && 2 * pairs.len() > filled.count()).then_some(Axes::XFirst)
}

/// Warns if the rows are about to be read as a matrix but could be coordinates: each is a different
/// pair of 0s and 1s.
pub(super) fn warn_if_ambiguous(reader: &mut Reader<'_>, opening: &[Line], layout: RowLayout) {
    let mut seen = HashSet::new();
    let is_new_pair = |row: &Row| numbers(&row.text).is_some_and(|pair| seen.insert(pair));
    if let Some(first) = rows(opening).next()
        && layout.spacing != Spacing::Tight
        && rows(opening).all(is_new_pair)
    {
        let warning =
            "these rows were read as a matrix: if they are coordinates, put x,y above them";
        reader.warn_at(first.place, warning);
    }
}

/// Whether `rows` could be a matrix of two columns below its size, as well as coordinates.
pub(in crate::format) fn could_be_a_sized_matrix<'a>(
    mut rows: impl Iterator<Item = &'a str> + Clone,
) -> bool {
    let (first, height) = (rows.next().and_then(numbers), rows.clone().count() as i64);
    first.is_some_and(|size| size == [2, height] || size == [height, 2])
        && height > 1
        && rows.all(|row| matches!(numbers(row), Some([0 | 1, 0 | 1])))
}

/// Warns if the rows are about to be read as coordinates, but [`could_be_a_sized_matrix`].
pub(super) fn warn_if_a_sized_matrix(reader: &mut Reader<'_>, opening: &[Line]) {
    if let Some(first) = rows(opening).next()
        && could_be_a_sized_matrix(rows(opening).map(|row| &*row.text))
    {
        let warning =
            "these rows were read as coordinates: if the first is the size of a matrix, remove it";
        reader.warn_at(first.place, warning);
    }
}

pub(super) fn read(
    reader: &mut Reader<'_>,
    axes: Axes,
    mut next: impl FnMut(&mut Reader<'_>) -> Result<Option<Line>>,
) -> Result<()> {
    let (mut listed, mut first) = (0, None);
    while let Some(line) = next(reader)? {
        let row = match line {
            Line::Row(row) => row,
            Line::Comment(comment) => {
                reader.labelled_comment(&comment.text);
                continue;
            }
            Line::Generation(_, place) => {
                return Err(reader.error_at(place, "found a picture, expected coordinates"));
            }
            Line::Blank(_) => continue,
        };
        if row.text.split(SEPARATORS).all(|field| of_field(field) == Some(' ')) {
            continue;
        }
        let cell = numbers(&row.text).map(|[first, second]| match axes {
            Axes::XFirst => Point::new(first, second),
            Axes::YFirst => Point::new(second, first),
        });
        let Some(Ok(cell)) = cell.map(Point::checked) else {
            let expected =
                "two whole coordinates within ±2^60, or a heading such as x,y or row,col";
            return Err(reader.unexpected(row.place, row.text.trim(), expected));
        };
        reader.list(cell)?;
        first.get_or_insert(row.place);
        listed += 1;
    }
    let Some(first) = first else { return Err(reader.expected("coordinates")) };
    reader.place_listed();
    if reader.pattern.cells.population() < listed {
        reader
            .warn_at(first, "these rows were read as coordinates, though some name the same cell");
    }
    Ok(())
}
