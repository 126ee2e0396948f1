//! Checks that an existing statistics file was written by the checkpoint's job, and resumes it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, printable, quoted};
use crate::hint::Hint;
use crate::life::Series;
use crate::numbers::grouped;
use crate::platform::log::number::{could_be_count, could_be_real, exact_count, real};
use crate::platform::log::{LogFile, LogReader, LogResume, Row};
use crate::run::columns::{Columns, Measure, Measurements};
use crate::run::curves::OtherSeries;

/// What a checkpoint stores about the statistics. Its fields keep their names and meanings.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::run) struct StatsMark {
    /// The file's name, without its folder.
    name: String,
    /// Rows that the disk would not take, for the resumed run to add.
    unwritten: Vec<Measurements>,
    /// Its bounding box distinguishes this job from one with the same pattern at another position.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) first_row: Option<Measurements>,
}

impl StatsMark {
    pub(super) fn new(
        path: &Path,
        first_row: Option<Measurements>,
        unwritten: &[Measurements],
    ) -> Self {
        Self { name: name_of(path), unwritten: unwritten.to_vec(), first_row }
    }
}

/// What a checkpoint knows of its job's rows.
pub(in crate::run) struct KnownRows<'a> {
    /// The generation of the last row that was due.
    pub last_row: u64,
    /// The generations between rows.
    pub every: u64,
    pub columns: &'a Columns,
    /// The populations, and the other measurements. A long run has only a sample of them.
    pub series: &'a Series,
    pub others: &'a OtherSeries,
    /// `None` if the job wrote no statistics, or its checkpoint is from release 1.
    pub mark: Option<&'a StatsMark>,
}

pub(super) struct Resumed {
    pub log: LogFile,
    pub written_to: Option<u64>,
    pub unwritten: Vec<Measurements>,
}

/// What was found in the old file.
#[derive(Default)]
struct Found {
    /// The generation of the last row that was kept.
    last_kept: Option<u64>,
    /// Whether the checkpoint had measurements to compare with any row.
    is_confirmed: bool,
    has_later_rows: bool,
}

impl KnownRows<'_> {
    /// Refuses a file that is not this job's, or that would be left with a gap.
    pub(super) fn resume(&self, path: &Path) -> Result<Resumed> {
        let header = self.columns.header();
        let headings: Vec<&str> = header.split(',').collect();
        let mut reader =
            LogReader::open_table(path, &headings, headings.len(), "this job's statistics")?;
        // A user's own columns are kept, but one of ours would be left empty from here on.
        for extra in reader.extra_headings().iter().map(|it| String::from_utf8_lossy(it)) {
            if extra.parse::<Measure>().is_ok() || extra == "height" {
                let why =
                    format!("it does not start with {header}: it also has {}", quoted(&extra));
                return Err(reader.refusal(&why));
            }
        }
        let mut resume = LogResume::new(path)?;
        resume.keep_table_row(header.as_bytes(), reader.extra_headings())?;

        let mut found = Found::default();
        let mut previous = None;
        while let Some(row) = reader.next_row()? {
            match self.restore_row(&row, &headings, previous) {
                Ok((generation, line)) if generation <= self.last_row => {
                    resume.keep_table_row(line.as_bytes(), &row.extra_fields)?;
                    found.is_confirmed |= self.series.population_at(generation).is_some();
                    (found.last_kept, previous) = (Some(generation), Some(generation));
                }
                Ok((generation, _)) => (found.has_later_rows, previous) = (true, Some(generation)),
                // Half a row after the checkpoint's last is what a kill leaves.
                Err(_) if is_torn(&row) => found.has_later_rows = true,
                Err(why) => return Err(reader.refusal_at(row.line, &why)),
            }
        }

        let unwritten = self.rows_to_add(path, &found)?;
        if found.last_kept.is_some() && !found.is_confirmed {
            return Err(reader.refusal("the checkpoint knows none of its rows"));
        }
        // Two jobs can agree for a long while, so only the job's own file is ever cut short.
        if let Some(mark) = self.mark
            && found.has_later_rows
            && mark.name != name_of(path)
        {
            let own = printable(&mark.name);
            let why = format!("it goes past the checkpoint, and the job wrote {own}");
            return Err(reader.refusal(&why));
        }
        Ok(Resumed { log: resume.finish()?, written_to: found.last_kept, unwritten })
    }

    /// The checkpoint's rows that the file lacks. Fails unless they join up with the file's last row.
    fn rows_to_add(&self, path: &Path, found: &Found) -> Result<Vec<Measurements>> {
        let mut missing = self.mark.map(|mark| mark.unwritten.clone()).unwrap_or_default();
        missing.retain(|row| Some(row.sample.generation) > found.last_kept);
        let needed = match missing.first() {
            Some(row) => row.sample.generation.checked_sub(self.every),
            None => Some(self.last_row),
        };
        let reaches_the_end =
            missing.last().is_none_or(|row| row.sample.generation == self.last_row);
        // A file has no rows yet if it was begun after the last was due, or its disk took none.
        let first_missing = missing.first().map(|row| row.sample.generation);
        let is_bare = found.last_kept.is_none()
            && !found.has_later_rows
            && self.first_generation().is_none_or(|first| Some(first) == first_missing);
        if reaches_the_end && (found.last_kept == needed || is_bare) {
            return Ok(missing);
        }
        let gap = format!(
            "{} has no row for generation {}, so going on from the checkpoint would leave a gap in it, and was left as it is",
            path.display(),
            grouped(self.last_row)
        );
        Err(Error::refusal(gap, Hint::KeepInterval))
    }

    /// Returns the row's generation, and its line as the run wrote it, as far as that is still known.
    /// The error continues a sentence that begins with the line's number.
    fn restore_row(
        &self,
        row: &Row,
        headings: &[&str],
        previous: Option<u64>,
    ) -> Result<(u64, String), String> {
        if row.is_short && row.may_be_torn {
            return Err("is cut off".into());
        }
        let generation = self.generation_of(&row.fields[0], previous)?;
        if let Some(missing) = self.row_missing_between(previous, generation) {
            return Err(format!("follows a gap, where generation {} belongs", grouped(missing)));
        }
        let mut line = generation.to_string();
        for (&heading, text) in headings.iter().zip(&row.fields).skip(1) {
            let restored = match heading {
                "density" => {
                    self.restore_density(text, self.population_of(row, headings, generation))
                }
                _ => restore_integer(text, self.known_integer(heading, generation)),
            };
            let Some(restored) = restored else {
                return Err(format!(
                    "has {}, so its {heading} at generation {} differs",
                    quoted(text),
                    grouped(generation)
                ));
            };
            line.push(',');
            line.push_str(&restored);
        }
        Ok((generation, line))
    }

    /// The generation of a row that the job wrote, and that has been deleted from before this one.
    fn row_missing_between(&self, previous: Option<u64>, generation: u64) -> Option<u64> {
        let due = match previous {
            Some(previous) => previous.checked_add(self.every)?,
            None => self.first_generation()?,
        };
        (due < generation && self.series.population_at(due).is_some()).then_some(due)
    }

    /// The generation of the first row that the job wrote, if the checkpoint knows it.
    fn first_generation(&self) -> Option<u64> {
        Some(self.mark?.first_row?.sample.generation).filter(|&first| first <= self.last_row)
    }

    fn generation_of(&self, text: &str, previous: Option<u64>) -> Result<u64, String> {
        // A rounded generation is restored from the step between rows.
        let expected = match previous {
            Some(previous) => previous.checked_add(self.every),
            None => self.series.samples().first().map(|first| first.generation),
        };
        let generation = expected
            .filter(|&expected| could_be_count(text, expected.into()))
            .or_else(|| u64::try_from(exact_count(text)?).ok())
            .or_else(|| text.parse().ok());
        match generation {
            Some(generation) if Some(generation) > previous => Ok(generation),
            Some(_) => Err("is out of order: sort the rows by generation".into()),
            None => Err(format!("has {} in place of a generation", quoted(text))),
        }
    }

    /// The checkpoint's value for a column, as whether it is negative and its magnitude.
    fn known_integer(&self, heading: &str, generation: u64) -> Option<(bool, u128)> {
        let first_row = self.mark.and_then(|mark| mark.first_row);
        let bbox =
            first_row.filter(|row| row.sample.generation == generation).and_then(|row| row.bbox);
        let signed = |value: i64| (value < 0, value.unsigned_abs().into());
        match heading {
            "x" => Some(signed(bbox?.x)),
            "y" => Some(signed(bbox?.y)),
            "population" => Some((false, self.series.population_at(generation)?)),
            _ => Some((false, self.others.named(heading)?.population_at(generation)?)),
        }
    }

    fn population_of(&self, row: &Row, headings: &[&str], generation: u64) -> Option<u128> {
        self.series.population_at(generation).or_else(|| {
            let position = headings.iter().position(|&heading| heading == "population")?;
            exact_count(&row.fields[position])
        })
    }

    /// Returns `None` if `text` is not the density of this population.
    fn restore_density(&self, text: &str, population: Option<u128>) -> Option<String> {
        if self.columns.area.is_none() {
            return text.is_empty().then(String::new);
        }
        match population.and_then(|population| self.columns.density(population)) {
            Some(density) => could_be_real(text, density).then(|| density.to_string()),
            None => real(text).map(|density| density.to_string()),
        }
    }
}

/// Returns `None` if `text` is no number, or cannot be the `known` one.
fn restore_integer(text: &str, known: Option<(bool, u128)>) -> Option<String> {
    let (sign, digits) = match text.strip_prefix(['-', '−']) {
        Some(digits) => ("-", digits),
        None => ("", text),
    };
    if let Some((is_negative, magnitude)) = known {
        let is_same = is_negative != sign.is_empty() && could_be_count(digits, magnitude);
        return is_same.then(|| format!("{sign}{magnitude}"));
    }
    if let Some(magnitude) = exact_count(digits) {
        return Some(format!("{sign}{magnitude}"));
    }
    // Its lost digits cannot be restored, so it stays as the spreadsheet saved it.
    let is_number = real(digits).is_some() || digits.starts_with(|it: char| it.is_ascii_digit());
    match (text.is_empty() || is_number, text.contains(',')) {
        (false, _) => None,
        (true, false) => Some(text.into()),
        (true, true) if text.contains(['e', 'E']) => Some(text.replace(',', ".")),
        (true, true) => Some(format!("\"{text}\"")),
    }
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether `row` could be what a kill has left of a row of measurements.
fn is_torn(row: &Row) -> bool {
    let is_part_of_a_number = |symbol: char| symbol.is_ascii_digit() || ".-e".contains(symbol);
    row.fields_if_torn().is_some_and(|fields| {
        fields.first().is_none_or(|generation| generation.parse::<u64>().is_ok())
            && fields.iter().all(|field| field.chars().all(is_part_of_a_number))
    })
}
