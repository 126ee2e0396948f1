//! [`Scanner`], the stream of text that the parsers read.
//!
//! It decompresses gzip, decodes UTF-16, drops a byte-order mark and turns every line end into
//! `\n`. It also tracks the line and column, and stops at input that goes on too long without
//! cells, such as `/dev/zero` or a gzip bomb.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::error::{Error, Result, quoted};
use crate::platform::os;

/// The bytes that are read at a time. The format is detected from the first such chunk.
const CHUNK: u64 = 1 << 18;

/// A text may have this many bytes, plus [`BYTES_PER_RUN`] for each run of live cells in it.
pub(super) const FREE_BYTES: u64 = 64 << 20;
pub(super) const BYTES_PER_RUN: u64 = 256;

pub(super) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// The limit on a line that does not hold cells, such as a comment or a rule.
const MAX_LINE_LENGTH: usize = 16 << 20;

/// A line and a column, counted from 1.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub line: u64,
    pub column: u64,
}

/// Why the scanner stopped before the end of its input.
enum ScanFailure {
    Io(io::Error),
    /// The text passed a limit. The reason is worded to follow the file's name.
    Refused(String),
}

pub(super) struct Scanner<'a> {
    input: Box<dyn Read + 'a>,
    is_gzip: bool,
    chunk: Vec<u8>,
    cursor: usize,
    /// The line and column of `chunk[counted]`. They are brought up to the cursor only on demand.
    place: Location,
    counted: usize,
    after_return: bool,
    bytes: u64,
    /// The number of runs of live cells so far. Parsers add to it, which allows more bytes to be
    /// read.
    pub runs: u64,
    /// Why the text ended early, if it did. A parser just sees the end of the file.
    failure: Option<ScanFailure>,
}

impl<'a> Scanner<'a> {
    pub fn new(input: &'a mut dyn Read) -> io::Result<Self> {
        let mut magic = Vec::new();
        input.take(2).read_to_end(&mut magic)?;
        let is_gzip = magic == GZIP_MAGIC;
        let whole = Cursor::new(magic).chain(input);
        let mut input: Box<dyn Read> = Box::new(whole);
        if os::HAS_EXTRAS {
            if is_gzip {
                input = Box::new(MultiGzDecoder::new(input));
            }
            let mut decoder = DecodeReaderBytesBuilder::new();
            input = Box::new(decoder.utf8_passthru(true).strip_bom(true).build(input));
        }
        let mut scanner = Self { input, is_gzip, ..Self::of_text(Vec::new(), 1) };
        scanner.refill();
        Ok(scanner)
    }

    /// Scans a part of a file that begins on this `line`, and whose lines already end in `\n`.
    pub fn of_text(text: Vec<u8>, line: u64) -> Self {
        Self {
            input: Box::new(io::empty()),
            is_gzip: false,
            chunk: text,
            cursor: 0,
            place: Location { line, column: 1 },
            counted: 0,
            after_return: false,
            bytes: 0,
            runs: 0,
            failure: None,
        }
    }

    /// The buffered bytes that have not been consumed. At first this is the start of the text.
    #[inline]
    pub fn head(&self) -> &[u8] {
        &self.chunk[self.cursor..]
    }

    /// The part of [`Self::head`] before its first line end.
    pub fn head_line(&self) -> &[u8] {
        let head = self.head();
        &head[..memchr::memchr(b'\n', head).unwrap_or(head.len())]
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        if self.cursor == self.chunk.len() {
            self.refill();
        }
        self.chunk.get(self.cursor).copied()
    }

    /// Consumes bytes that [`Self::peek`] or [`Self::head`] showed.
    #[inline]
    pub fn skip(&mut self, count: usize) {
        self.cursor += count;
    }

    /// Consumes and returns the bytes for which `wanted` holds. Too many of them end the text with
    /// a failure.
    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> String {
        let mut taken = Vec::new();
        while self.peek().is_some_and(&wanted) {
            let length =
                self.head().iter().position(|&byte| !wanted(byte)).unwrap_or(self.head().len());
            taken.extend(&self.head()[..length]);
            self.skip(length);
            if taken.len() > MAX_LINE_LENGTH {
                self.give_up(format!(
                    "has a line of over {} MiB with no live cells, so it was not read further",
                    MAX_LINE_LENGTH >> 20
                ));
            }
        }
        decoded(taken)
    }

    /// Skips the bytes for which `unwanted` holds, and peeks at the next.
    pub fn skip_while(&mut self, unwanted: impl Fn(u8) -> bool) -> Option<u8> {
        while self.peek().is_some_and(&unwanted) {
            let head = self.head();
            self.skip(head.iter().position(|&byte| !unwanted(byte)).unwrap_or(head.len()));
        }
        self.peek()
    }

    /// Skips white space, including line ends, and peeks at the next byte.
    pub fn skip_space(&mut self) -> Option<u8> {
        self.skip_while(|byte| byte.is_ascii_whitespace())
    }

    /// Skips spaces and tabs, and peeks at the next byte.
    pub fn skip_blanks(&mut self) -> Option<u8> {
        self.skip_while(|byte| byte == b' ' || byte == b'\t')
    }

    /// Consumes the rest of the line, and returns it without its line end.
    pub fn line(&mut self) -> String {
        let line = self.take_while(|byte| byte != b'\n');
        let end = usize::from(self.peek().is_some());
        self.skip(end);
        line
    }

    /// Consumes and returns the rest of the text. It stops once it has more than `max_bytes`.
    pub fn rest(&mut self, max_bytes: u64) -> String {
        let mut rest = Vec::new();
        while rest.len() as u64 <= max_bytes && self.peek().is_some() {
            rest.extend(self.head());
            self.skip(self.head().len());
        }
        decoded(rest)
    }

    /// Describes the next character, for an error message.
    pub fn found(&mut self) -> String {
        let Some(byte) = self.peek() else { return "the end of the file".into() };
        let valid = self.head().utf8_chunks().next().map_or("", |chunk| chunk.valid());
        match valid.chars().next() {
            Some('\n') => "the end of the line".into(),
            Some(symbol) => quoted(&symbol.to_string()),
            None => format!("the byte 0x{byte:02x}"),
        }
    }

    pub fn place(&mut self) -> Location {
        let passed = &self.chunk[self.counted..self.cursor];
        match memchr::memrchr(b'\n', passed) {
            Some(last) => {
                self.place.line += memchr::memchr_iter(b'\n', passed).count() as u64;
                self.place.column = (passed.len() - last) as u64;
            }
            None => self.place.column += passed.len() as u64,
        }
        self.counted = self.cursor;
        self.place
    }

    /// Buffers the whole text, stopping once it has more than `max_bytes`. Returns whether
    /// [`Self::head`] now holds all of it. Call it only before anything is consumed.
    pub fn gather(&mut self, max_bytes: usize) -> bool {
        let mut all = std::mem::take(&mut self.chunk);
        let mut is_whole = false;
        while !is_whole && all.len() <= max_bytes {
            self.refill();
            is_whole = self.chunk.is_empty();
            all.append(&mut self.chunk);
        }
        self.chunk = all;
        is_whole
    }

    /// Replaces the text that [`Self::gather`] buffered.
    pub fn replace(&mut self, text: String) {
        self.chunk = text.into_bytes();
    }

    /// Reads a gzip stream to its end even if the pattern ended sooner, so that its checksum is
    /// verified.
    pub fn drain(&mut self) {
        if self.is_gzip {
            self.skip_while(|_| true);
        }
    }

    /// Ends the text here. [`Self::check`] reports `why`, after the file's name.
    pub fn give_up(&mut self, why: String) {
        self.failure.get_or_insert(ScanFailure::Refused(why));
        self.skip(self.head().len());
    }

    /// Fails if the text of the file `name` ended early.
    pub fn check(&mut self, name: &str) -> Result<()> {
        Err(match self.failure.take() {
            None => return Ok(()),
            Some(ScanFailure::Io(source)) if self.is_gzip => {
                Error::input(format!("{name} is a gzip file that is cut off or damaged: {source}"))
            }
            Some(ScanFailure::Io(source)) => Error::Read { path: name.into(), source },
            Some(ScanFailure::Refused(why)) => Error::input(format!("{name} {why}")),
        })
    }

    #[cold]
    fn refill(&mut self) {
        self.place();
        self.chunk.clear();
        (self.cursor, self.counted) = (0, 0);
        while self.failure.is_none() && self.chunk.is_empty() {
            if self.bytes > FREE_BYTES + BYTES_PER_RUN * self.runs {
                return self.give_up(format!(
 "goes on for {} with next to no live cells, so it was not read further; RLE holds a sparse pattern in far less", crate::numbers::bytes(self.bytes)));
            }
            match self.input.by_ref().take(CHUNK).read_to_end(&mut self.chunk) {
                Ok(0) => return,
                Ok(count) => self.bytes += count as u64,
                Err(error) => self.failure = Some(ScanFailure::Io(error)),
            }
            self.unify_line_ends();
        }
    }

    /// Turns `\r\n` and `\r` into `\n`, even when a pair is split between two chunks.
    fn unify_line_ends(&mut self) {
        if self.after_return || memchr::memchr(b'\r', &self.chunk).is_some() {
            self.chunk.retain_mut(|byte| {
                let completes_pair =
                    std::mem::replace(&mut self.after_return, *byte == b'\r') && *byte == b'\n';
                if *byte == b'\r' {
                    *byte = b'\n';
                }
                !completes_pair
            });
        }
    }
}

/// Decodes UTF-8, or else Windows-1252, which old files use in their comments.
pub(super) fn decoded(bytes: Vec<u8>) -> String {
    if !os::HAS_EXTRAS {
        return String::from_utf8_lossy(&bytes).into_owned();
    }
    String::from_utf8(bytes)
        .unwrap_or_else(|error| encoding_rs::WINDOWS_1252.decode(error.as_bytes()).0.into_owned())
}

/// Whether `text` starts with `start`, ignoring case and leading white space.
pub(super) fn starts_with_any_case(text: &str, start: &str) -> bool {
    text.trim_start().get(..start.len()).is_some_and(|own| own.eq_ignore_ascii_case(start))
}

/// Reads all of a short text. It stops once it has more than `max_bytes`.
pub(crate) fn whole_text(input: &mut dyn Read, max_bytes: u64) -> io::Result<String> {
    let mut scanner = Scanner::new(input)?;
    let text = scanner.rest(max_bytes);
    if let Some(ScanFailure::Io(error)) = scanner.failure { Err(error) } else { Ok(text) }
}
