//! The checkpoint file, `.lwc`. `docs/huge-runs.md` defines it.
//!
//! After the magic and the version come *records*, each compressed and checksummed by itself: a
//! header in JSON, chunks of cells in reading order or of a tree, and an empty one that marks the end.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use num_bigint::BigUint;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::chunk;
use super::reader::ReadOptions;
use super::tree_chunk::{self, Decoded};
use super::writer::Source;
use crate::error::{Error, Result, printable};
use crate::life::tree::{Forest, Tree, TreeView};
use crate::life::{Cells, Pattern, Rule, Universe};
use crate::numbers::MOST_BITS;
use crate::platform::allowance::Allowance;
use crate::platform::files::write_atomically;
use crate::platform::memory;

const MAGIC: &[u8; 8] = b"\x89LWC\r\n\x1a\n";
/// The versions: cells in rows, and cells as a tree.
const ROWS: u32 = 1;
const TREE: u32 = 2;
/// A tree is saved as rows unless they would take this many bytes, and many times what it does.
const MANY_BYTES: u128 = 64 << 20;
/// No record unpacks to more, so a damaged length cannot exhaust the memory.
const MOST_RECORD_BYTES: usize = 16 << 20;

/// What a checkpoint says besides its cells.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(with = "stored_rule")]
    pub rule: Rule,
    #[serde(with = "as_text")]
    pub grid: Universe,
    pub generation: u64,
    /// The generations past that one, if it is the highest that there is.
    #[serde(default, with = "as_text", skip_serializing_if = "is_zero")]
    pub beyond: BigUint,
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
    /// Names the start that these cells came from, unless they were edited on the way.
    pub job: Option<Job>,
    /// What a run must remember to go on as if it had not stopped.
    #[serde(default)]
    pub progress: serde_json::Value,
}

/// What tells one job from another. Its engine and its limit do not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Job {
    /// The first cells, the rule and the grid, in words that never change.
    pub start: String,
    /// The first generation, from which `-n` counts.
    pub generation: u64,
    /// The generations past that one, if it is the highest that there is.
    #[serde(default, with = "as_text", skip_serializing_if = "is_zero")]
    pub beyond: BigUint,
}

fn is_zero(number: &BigUint) -> bool {
    *number == BigUint::ZERO
}

pub(crate) mod as_text {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(
        value: &impl std::fmt::Display,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        out.collect_str(value)
    }

    pub fn deserialize<'a, T: std::str::FromStr<Err: std::fmt::Display>, D: Deserializer<'a>>(
        input: D,
    ) -> Result<T, D::Error> {
        String::deserialize(input)?.parse().map_err(de::Error::custom)
    }
}

/// A table is stored whole. Every MAP is listed in reading order, which is not always Golly's.
pub(crate) mod stored_rule {
    use serde::{Deserializer, Serializer};

    use crate::life::Rule;

    pub fn text(rule: Rule) -> String {
        crate::format::rules::definition(rule.in_other_map_order())
    }

    pub fn serialize<S: Serializer>(rule: &Rule, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(&text(*rule))
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Rule, D::Error> {
        super::as_text::deserialize(input).map(Rule::in_other_map_order)
    }
}

pub(crate) fn save(path: &Path, header: &Header, source: &mut dyn Source) -> Result<()> {
    let rows_cannot_serve = |tree: TreeView<'_>| {
        let as_rows = tree.bytes_as_cells();
        let is_far = !is_zero(&header.beyond) || !tree.is_near();
        is_far || as_rows > MANY_BYTES && as_rows > 8 * u128::from(tree.bytes())
    };
    let version = if source.tree().is_some_and(rows_cannot_serve) { TREE } else { ROWS };
    write_atomically(path, |out| {
        out.write_all(MAGIC)?;
        out.write_all(&version.to_le_bytes())?;
        let mut records = RecordWriter { out, written: 0 };
        records.write(&[serde_json::to_vec(header).map_err(io::Error::from)?])?;
        match source.tree().filter(|_| version == TREE) {
            Some(tree) => tree_chunk::encode(tree, |chunk| records.write(&[chunk]))?,
            None => source.each_slab(&mut |cells| Ok(records.write(&chunk::encode(cells))?))?,
        }
        Ok(records.write(&[Vec::new()])?)
    })
}

/// The record's number is summed too, so that one that is missing or out of place is noticed.
fn checksum(number: u64, packed: &[u8]) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&number.to_le_bytes());
    sum.update(packed);
    sum.finalize()
}

struct RecordWriter<'a> {
    out: &'a mut dyn Write,
    written: u64,
}

impl RecordWriter<'_> {
    fn write(&mut self, records: &[Vec<u8>]) -> io::Result<()> {
        let pack = |record: &Vec<u8>| {
            if record.is_empty() { Ok(Vec::new()) } else { zstd::bulk::compress(record, 1) }
        };
        for packed in records.par_iter().map(pack).collect::<io::Result<Vec<_>>>()? {
            self.out.write_all(&(packed.len() as u32).to_le_bytes())?;
            self.out.write_all(&checksum(self.written, &packed).to_le_bytes())?;
            self.out.write_all(&packed)?;
            self.written += 1;
        }
        Ok(())
    }
}

/// A checkpoint whose checksums are right. It stays open, so it can be read again even after a
/// newer one has taken its name.
#[derive(Debug)]
pub(crate) struct Checkpoint {
    pub header: Header,
    /// Tells this file's content from another's.
    pub fingerprint: u32,
    pub packed_bytes: u64,
    pub is_tree: bool,
    file: Mutex<File>,
    path: PathBuf,
}

/// Whether `path` is a plain file that starts like a checkpoint. A pipe is left unread.
pub(crate) fn is_checkpoint(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && MAGIC.starts_with(&start)
}

impl Checkpoint {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::reading(path))?;
        let mut records = RecordReader::new(&mut file, path)?;
        let first = records.next_unpacked()?.unwrap_or_default();
        while records.next()?.is_some() {}
        let is_tree = records.version == TREE;
        let (fingerprint, packed_bytes) = (records.all_sums.finalize(), records.bytes);
        let mut header: Header = serde_json::from_slice(&first).map_err(|error| {
            damaged(path, &printable(&format!("its header is not understood: {error}")))
        })?;
        let is_possible = |generation: u64, beyond: &BigUint| {
            is_zero(beyond) || generation == u64::MAX && beyond.bits() <= MOST_BITS.into()
        };
        if !is_possible(header.generation, &header.beyond)
            || header.job.as_ref().is_some_and(|job| !is_possible(job.generation, &job.beyond))
        {
            return Err(damaged(path, "no run reaches its generation"));
        }
        for text in header.name.iter_mut().chain(&mut header.author).chain(&mut header.comments) {
            *text = printable(text);
        }
        Ok(Self {
            header,
            fingerprint,
            packed_bytes,
            is_tree,
            file: Mutex::new(file),
            path: path.to_owned(),
        })
    }

    /// Its cells, if it [`Self::is_tree`].
    pub fn tree(&self, max_memory: Option<u64>) -> Result<Tree> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut records = RecordReader::new(&mut file, &self.path)?;
        records.next()?;
        let (mut forest, mut squares) = (
            Forest::new(max_memory.map_or_else(memory::budget, |cap| cap / 2)),
            Decoded::default(),
        );
        let unsound = || damaged(&self.path, "it holds cells that its grid cannot");
        while let Some(chunk) = records.next_unpacked()? {
            if !squares.take(&chunk, &mut forest).map_err(|why| Error::TooLarge(why.to_string()))? {
                return Err(unsound());
            }
        }
        let tree = Tree { root: squares.root().ok_or_else(unsound)?, forest };
        let fits = match (self.header.grid.unless_plane().map(Universe::rect), tree.view().extent())
        {
            (Some(grid), Some(extent)) => extent.rect().is_some_and(|bbox| grid.covers(bbox)),
            _ => true,
        };
        if fits && u16::from(tree.view().highest_state()) < self.header.rule.states() {
            Ok(tree)
        } else {
            Err(unsound())
        }
    }

    /// Calls `visit` on each chunk, if it is no tree. A row may go on from one chunk into the next.
    pub fn each_chunk(&self, mut visit: impl FnMut(Cells) -> Result<()>) -> Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut records = RecordReader::new(&mut file, &self.path)?;
        records.next()?;
        let mut reached = chunk::BEGINNING;
        while let Some(chunk) = records.next_unpacked()? {
            let fits = |cells: &Cells| {
                cells.bbox().is_none_or(|bbox| self.header.grid.rect().covers(bbox))
                    && u16::from(cells.highest_state()) < self.header.rule.states()
            };
            let cells = chunk::decode(&chunk, &mut reached).filter(fits);
            visit(
                cells.ok_or_else(|| damaged(&self.path, "it holds cells that its grid cannot"))?,
            )?;
        }
        Ok(())
    }

    /// Everything but the cells.
    pub fn about(&self) -> Pattern {
        let Header { rule, grid, generation, beyond, name, author, comments, .. } =
            self.header.clone();
        let universe = grid.unless_plane();
        Pattern {
            rule: Some(rule),
            universe,
            generation,
            beyond,
            name,
            author,
            comments,
            ..Pattern::default()
        }
    }

    /// All of it, in memory.
    pub fn to_pattern(&self, options: ReadOptions) -> Result<Pattern> {
        if self.is_tree {
            let tree = self.tree(options.max_memory)?;
            if options.keeps_trees {
                return Ok(self
                    .about()
                    .with_tree(tree.view().moved(self.header.grid.golly_origin().negated())?));
            }
            tree.view().check_fits_as_cells(options.max_memory)?;
            return Ok(self.about().with_cells_of_grid(tree.view().cells()));
        }
        let (mut all, mut allowance) = (Cells::default(), Allowance::new(options.max_memory));
        self.each_chunk(|cells| {
            all.append(&cells);
            allowance.check(all.bytes().into()).map_err(|why| {
                Error::TooLarge(format!(
                    "{} has too many cells to move or convert ({why}): run it on its own grid",
                    self.path.display()
                ))
            })
        })?;
        Ok(self.about().with_cells_of_grid(all))
    }
}

fn damaged(path: &Path, why: &str) -> Error {
    Error::input(format!(
        "{} is a damaged checkpoint ({why}), and was left as it is",
        path.display()
    ))
}

struct RecordReader<'a> {
    input: BufReader<&'a mut File>,
    path: &'a Path,
    version: u32,
    read: u64,
    bytes: u64,
    all_sums: crc32fast::Hasher,
}

impl<'a> RecordReader<'a> {
    fn new(file: &'a mut File, path: &'a Path) -> Result<Self> {
        file.seek(SeekFrom::Start(0)).map_err(Error::reading(path))?;
        let mut records = Self {
            input: BufReader::new(file),
            path,
            version: 0,
            read: 0,
            bytes: 0,
            all_sums: Default::default(),
        };
        for expected in MAGIC {
            if records.take(1)? != [*expected] {
                return Err(Error::input(format!(
                    "{} is no checkpoint, or its start is damaged, and was left as it is",
                    path.display()
                )));
            }
        }
        match records.number()? {
            version @ (ROWS | TREE) => Ok(Self { version, ..records }),
            0 => Err(damaged(path, "its version is 0")),
            newer => Err(Error::input(format!(
                "{} is a checkpoint from a newer version of lifewarp (format {newer}; this one reads up to {TREE}), and was left as it is: upgrade to open it",
                path.display()
            ))),
        }
    }

    fn take(&mut self, count: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; count];
        self.input.read_exact(&mut bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => damaged(self.path, "it is cut off"),
            _ => Error::reading(self.path)(error),
        })?;
        self.bytes += count as u64;
        Ok(bytes)
    }

    fn number(&mut self) -> Result<u32> {
        Ok(self.take(4)?.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte)))
    }

    /// The next record, still compressed, or `None` at the end mark.
    fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let (length, sum) = (self.number()? as usize, self.number()?);
        if length > MOST_RECORD_BYTES {
            return Err(damaged(
                self.path,
                &format!("record {} has an impossible length", self.read),
            ));
        }
        let packed = self.take(length)?;
        if checksum(self.read, &packed) != sum {
            return Err(damaged(self.path, &format!("record {} fails its checksum", self.read)));
        }
        self.all_sums.update(&sum.to_le_bytes());
        self.read += 1;
        if length == 0 && self.take(1).is_ok() {
            return Err(damaged(self.path, "something follows its end"));
        }
        Ok((length > 0).then_some(packed))
    }

    fn next_unpacked(&mut self) -> Result<Option<Vec<u8>>> {
        let unpacked =
            self.next()?.map(|packed| zstd::bulk::decompress(&packed, MOST_RECORD_BYTES));
        unpacked
            .transpose()
            .map_err(|_| damaged(self.path, &format!("record {} does not unpack", self.read - 1)))
    }
}
