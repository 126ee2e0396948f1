//! The checkpoint file, `.lwc`, which `docs/checkpoint-format.md` specifies.
//!
//! After the magic bytes and the version come *records*, each compressed and checksummed
//! separately. The first is the [`Header`] as JSON. The next ones are chunks of cells, either as
//! rows or as a quadtree, and an empty record marks the end.
//!
//! [`save`] writes a file. [`Checkpoint::open`] verifies one and reads its header, and the cells
//! are then streamed from it on demand.

mod records;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use num_bigint::BigUint;
use num_traits::Zero;
use records::{MAGIC, RecordReader, RecordWriter, Version, damaged};
use serde::{Deserialize, Serialize};

use super::chunk;
use super::reader::ReadOptions;
use super::tree_chunk;
use super::writer::Source;
use crate::error::{Error, Result, printable};
use crate::life::rule::B0Mode;
use crate::life::tree::{NodeStore, Root, Tree, TreeView};
use crate::life::{Cells, Pattern, Rule, Universe};
use crate::numbers::MAX_COUNT_BITS;
use crate::platform::files::write_atomically;
use crate::platform::memory;
use crate::platform::memory_budget::MemoryBudget;
use crate::platform::os::{self, InputFile};

/// A quadtree is saved as rows unless those would exceed both this size and eight times the tree's,
/// or the generation or the coordinates are too large for rows.
const MAX_BYTES_AS_ROWS: u128 = 64 << 20;

/// Everything in a checkpoint but its cells. The field names are stored, and must not change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    /// The rule. Its B0 mode is stored separately, in the file's version number.
    #[serde(with = "stored_rule")]
    pub rule: Rule,
    /// The rule's synchrony, noise and seed as text, which its rule string lacks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub randomness: Option<String>,
    #[serde(with = "as_text")]
    pub grid: Universe,
    pub generation: u64,
    /// The amount by which the generation exceeds `u64::MAX`.
    #[serde(default, with = "as_text", skip_serializing_if = "BigUint::is_zero")]
    pub beyond: BigUint,
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
    /// The start from which these cells evolved, or `None` if they have been edited since.
    pub job: Option<Job>,
    /// The state that a run needs in order to resume as if it had never stopped.
    #[serde(default)]
    pub progress: serde_json::Value,
}

/// Identifies a job, so that a run resumes only its own checkpoint. The engine and the generation
/// limit are not part of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Job {
    /// A description of the first cells, the rule and the grid, whose wording is the same in every
    /// release.
    pub start: String,
    /// The first generation, from which `-n` counts.
    pub generation: u64,
    /// The amount by which the first generation exceeds `u64::MAX`.
    #[serde(default, with = "as_text", skip_serializing_if = "BigUint::is_zero")]
    pub beyond: BigUint,
}

/// Serialises a value as a string, through its `Display` and `FromStr`.
pub(crate) mod as_text {
    use std::fmt::Display;
    use std::str::FromStr;

    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(value: &impl Display, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(value)
    }

    pub fn deserialize<'a, T: FromStr<Err: Display>, D: Deserializer<'a>>(
        input: D,
    ) -> Result<T, D::Error> {
        String::deserialize(input)?.parse().map_err(de::Error::custom)
    }
}

/// Serialises a rule as its rule string, or as the whole text of its rule file. A MAP string is
/// always stored in reading order, although Golly uses another for two-state hexagonal rules.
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
    let needs_a_tree = |tree: TreeView<'_>| {
        let as_rows = tree.bytes_as_cells();
        let is_far = !header.beyond.is_zero() || !tree.is_within_limit();
        is_far || as_rows > MAX_BYTES_AS_ROWS && as_rows > 8 * u128::from(tree.bytes())
    };
    let version = Version {
        is_tree: source.tree().is_some_and(needs_a_tree),
        is_relative: header.rule.is_relative_on_a_grid(header.grid),
        is_random: header.rule.is_random(),
    };
    write_atomically(path, |out| {
        let mut records = RecordWriter::new(out, version)?;
        records.write(&[serde_json::to_vec(header).map_err(io::Error::from)?])?;
        match source.tree().filter(|_| version.is_tree) {
            Some(tree) => tree_chunk::encode(tree, |chunk| records.write(&[chunk]))?,
            None => source.each_slab(&mut |cells| Ok(records.write(&chunk::encode(cells))?))?,
        }
        Ok(records.write(&[Vec::new()])?)
    })
}

/// An open checkpoint whose checksums have been verified. It keeps the file handle, so its cells
/// can still be read after a newer checkpoint has replaced it on disk.
#[derive(Debug)]
pub(crate) struct Checkpoint {
    pub header: Header,
    /// A checksum of all the records, which distinguishes this checkpoint from others.
    pub fingerprint: u32,
    pub packed_bytes: u64,
    pub is_tree: bool,
    file: Mutex<InputFile>,
    path: PathBuf,
}

/// Whether `path` is a regular file that starts like a checkpoint. Nothing is read from a pipe.
pub(crate) fn is_checkpoint(path: &Path) -> bool {
    let mut start = [0; 4];
    os::is_file(path)
        && os::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && MAGIC.starts_with(&start)
}

impl Checkpoint {
    pub fn open(path: &Path) -> Result<Self> {
        os::leave_out_of_small_wasm!();
        let mut file = os::open(path).map_err(Error::reading(path))?;
        let mut records = RecordReader::new(&mut file, path)?;
        let first = records.next_unpacked()?.unwrap_or_default();
        while records.next()?.is_some() {}
        let Version { is_tree, is_relative, is_random } = records.version;
        let (fingerprint, packed_bytes) = (records.all_sums.finalize(), records.bytes);
        let mut header: Header = serde_json::from_slice(&first).map_err(|error| {
            damaged(path, &printable(&format!("its header is not understood: {error}")))
        })?;
        if is_relative {
            if !header.rule.has_a_b0_choice_on(header.grid) {
                return Err(damaged(path, "its version does not suit its rule and grid"));
            }
            header.rule = header.rule.with_b0(B0Mode::Relative, header.grid);
        }
        if let Some(text) = &header.randomness {
            let rule = text.parse().and_then(|randomness| header.rule.with_randomness(randomness));
            header.rule = rule.map_err(|why| damaged(path, &why.to_string()))?;
        }
        if header.rule.is_random() != is_random {
            return Err(damaged(path, "its version does not suit its synchrony and noise"));
        }
        let is_possible = |generation: u64, beyond: &BigUint| {
            beyond.is_zero() || generation == u64::MAX && beyond.bits() <= MAX_COUNT_BITS.into()
        };
        if !is_possible(header.generation, &header.beyond)
            || header.job.as_ref().is_some_and(|job| !is_possible(job.generation, &job.beyond))
        {
            return Err(damaged(path, "no run reaches its generation"));
        }
        for text in header.name.iter_mut().chain(&mut header.author).chain(&mut header.comments) {
            *text = printable(text);
        }
        let (file, path) = (Mutex::new(file), path.to_owned());
        Ok(Self { header, fingerprint, packed_bytes, is_tree, file, path })
    }

    /// Calls `visit` on each record after the header.
    fn each_record(&self, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let mut records = RecordReader::new(&mut file, &self.path)?;
        records.next()?;
        while let Some(record) = records.next_unpacked()? {
            visit(&record)?;
        }
        Ok(())
    }

    fn bad_cells(&self) -> Error {
        damaged(&self.path, "it holds cells that its grid cannot")
    }

    /// Reads the cells as a quadtree. Call it only if `is_tree` is set.
    pub fn tree(&self, max_memory: Option<u64>) -> Result<Tree> {
        let mut node_store = NodeStore::new(max_memory.map_or_else(memory::budget, |cap| cap / 2));
        let mut nodes = Vec::new();
        self.each_record(|chunk| match tree_chunk::decode(chunk, &mut nodes, &mut node_store) {
            Ok(true) => Ok(()),
            Ok(false) => Err(self.bad_cells()),
            Err(why) => Err(Error::too_large(why.to_string())),
        })?;
        let root = nodes.pop().unwrap_or(Root::EMPTY);
        if root.level < Root::MIN_LEVEL {
            return Err(self.bad_cells());
        }
        let (tree, Header { grid, rule, .. }) = (Tree { node_store, root }, &self.header);
        let fits = *grid == Universe::INFINITE
            || tree
                .view()
                .extent()
                .is_none_or(|extent| extent.rect().is_some_and(|bbox| grid.rect().covers(bbox)));
        if !fits || u16::from(tree.view().highest_state()) >= rule.states() {
            return Err(self.bad_cells());
        }
        Ok(tree)
    }

    /// Calls `visit` on each chunk of cells, in reading order. A row may be split between chunks.
    /// Call it only if `is_tree` is not set.
    pub fn each_chunk(&self, mut visit: impl FnMut(Cells) -> Result<()>) -> Result<()> {
        os::leave_out_of_small_wasm!();
        let fits = |cells: &Cells| {
            cells.bbox().is_none_or(|bbox| self.header.grid.rect().covers(bbox))
                && u16::from(cells.highest_state()) < self.header.rule.states()
        };
        let mut reached = chunk::BEGINNING;
        self.each_record(|chunk| {
            let cells = chunk::decode(chunk, &mut reached).filter(fits);
            visit(cells.ok_or_else(|| self.bad_cells())?)
        })
    }

    /// A pattern with the header's rule, grid, generation and comments, and no cells.
    pub fn about(&self) -> Pattern {
        let Header { rule, grid, generation, beyond, name, author, comments, .. } =
            self.header.clone();
        Pattern { generation, beyond, name, author, comments, ..Pattern::for_a_run(rule, grid) }
    }

    /// Reads the whole checkpoint into memory as a pattern.
    pub fn to_pattern(&self, options: ReadOptions) -> Result<Pattern> {
        if self.is_tree {
            let tree = self.tree(options.max_memory)?;
            if options.keeps_trees {
                let centred = tree.view().moved(self.header.grid.golly_origin().negated())?;
                return Ok(self.about().with_tree(centred));
            }
            tree.view().check_fits_as_one_list(options.max_memory)?;
            return Ok(self.about().with_cells_of_grid(tree.view().cells()));
        }
        let (mut all, mut budget) = (Cells::default(), MemoryBudget::new(options.max_memory));
        self.each_chunk(|cells| {
            all.append(&cells);
            budget.check(all.bytes().into()).map_err(|why| {
                Error::too_large(format!(
                    "{} has too many cells to move or convert ({why}): run it on its own grid",
                    self.path.display()
                ))
            })
        })?;
        Ok(self.about().with_cells_of_grid(all))
    }
}
