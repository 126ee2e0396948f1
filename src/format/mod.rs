//! Pattern files. A file's format is told from its content when reading, and from its name when
//! writing. Both directions stream, so memory follows the live cells.

mod apgcode;
mod archive;
mod arrays;
mod background;
pub(crate) mod builtin;
pub(crate) mod checkpoint;
pub(crate) mod chunk;
mod dblife;
mod detect;
mod forum;
mod life;
mod macrocell;
mod mcell;
mod plaintext;
mod reader;
mod rle;
mod rle_trailer;
pub(crate) mod rules;
mod saving;
mod scanner;
pub(crate) mod tree_chunk;
mod typed;
mod writer;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

pub(crate) use apgcode::is_apgcode;
use archive::Unpacked;
pub(crate) use arrays::{ArrayFormat, CellLayout};
use detect::FileKind;
pub(crate) use detect::is_rle_header;
use reader::Reader;
pub(crate) use reader::{LivePixels, ReadOptions};
use rules::Finder;
pub use saving::Format;
pub(crate) use saving::save;
pub(crate) use writer::{Export, Source};

use crate::error::{Error, Result};
use crate::life::Pattern;

/// Reads a pattern in any format. `name` stands for the input in messages.
pub(crate) fn read(input: &mut dyn Read, name: &str, options: ReadOptions) -> Result<Pattern> {
    read_or_unpack(input, name, options, Finder::default())
}

fn read_or_unpack(
    input: &mut dyn Read,
    name: &str,
    options: ReadOptions,
    finder: Finder<'_>,
) -> Result<Pattern> {
    let mut magic = Vec::new();
    input.take(2).read_to_end(&mut magic).map_err(Error::reading(name.as_ref()))?;
    if magic.starts_with(b"P") {
        input.take(2).read_to_end(&mut magic).map_err(Error::reading(name.as_ref()))?;
    }
    let mut whole = magic.chain(input);
    if let Some(array) = arrays::read(&magic, &mut whole, name, options) {
        return array;
    } else if !archive::MAGICS.contains(&&magic[..]) {
        return read_text(&mut whole, name, options, finder);
    }
    let Unpacked { name, pattern, rules } = archive::unpack(&mut whole, name)?;
    read_text(&mut &pattern[..], &name, options, Finder { packed: &rules, ..finder })
}

fn read_text(
    input: &mut dyn Read,
    name: &str,
    options: ReadOptions,
    finder: Finder<'_>,
) -> Result<Pattern> {
    let mut reader = Reader::new(input, name, options, finder)?;
    forum::unwrap(&mut reader);
    if options.given_rule.is_some_and(|rule| rule.states() > 2)
        && arrays::holds_states(reader.text.head())
    {
        let outcome = arrays::read_states(&mut reader);
        return reader.finish(outcome);
    }
    let outcome = detect::kind(reader.text.head())
        .map_err(|what| Error::input(format!("{name} {what}")))
        .and_then(|kind| match kind {
            FileKind::Rle { after_lines } => rle::read(&mut reader, after_lines),
            FileKind::Typed => typed::read(&mut reader),
            FileKind::Life105 => life::read_105(&mut reader),
            FileKind::Life106 => life::read_106(&mut reader),
            FileKind::Macrocell => macrocell::read(&mut reader),
            FileKind::Dblife => dblife::read(&mut reader),
            FileKind::MCell => mcell::read(&mut reader),
            FileKind::Apgcode => apgcode::read(&mut reader),
        });
    reader.finish(outcome)
}

pub(crate) fn open(path: &Path, options: ReadOptions) -> Result<Pattern> {
    if checkpoint::is_checkpoint(path) {
        return checkpoint::Checkpoint::open(path)?.to_pattern(options);
    }
    let mut file = File::open(path).map_err(Error::reading(path))?;
    read_or_unpack(
        &mut file,
        &crate::error::printable(&path.to_string_lossy()),
        options,
        Finder::beside(path),
    )
}

impl Pattern {
    /// Reads a file: RLE, a picture or a matrix in text, coordinates, Life 1.05 or 1.06, macrocell, MCell, dblife or an
    /// apgcode, gzipped or not; a zip archive with one of those and its rules; a NumPy array, a PBM or a PNG; or a checkpoint.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        open(path.as_ref(), ReadOptions::default())
    }

    /// Reads any of the formats of [`Self::open`] from a stream.
    pub fn read(mut input: impl Read) -> Result<Self> {
        read(&mut input, "the pattern", ReadOptions::default())
    }

    /// One of the built-in patterns, such as `glider` or `gosper-gun`.
    pub fn named(name: &str) -> Result<Self> {
        builtin::find(name).ok_or_else(|| builtin::unknown(name))?.pattern()
    }

    /// Saves it in the format that the extension names: `.rle`, `.cells`, `.lif` or `.mc`, each
    /// also with `.gz`. It gives a warning for each thing lost that would change how it runs.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        save(path.as_ref(), &mut Export::of(self, &mut &self.cells))
    }

    /// The text of a file in this format.
    pub fn to_text(&self, format: Format) -> Result<String> {
        let mut text = Vec::new();
        format
            .write(&mut text, &mut Export::of(self, &mut &self.cells))
            .map_err(|failure| failure.at(Path::new("the text")))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}

impl FromStr for Pattern {
    type Err = Error;

    /// Reads any of the formats of [`Pattern::open`] from text.
    fn from_str(text: &str) -> Result<Self> {
        Self::read(text.as_bytes())
    }
}
