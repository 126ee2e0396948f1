//! Reading zip archives: one that holds a pattern and the rule files that it needs, as Golly's users
//! share them, or a whole collection of patterns. Files are unpacked in memory, and any scripts are
//! ignored.

use std::fmt::Display;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use super::rules::{MAX_FILE_BYTES, RuleFile, is_rule_file};
use super::scanner::whole_text;
use crate::error::{Error, Result, printable, quoted};
use crate::platform::os::{self, InputFile};

/// The first bytes of an archive with files, and of an empty one.
pub(super) const MAGICS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
/// The limit on the archive's size, and separately on the total that is unpacked from it.
const MAX_ARCHIVE_BYTES: u64 = 256 << 20;
const MAX_ENTRIES: usize = 10_000;
/// The extensions of files that are never taken for the pattern.
const OTHER_FILES: [&str; 18] = [
    "rule", "table", "tree", "colors", "icons", "lua", "py", "pl", "htm", "html", "doc", "md",
    "pdf", "png", "gif", "jpg", "bmp", "xml",
];
const PATTERN_FILES: [&str; 7] = ["rle", "mc", "mcl", "lif", "life", "cells", "gz"];

pub(super) struct Unpacked {
    /// The archive's name and the pattern's within it, for messages.
    pub name: String,
    pub pattern: Vec<u8>,
    pub rules: Vec<RuleFile>,
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, own)| endings.iter().any(|ending| ending.eq_ignore_ascii_case(own)))
}

fn last_part(name: &str) -> &str {
    name.rsplit(['/', '\\']).next().unwrap_or(name)
}

/// The folders and the file name in an entry's name, without any that would lead out of the archive.
fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    name.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part) && !part.contains(':'))
}

/// The path that stands for the entry `name` of the archive at `archive`.
pub(super) fn path_of(archive: &Path, name: &str) -> PathBuf {
    parts_of(name).fold(archive.into(), |path, part| path.join(part))
}

/// Splits a path such as `all.zip/guns/p46.rle` into the archive and the name within it.
pub(super) fn containing(path: &Path) -> Option<(&Path, String)> {
    let is_archive = |path: &&Path| ends_in(&path.to_string_lossy(), &["zip"]) && os::is_file(path);
    let archive = path.ancestors().skip(1).find(is_archive)?;
    let parts = path.strip_prefix(archive).ok()?.iter().map(|part| part.to_string_lossy());
    Some((archive, parts.collect::<Vec<_>>().join("/")))
}

/// Whether `path` names a file within an archive, which can be read but not written.
pub(crate) fn is_in_archive(path: &Path) -> bool {
    containing(path).is_some()
}

/// The error for the archive called `name`. `why` completes "... is a zip archive that".
fn refusal(name: &str, why: impl Display) -> Error {
    Error::input(printable(&format!("{name} is a zip archive that {why}")))
}

fn damaged(name: &str, why: impl Display) -> Error {
    refusal(name, format_args!("cannot be unpacked: {why}"))
}

fn too_large(name: &str) -> Error {
    let limit = format!("{} MiB or {MAX_ENTRIES} files", MAX_ARCHIVE_BYTES >> 20);
    refusal(name, format_args!("passes the limit of {limit}: unpack it first"))
}

/// Unpacks the one pattern of the archive that `input` holds.
pub(super) fn unpack(input: &mut dyn Read, name: &str) -> Result<Unpacked> {
    let (mut input, mut bytes) = (input.take(MAX_ARCHIVE_BYTES + 1), Vec::new());
    input.read_to_end(&mut bytes).map_err(Error::reading(name.as_ref()))?;
    if bytes.len() as u64 > MAX_ARCHIVE_BYTES {
        return Err(too_large(name));
    }
    let mut archive = Archive::new(Cursor::new(bytes), name.into())?;
    if archive.zip.len() > MAX_ENTRIES {
        return Err(too_large(name));
    }
    let names = archive.names();
    archive.unpack(sole_pattern(&names).map_err(|why| refusal(name, why))?)
}

/// An archive whose directory has been read.
pub(super) struct Archive<R> {
    zip: ZipArchive<R>,
    /// Its name in messages.
    name: String,
}

/// An archive on disk, of which only the entries that are asked for are read.
pub(super) type ArchiveFile = Archive<BufReader<InputFile>>;

impl ArchiveFile {
    pub fn open(path: &Path) -> Result<Self> {
        let name = printable(&path.to_string_lossy());
        if !os::is_file(path) || !ends_in(&name, &["zip"]) {
            return Err(Error::input(format!("{name} is neither a folder nor a .zip file")));
        }
        Self::new(BufReader::new(os::open(path).map_err(Error::reading(path))?), name)
    }
}

impl<R: Read + Seek> Archive<R> {
    fn new(input: R, name: String) -> Result<Self> {
        Ok(Self { zip: ZipArchive::new(input).map_err(|why| damaged(&name, why))?, name })
    }

    /// The names of its files, without folders and the hidden files that macOS adds.
    pub fn names(&self) -> Vec<String> {
        let is_file =
            |name: &String| !last_part(name).is_empty() && !last_part(name).starts_with('.');
        self.zip.file_names().flatten().map(String::from).filter(is_file).collect()
    }

    /// The pattern that opening the archive as a whole gives, if it is in a format for patterns.
    pub fn main_pattern(&self) -> Option<String> {
        let names = self.names();
        sole_pattern(&names).ok().filter(|name| ends_in(name, &PATTERN_FILES)).map(String::from)
    }

    pub fn holds_many_patterns(&self) -> bool {
        let names = self.names();
        sole_pattern(&names).is_err() && names.iter().any(|name| ends_in(name, &PATTERN_FILES))
    }

    /// A stream of the file `name`, with no limit on its length.
    pub fn reader_of(&mut self, name: &str) -> Option<impl Read> {
        self.zip.by_name(name).ok()
    }

    /// Unpacks the pattern `wanted`, and all the rule files.
    pub fn unpack(&mut self, wanted: &str) -> Result<Unpacked> {
        let names = self.names();
        // The name may have come from a path, which is written with the system's own separator.
        let same_path = || names.iter().find(|name| parts_of(name).eq(parts_of(wanted)));
        let chosen =
            names.iter().find(|name| *name == wanted).or_else(same_path).ok_or_else(|| {
                refusal(&self.name, format_args!("has no file called {}", quoted(wanted)))
            })?;
        let mut bytes_left = MAX_ARCHIVE_BYTES;
        let (mut rules, mut rule_bytes_left) = (Vec::new(), 16 * MAX_FILE_BYTES);
        for file in names.iter().filter(|name| is_rule_file(name)) {
            let bytes = self.contents(file, &mut bytes_left)?;
            let text = whole_text(&mut &bytes[..], MAX_FILE_BYTES)
                .map_err(|why| damaged(&self.name, why))?;
            let left = rule_bytes_left.checked_sub(text.len() as u64);
            rule_bytes_left = left.ok_or_else(|| too_large(&self.name))?;
            rules.push(RuleFile { path: last_part(file).into(), text });
        }
        let pattern = self.contents(chosen, &mut bytes_left)?;
        Ok(Unpacked { name: printable(&format!("{}/{chosen}", self.name)), pattern, rules })
    }

    /// Unpacks one file, and takes its length from `bytes_left`.
    fn contents(&mut self, file: &str, bytes_left: &mut u64) -> Result<Vec<u8>> {
        let name = &self.name;
        let file = self.zip.by_name(file).map_err(|why| damaged(name, why))?;
        // The declared size may be false, so it serves only to fail early. The read has its own
        // limit.
        bytes_left.checked_sub(file.size()).ok_or_else(|| too_large(name))?;
        let mut bytes = Vec::new();
        file.take(*bytes_left + 1).read_to_end(&mut bytes).map_err(|why| damaged(name, why))?;
        *bytes_left = bytes_left.checked_sub(bytes.len() as u64).ok_or_else(|| too_large(name))?;
        Ok(bytes)
    }
}

/// Chooses the file to open: the only pattern, or else the only one at the top level. An error
/// completes the sentence "... is a zip archive that".
fn sole_pattern(names: &[String]) -> Result<&str, String> {
    if names.iter().any(|name| name == "[Content_Types].xml" || name == "mimetype") {
        return Err("holds a spreadsheet or a document, not a pattern: save it as CSV".into());
    }
    let those = |is_wanted: &dyn Fn(&str) -> bool| {
        names.iter().map(String::as_str).filter(|name| is_wanted(name)).collect::<Vec<_>>()
    };
    let mut patterns = those(&|name| ends_in(name, &PATTERN_FILES));
    if patterns.is_empty() {
        patterns = those(&|name| !ends_in(name, &OTHER_FILES));
    }
    let outermost: Vec<&str> =
        patterns.iter().copied().filter(|&name| last_part(name) == name).collect();
    let listed = |names: &[&str]| {
        let shown: Vec<String> = names.iter().take(12).map(|name| quoted(name)).collect();
        shown.join(", ") + if names.len() > shown.len() { " and more" } else { "" }
    };
    let count = patterns.len();
    match (&patterns[..], &outermost[..]) {
        (&[sole], _) | (_, &[sole]) => Ok(sole),
        _ if names.is_empty() => Err("is empty".into()),
        ([], _) => Err(format!("holds no pattern, only {}", listed(&those(&|_| true)))),
        _ => Err(format!(
            "holds {count} patterns: after its name and a slash, add one of {}",
            listed(&patterns)
        )),
    }
}
