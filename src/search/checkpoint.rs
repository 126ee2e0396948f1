//! A search's checkpoint file: one JSON object, with a version and a checksum.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::haul::Haul;
use super::spec::SearchSpec;
use crate::error::{Error, Result};
use crate::platform::files::write_atomically;
use crate::platform::log::LogMark;

const FORMAT: &str = "lifewarp search";
/// Version 2 added the sources other than soups, the objects to find, the limit on the population
/// and the table. A search that uses none of those is still saved as version 1.
const VERSION: u32 = 2;

/// All that a search has done. Stored files depend on the fields' serialised names and meanings.
#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    #[serde(rename = "brief")]
    pub spec: SearchSpec,
    /// The number of the search's first soup.
    pub first: u64,
    /// The results of the soups from `first` on, with no gap.
    pub haul: Haul,
    /// Identifies the lines written for those soups. It is `None` if none were written.
    pub each: Option<LogMark>,
    /// Identifies the table's rows for those soups. It is `None` if none were written.
    #[serde(default)]
    pub table: Option<LogMark>,
    /// If the starts are listed, a checksum of the list as far as the haul goes.
    #[serde(default)]
    pub list_checksum: u64,
    /// The RLE of the starts that a report may show, by number. Soups are left out, because they
    /// can be made again from their ids.
    #[serde(default)]
    pub patterns: BTreeMap<u64, String>,
}

/// The file's outer object. The checkpoint stays unparsed text until its checksum has been
/// compared.
#[derive(Serialize, Deserialize)]
struct Wrapper {
    format: String,
    version: u32,
    crc32: u32,
    #[serde(rename = "ledger")]
    checkpoint: Box<serde_json::value::RawValue>,
}

impl Checkpoint {
    /// A search that has not begun.
    pub fn new(spec: SearchSpec, first: u64) -> Self {
        let (haul, patterns) = Default::default();
        let (each, table) = (Some(LogMark::default()), Some(LogMark::default()));
        Self { spec, first, haul, each, table, list_checksum: 0, patterns }
    }

    /// The number of the first soup that has not been counted.
    pub fn next(&self) -> u64 {
        self.first + self.haul.soups
    }

    /// Returns `None` if the file does not exist or is empty.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.map_err(Error::reading(path))?,
        };
        if file.metadata().is_ok_and(|found| found.len() == 0) {
            return Ok(None);
        }
        Self::read(BufReader::new(file), path).map(Some)
    }

    /// `path` stands for the input in messages.
    pub fn read(input: impl Read, path: &Path) -> Result<Self> {
        let refusal = |why: &str| {
            Error::input(format!(
                "{} {why}, and has been left as it is: name another file",
                path.display()
            ))
        };
        let wrapper = match serde_json::from_reader::<_, Wrapper>(input) {
            Ok(wrapper) if wrapper.format == FORMAT => wrapper,
            _ => return Err(refusal("is no checkpoint of a search, or not a whole one")),
        };
        if wrapper.version > VERSION {
            return Err(refusal("is from a later lifewarp"));
        }
        let text = wrapper.checkpoint.get();
        if crc32fast::hash(text.as_bytes()) != wrapper.crc32 {
            return Err(refusal("is damaged, or has been edited or reformatted"));
        }
        serde_json::from_str(text).map_err(|_| refusal("is damaged"))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_atomically(path, |out| {
            let checkpoint = serde_json::value::to_raw_value(self).map_err(std::io::Error::from)?;
            let crc32 = crc32fast::hash(checkpoint.get().as_bytes());
            let SearchSpec { source, max_population, find, .. } = &self.spec;
            let is_plain = source.is_none()
                && max_population.is_none()
                && find.is_none()
                && self.table.is_none();
            let version = if is_plain { 1 } else { VERSION };
            let wrapper = Wrapper { format: FORMAT.into(), version, crc32, checkpoint };
            Ok(serde_json::to_writer(out, &wrapper).map_err(std::io::Error::from)?)
        })
    }
}

/// Fails if `output` is a search's checkpoint, which a mistyped flag must not replace by a result.
pub(super) fn check_is_no_checkpoint(output: &Path) -> Result<()> {
    let signature = format!("{{\"format\":\"{FORMAT}\"");
    let mut head = vec![0; signature.len()];
    let is_read = output.is_file()
        && File::open(output).and_then(|mut file| file.read_exact(&mut head)).is_ok();
    if is_read && head == signature.as_bytes() {
        return Err(Error::input(format!(
            "{} is a checkpoint, and its search could not go on if it were replaced: save to another file",
            output.display()
        )));
    }
    Ok(())
}
