//! A search's checkpoint: one JSON object.

use std::io::{BufReader, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::haul::Haul;
use super::lines::LinesMark;
use super::spec::Brief;
use crate::error::{Error, Result};
use crate::platform::files::write_atomically;

const FORMAT: &str = "lifewarp search";
const VERSION: u32 = 1;

/// All that a search has done. Its fields keep their names and meanings.
#[derive(Serialize, Deserialize)]
pub(super) struct SearchLedger {
    pub brief: Brief,
    pub first: u64,
    /// Of the soups from the first on, with no gap.
    pub haul: Haul,
    /// The file of their lines, if there is one.
    pub each: Option<LinesMark>,
}

/// The ledger stays text until its checksum has been compared.
#[derive(Serialize, Deserialize)]
struct Sealed {
    format: String,
    version: u32,
    crc32: u32,
    ledger: Box<serde_json::value::RawValue>,
}

impl SearchLedger {
    /// It gives `None` if there is no such file, or an empty one.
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
        let sealed = serde_json::from_reader(BufReader::new(file))
            .ok()
            .filter(|sealed: &Sealed| sealed.format == FORMAT);
        let sealed =
            sealed.ok_or_else(|| refusal("is no checkpoint of a search, or not a whole one"))?;
        if sealed.version > VERSION {
            return Err(refusal("is from a later lifewarp"));
        }
        let text = Some(sealed.ledger.get())
            .filter(|text| crc32fast::hash(text.as_bytes()) == sealed.crc32);
        text.and_then(|text| serde_json::from_str(text).ok())
            .map(Some)
            .ok_or_else(|| refusal("is damaged"))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        write_atomically(path, |out| {
            let ledger = serde_json::value::to_raw_value(self).map_err(std::io::Error::from)?;
            let crc32 = crc32fast::hash(ledger.get().as_bytes());
            let sealed = Sealed { format: FORMAT.into(), version: VERSION, crc32, ledger };
            Ok(serde_json::to_writer(out, &sealed).map_err(std::io::Error::from)?)
        })
    }
}
