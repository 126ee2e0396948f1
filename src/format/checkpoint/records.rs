//! The framing of a checkpoint: magic bytes, a version number and a sequence of records.
//!
//! A record is its compressed length and its CRC-32, each a little-endian `u32`, followed by its
//! data compressed with zstd.

use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::platform::cores;
use crate::platform::os;
use crate::platform::threads::LazyPool;

pub(super) const MAGIC: &[u8; 8] = b"\x89LWC\r\n\x1a\n";
/// The limit on a record's size, which keeps a damaged length from exhausting memory.
const MAX_RECORD_BYTES: usize = 16 << 20;
/// The limit for the first record, the header, which may hold a whole rule table and many comments.
const MAX_HEADER_BYTES: usize = 128 << 20;

/// What a file's version number says about its cells.
#[derive(Clone, Copy, Default)]
pub(super) struct Version {
    /// Whether the cells are stored as a quadtree rather than as rows.
    pub is_tree: bool,
    /// Whether the cells lie on a finite grid and are relative to the background of a rule with B0.
    pub is_relative: bool,
    /// Whether the rule is asynchronous or noisy. Such cells are never a quadtree or relative. They have
    /// a version of their own so that an older release refuses them, instead of running the plain rule.
    pub is_random: bool,
}

const NEWEST_VERSION: u32 = 5;

/// The checksum covers the record's index too, which reveals a missing or misplaced record.
fn checksum(number: u64, packed: &[u8]) -> u32 {
    let mut sum = crc32fast::Hasher::new();
    sum.update(&number.to_le_bytes());
    sum.update(packed);
    sum.finalize()
}

pub(super) struct RecordWriter<'a> {
    out: &'a mut dyn Write,
    written: u64,
    pool: LazyPool,
}

impl<'a> RecordWriter<'a> {
    pub fn new(out: &'a mut dyn Write, version: Version) -> io::Result<Self> {
        out.write_all(MAGIC)?;
        let Version { is_tree, is_relative, is_random } = version;
        let number =
            if is_random { 5 } else { 1 + u32::from(is_tree) + 2 * u32::from(is_relative) };
        out.write_all(&number.to_le_bytes())?;
        Ok(Self { out, written: 0, pool: LazyPool::new(cores::allowed()) })
    }

    /// Compresses the records, in parallel if there are several, and writes them in order.
    pub fn write(&mut self, records: &[Vec<u8>]) -> io::Result<()> {
        let pack = |record: &Vec<u8>| {
            if record.is_empty() { Ok(Vec::new()) } else { os::compress(record) }
        };
        let pool = if records.len() > 1 { self.pool.get() } else { None };
        let packed_records: io::Result<Vec<Vec<u8>>> = match pool {
            Some(pool) => pool.install(|| records.par_iter().map(pack).collect()),
            None => records.iter().map(pack).collect(),
        };
        for packed in packed_records? {
            self.out.write_all(&(packed.len() as u32).to_le_bytes())?;
            self.out.write_all(&checksum(self.written, &packed).to_le_bytes())?;
            self.out.write_all(&packed)?;
            self.written += 1;
        }
        Ok(())
    }
}

pub(super) fn damaged(path: &Path, why: &str) -> Error {
    let path = path.display();
    Error::input(format!("{path} is a damaged checkpoint ({why}), and was left as it is"))
}

pub(super) struct RecordReader<'a> {
    input: BufReader<&'a mut os::InputFile>,
    path: &'a Path,
    pub version: Version,
    /// The number of records read so far.
    read: u64,
    /// The number of bytes read so far.
    pub bytes: u64,
    /// A checksum of the records' checksums.
    pub all_sums: crc32fast::Hasher,
}

impl<'a> RecordReader<'a> {
    pub fn new(file: &'a mut os::InputFile, path: &'a Path) -> Result<Self> {
        file.seek(SeekFrom::Start(0)).map_err(Error::reading(path))?;
        let mut records = Self {
            input: BufReader::new(file),
            path,
            version: Version::default(),
            read: 0,
            bytes: 0,
            all_sums: Default::default(),
        };
        let name = path.display();
        for expected in MAGIC {
            if records.take(1)? != [*expected] {
                return Err(Error::input(format!(
                    "{name} is no checkpoint, or its start is damaged, and was left as it is"
                )));
            }
        }
        match records.number()? {
            number @ 1..=NEWEST_VERSION => {
                let version = Version {
                    is_tree: matches!(number, 2 | 4),
                    is_relative: matches!(number, 3 | 4),
                    is_random: number == 5,
                };
                Ok(Self { version, ..records })
            }
            0 => Err(damaged(path, "its version is 0")),
            newer => Err(Error::input(format!(
                "{name} is a checkpoint from a newer version of lifewarp (format {newer}; this one reads up to {NEWEST_VERSION}), and was left as it is: upgrade to open it"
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
    pub fn next(&mut self) -> Result<Option<Vec<u8>>> {
        let (length, sum) = (self.number()? as usize, self.number()?);
        if length > self.max_bytes() {
            return Err(self.damaged_record(self.read, "has an impossible length"));
        }
        let packed = self.take(length)?;
        if checksum(self.read, &packed) != sum {
            return Err(self.damaged_record(self.read, "fails its checksum"));
        }
        self.all_sums.update(&sum.to_le_bytes());
        self.read += 1;
        if length == 0 && self.take(1).is_ok() {
            return Err(damaged(self.path, "something follows its end"));
        }
        Ok((length > 0).then_some(packed))
    }

    /// The next record, decompressed, or `None` at the end mark.
    pub fn next_unpacked(&mut self) -> Result<Option<Vec<u8>>> {
        let (index, max_bytes) = (self.read, self.max_bytes());
        let unpacked = self.next()?.map(|packed| os::decompress(&packed, max_bytes));
        unpacked.transpose().map_err(|_| self.damaged_record(index, "does not unpack"))
    }

    /// The limit on the next record's size.
    fn max_bytes(&self) -> usize {
        if self.read == 0 { MAX_HEADER_BYTES } else { MAX_RECORD_BYTES }
    }

    fn damaged_record(&self, index: u64, why: &str) -> Error {
        damaged(self.path, &format!("record {index} {why}"))
    }
}
