//! A first generation and the options to run it with, as JavaScript describes them.

use std::path::Path;
use std::str::FromStr;

use serde::Deserialize;

use crate::editor::{Origin, spiral_of_soup};
use crate::engine::Options;
use crate::error::{Error, Result, printable};
use crate::format::builtin::LibraryEntry;
use crate::format::rules::Finder;
use crate::format::{self, ReadOptions};
use crate::life::{BRICK, Pattern, Point, Size};
use crate::numbers::parse_count;
use crate::platform::os;
use crate::simulation::{ResolvedStart, Start};

const DEMONSTRATION_CELLS: f64 = 250_000.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Source {
    /// The pattern that the app shows first, sized to fill a canvas of this width and height in CSS
    /// pixels.
    Demonstration([f64; 2]),
    /// The name of a pattern in the library, or else the text of a pattern file.
    Text(String),
    /// A file that the session has been given.
    File(String),
    /// A soup of this density.
    Soup(f64),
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
    synchrony: Option<f64>,
    noise: Option<f64>,
    /// Seeds a soup, the synchrony and the noise. It is text, since a JSON number cannot hold 64 bits.
    seed: Option<String>,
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

    pub fn is_demonstration(&self) -> bool {
        matches!(self.source, Source::Demonstration(_))
    }

    /// The start and its warnings. A pattern that cannot run on the infinite plane is given a torus,
    /// since a link or a viewer has no way to ask for a size.
    pub fn resolved_for_an_editor(&self) -> Result<(ResolvedStart, Vec<String>)> {
        let resolve = |size| {
            let start = self.start_with_size(size)?;
            Ok((start.resolve()?, start.warnings().to_vec()))
        };
        let (mut start, warnings) = resolve(self.size).or_else(|error: Error| {
            let origin = match &self.source {
                Source::Text(text) if self.size.is_none() => origin_of(text.clone()),
                Source::File(name) if self.size.is_none() => Origin::File(name.into()),
                _ => return Err(error),
            };
            let size = origin.suggested_size(self.max_memory).ok_or(error)?;
            let (start, mut warnings) = resolve(Some([size.width().into(), size.height().into()]))?;
            warnings.push(format!("this pattern needs a finite grid, so it is on a {size} torus"));
            Ok((start, warnings))
        })?;
        if let Source::Text(text) = &self.source
            && let Some(entry) = entry_called(text)
        {
            start.notes.author = entry.discoverer().map(Into::into);
            start.notes.comments = entry.comments();
        }
        // Name the pattern after the user's file. Files that the page made itself are skipped: they
        // have no extension, or are checkpoints, which store the pattern's name.
        if let Source::File(name) = &self.source
            && let Some((stem, extension)) =
                name.rsplit('/').next().and_then(|name| name.split_once('.'))
            && extension != "lwc"
        {
            start.notes.name.get_or_insert_with(|| printable(stem));
        }
        Ok((start, warnings))
    }

    pub fn start(&self) -> Result<Start> {
        self.start_with_size(self.size)
    }

    fn start_with_size(&self, size: Option<[u64; 2]>) -> Result<Start> {
        let (rule, universe) = match self.rule.as_deref() {
            Some(file) if file.contains('\n') => (Some(file.parse()?), None),
            Some(text) => Finder::default().spec(text).map(|spec| (spec.rule, spec.universe))?,
            None => (None, None),
        };
        let reading = ReadOptions {
            given_rule: rule,
            is_grid_given: size.is_some() || universe.is_some(),
            ..ReadOptions::for_a_start(self.max_memory)
        };
        let seed = self.seed.as_deref().map(parse_count).transpose();
        let seed = seed.map_err(|_| Error::input("a seed is a whole number from 0 to 2^64 - 1"))?;
        let mut start = self.source.start(reading, seed.unwrap_or(0))?;
        if let Some(rule) = rule {
            start = start.rule(rule);
        }
        if let Some(universe) = universe {
            start = start.universe(universe);
        }
        if let Some([width, height]) = size {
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
        if let Some(synchrony) = self.synchrony {
            start = start.synchrony(synchrony);
        }
        if let Some(noise) = self.noise {
            start = start.noise(noise);
        }
        if let Some(seed) = seed {
            start = start.seed(seed);
        }
        Ok(start)
    }
}

impl Source {
    fn start(&self, reading: ReadOptions, seed: u64) -> Result<Start> {
        match self {
            Self::Text(text) => name_or_text(text, reading).map(Start::pattern),
            _ if !os::HAS_EXTRAS => Err(Error::failed("the small build opens only text")),
            Self::Demonstration(points) => {
                // A cell is larger on a large screen, so that the CPU can still colour them all.
                let cell_points = (points[0] * points[1] / DEMONSTRATION_CELLS).sqrt().max(1.5);
                let [width, height] = points.map(|side| {
                    ((side / cell_points) as u64).max(1).next_multiple_of(BRICK as u64)
                });
                Ok(spiral_of_soup(Size::new(width, height)?))
            }
            Self::File(name) if format::checkpoint::is_checkpoint(Path::new(name)) => {
                Start::open_capped(Path::new(name), reading.max_memory)
            }
            Self::File(name) => format::open(Path::new(name), reading).map(Start::pattern),
            Self::Soup(density) => Ok(Start::soup(*density, seed)),
        }
    }
}

/// Reads `text` as the name of a built-in pattern, or else as the contents of a pattern file. If it
/// looks like a name and both fail, the error is the one about the name, which suggests similar
/// names.
fn name_or_text(text: &str, reading: ReadOptions) -> Result<Pattern> {
    let read = || format::read(&mut text.as_bytes(), "the pattern", reading);
    if !could_be_a_name(text) {
        return read();
    }
    Pattern::named(text.trim()).or_else(|unknown| read().map_err(|_| unknown))
}

/// Only the full build has the library.
fn could_be_a_name(text: &str) -> bool {
    let name = text.trim();
    os::HAS_EXTRAS
        && name.starts_with(char::is_alphanumeric)
        && !name.contains(['\n', '$', '!', '=', '_'])
}

fn entry_called(text: &str) -> Option<LibraryEntry> {
    if could_be_a_name(text) { LibraryEntry::find(text.trim()) } else { None }
}

pub(super) fn origin_of(name_or_text: String) -> Origin {
    let entry = entry_called(&name_or_text);
    entry.map_or(Origin::Clipboard(name_or_text), |entry| Origin::BuiltIn(entry.phrase()))
}
