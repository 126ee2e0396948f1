//! Whether a file of statistics is the one that a checkpoint's job wrote, and can go on.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, printable};
use crate::life::Series;
use crate::numbers::grouped;
use crate::remedy::Remedy;
use crate::run::columns::{Columns, Measured};

/// No row is longer.
const LONGEST_LINE: u64 = 1024;

/// What a checkpoint keeps of the statistics. Its fields keep their names and meanings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::run) struct StatsMark {
    /// The file's name, without its folder.
    name: String,
    /// Rows that its disk would not take, for the run that goes on to add.
    unwritten: Vec<Measured>,
}

impl StatsMark {
    pub(super) fn new(path: &Path, unwritten: &[Measured]) -> Self {
        Self { name: name_of(path), unwritten: unwritten.to_vec() }
    }
}

/// What a checkpoint knows of its job's rows.
pub(in crate::run) struct Past<'a> {
    /// The generation of the last row that was due, and those between rows.
    pub last_row: u64,
    pub every: u64,
    pub columns: &'a Columns,
    pub series: &'a Series,
    /// Release 1 left none.
    pub mark: Option<&'a StatsMark>,
}

impl Past<'_> {
    /// Refuses a file that is not this job's, or cannot be made whole.
    pub(super) fn rows_to_add(&self, path: &Path, found: &Contents) -> Result<Vec<Measured>> {
        let refused = |why: &str| format!("{} {why}, and was left as it is", path.display());
        let foreign = |why: &str| {
            Err(Error::input(
                refused(&format!("is not this job's statistics ({why})")) + ": name another file",
            ))
        };
        if !found.has_header {
            return foreign(&format!("it does not start with {}", self.columns.header()));
        } else if let Some(generation) = found.first_difference {
            return foreign(&format!(
                "its population at generation {} differs",
                grouped(generation)
            ));
        }

        let owed = self.mark.iter().flat_map(|mark| &mark.unwritten);
        let owed: Vec<Measured> =
            owed.filter(|row| Some(row.sample.generation) > found.last_row).copied().collect();
        let needed = owed
            .first()
            .map_or(Some(self.last_row), |row| row.sample.generation.checked_sub(self.every));
        let reaches_the_end = owed.last().is_none_or(|row| row.sample.generation == self.last_row);
        // A file that was begun after the last row was due has none yet.
        let is_bare = found.last_row.is_none() && !found.has_more;
        if !(reaches_the_end && (found.last_row == needed || is_bare)) {
            let gap = format!(
                "has no row for generation {}, so going on from the checkpoint would leave a gap in it",
                grouped(self.last_row)
            );
            return Err(Error::refusal(refused(&gap), Remedy::KeepInterval));
        } else if !is_bare && found.rows_confirmed == 0 {
            return foreign("the checkpoint knows none of its rows");
        }
        // Jobs can agree for a long while, so only the job's own file is ever cut short.
        match self.mark.filter(|mark| found.has_more && mark.name != name_of(path)) {
            Some(mark) => foreign(&format!(
                "it goes past the checkpoint, and the job wrote {}",
                printable(&mark.name)
            )),
            None => Ok(owed),
        }
    }
}

/// What a file holds, up to some generation.
#[derive(Default)]
pub(super) struct Contents {
    has_header: bool,
    /// The bytes up to the end of the last whole row, and that row's generation.
    pub length: u64,
    pub last_row: Option<u64>,
    has_more: bool,
    rows_confirmed: u64,
    first_difference: Option<u64>,
}

impl Contents {
    /// Reads up to generation `last`, and compares the rows with those that are `known`.
    pub fn of(file: &mut File, columns: &Columns, last: u64, known: &Series) -> io::Result<Self> {
        file.rewind()?;
        let (header, population) = (columns.header(), columns.place_of_population());
        let (mut lines, mut line, mut found) = (BufReader::new(file), Vec::new(), Self::default());
        while io::Read::take(&mut lines, LONGEST_LINE).read_until(b'\n', &mut line)? > 0 {
            let text = str::from_utf8(&line).ok().and_then(|text| text.strip_suffix('\n'));
            match text.map(str::trim_end).map(|text| (text, WrittenRow::of(text, population))) {
                Some((text, _)) if found.length == 0 && text == header => found.has_header = true,
                Some((_, Some(row))) if row.generation <= last => found.take(row, known),
                _ => return Ok(Self { has_more: true, ..found }),
            }
            found.length += line.len() as u64;
            line.clear();
        }
        Ok(found)
    }

    fn take(&mut self, row: WrittenRow, known: &Series) {
        self.last_row = Some(row.generation);
        match known.population_at(row.generation) {
            Some(population) if row.population.is_none_or(|own| own == population) => {
                self.rows_confirmed += 1
            }
            Some(_) => self.first_difference = self.first_difference.or(Some(row.generation)),
            None => {}
        }
    }
}

struct WrittenRow {
    generation: u64,
    population: Option<u128>,
}

impl WrittenRow {
    /// `population` is the place of that field, if there is one.
    fn of(text: &str, population: Option<usize>) -> Option<Self> {
        let population = match population {
            Some(place) => Some(text.split(',').nth(place)?.parse().ok()?),
            None => None,
        };
        Some(Self { generation: text.split_once(',')?.0.parse().ok()?, population })
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
