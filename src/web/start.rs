//! A first generation and the options to run it with, as JavaScript describes them.

use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;

use crate::engine::Options;
use crate::error::{Error, Result};
use crate::format::rules::Finder;
use crate::format::{self, ReadOptions};
use crate::life::{Pattern, Point, Size};
use crate::numbers::parse_count;
use crate::platform::os;
use crate::simulation::Start;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Source {
    /// The name of a pattern in the library, or else the text of a pattern file.
    Text(String),
    /// A file that the session has been given.
    File(String),
    /// The seed is text, because a JSON number cannot hold 64 bits.
    Soup { density: f64, seed: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct StartRequest {
    source: Source,
    /// A rule, perhaps with a grid after a colon, or the text of a rule file.
    rule: Option<String>,
    size: Option<[u64; 2]>,
    topology: Option<String>,
    at: Option<[i64; 2]>,
    b0: Option<String>,
    engine: Option<String>,
    max_memory: Option<u64>,
    tuning: Option<String>,
}

pub(super) fn parse_optional<T: FromStr<Err = Error>>(text: &Option<String>) -> Result<Option<T>> {
    text.as_deref().map(str::parse).transpose()
}

impl StartRequest {
    pub fn options(&self) -> Result<Options> {
        Ok(Options {
            engine: parse_optional(&self.engine)?.unwrap_or_default(),
            max_memory: self.max_memory,
            tuning: self.tuning.clone().unwrap_or_default(),
            ..Options::default()
        })
    }

    pub fn start(&self) -> Result<Start> {
        let (rule, universe) = match self.rule.as_deref() {
            Some(file) if file.contains('\n') => (Some(file.parse()?), None),
            Some(text) => Finder::default().spec(text).map(|spec| (spec.rule, spec.universe))?,
            None => (None, None),
        };
        let reading = ReadOptions {
            given_rule: rule,
            is_grid_given: self.size.is_some() || universe.is_some(),
            ..ReadOptions::for_a_start(self.max_memory)
        };
        let mut start = self.source.start(reading)?;
        if let Some(rule) = rule {
            start = start.rule(rule);
        }
        if let Some(universe) = universe {
            start = start.universe(universe);
        }
        if let Some([width, height]) = self.size {
            start = start.size(Size::new(width, height)?);
        }
        if let Some(topology) = parse_optional(&self.topology)? {
            start = start.topology(topology);
        }
        if let Some([x, y]) = self.at {
            start = start.at(Point::new(x, y));
        }
        if let Some(mode) = parse_optional(&self.b0)? {
            start = start.b0(mode);
        }
        Ok(start)
    }
}

impl Source {
    fn start(&self, reading: ReadOptions) -> Result<Start> {
        match self {
            Self::Text(text) => name_or_text(text, reading).map(Start::pattern),
            Self::File(name) if format::checkpoint::is_checkpoint(Path::new(name)) => {
                Start::open_capped(Path::new(name), reading.max_memory)
            }
            Self::File(name) => format::open(Path::new(name), reading).map(Start::pattern),
            Self::Soup { density, seed } => {
                let seed = parse_count(seed)
                    .map_err(|_| Error::input("a seed is a whole number from 0 to 2^64 - 1"))?;
                Ok(Start::soup(*density, seed))
            }
        }
    }
}

/// Text that could be either is taken for a name first. If it is neither, the error is the one about
/// the name, which suggests others.
fn name_or_text(text: &str, reading: ReadOptions) -> Result<Pattern> {
    let read = || format::read(&mut text.as_bytes(), "the pattern", reading);
    let name = text.trim();
    let could_be_a_name =
        name.starts_with(char::is_alphanumeric) && !name.contains(['\n', '$', '!', '=', '_']);
    if !os::HAS_EXTRAS || !could_be_a_name {
        return read();
    }
    Pattern::named(name).or_else(|unknown| read().map_err(|_| unknown))
}
