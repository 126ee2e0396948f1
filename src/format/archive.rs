//! Zip archives, as Golly's users pass them round: one pattern, and the rules that it needs. They
//! are unpacked in memory, and nothing in them is run.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::rules::{MOST_BYTES, PackedFile, is_rule_file};
use super::scanner::whole_text;
use crate::error::{Error, Result, printable, quoted};

/// How one begins, with files and without.
pub(super) const MAGICS: [&[u8]; 2] = [b"PK\x03\x04", b"PK\x05\x06"];
/// For the archive, and again for all that is unpacked of it.
const MOST_ARCHIVE_BYTES: u64 = 256 << 20;
const MOST_ENTRIES: usize = 10_000;
/// Endings of what is no pattern.
const OTHER_FILES: [&str; 18] = [
    "rule", "table", "tree", "colors", "icons", "lua", "py", "pl", "htm", "html", "doc", "md",
    "pdf", "png", "gif", "jpg", "bmp", "xml",
];
const PATTERN_FILES: [&str; 7] = ["rle", "mc", "mcl", "lif", "life", "cells", "gz"];

pub(super) struct Unpacked {
    /// For messages.
    pub name: String,
    pub pattern: Vec<u8>,
    pub rules: Vec<PackedFile>,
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
    let too_large = || {
        refusal(&format_args!(
            "passes the limit of {} MiB or {MOST_ENTRIES} files: unpack it first",
            MOST_ARCHIVE_BYTES >> 20
        ))
    };
    let mut bytes = Vec::new();
    if input
        .take(MOST_ARCHIVE_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(Error::reading(name.as_ref()))? as u64
        > MOST_ARCHIVE_BYTES
    {
        return Err(too_large());
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(|why| damaged(&why))?;
    if archive.len() > MOST_ENTRIES {
        return Err(too_large());
    }
    // A Mac adds hidden files of its own.
    let is_file = |name: &String| !last_part(name).is_empty() && !last_part(name).starts_with('.');
    let names: Vec<String> =
        archive.file_names().flatten().map(String::from).filter(is_file).collect();
    let chosen = sole_pattern(&names).map_err(|why| refusal(&why))?;

    let mut room = MOST_ARCHIVE_BYTES;
    let mut contents = |name: &str| {
        let (file, mut bytes) = (archive.by_name(name).map_err(|why| damaged(&why))?, Vec::new());
        // The size that it claims is only believed if that is too large.
        room.checked_sub(file.size()).ok_or_else(too_large)?;
        let length = file.take(room + 1).read_to_end(&mut bytes).map_err(|why| damaged(&why))?;
        room = room.checked_sub(length as u64).ok_or_else(too_large)?;
        Ok::<_, Error>(bytes)
    };
    let (mut rules, mut rule_room) = (Vec::new(), 16 * MOST_BYTES);
    for file in names.iter().filter(|name| is_rule_file(name)) {
        let text =
            whole_text(&mut &contents(file)?[..], MOST_BYTES).map_err(|why| damaged(&why))?;
        rule_room = rule_room.checked_sub(text.len() as u64).ok_or_else(too_large)?;
        rules.push(PackedFile { name: last_part(file).to_owned(), text });
    }
    Ok(Unpacked { name: printable(&format!("{name}/{chosen}")), pattern: contents(chosen)?, rules })
}

/// The only pattern, or the only one outside a folder.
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
    match (&patterns[..], &outermost[..]) {
        (&[sole], _) | (_, &[sole]) => Ok(sole),
        _ if names.is_empty() => Err("is empty".into()),
        ([], _) => Err(format!("holds no pattern, only {}", listed(&those(&|_| true)))),
        _ => Err(format!(
            "holds {} patterns: unpack it, and open one of {}",
            patterns.len(),
            listed(&patterns)
        )),
    }
}
