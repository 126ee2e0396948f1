//! Reading a zip archive that holds one pattern and the rule files that it needs, as Golly's users
//! share them. The archive is unpacked in memory, and any scripts in it are ignored.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::rules::{MAX_FILE_BYTES, RuleFile, is_rule_file};
use super::scanner::whole_text;
use crate::error::{Error, Result, printable, quoted};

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

pub(super) fn unpack(input: &mut dyn Read, name: &str) -> Result<Unpacked> {
    let refusal = |why: &dyn std::fmt::Display| {
        Error::input(printable(&format!("{name} is a zip archive that {why}")))
    };
    let damaged = |why: &dyn std::fmt::Display| refusal(&format_args!("cannot be unpacked: {why}"));
    let limit = format!("{} MiB or {MAX_ENTRIES} files", MAX_ARCHIVE_BYTES >> 20);
    let too_large = || refusal(&format_args!("passes the limit of {limit}: unpack it first"));
    let (mut input, mut bytes) = (input.take(MAX_ARCHIVE_BYTES + 1), Vec::new());
    input.read_to_end(&mut bytes).map_err(Error::reading(name.as_ref()))?;
    if bytes.len() as u64 > MAX_ARCHIVE_BYTES {
        return Err(too_large());
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|why| damaged(&why))?;
    if archive.len() > MAX_ENTRIES {
        return Err(too_large());
    }
    // Skip folders, and the hidden files that macOS adds.
    let is_file = |name: &String| !last_part(name).is_empty() && !last_part(name).starts_with('.');
    let names: Vec<String> =
        archive.file_names().flatten().map(String::from).filter(is_file).collect();
    let chosen = sole_pattern(&names).map_err(|why| refusal(&why))?;

    let mut bytes_left = MAX_ARCHIVE_BYTES;
    let mut contents = |name: &str| {
        let (file, mut bytes) = (archive.by_name(name).map_err(|why| damaged(&why))?, Vec::new());
        // The declared size may be false, so it serves only to fail early. The read has its own
        // limit.
        bytes_left.checked_sub(file.size()).ok_or_else(too_large)?;
        let length =
            file.take(bytes_left + 1).read_to_end(&mut bytes).map_err(|why| damaged(&why))?;
        bytes_left = bytes_left.checked_sub(length as u64).ok_or_else(too_large)?;
        Ok::<_, Error>(bytes)
    };
    let (mut rules, mut rule_bytes_left) = (Vec::new(), 16 * MAX_FILE_BYTES);
    for file in names.iter().filter(|name| is_rule_file(name)) {
        let text =
            whole_text(&mut &contents(file)?[..], MAX_FILE_BYTES).map_err(|why| damaged(&why))?;
        rule_bytes_left = rule_bytes_left.checked_sub(text.len() as u64).ok_or_else(too_large)?;
        rules.push(RuleFile { path: last_part(file).into(), text });
    }
    Ok(Unpacked { name: printable(&format!("{name}/{chosen}")), pattern: contents(chosen)?, rules })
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
        _ => {
            Err(format!("holds {count} patterns: unpack it, and open one of {}", listed(&patterns)))
        }
    }
}
