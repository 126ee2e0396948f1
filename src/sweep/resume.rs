//! Resumes a sweep from its CSV file, once the file is known to be this sweep's.
//!
//! Each row's `job` column identifies its run, so checking today's files needs no simulation. Only
//! the last run is done again, and any whose values a spreadsheet has rounded. The rows may be any of
//! the sweep's runs in any order, so a sweep with longer lists can add to the file of an earlier one.
//!
//! Release 2's files have no such column, and do not say which topology or stop condition made them.
//! For those, the rows themselves must rule out every other sweep. Where a few rows cannot, all the
//! runs are done again and compared. The resumed file has today's columns, so this happens only once.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use super::options::SweepOptions;
use super::row::{RUNNING, SweepRow};
use super::run_list::RunList;
use super::runner::SweepRunner;
use super::stored_row::StoredRow;
use super::table::{SweepTable, header, to_csv};
use crate::error::{Error, Result};
use crate::life::{Rule, Topology};
use crate::numbers::grouped;
use crate::platform::log::{LogReader, LogResume};
use crate::simulation::Until;

/// Rows are restored this many at a time, so that the runs to repeat can share the cores.
const BATCH_ROWS: usize = 4096;
/// The most rows that are tried under other topologies.
const MAX_TEST_ROWS: usize = 4;
const FINITE_TOPOLOGIES: [Topology; 5] =
    [Topology::Torus, Topology::Bounded, Topology::Klein, Topology::CrossSurface, Topology::Sphere];

/// Passes each row of the file at `path` to `visit` with its run's number, and returns the table,
/// open for more rows. A file that is not this sweep's is refused and left as it is.
pub(super) fn resume(
    path: &Path,
    options: &SweepOptions,
    runner: &SweepRunner,
    mut visit: impl FnMut(u64, SweepRow),
) -> Result<SweepTable> {
    let mut file = StoredFile::open(path, options, runner)?;
    let summary = file.summary()?;
    let repeats_all = summary.lacks_job_ids && !file.is_identified_by(&summary)?;

    let mut file = StoredFile::open(path, options, runner)?;
    let mut log = LogResume::new(path)?;
    log.keep_table_row(header().trim_end().as_bytes(), file.reader.extra_headings())?;
    while file.rows_read < summary.rows {
        let mut batch = Vec::new();
        while batch.len() < BATCH_ROWS
            && let Some(stored) = file.next_row()?
        {
            batch.push(stored);
        }
        if batch.is_empty() {
            return Err(file.reader.refusal("it changed while it was being read"));
        }
        let must_repeat = |stored: &StoredRow| {
            Some(stored.run) == summary.last_run || repeats_all && !stored.has_job_id()
        };
        let rows = file.restore(&batch, must_repeat)?;
        let text = to_csv(&rows).map_err(Error::writing(path))?;
        for (line, stored) in text.split(|&byte| byte == b'\n').zip(&batch) {
            log.keep_table_row(line, &stored.row.extra_fields)?;
        }
        batch.iter().zip(rows).for_each(|(stored, row)| visit(stored.run, row));
    }
    drop(file);
    Ok(SweepTable { log: log.finish()?, runs: summary.runs })
}

/// An existing CSV file that is being read as the rows of a sweep.
struct StoredFile<'a> {
    reader: LogReader,
    options: &'a SweepOptions,
    runner: &'a SweepRunner,
    /// The run after that of the last row, which the next row most likely is.
    next_run: u64,
    rows_read: u64,
}

/// What a first pass over the file found. `lacks_job_ids` and the fields after it describe only the
/// rows that have no job id.
#[derive(Default)]
struct FileSummary {
    rows: u64,
    /// The run of each row, in the file's order.
    runs: RunList,
    last_run: Option<u64>,
    lacks_job_ids: bool,
    /// Some run went on to the limit.
    has_running: bool,
    /// Some run stopped because it died out or became still.
    has_still: bool,
    /// Some run stopped on a longer cycle.
    has_periodic: bool,
    /// The rows with the most cells, which are the likeliest to show the grid's edges.
    test_rows: Vec<StoredRow>,
}

impl<'a> StoredFile<'a> {
    fn open(path: &Path, options: &'a SweepOptions, runner: &'a SweepRunner) -> Result<Self> {
        let required = SweepRow::RELEASE_2_COLUMNS;
        let reader = LogReader::open_table(path, &SweepRow::COLUMNS, required, "this sweep's")?;
        Ok(Self { reader, options, runner, next_run: 0, rows_read: 0 })
    }

    /// Reads a row, and checks all that needs no simulation. Half a row at the end is skipped.
    fn next_row(&mut self) -> Result<Option<StoredRow>> {
        let Some(row) = self.reader.next_row()? else { return Ok(None) };
        let (plan, line) = (&self.runner.plan, row.line);
        let mut stored = StoredRow { run: self.next_run.min(plan.runs - 1), row };
        let mut blank = plan.blank_row(stored.run);
        if stored.is_torn(&blank, plan, self.options) {
            return Ok(None);
        }
        if !stored.is_of(&blank) || self.next_run == plan.runs {
            let seed = stored.count("seed").and_then(|seed| seed.try_into().ok());
            let mut candidates =
                plan.runs_with_seed(seed, stored.run).map(|run| (run, plan.blank_row(run)));
            // If none fits, the check below says how the row differs from the likeliest run.
            if let Some(found) = candidates.find(|(_, blank)| stored.is_of(blank)) {
                (stored.run, blank) = found;
            }
        }
        let checked = stored.check(&blank, plan.area_of(stored.run).is_some(), self.options);
        checked.map_err(|why| self.reader.refusal_at(line, &why))?;
        self.next_run = stored.run + 1;
        self.rows_read += 1;
        Ok(Some(stored))
    }

    fn summary(&mut self) -> Result<FileSummary> {
        let mut summary = FileSummary::default();
        while let Some(stored) = self.next_row()? {
            summary.rows += 1;
            summary.runs.push(stored.run..stored.run + 1);
            summary.last_run = Some(stored.run);
            if stored.has_job_id() {
                continue;
            }
            summary.lacks_job_ids = true;
            match &*stored.outcome() {
                RUNNING => summary.has_running = true,
                "extinct" | "still" => summary.has_still = true,
                "periodic" | "spaceship" => summary.has_periodic = true,
                _ => {}
            }
            summary.test_rows.push(stored);
            summary.test_rows.sort_by_key(|test_row| Reverse(test_row.count("population")));
            summary.test_rows.truncate(MAX_TEST_ROWS);
        }
        if let Some(run) = summary.runs.repeated() {
            let rows = (1..).zip(summary.runs.iter()).filter(|&(_, own)| own == run);
            let rows: Vec<String> = rows.take(2).map(|(row, _): (u64, _)| grouped(row)).collect();
            return Err(self
                .reader
                .refusal(&format!("rows {} are of the same run", rows.join(" and "))));
        }
        Ok(summary)
    }

    /// Whether a few rows prove that the rows without a job id are this sweep's.
    fn is_identified_by(&self, summary: &FileSummary) -> Result<bool> {
        // A row that ran to the limit cannot be trusted if the file's sweep had a weaker stop
        // condition than this one, since this one might have stopped sooner.
        let watched_as_much = match self.options.until {
            None => true,
            Some(Until::Still) => !summary.has_running || summary.has_still,
            Some(Until::Periodic) => !summary.has_running || summary.has_periodic,
            Some(Until::Settled) => false,
        };
        // There are too many other patterns, population limits and rule files to rule them out.
        let has_rule_file =
            self.runner.plan.blocks().iter().any(|block| block.setup.rule.as_table().is_some());
        let is_open_ended = self.options.pattern.is_some()
            || self.options.max_population.is_some()
            || self.options.b0.is_some()
            || has_rule_file;
        let has_changed =
            self.runner.plan.blocks().iter().any(|block| self.stops_otherwise(block.setup.rule));
        Ok(watched_as_much
            && !has_changed
            && !is_open_ended
            && self.rules_out_other_topologies(&summary.test_rows)?)
    }

    /// Whether every other topology gives other cells than the file has, in one of the `test_rows`.
    fn rules_out_other_topologies(&self, test_rows: &[StoredRow]) -> Result<bool> {
        let plan = &self.runner.plan;
        if plan.area_of(0).is_none() {
            // Only the infinite plane leaves the density empty, and each row was checked for that.
            return Ok(true);
        }
        let own = plan.block_of(0).setup.universe.topology();
        let mut suspects: Vec<Topology> =
            FINITE_TOPOLOGIES.into_iter().filter(|&topology| topology != own).collect();
        for test_row in test_rows {
            let started = Instant::now();
            let generation = self.repeat(&[test_row])?[0].generation;
            // Under another topology the run may find no cycle to skip, and take far longer.
            let patience = Duration::from_secs(5) + 20 * started.elapsed();
            suspects.retain(|&topology| {
                let start = plan.start_of(test_row.run).topology(topology);
                if start.resolve().is_err() {
                    return false;
                }
                match self.runner.run_to(test_row.run, &start, generation, Some(patience)) {
                    Ok(Some(row)) => test_row.has_cells_of(&row),
                    // The rule cannot run on such a grid.
                    Err(Error::Input(_)) => false,
                    Ok(None) | Err(_) => true,
                }
            });
            if suspects.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the exact rows of a batch. Those in doubt, and those that `must_repeat`, are run again.
    fn restore(
        &self,
        batch: &[StoredRow],
        must_repeat: impl Fn(&StoredRow) -> bool,
    ) -> Result<Vec<SweepRow>> {
        let plan = &self.runner.plan;
        let (mut rows, mut doubtful) = (BTreeMap::new(), Vec::new());
        for stored in batch {
            let (blank, area) = (plan.blank_row(stored.run), plan.area_of(stored.run));
            match stored.restore(blank, area, self.options).filter(|_| !must_repeat(stored)) {
                Some(row) => drop(rows.insert(stored.run, row)),
                None => doubtful.push(stored),
            }
        }
        doubtful.sort_by_key(|stored| stored.run);
        rows.extend(doubtful.iter().map(|stored| stored.run).zip(self.repeat(&doubtful)?));
        let in_order = batch.iter().map(|stored| rows.remove(&stored.run)).collect::<Option<_>>();
        in_order.ok_or_else(|| self.reader.refusal("it changed while it was being read"))
    }

    /// Does the runs of some rows again, and refuses the file as soon as one ends otherwise. The rows
    /// must be in the order of their runs.
    fn repeat(&self, stored_rows: &[&StoredRow]) -> Result<Vec<SweepRow>> {
        let (mut rows, mut compared) = (Vec::new(), Ok(()));
        self.runner.run(stored_rows.iter().map(|stored| stored.run).collect(), |batch| {
            let mut pairs = stored_rows[rows.len()..].iter().zip(&batch);
            compared = pairs.try_for_each(|(stored, row)| self.compare(stored, row));
            rows.extend(batch);
            compared.is_ok()
        })?;
        compared.map(|()| rows)
    }

    fn compare(&self, stored: &StoredRow, repeated: &SweepRow) -> Result<()> {
        if stored.agrees_with(repeated) || self.stopped_under_release_2(stored)? {
            return Ok(());
        }
        let why = "ends otherwise when it is run again, so it was edited, or had another topology, start or stop condition";
        Err(self.reader.refusal_at(stored.row.line, why))
    }

    /// Whether release 2 could stop at another generation under this rule, since it counted the marks
    /// of a History or Super rule as cells.
    fn stops_otherwise(&self, rule: Rule) -> bool {
        rule.has_history_states()
            && (self.options.until.is_some() || self.options.max_population.is_some())
    }

    /// Release 2 also had a weaker test for "settled". A row that may have stopped otherwise for either
    /// reason is this sweep's if its cells are right for its generation, and today's result replaces it.
    fn stopped_under_release_2(&self, stored: &StoredRow) -> Result<bool> {
        let rule = self.runner.plan.block_of(stored.run).setup.rule;
        if stored.has_job_id() || stored.outcome() != "settled" && !self.stops_otherwise(rule) {
            return Ok(false);
        }
        let Some(Ok(generation)) = stored.count("generation").map(u64::try_from) else {
            return Ok(false);
        };
        let start = self.runner.plan.start_of(stored.run);
        let row = self.runner.run_to(stored.run, &start, generation, None)?;
        Ok(row.is_some_and(|row| stored.has_cells_of(&row)))
    }
}
