//! Reads the rows of a log, as lifewarp wrote them or as a spreadsheet saved them again.
//!
//! A log's *owner* is the code that writes it, and knows what its columns mean. A *table* is a log
//! whose first row names its columns.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use csv::ByteRecord;
use encoding_rs_io::DecodeReaderBytes;

use crate::error::{Error, Result, quoted};
use crate::numbers::grouped;

/// How a file separates its fields.
#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    delimiter: u8,
    has_quotes: bool,
}

impl Dialect {
    /// The dialects to try, in order. The last is for fields with quotation marks of their own.
    pub const ALL: [Self; 5] = [
        Self { delimiter: b',', has_quotes: true },
        Self { delimiter: b';', has_quotes: true },
        Self { delimiter: b'\t', has_quotes: true },
        Self { delimiter: b'|', has_quotes: true },
        Self { delimiter: b'\t', has_quotes: false },
    ];
}

/// One row of an old log.
pub(crate) struct Row {
    /// Its line in the file, counted from 1.
    pub line: u64,
    /// In a table these are in the owner's order of columns, and empty where the file lacks one.
    pub fields: Vec<String>,
    /// The file ends in this row, with no line end. The writer may have been killed in the middle
    /// of it, or an editor may just have dropped the line end.
    pub may_be_torn: bool,
    /// It ends before the last of the owner's columns.
    pub is_short: bool,
    /// Its fields in the columns that a user has added to a table, exactly as they are.
    pub extra_fields: Vec<Vec<u8>>,
}

impl Row {
    /// If a kill may have cut the row short, returns its fields up to the last that is filled.
    ///
    /// The owner must check that they could begin one of its rows before it drops them. A line that a
    /// user has added at the end often has no line end either.
    pub fn fields_if_torn(&self) -> Option<Vec<&str>> {
        if !self.may_be_torn || self.extra_fields.iter().any(|field| !field.is_empty()) {
            return None;
        }
        // The cut may fall inside a character, and a power failure may leave zeros after it.
        let debris = ['\0', char::REPLACEMENT_CHARACTER];
        let mut fields: Vec<&str> =
            self.fields.iter().map(|field| field.trim_end_matches(debris)).collect();
        while fields.pop_if(|field| field.is_empty()).is_some() {}
        Some(fields)
    }
}

/// Reads an old log row by row, and skips blank lines.
pub(crate) struct LogReader {
    path: PathBuf,
    /// Completes the sentence "the file is not …" in a refusal.
    description: &'static str,
    records: csv::Reader<DecodeReaderBytes<File, Vec<u8>>>,
    /// Read ahead, to know which record is the last.
    next_record: Option<ByteRecord>,
    /// The line of the row that was returned last.
    line: u64,
    ends_with_line_end: bool,
    /// `None` for a log without a header.
    layout: Option<Layout>,
}

/// Where a table's file has each of its owner's columns.
struct Layout {
    positions: Vec<Option<usize>>,
    /// The positions of the columns that a user has added, and their headings.
    extra_positions: Vec<usize>,
    extra_headings: Vec<Vec<u8>>,
    /// The number of fields up to the last that has a heading.
    width: usize,
}

impl LogReader {
    /// Opens a log without a header. Its fields are returned exactly as they are.
    pub fn open(path: &Path, dialect: Dialect, description: &'static str) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::reading(path))?;
        let ends_with_line_end = ends_with_line_end(&mut file).map_err(Error::reading(path))?;
        let records = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(dialect.delimiter)
            .quoting(dialect.has_quotes)
            .from_reader(DecodeReaderBytes::new(file));
        let mut reader = Self {
            path: path.to_owned(),
            description,
            records,
            next_record: None,
            line: 0,
            ends_with_line_end,
            layout: None,
        };
        reader.next_record = reader.read_record()?;
        Ok(reader)
    }

    /// Opens a table whose header names `columns`, in any order. It may lack those after the first
    /// `required`, and may have others that a user has added.
    pub fn open_table(
        path: &Path,
        columns: &[&str],
        required: usize,
        description: &'static str,
    ) -> Result<Self> {
        let mut problem = None;
        for dialect in Dialect::ALL {
            let mut reader = Self::open(path, dialect, description)?;
            let record = reader.next_record.clone().unwrap_or_default();
            let header = reader.next_row()?.map(|row| row.fields).unwrap_or_default();
            let headings: Vec<String> =
                header.iter().map(|field| clean(field).to_lowercase().replace(' ', "_")).collect();
            if headings.iter().any(|heading| columns.contains(&&**heading)) {
                match Layout::new(&record, &headings, columns, required) {
                    Ok(layout) => return Ok(Self { layout: Some(layout), ..reader }),
                    Err(why) => problem = problem.or(Some(why)),
                }
            }
        }
        let why = format!(
            "it does not start with {}: {}",
            columns[..required].join(","),
            problem.as_deref().unwrap_or("its first line is no such header")
        );
        Err(refusal(path, description, &why))
    }

    /// The headings of the columns that a user has added to the table.
    pub fn extra_headings(&self) -> &[Vec<u8>] {
        self.layout.as_ref().map_or(&[], |layout| &layout.extra_headings)
    }

    /// The error for a file that cannot be resumed, for the reason `why`.
    pub fn refusal(&self, why: &str) -> Error {
        refusal(&self.path, self.description, why)
    }

    /// The error for a row that cannot be kept. `why` continues a sentence that begins "line 5".
    pub fn refusal_at(&self, line: u64, why: &str) -> Error {
        self.refusal(&format!("line {} {why}", grouped(line)))
    }

    /// Returns `None` at the end of the file.
    pub fn next_row(&mut self) -> Result<Option<Row>> {
        let Some(record) = self.next_record.take() else { return Ok(None) };
        self.next_record = self.read_record()?;
        // The csv crate's own count falls behind where lines end in a carriage return.
        self.line = record.position().map_or(0, csv::Position::line).max(self.line + 1);
        let mut row = Row {
            line: self.line,
            fields: record.iter().map(|field| String::from_utf8_lossy(field).into()).collect(),
            may_be_torn: self.next_record.is_none() && !self.ends_with_line_end,
            is_short: false,
            extra_fields: Vec::new(),
        };
        if let Some(layout) = &self.layout {
            if let Some(extra) = row.fields.iter().skip(layout.width).find(|it| !is_blank(it)) {
                let why = format!("has {} past the last column", quoted(extra));
                return Err(self.refusal_at(row.line, &why));
            }
            row.is_short = layout.positions.iter().any(|&position| position >= Some(record.len()));
            row.extra_fields = fields_at(&record, &layout.extra_positions);
            let field_at = |position: &Option<usize>| match position {
                Some(position) => row.fields.get(*position).map_or("", |field| clean(field)).into(),
                None => String::new(),
            };
            row.fields = layout.positions.iter().map(field_at).collect();
        }
        Ok(Some(row))
    }

    fn read_record(&mut self) -> Result<Option<ByteRecord>> {
        let mut record = ByteRecord::new();
        loop {
            let is_read = self.records.read_byte_record(&mut record).map_err(io::Error::from);
            if !is_read.map_err(Error::reading(&self.path))? {
                return Ok(None);
            }
            let text = String::from_utf8_lossy(record.as_slice());
            // Excel names the delimiter on a line of its own, as in `sep=;`.
            let is_excel_hint = text.starts_with("sep=") && text.len() <= "sep=;".len();
            if !is_blank(&text) && !is_excel_hint {
                return Ok(Some(record));
            }
        }
    }
}

impl Layout {
    /// `headings` are the cleaned fields of the `header`. The error says which column is missing.
    fn new(
        header: &ByteRecord,
        headings: &[String],
        columns: &[&str],
        required: usize,
    ) -> Result<Self, String> {
        let position_of = |column: &&str| headings.iter().position(|heading| heading == column);
        let positions: Vec<Option<usize>> = columns.iter().map(position_of).collect();
        if let Some(missing) = positions[..required].iter().position(Option::is_none) {
            return Err(format!("it has no column {}", quoted(columns[missing])));
        }
        let width = headings.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        // R and pandas number the rows in a first column that has no heading. That one is dropped.
        let first = usize::from(headings[0].is_empty());
        let extra_positions: Vec<usize> =
            (first..width).filter(|&position| !positions.contains(&Some(position))).collect();
        let extra_headings = fields_at(header, &extra_positions);
        Ok(Self { positions, extra_positions, extra_headings, width })
    }
}

fn fields_at(record: &ByteRecord, positions: &[usize]) -> Vec<Vec<u8>> {
    positions.iter().map(|&position| record.get(position).unwrap_or_default().to_vec()).collect()
}

fn refusal(path: &Path, description: &str, why: &str) -> Error {
    Error::input(format!(
        "{} is not {description} ({why}), and was left as it is: name another file",
        path.display()
    ))
}

/// Old Windows programs end a text with Ctrl-Z.
const END_OF_TEXT: char = '\u{1a}';

fn is_blank(text: &str) -> bool {
    text.chars().all(|symbol| symbol.is_whitespace() || symbol == END_OF_TEXT)
}

/// Strips padding, and the marks that make a spreadsheet treat a field as text. The usual words for
/// a missing value give an empty field.
fn clean(field: &str) -> &str {
    let field = field.trim();
    let in_quotes = field.trim_start_matches('=').strip_prefix('"');
    let field = in_quotes.and_then(|rest| rest.strip_suffix('"')).unwrap_or(field);
    let is_missing = |word: &&str| field.eq_ignore_ascii_case(word);
    if ["NA", "N/A", "#N/A", "NaN", "null", "None", "-"].iter().any(is_missing) {
        return "";
    }
    field.strip_prefix('\'').unwrap_or(field)
}

/// Leaves `file` at its start.
fn ends_with_line_end(file: &mut File) -> io::Result<bool> {
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(2)))?;
    file.read_to_end(&mut tail)?;
    file.rewind()?;
    // In UTF-16, a zero byte may follow.
    Ok(matches!(tail[..], [.., b'\n' | b'\r'] | [b'\n' | b'\r', 0]))
}
