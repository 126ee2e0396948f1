//! Lists of patterns: RLEs one after another, or one headerless RLE or apgcode on each line.
//!
//! A [`PatternList`] cuts its input into entries, and gives each to the usual parser of its format.
//! It holds one entry at a time, and returns it as soon as its last line has come, so the input may
//! be a pipe that never ends. An entry that cannot be read does not affect the others.

mod comments;

use std::collections::VecDeque;
use std::fmt::Write;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::RangeInclusive;

use comments::{Comments, Problem};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::apgcode::{self, is_apgcode};
use super::detect::is_rle_header;
use super::reader::{ReadOptions, Reader};
use super::rle;
use super::scanner::{GZIP_MAGIC, Scanner};
use crate::error::{Error, Result, quoted};
use crate::life::{CellRun, Cells, Pattern, Rule, Universe};

/// A longer entry ends the list with an error, since it may have no end.
const MAX_ENTRY_BYTES: usize = 256 << 20;
/// The line lengths at which programs wrap RLE. An RLE with no header may continue on the next line
/// only if its line has such a length.
const WRAPPED_LENGTHS: RangeInclusive<usize> = 60..=80;

pub(crate) struct ListEntry {
    /// The line on which it begins, counted from 1.
    pub line: u64,
    /// The error names the list and the line.
    pub pattern: Result<Pattern>,
}

/// An iterator over a list's entries. It gives an error only if the input itself fails.
pub(crate) struct PatternList {
    lines: Lines,
    options: ReadOptions,
    comments: Comments,
    /// What the last header that was read said about the rule. Looking a rule up takes longer than
    /// reading a small pattern, and most lists name only one.
    last_rule: Option<HeaderRule>,
    /// Whether any entry has ended in `!`. If so, a line without one has been cut off.
    has_closing_marks: bool,
    /// Whether the line before was a whole entry. If so, the list has one entry on each line, and a
    /// line that has been cut off must not be joined to the next.
    is_line_by_line: bool,
}

struct HeaderRule {
    /// The header from the word `rule` on.
    text: Vec<u8>,
    rule: Option<Rule>,
    universe: Option<Universe>,
}

impl PatternList {
    /// `name` stands for the input in messages. The input may be gzipped, or in UTF-16.
    pub fn new(input: Box<dyn Read + Send>, name: String, options: ReadOptions) -> Result<Self> {
        let mut input = BufReader::new(input);
        let is_gzip =
            input.fill_buf().map_err(Error::reading(name.as_ref()))?.starts_with(&GZIP_MAGIC);
        let input: Box<dyn Read + Send> =
            if is_gzip { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
        let lines = Lines {
            input: BufReader::with_capacity(1 << 16, Box::new(decoded)),
            name,
            text: Vec::new(),
            ahead: VecDeque::new(),
            number: 0,
            is_unread: false,
            after_return: false,
            has_ended: false,
        };
        Ok(Self {
            lines,
            options,
            comments: Comments::default(),
            last_rule: None,
            has_closing_marks: false,
            is_line_by_line: false,
        })
    }

    fn next_entry(&mut self) -> Result<Option<ListEntry>> {
        let has_entry = self.skip_comments()?;
        let problem = match self.comments.end_script() {
            None if !has_entry => self.comments.end_list(),
            problem => problem,
        };
        // A script may belong to the pattern before it or after it, so it is reported on its own.
        if let Some(Problem { line, why }) = problem {
            self.lines.is_unread = has_entry;
            return Ok(Some(ListEntry { line, pattern: Err(self.refusal(line, why)) }));
        } else if !has_entry {
            return Ok(None);
        }

        let line = self.lines.number;
        let mut pattern = if starts_like(&self.lines.text, is_rle_header) {
            self.rle_with_header()?
        } else if starts_like(&self.lines.text, is_apgcode) {
            self.apgcode()
        } else {
            self.headerless_rle()?
        };
        if pattern.is_ok() {
            self.is_line_by_line = self.lines.number == line;
        }
        let mut rule_comments = self.comments.take_rule();
        rule_comments.rule.take_if(|_| self.options.given_rule.is_some());
        if let Ok(read) = &mut pattern
            && let Err(why) = rule_comments.apply(read)
        {
            pattern = Err(self.refusal(line, why));
        }
        Ok(Some(ListEntry { line, pattern }))
    }

    /// Moves to the first line of the next entry, and returns whether there is one.
    fn skip_comments(&mut self) -> Result<bool> {
        while self.lines.advance()? {
            let Lines { text, number, .. } = &self.lines;
            if !self.comments.would_take(text) || starts_like(text, is_rle_header) {
                return Ok(true);
            }
            self.comments.take(text, *number);
            self.is_line_by_line = false;
        }
        Ok(false)
    }

    fn apgcode(&self) -> Result<Pattern> {
        let Lines { text, number, .. } = &self.lines;
        if text.iter().any(|byte| b" \t,;".contains(byte)) {
            let found = quoted(&String::from_utf8_lossy(text));
            return Err(self.refusal(*number, format!("found {found}, expected an apgcode alone")));
        }
        self.parse(text.clone(), *number, apgcode::read)
    }

    fn rle_with_header(&mut self) -> Result<Result<Pattern>> {
        let (line, mut text) = (self.lines.number, Vec::with_capacity(512));
        let header = &self.lines.text;
        let has_cells = header.iter().any(|byte| b"$!".contains(byte));
        let rule_at = header.iter().position(|&byte| byte == b'r').filter(|_| !has_cells);
        let rule_text = rule_at.map(|at| header[at..].to_vec());
        let known = self.last_rule.as_ref().filter(|last| Some(&last.text) == rule_text.as_ref());
        let known = known.map(|known| (known.rule, known.universe));
        if let (Some(at), Some(_)) = (rule_at, known) {
            self.lines.text.truncate(at);
        }
        if !self.gather(&mut text)? {
            return Ok(Err(self.refusal(line, "this pattern has no closing '!'")));
        }
        let mut parsed = self.parse(text, line, |reader| rle::read(reader, 0));
        if let (Ok(pattern), Some(text)) = (&mut parsed, rule_text) {
            match known {
                Some(known) => (pattern.rule, pattern.universe) = known,
                None => {
                    let Pattern { rule, universe, .. } = *pattern;
                    self.last_rule = Some(HeaderRule { text, rule, universe });
                }
            }
        }
        Ok(parsed)
    }

    fn headerless_rle(&mut self) -> Result<Result<Pattern>> {
        let (line, first) = (self.lines.number, &self.lines.text);
        let end = memchr::memchr(b'!', first);
        let body = &first[..end.unwrap_or(first.len())];
        let is_prose = body.is_empty() && first.len() > 1;
        if !is_plain_rle(body) || is_prose {
            if first.contains(&0) && line == 1 {
                let name = &self.lines.name;
                return Err(Error::input(format!(
                    "{name} is a binary file, not a list of patterns"
                )));
            }
            let found = quoted(&String::from_utf8_lossy(first));
            return Ok(Err(
                self.refusal(line, format!("found {found}, expected RLE or an apgcode"))
            ));
        }
        let mut text = Vec::new();
        let is_whole = if end.is_some() || !self.is_line_by_line && self.lines.is_wrapped()? {
            self.gather(&mut text)?
        } else {
            text.clone_from(&self.lines.text);
            !self.has_closing_marks && text.ends_with(b"o")
        };
        if !is_whole {
            let why = "this line has no closing '!', and RLE of several lines needs its header";
            return Ok(Err(self.refusal(line, why)));
        }
        Ok(self.parse(text, line, |reader| rle::read(reader, 0)))
    }

    /// Adds the current line and those after it to `text`, up to a `!`. Returns false if another
    /// pattern or the end of the list comes first.
    fn gather(&mut self, text: &mut Vec<u8>) -> Result<bool> {
        loop {
            let line = &mut self.lines.text;
            if line.starts_with(b"#") {
                self.comments.take(line, self.lines.number);
            } else {
                if let Some(end) = memchr::memchr(b'!', line) {
                    text.extend(line.drain(..=end));
                    // Files that were joined without a line end have the next pattern right here.
                    // Anything else after the '!' is a comment.
                    line.drain(..line.iter().take_while(|byte| b" \t,;".contains(byte)).count());
                    let body = &line[..memchr::memchr(b'!', line).unwrap_or(0)];
                    let has_cells =
                        body.contains(&b'$') || body.contains(&b'o') && is_plain_rle(body);
                    self.lines.is_unread =
                        has_cells || starts_like(line, is_rle_header) || line.starts_with(b"[[");
                    self.has_closing_marks = true;
                    return Ok(true);
                }
                text.extend(&*line);
            }
            text.push(b'\n');
            if text.len() > MAX_ENTRY_BYTES {
                return Err(self.lines.too_long());
            } else if !self.lines.advance()? {
                return Ok(false);
            }
            let next = &self.lines.text;
            if starts_like(next, is_rle_header) || starts_like(next, is_apgcode) {
                self.lines.is_unread = true;
                return Ok(false);
            }
        }
    }

    /// Parses one entry. Any warning from the parser becomes an error, because nobody would notice
    /// a wrong guess among a list's many entries.
    fn parse(
        &self,
        text: Vec<u8>,
        line: u64,
        parser: impl FnOnce(&mut Reader<'_>) -> Result<()>,
    ) -> Result<Pattern> {
        let name = &self.lines.name;
        let text = Scanner::of_text(text, line);
        let mut reader = Reader::of_scanner(text, name, self.options, Default::default());
        let outcome = parser(&mut reader);
        let has_its_line =
            |error: &Error| error.to_string().starts_with(&format!("{name}:{line}:"));
        let pattern = reader.finish(outcome).map_err(|error| match error {
            Error::Syntax { .. } => error,
            _ if has_its_line(&error) => error,
            _ => self.refusal(line, error),
        })?;
        match pattern.warnings.first() {
            Some(warning) => Err(match warning.strip_prefix(&format!("{name}: ")) {
                Some(why) => self.refusal(line, why),
                // It already names the list and its own line.
                None => Error::input(warning.clone()),
            }),
            None => Ok(pattern),
        }
    }

    fn refusal(&self, line: u64, why: impl std::fmt::Display) -> Error {
        Error::input(format!("{}:{line}: {why}", self.lines.name))
    }
}

impl Iterator for PatternList {
    type Item = Result<ListEntry>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_entry().transpose()
    }
}

/// Whether `body` has only the symbols of two-state RLE. The parser itself takes most letters for live
/// cells, which would make a pattern of a word.
fn is_plain_rle(body: &[u8]) -> bool {
    body.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'b' | b'o' | b'$' | b' '))
}

/// Applies a `test` for a header or an apgcode, both of which begin with an x.
fn starts_like(line: &[u8], test: fn(&str) -> bool) -> bool {
    matches!(line.first(), Some(b'x' | b'X'))
        && test(&String::from_utf8_lossy(&line[..line.len().min(32)]))
}

/// A text's lines, whichever way they end.
struct Lines {
    input: BufReader<Box<dyn Read + Send>>,
    name: String,
    /// The current line, with no white space at either end.
    text: Vec<u8>,
    /// The lines after the current one that have already been read.
    ahead: VecDeque<Vec<u8>>,
    number: u64,
    /// Whether the next call of `advance` stays on this line.
    is_unread: bool,
    after_return: bool,
    /// The input is never read past its end, since a terminal would wait for a second end of file.
    has_ended: bool,
}

impl Lines {
    /// Moves to the next line, and returns whether there is one.
    fn advance(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.is_unread) {
            return Ok(true);
        }
        self.number += 1;
        let spare = std::mem::take(&mut self.text);
        let line = match self.ahead.pop_front() {
            None => self.read(spare)?,
            line => line,
        };
        Ok(line.map(|line| self.text = line).is_some())
    }

    /// Whether the current line, which has no `!`, begins RLE that a program has wrapped. Every line up
    /// to the one with the `!` then has one of the usual lengths.
    fn is_wrapped(&mut self) -> Result<bool> {
        const ENOUGH_LINES: usize = 1000;
        let mut length = self.text.len();
        for index in 0..ENOUGH_LINES {
            if !WRAPPED_LENGTHS.contains(&length) {
                return Ok(false);
            } else if index == self.ahead.len() {
                let Some(line) = self.read(Vec::new())? else { return Ok(false) };
                self.ahead.push_back(line);
            }
            if let Some(end) = memchr::memchr(b'!', &self.ahead[index]) {
                return Ok(end <= *WRAPPED_LENGTHS.end());
            }
            length = self.ahead[index].len();
        }
        Ok(true)
    }

    /// Takes a line from the input, and returns it in the memory of `line`.
    fn read(&mut self, mut line: Vec<u8>) -> Result<Option<Vec<u8>>> {
        line.clear();
        if self.has_ended {
            return Ok(None);
        }
        loop {
            let buffer = match self.input.fill_buf() {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                buffer => buffer.map_err(Error::reading(self.name.as_ref()))?,
            };
            if buffer.is_empty() {
                self.has_ended = true;
                return Ok(Some(trimmed(line)).filter(|line| !line.is_empty()));
            } else if std::mem::take(&mut self.after_return) && buffer[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            line.extend(&buffer[..end.unwrap_or(buffer.len())]);
            self.after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            self.input.consume(used);
            if end.is_some() {
                return Ok(Some(trimmed(line)));
            } else if line.len() > MAX_ENTRY_BYTES {
                return Err(self.too_long());
            }
        }
    }

    fn too_long(&self) -> Error {
        Error::input(format!(
            "{}:{}: an entry of a list may have at most {} MiB, so it was not read further",
            self.name,
            self.number,
            MAX_ENTRY_BYTES >> 20
        ))
    }
}

/// Removes white space, a byte-order mark and Ctrl-Z from the ends of a line. Concatenated files
/// have byte-order marks in the middle, and old files end in Ctrl-Z.
fn trimmed(mut line: Vec<u8>) -> Vec<u8> {
    let is_padding = |byte: &mut u8| byte.is_ascii_whitespace() || *byte == 0x1a;
    while line.pop_if(is_padding).is_some() {}
    let rest = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
    let padding = line.len() - rest.trim_ascii_start().len();
    line.drain(..padding);
    line
}

/// Cells of two states as an entry of a list: RLE on one line, with no header and no margin.
pub(crate) fn one_line_rle(cells: &Cells) -> String {
    let corner = cells.bbox().map(|bbox| bbox.corner()).unwrap_or_default();
    let (mut text, mut at) = (String::new(), corner);
    let mut add = |count: u64, symbol: char| {
        if count > 1 {
            let _ = write!(text, "{count}");
        }
        if count > 0 {
            text.push(symbol);
        }
    };
    cells.for_each_run(|CellRun { start, length, .. }| {
        if start.y != at.y {
            add(start.y.abs_diff(at.y), '$');
            (at.x, at.y) = (corner.x, start.y);
        }
        add(start.x.abs_diff(at.x), 'b');
        add(length, 'o');
        at.x = start.x + length as i64;
    });
    text + "!"
}

/// Reads what [`one_line_rle`] wrote.
pub(crate) fn from_one_line_rle(text: &str) -> Result<Cells> {
    let text = Scanner::of_text(text.into(), 1);
    let mut reader = Reader::of_scanner(text, "the RLE", Default::default(), Default::default());
    let outcome = rle::read(&mut reader, 0);
    Ok(reader.finish(outcome)?.cells)
}
