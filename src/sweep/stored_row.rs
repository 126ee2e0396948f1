//! A row of an existing CSV file, which may be another sweep's, or rounded by a spreadsheet.

use super::options::SweepOptions;
use super::plan::{Block, SweepPlan};
use super::row::{RUNNING, SweepRow};
use crate::error::quoted;
use crate::platform::log::Row;
use crate::platform::log::number::{could_be_count, could_be_real, exact_count, real};
use crate::simulation::Until;

const DIGEST_DIGITS: usize = 32;

/// One row as it was read. Several methods compare it with a `blank` row, which is the one that the
/// plan has for this run, with only the columns that describe the run filled in.
pub(super) struct StoredRow {
    /// The number of the run that the row is taken for.
    pub run: u64,
    pub row: Row,
}

impl StoredRow {
    /// The text in one of [`SweepRow::COLUMNS`].
    fn field(&self, column: &str) -> &str {
        let position = SweepRow::COLUMNS.iter().position(|&name| name == column);
        position.map_or("", |position| &self.row.fields[position])
    }

    /// The field's value, unless it is empty or may have been rounded.
    pub fn count(&self, column: &str) -> Option<u128> {
        exact_count(self.field(column))
    }

    fn has_count(&self, column: &str, count: Option<impl Into<u128>>) -> bool {
        match count {
            Some(count) => could_be_count(self.field(column), count.into()),
            None => self.field(column).is_empty(),
        }
    }

    fn has_real(&self, column: &str, value: Option<f64>) -> bool {
        match value {
            Some(value) => could_be_real(self.field(column), value),
            None => self.field(column).is_empty(),
        }
    }

    pub fn outcome(&self) -> String {
        self.field("outcome").to_ascii_lowercase()
    }

    /// Whether it has the `job` column, which proves whose row it is. Release 2 wrote none.
    pub fn has_job_id(&self) -> bool {
        !self.field("job").is_empty()
    }

    /// Whether it is the half-written last row that a kill leaves.
    pub fn is_torn(&self, blank: &SweepRow, plan: &SweepPlan, options: &SweepOptions) -> bool {
        let Some(text) = self.row.fields_if_torn().map(|fields| fields.join(",")) else {
            return false;
        };
        let last_field_may_be_short = if self.field("topology").is_empty() {
            self.field("digest").len() < DIGEST_DIGITS
        } else if options.average_from.is_some() {
            // No length shows whether the mean density has all its digits.
            self.row.extra_fields.is_empty()
        } else {
            self.field("job").len() < blank.job.len()
        };
        let could_be_of = |block: &Block| {
            let SweepRow { rule, width, height, .. } = &block.shared_columns;
            let [width, height] =
                [width, height].map(|side| side.map_or(String::new(), |side| side.to_string()));
            let beginning = format!("{},{width},{height},", rule.trim_start_matches('\''));
            text.starts_with(&beginning) || beginning.starts_with(&text)
        };
        (self.row.is_short || last_field_may_be_short) && plan.blocks().iter().any(could_be_of)
    }

    /// Whether the row is that of the run that `blank` describes, as far as its start shows.
    pub fn is_of(&self, blank: &SweepRow) -> bool {
        (!self.has_job_id() || self.field("job").eq_ignore_ascii_case(&blank.job))
            && self.other_start(blank).is_none()
    }

    /// The first column in which the row has another start than `blank`, if there is one.
    fn other_start(&self, blank: &SweepRow) -> Option<&'static str> {
        // A file with no column for these is of a sweep that had neither.
        let has_probability = |column: &str, value: f64, default: f64| match self.field(column) {
            "" => value == default,
            found => could_be_real(found, value),
        };
        let columns = [
            ("rule", self.field("rule") == blank.rule.trim_start_matches('\'')),
            ("width", self.has_count("width", blank.width)),
            ("height", self.has_count("height", blank.height)),
            ("synchrony", has_probability("synchrony", blank.synchrony, 1.0)),
            ("noise", has_probability("noise", blank.noise, 0.0)),
            ("soup", self.has_real("soup", blank.soup)),
            ("seed", self.has_count("seed", blank.seed)),
        ];
        columns.into_iter().find(|(_, is_same)| !is_same).map(|(column, _)| column)
    }

    /// Checks all that can be checked without doing the run again.
    /// The error continues a sentence that begins with the line's number.
    pub fn check(
        &self,
        blank: &SweepRow,
        is_finite: bool,
        options: &SweepOptions,
    ) -> Result<(), String> {
        if let Some(column) = self.other_start(blank) {
            let found = quoted(self.field(column));
            return Err(format!(
                "is of another run, with the {column} {found}; a sweep that adds to a file must list the file's runs too"
            ));
        }

        let topology = self.field("topology");
        if !topology.is_empty() && !topology.eq_ignore_ascii_case(&blank.topology) {
            return Err(format!("has the topology {}, not {}", quoted(topology), blank.topology));
        } else if self.field("density").is_empty() == is_finite {
            return Err("was run with another topology".into());
        } else if !self.fits_the_limit(blank) {
            return Err("was run to another limit".into());
        } else if !self.fits_the_stop_conditions(blank, options) {
            return Err("was run with another stop condition or population limit".into());
        } else if self.has_job_id() && !self.field("job").eq_ignore_ascii_case(&blank.job) {
            return Err(
                "was run from another start, under another definition of its rule, or with another time average".into()
            );
        }
        Ok(())
    }

    fn fits_the_limit(&self, blank: &SweepRow) -> bool {
        if self.has_job_id() && !self.has_count("limit", blank.limit) {
            return false;
        }
        match (self.count("generation"), blank.limit) {
            _ if self.outcome() == RUNNING => self.has_count("generation", blank.limit),
            (Some(generation), Some(limit)) => generation <= limit.into(),
            _ => true,
        }
    }

    fn fits_the_stop_conditions(&self, blank: &SweepRow, options: &SweepOptions) -> bool {
        if self.has_job_id() {
            let until = blank.until.as_deref().unwrap_or_default();
            return self.field("until").eq_ignore_ascii_case(until)
                && self.has_count("max_population", blank.max_population);
        }
        match (&*self.outcome(), options.until) {
            (RUNNING, _) => true,
            ("population-limit", _) => options.max_population.is_some(),
            (_, None) => false,
            // With no limit, "until still" stops on any cycle.
            ("periodic" | "spaceship", Some(Until::Still)) => options.limit.is_none(),
            ("settled", until) => until == Some(Until::Settled),
            _ => true,
        }
    }

    /// The row as it was first written, given the `area` of a finite grid.
    /// Returns `None` if a value is in doubt, so that the run must be done again.
    pub fn restore(
        &self,
        blank: SweepRow,
        area: Option<u64>,
        options: &SweepOptions,
    ) -> Option<SweepRow> {
        if !self.has_job_id() && !self.has_unrounded_start(&blank) {
            return None;
        }
        let small_count = |column: &str| u64::try_from(self.count(column)?).ok();
        let outcome = self.outcome();
        let (generation, since, period) = match &*outcome {
            RUNNING if self.has_job_id() => (blank.limit?, None, None),
            RUNNING => (small_count("generation")?, None, None),
            "population-limit" => (small_count("generation")?, Some(small_count("since")?), None),
            "extinct" | "still" | "periodic" | "spaceship" | "settled" => {
                let (since, period) = (small_count("since")?, small_count("period")?);
                (small_count("generation")?, Some(since), Some(period))
            }
            _ => return None,
        };
        let population = self.count("population")?;
        let digest = match self.field("digest") {
            _ if population == 0 => Some("0".repeat(DIGEST_DIGITS)),
            "" => None,
            digest if is_intact_digest(digest) => Some(digest.to_ascii_lowercase()),
            _ => return None,
        };
        let density = area.map(|area| population as f64 / area as f64);
        let mean_density = match options.average_from.filter(|&from| from < generation) {
            Some(from) => {
                Some(self.exact_mean_density(u128::from(area?) * u128::from(generation - from))?)
            }
            None => None,
        };
        let row = SweepRow {
            generation,
            population,
            density,
            outcome,
            since,
            period,
            digest,
            mean_density,
            ..blank
        };
        self.agrees_with(&row).then_some(row)
    }

    /// Recovers the exact mean density from a field that may have been rounded. The mean is a sum
    /// of populations divided by `cells`, which is the grid's area times the number of generations.
    /// Returns `None` unless the field's digits allow only one such sum.
    fn exact_mean_density(&self, cells: u128) -> Option<f64> {
        let (field, cells) = (self.field("mean_density"), cells as f64);
        let sum = (real(field)? * cells).round();
        let is_in_doubt =
            [sum - 1.0, sum + 1.0].iter().any(|other| could_be_real(field, other / cells));
        (!is_in_doubt).then_some(sum / cells)
    }

    fn has_unrounded_start(&self, blank: &SweepRow) -> bool {
        let soup = real(self.field("soup")).zip(blank.soup);
        soup.is_none_or(|(found, soup)| (found - soup).abs() < 1e-14)
            && self.count("seed") == blank.seed.map(u128::from)
    }

    /// Whether it has the results of `row`, as far as its digits show.
    pub fn agrees_with(&self, row: &SweepRow) -> bool {
        self.has_cells_of(row)
            && self.has_count("generation", Some(row.generation))
            && self.has_real("density", row.density)
            && self.has_real("mean_density", row.mean_density)
            && self.outcome() == row.outcome
            && self.has_count("since", row.since)
            && self.has_count("period", row.period)
    }

    /// Whether it has the population and the digest of `row`.
    pub fn has_cells_of(&self, row: &SweepRow) -> bool {
        let found = self.field("digest");
        let is_same_digest = match &row.digest {
            Some(digest) if is_intact_digest(found) => found.eq_ignore_ascii_case(digest),
            // A spreadsheet takes a digest such as `0000…` or `12e345…` for a number.
            Some(_) => {
                found.is_empty()
                    || found.replace(',', ".").parse::<f64>().is_ok()
                    || found == "#NUM!"
            }
            None => true,
        };
        is_same_digest && self.has_count("population", Some(row.population))
    }
}

/// Whether `text` is a whole digest that a spreadsheet cannot have changed. A digest with no letter
/// may have been rounded as a number, and padded with zeros.
fn is_intact_digest(text: &str) -> bool {
    text.len() == DIGEST_DIGITS
        && text.bytes().all(|digit| digit.is_ascii_hexdigit())
        && text.bytes().any(|digit| digit.is_ascii_alphabetic())
}
