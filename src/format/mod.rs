//! Reading and writing pattern files.
//!
//! To read a file, its format is recognised from its content, whatever its name:
//!
//! 1. Checkpoints, arrays, images and zip archives are known by their first bytes.
//! 2. Anything else is text. A `Scanner` removes gzip and normalises the encoding and line ends,
//!    and `forum` removes the markup around a pattern that was pasted from a post.
//! 3. `detect` chooses a parser from the start of the text.
//! 4. The parser fills a `Reader`, which holds the pattern so far, enforces the memory limit, and
//!    gives errors their line and column.
//!
//! To write a file, a [`Format`] is chosen from its name. The writer gets an [`Export`], which
//! holds the pattern's metadata and a [`Source`] that supplies its cells a band of rows at a time.
//!
//! Both directions stream, so memory use follows the number of live cells and not the file's size.

mod apgcode;
mod archive;
mod arrays;
mod background;
pub(crate) mod builtin;
pub(crate) mod checkpoint;
pub(crate) mod chunk;
pub(crate) mod collection;
mod dblife;
mod detect;
mod forum;
mod freeform;
mod life;
pub(crate) mod list;
mod macrocell;
mod mcell;
mod plaintext;
mod query;
mod reader;
mod rle;
mod rle_trailer;
pub(crate) mod rules;
mod saving;
mod scanner;
pub(crate) mod tree_chunk;
pub(crate) mod viewer_script;
mod writer;

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

pub(crate) use apgcode::is_apgcode;
pub(crate) use archive::is_in_archive;
use archive::{ArchiveFile, Unpacked};
pub(crate) use arrays::{ArrayFormat, CellLayout};
use detect::FileKind;
pub(crate) use detect::is_rle_header;
pub(crate) use freeform::would_be_read_inverted;
use reader::{Heading, Reader};
pub(crate) use reader::{LivePixels, ReadOptions};
use rules::Finder;
pub use saving::Format;
pub(crate) use saving::{loss_of_randomness, save, write_pattern_file};
pub(crate) use scanner::whole_text;
pub(crate) use writer::{Export, Source};

use crate::error::{Error, Result, printable};
use crate::life::Pattern;
use crate::platform::os;

/// Reads a pattern in any format. `name` stands for the input in messages.
pub(crate) fn read(input: &mut dyn Read, name: &str, options: ReadOptions) -> Result<Pattern> {
    read_or_unpack(input, name, options, Finder::default())
}

/// Reads an array, an image, a zip archive or text, according to the first bytes of `input`.
fn read_or_unpack(
    input: &mut dyn Read,
    name: &str,
    options: ReadOptions,
    finder: Finder<'_>,
) -> Result<Pattern> {
    os::leave_out_of_small_wasm!(read_text(input, name, options, finder));
    let mut magic = Vec::new();
    input.take(4).read_to_end(&mut magic).map_err(Error::reading(name.as_ref()))?;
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
    let outcome = parse(&mut reader, name);
    reader.finish(outcome)
}

/// Reads what a text says about its pattern. The text may be cut off, and any error is ignored.
fn read_heading(input: &mut dyn Read) -> Heading {
    const MAX_MEMORY: u64 = 64 << 20;
    let options = ReadOptions { is_grid_given: true, ..ReadOptions::for_a_start(Some(MAX_MEMORY)) };
    let Ok(mut reader) = Reader::new(input, "", options, Finder::default()) else {
        return Heading::default();
    };
    let _ = parse(&mut reader, "");
    reader.into_heading()
}

/// Fills `reader` with the parser for its text's format.
fn parse(reader: &mut Reader<'_>, name: &str) -> Result<()> {
    forum::strip_markup(reader);
    if reader.options.given_rule.is_some_and(|rule| rule.states() > 2)
        && arrays::holds_states(reader.text.head())
    {
        return arrays::read_states(reader);
    }
    detect::kind(reader.text.head())
        .map_err(|what| Error::input(format!("{name} {what}")))
        .and_then(|kind| match kind {
            FileKind::Rle { after_lines } => rle::read(reader, after_lines),
            _ if !os::HAS_EXTRAS => {
                Err(Error::failed("the small WebAssembly build reads only RLE"))
            }
            FileKind::Freeform => freeform::read(reader),
            FileKind::Life105 => life::read_105(reader),
            FileKind::Life106 => life::read_106(reader),
            FileKind::Macrocell => macrocell::read(reader),
            FileKind::Dblife => dblife::read(reader),
            FileKind::MCell => mcell::read(reader),
            FileKind::Apgcode => apgcode::read(reader),
        })
}

/// Reads the pattern or checkpoint at `path`. A rule file is also looked for in the same folder.
/// A path such as `all.zip/glider.rle` names a file within an archive.
pub(crate) fn open(path: &Path, options: ReadOptions) -> Result<Pattern> {
    if checkpoint::is_checkpoint(path) {
        return checkpoint::Checkpoint::open(path)?.to_pattern(options);
    }
    if let Some((archive, member)) = archive::containing(path) {
        let Unpacked { name, pattern, rules } = ArchiveFile::open(archive)?.unpack(&member)?;
        let finder = Finder { packed: &rules, ..Finder::beside(archive) };
        return read_text(&mut &pattern[..], &name, options, finder);
    }
    let mut file = os::open(path).map_err(Error::reading(path))?;
    let name = printable(&path.to_string_lossy());
    read_or_unpack(&mut file, &name, options, Finder::beside(path))
}

impl Pattern {
    /// Reads a pattern file, recognising its format from its content.
    ///
    /// The text formats are RLE, plaintext, matrices, coordinates, Life 1.05 and 1.06, macrocell,
    /// MCell, dblife and apgcodes, each gzipped or not. It also opens a zip archive that holds one
    /// of those and its rules, a NumPy array, a PBM or PNG image, and a checkpoint.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        open(path.as_ref(), ReadOptions::default())
    }

    /// Reads any of the formats of [`Self::open`] from a stream.
    pub fn read(mut input: impl Read) -> Result<Self> {
        read(&mut input, "the pattern", ReadOptions::default())
    }

    /// One of the built-in patterns, such as `glider` or `gosper-gun`.
    /// [`LibraryEntry`](builtin::LibraryEntry) lists and describes them.
    pub fn named(name: &str) -> Result<Self> {
        builtin::find(name).ok_or_else(|| builtin::unknown(name))?.pattern()
    }

    /// Saves the pattern in the format that the extension names: `.rle`, `.cells`, `.lif` or `.mc`,
    /// each optionally with `.gz`. Returns a warning for anything that the format cannot hold and
    /// that affects how the pattern runs.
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
