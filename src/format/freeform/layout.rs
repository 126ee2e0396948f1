//! Working out how a picture's rows are divided into cells.

use super::row::{Line, Row, rows};
use super::symbols::{SEPARATORS, is_dead, is_live, of_field};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spacing {
    /// Each character is a cell, and a space is a dead one.
    Tight,
    /// Cells are separated by one or more spaces.
    Spaced,
    /// Cells are separated by this character, and an empty field is a dead cell.
    Separated(char),
}

/// What the opening rows show about the whole picture.
#[derive(Clone, Copy)]
pub(super) struct RowLayout {
    pub spacing: Spacing,
    /// Whether it is a matrix of 0 and 1. A blank line in a matrix is not a row.
    pub is_numbers: bool,
    /// Whether the rows are equally long once their indentation is removed.
    pub is_rectangle: bool,
    pub has_dead_symbol: bool,
    /// Whether it is the output of `lifewarp term` for a Generations rule, with letters for dying
    /// cells.
    pub has_dying_cells: bool,
    /// Whether a live symbol appears that is not a capital letter, and so cannot be a dying cell.
    pub has_sure_live_symbol: bool,
}

/// The text of one cell, and where it starts in its row.
pub(super) struct Field<'a> {
    pub offset: usize,
    pub text: &'a str,
}

impl RowLayout {
    pub fn of(opening: &[Line]) -> Self {
        let is_printed = matches!(opening.first(), Some(Line::Generation(..)));
        let spacing = if is_printed { Spacing::Tight } else { Spacing::of(rows(opening)) };
        let fields = rows(opening).flat_map(|row| spacing.fields(&row.text));
        let symbols = fields.map(|field| of_field(field.text));
        let is_dying = |symbol: char| symbol.is_ascii_uppercase() && !is_live(symbol);
        let is_sure_live = |symbol: char| !symbol.is_ascii_uppercase() && is_live(symbol);
        let widths = rows(opening).map(|row| spacing.width(&row.text));
        Self {
            spacing,
            is_numbers: symbols.clone().any(|symbol| symbol == Some('0'))
                && symbols.clone().flatten().all(|symbol| "01 ".contains(symbol)),
            is_rectangle: widths.clone().min() == widths.max(),
            has_dead_symbol: symbols.flatten().any(is_dead),
            has_dying_cells: is_printed && rows(opening).any(|row| row.text.contains(is_dying)),
            has_sure_live_symbol: rows(opening).any(|row| row.text.contains(is_sure_live)),
        }
    }

    /// The state that `symbol` stands for, if it is a dying cell. `lifewarp term` shows those as RLE
    /// does. `O` and `X` are dying cells only in a picture that has another symbol for live ones.
    pub fn dying_state(self, symbol: char) -> Option<u8> {
        let is_dying = self.has_dying_cells
            && ('B'..='Y').contains(&symbol)
            && (self.has_sure_live_symbol || !is_live(symbol));
        is_dying.then(|| symbol as u8 - b'A' + 1)
    }
}

impl Spacing {
    pub fn of<'a>(rows: impl Iterator<Item = &'a Row> + Clone) -> Self {
        // A comma or semicolon that appears only at the ends of rows is not a separator.
        let texts = rows.clone().map(|row| row.text.trim().trim_end_matches([';', ',']));
        let is_used = |&symbol: &char| texts.clone().any(|text| text.contains(symbol));
        if let Some(separator) = SEPARATORS.into_iter().find(is_used) {
            return Self::Separated(separator);
        }
        let words = texts.clone().flat_map(str::split_whitespace);
        let is_spaced = |text: &str| {
            text.contains(' ') && text.split_whitespace().all(|word| of_field(word).is_some())
        };
        // If there is no dead symbol, spaces are dead cells rather than separators, except in a
        // matrix of all ones.
        let has_dead = words.clone().filter_map(of_field).any(is_dead);
        let first = rows.clone().next().map(|row| &row.text);
        let is_all_ones = words.clone().all(|word| of_field(word) == Some('1'))
            && rows.clone().all(|row| Some(&row.text) == first);
        let is_long_value = |word: &str| word.len() > 2 && of_field(word).is_some();
        if texts.clone().any(is_spaced) && (has_dead || is_all_ones)
            || words.clone().all(is_long_value)
        {
            return Self::Spaced;
        }
        let ending = rows
            .filter_map(|row| row.text.trim_end().chars().last())
            .find(|last| ";,".contains(*last));
        match ending {
            // A spreadsheet whose cells all lie in its first column.
            Some(separator) if texts.clone().all(|text| of_field(text).is_some()) => {
                Self::Separated(separator)
            }
            _ => Self::Tight,
        }
    }

    /// The cells of a row, from its first to its last. Indentation is left out.
    pub fn fields(self, row: &str) -> impl Iterator<Item = Field<'_>> + Clone {
        let is_padding = |c: char| Self::Separated(c) != self && " \t".contains(c);
        let is_punctuation = |c: char| Self::Separated(c) != self && ";,".contains(c);
        let cells = row
            .trim_end_matches(is_padding)
            .trim_end_matches(is_punctuation)
            .trim_end_matches(is_padding);
        let mut offset = cells.len() - cells.trim_start_matches(is_padding).len();
        let mut is_over = offset == cells.len();
        std::iter::from_fn(move || {
            let (start, rest) = (offset, cells.get(offset..).filter(|_| !is_over)?);
            let length = match self {
                Self::Tight => rest.chars().next()?.len_utf8(),
                Self::Spaced => rest.find(' ').unwrap_or(rest.len()),
                Self::Separated(separator) => rest.find(separator).unwrap_or(rest.len()),
            };
            is_over = length == rest.len();
            offset += match self {
                Self::Tight => length,
                Self::Spaced => rest.len() - rest[length..].trim_start_matches(' ').len(),
                Self::Separated(_) => length + 1,
            };
            Some(Field { offset: start, text: &rest[..length] })
        })
    }

    pub fn width(self, row: &str) -> usize {
        self.fields(row).count()
    }
}
