//! A search's checkpoint file: one JSON object, with a version and a checksum.

use std::io::{BufReader, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::haul::Haul;
use super::lines::LinesMark;
use super::spec::SearchSpec;
use crate::error::{Error, Result};
use crate::platform::files::write_atomically;

const FORMAT: &str = "lifewarp search";
const VERSION: u32 = 1;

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
    pub each: Option<LinesMark>,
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
    /// Returns `None` if the file does not exist or is empty.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let file = match std::fs::File::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            file => file.map_err(Error::reading(path))?,
        };
        if file.metadata().is_ok_and(|found| found.len() == 0) {
            return Ok(None);
        }
        let refusal = |why: &str| {
            Error::input(format!(
                "{} {why}, and has been left as it is: name another file",
                path.display()
            ))
        };
        let wrapper = match serde_json::from_reader::<_, Wrapper>(BufReader::new(file)) {
            Ok(wrapper) if wrapper.format == FORMAT => wrapper,
            _ => return Err(refusal("is no checkpoint of a search, or not a whole one")),
        };
        if wrapper.version > VERSION {
            return Err(refusal("is from a later lifewarp"));
        }
        let text = wrapper.checkpoint.get();
        if crc32fast::hash(text.as_bytes()) != wrapper.crc32 {
            return Err(refusal("is damaged"));
        }
        serde_json::from_str(text).map(Some).map_err(|_| refusal("is damaged"))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_atomically(path, |out| {
            let checkpoint = serde_json::value::to_raw_value(self).map_err(std::io::Error::from)?;
            let crc32 = crc32fast::hash(checkpoint.get().as_bytes());
            let wrapper = Wrapper { format: FORMAT.into(), version: VERSION, crc32, checkpoint };
            Ok(serde_json::to_writer(out, &wrapper).map_err(std::io::Error::from)?)
        })
    }
}
