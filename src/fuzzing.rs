//! Entry points for `tests/parsers/`, to the parsers that the library's interface does not reach, or
//! reaches only with no limit on memory.

use std::io::Cursor;
use std::path::Path;

use crate::editor::script::play_through;
use crate::error::Result;
use crate::format::collection::{self, CollectedFile};
use crate::format::list::PatternList;
use crate::format::{self, ReadOptions};
use crate::life::Pattern;

const MAX_MEMORY: u64 = 4 << 20;

/// Reads a pattern file in any format.
pub fn pattern(mut bytes: &[u8]) -> Result<Pattern> {
    format::read(&mut bytes, "the input", ReadOptions::within(Some(MAX_MEMORY)))
}

/// Reads a list of patterns, as `search --from` does, and returns its valid entries.
pub fn list(bytes: &[u8]) -> Result<Vec<Pattern>> {
    let input = Box::new(Cursor::new(bytes.to_vec()));
    let mut patterns = Vec::new();
    for entry in PatternList::new(input, "the input".into(), ReadOptions::within(Some(MAX_MEMORY)))?
    {
        patterns.extend(entry?.pattern.ok());
    }
    Ok(patterns)
}

/// Reads the heading of a pattern file as the window's browser does, and searches it for `words`.
pub fn file_has_words(path: &Path, words: &str) -> bool {
    !collection::search([&CollectedFile::at(path)].into_iter(), words).is_empty()
}

/// Reads and plays a LifeViewer script. Returns the camera's x, y and zoom at several generations.
pub fn script(text: &str) -> Vec<[f64; 3]> {
    play_through(&text.lines().map(String::from).collect::<Vec<_>>())
}
