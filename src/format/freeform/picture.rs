//! Turning a picture's rows into cells, and warning wherever they could be read another way.

use super::heading::StatedSize;
use super::layout::{Field, RowLayout, Spacing};
use super::row::{Line, Row};
use super::symbols::{EXPECTED, Symbols, of_field};
use crate::error::Result;
use crate::format::reader::Reader;
use crate::format::scanner::Location;
use crate::life::Point;

pub(super) struct Picture {
    layout: RowLayout,
    symbols: Symbols,
    seen: RowsSoFar,
    /// The number of generations so far in output from `lifewarp term`. Only the last is kept.
    printed: u64,
    last_printed: Option<Location>,
}

/// What has been seen in the current picture's rows.
#[derive(Default)]
struct RowsSoFar {
    y: i64,
    rows: u64,
    first: Option<FirstRow>,
    least_indent: usize,
    /// The first blank line and the first comment since the last row. They matter only if another
    /// row follows.
    blank: Option<Location>,
    comment: Option<Location>,
    /// The number of rows that followed a blank line.
    after_blanks: u64,
    first_blank: Option<Location>,
    uneven_indent: Option<Location>,
    uneven_width: Option<Location>,
    /// Whether there are live cells in even columns, and in odd ones.
    parities: [bool; 2],
    has_gap: bool,
    has_empty_row: bool,
}

struct FirstRow {
    place: Location,
    indent: String,
    width: u64,
}

impl Picture {
    pub fn new(layout: RowLayout) -> Self {
        let (symbols, seen) = Default::default();
        Self { layout, symbols, seen, printed: 0, last_printed: None }
    }

    pub fn take(&mut self, reader: &mut Reader<'_>, line: Line) -> Result<()> {
        match line {
            Line::Row(row) if self.is_blank(&row) => {
                // A line of only separators is a spreadsheet's empty row. Like a blank line, it
                // counts only if more rows follow.
                self.seen.has_empty_row |= self.seen.rows > 0;
                self.take_blank(row.place);
            }
            Line::Row(row) => self.take_row(reader, &row)?,
            Line::Blank(place) => self.take_blank(place),
            Line::Comment(comment) => {
                self.seen.comment = self.seen.comment.or(Some(comment.place));
                reader.labelled_comment(&comment.text);
            }
            Line::Generation(generation, place) => {
                self.printed += 1 + u64::from(self.printed == 0 && self.seen.rows > 0);
                (self.seen, self.last_printed) = (RowsSoFar::default(), Some(place));
                let pattern = &mut reader.pattern;
                (pattern.cells, pattern.width, pattern.height) = Default::default();
                pattern.generation = generation;
            }
        }
        Ok(())
    }

    fn is_blank(&self, row: &Row) -> bool {
        let mut fields = self.layout.spacing.fields(&row.text).peekable();
        fields.peek().is_none()
            || self.layout.is_numbers && fields.all(|field| of_field(field.text) == Some(' '))
    }

    fn take_blank(&mut self, place: Location) {
        if self.seen.rows > 0 {
            self.seen.blank = self.seen.blank.or(Some(place));
            self.seen.y += i64::from(!self.passes_over_blank_lines());
        }
    }

    fn passes_over_blank_lines(&self) -> bool {
        self.layout.is_numbers && !self.seen.has_empty_row
    }

    /// Whether indentation stands for dead cells. The part that all rows share is removed at the
    /// end.
    fn counts_indent(&self) -> bool {
        let RowLayout { spacing, is_rectangle, .. } = self.layout;
        spacing == Spacing::Tight && !(is_rectangle && self.layout.has_dead_symbol)
    }

    fn take_row(&mut self, reader: &mut Reader<'_>, row: &Row) -> Result<()> {
        let indent = &row.text
            [..self.layout.spacing.fields(&row.text).next().map_or(0, |first| first.offset)];
        let start = if self.counts_indent() { indent.len() } else { 0 };
        let (mut x, mut filled) = (start as i64, 0);
        for field in self.layout.spacing.fields(&row.text) {
            let state = self.state_of(reader, row, &field)?;
            if state != 0 {
                reader.push(Point::new(x, self.seen.y), 1, state)?;
                self.seen.parities[x as usize % 2] = true;
            }
            x += 1;
            if !field.text.trim().is_empty() {
                filled = x as u64 - start as u64;
            }
        }
        reader.pattern.width = reader.pattern.width.max(x as u64);
        reader.pattern.height = self.seen.y as u64 + 1;
        self.seen.note_row(reader, row.place, indent, filled)?;
        self.seen.least_indent =
            if self.seen.rows == 1 { start } else { self.seen.least_indent.min(start) };
        Ok(())
    }

    fn state_of(&mut self, reader: &Reader<'_>, row: &Row, field: &Field<'_>) -> Result<u8> {
        let (place, is_tight) = (row.at(field.offset), self.layout.spacing == Spacing::Tight);
        let symbol = if is_tight { field.text.chars().next() } else { of_field(field.text) };
        match symbol {
            Some(' ') => {
                if is_tight {
                    self.symbols.take_inner_space(place);
                    self.seen.has_gap = true;
                }
                Ok(0)
            }
            Some(symbol) => match self.layout.dying_state(symbol) {
                Some(state) => Ok(state),
                None => self.symbols.take(reader, symbol, place).map(u8::from),
            },
            None => {
                let numbers = "0 or 1: a matrix has no titles or labels";
                let expected = if self.layout.is_numbers { numbers } else { EXPECTED };
                Err(reader.unexpected(place, field.text.trim(), expected))
            }
        }
    }

    /// Warns if one of `comments` starts with this picture's own symbols, and so may be a mistyped
    /// row.
    pub fn warn_of_row_like_comments(&self, reader: &mut Reader<'_>, comments: &[Row]) {
        if let Some(comment) =
            comments.iter().find(|comment| self.symbols.could_start(&comment.text))
        {
            reader.warn_at(comment.place, "this line starts like a row, but was read as a comment");
        }
    }

    pub fn finish(self, reader: &mut Reader<'_>, size: Option<StatedSize>) -> Result<()> {
        if self.seen.rows == 0 && self.printed == 0 {
            return Err(reader.expected("a pattern"));
        }
        self.symbols.finish(reader)?;
        if self.seen.least_indent > 0 {
            let pattern = &mut reader.pattern;
            pattern.cells = pattern.cells.moved(Point::new(-(self.seen.least_indent as i64), 0));
            pattern.width -= self.seen.least_indent as u64;
        }
        size.map_or(Ok(()), |size| size.check(reader))?;
        self.warn_of_ambiguities(reader);
        Ok(())
    }

    /// Warns of each thing that could have been read in another way, at the first place where it
    /// appeared.
    fn warn_of_ambiguities(&self, reader: &mut Reader<'_>) {
        let (seen, RowLayout { spacing, is_numbers, .. }) = (&self.seen, self.layout);
        let is_typed = self.printed == 0;
        if let Some(place) = self.last_printed.filter(|_| self.printed > 1) {
            reader.warn_at(place, "it holds several generations, and only this last one was read");
        }
        if let Some(place) = self.last_printed.filter(|_| self.layout.has_dying_cells) {
            if !self.layout.has_sure_live_symbol {
                reader.warn_at(place, "a capital letter could be a live cell or a higher state: 'O' and 'X' were read as live, and the others as states, so print live cells as '*' if that is wrong");
            }
            if !self.symbols.has_dead_cells() {
                reader.warn_at(place, "no cell was read as dead, since capital letters were read as higher states: if one of them stands for dead cells, print those as '.'");
            }
        }
        if let Some(place) = seen.uneven_indent
            && self.symbols.has_dead_symbol()
            && spacing == Spacing::Tight
        {
            let how = if self.counts_indent() { "read as dead cells" } else { "passed over" };
            let warning =
                format!("some rows start with more spaces than others, and those were {how}");
            reader.warn_at(place, &warning);
        }
        if let Some(place) = seen.uneven_width.filter(|_| is_numbers || spacing == Spacing::Spaced)
        {
            reader.warn_at(place, "this row is not as long as the first, and the shorter ones were filled with dead cells on the right");
        }
        if let Some(place) = seen.first_blank {
            let is_double_spaced = seen.after_blanks + 1 == seen.rows && seen.rows > 2;
            if self.passes_over_blank_lines() && !is_double_spaced {
                let warning = "a blank line in a matrix is no row, so the rows above and below it were joined";
                reader.warn_at(place, warning);
            } else if !self.passes_over_blank_lines() && is_double_spaced && is_typed {
                let warning =
                    "every second line is blank, and each was read as a row of dead cells";
                reader.warn_at(place, warning);
            }
        }
        let could_be_spaced =
            seen.has_gap && seen.parities != [true; 2] && reader.pattern.cells.population() > 2;
        if let Some(first) = seen.first.as_ref().filter(|_| could_be_spaced && is_typed) {
            reader.warn_at(first.place, "every second column is blank, and each space was read as a dead cell: if they only part the cells, write dead ones as '.'");
        }
    }
}

impl RowsSoFar {
    /// Records a row, and compares it with the first. `width` counts up to its last cell that is
    /// not blank.
    fn note_row(
        &mut self,
        reader: &mut Reader<'_>,
        place: Location,
        indent: &str,
        width: u64,
    ) -> Result<()> {
        let first =
            self.first.get_or_insert_with(|| FirstRow { place, indent: indent.into(), width });
        let tabs = |indent: &str| indent.matches('\t').count();
        if tabs(indent) != tabs(&first.indent) && [indent, &first.indent].concat().contains(' ') {
            let problem = "found rows indented with both tabs and spaces, expected one of them";
            return Err(reader.error_at(place, problem));
        }
        self.uneven_indent = self.uneven_indent.or((indent != first.indent).then_some(place));
        self.uneven_width = self.uneven_width.or((width != first.width).then_some(place));
        if let Some(comment) = self.comment.take().filter(|_| self.rows > 0) {
            let warning =
                "this line was read as a comment, and the rows above and below it as one pattern";
            reader.warn_at(comment, warning);
        }
        self.after_blanks += u64::from(self.blank.is_some());
        self.first_blank = self.first_blank.or(self.blank.take());
        self.rows += 1;
        self.y += 1;
        Ok(())
    }
}
