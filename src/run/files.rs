//! Checks and locks a run's output files before any work is done.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::columns::Measure;
use super::{Notice, Run, RunOptions};
use crate::error::{Error, Result};
use crate::export::OutputKind;
use crate::format::rules::is_rule_file;
use crate::hint::Hint;
use crate::life::Rule;
use crate::platform::destination::{Destination, is_stream};
use crate::platform::files::{check_writable, refusal_to_write};
use crate::platform::lock::FileLock;
use crate::render::plot;
use crate::simulation::ResolvedStart;

#[derive(Default)]
pub(super) struct RunFiles {
    /// The files that will hold the last generation. Streams come last, since writing to one may
    /// block.
    pub stills: Vec<PathBuf>,
    pub animations: Vec<PathBuf>,
    pub locks: Vec<FileLock>,
}

impl RunFiles {
    /// Sorts the outputs by kind, checks them and locks them. `pattern` is the file that `origin`
    /// was read from.
    pub fn lock(
        options: &RunOptions,
        origin: &ResolvedStart,
        pattern: Option<&Path>,
    ) -> Result<Self> {
        let mut files = Self::default();
        let checkpoint = options.checkpoint.as_deref().map(checkpoint_file).transpose()?;
        for path in &options.outputs {
            match OutputKind::checked(path, origin, &options.picture)? {
                OutputKind::Animation(_) => files.animations.push(path.clone()),
                // Saving this output would replace the checkpoint by one with the cells alone.
                OutputKind::Checkpoint if Destination::of(path).ok() == checkpoint => {}
                _ => files.stills.push(path.clone()),
            }
        }
        files.stills.sort_by_key(|path| is_stream(path));
        options.plot.as_deref().map_or(Ok(()), plot::check_path)?;
        let has_a_curve =
            |&measure: &Measure| measure != Measure::Density || origin.universe.size().is_some();
        if options.stats.iter().chain(&options.plot).next().is_some()
            && !options.columns.iter().any(has_a_curve)
        {
            return Err(match options.columns.is_empty() {
                true => Error::input("there is nothing to record: name a column"),
                false => Error::refusal(
                    "there is nothing to record, since only a finite grid has a density",
                    Hint::GiveSize,
                ),
            });
        }

        let records = options.stats.iter().chain(&options.plot).chain(&files.animations);
        // The last generation may overwrite the starting pattern, but statistics, plots and
        // animations may not.
        check_distinct(pattern.into_iter().chain(records.clone().map(PathBuf::as_path)))?;
        let outputs = records.chain(&files.stills).map(PathBuf::as_path);
        files.locks = lock_all(outputs, options.checkpoint.as_deref())?;
        Ok(files)
    }
}

impl Run {
    /// Leaves one of the outputs as it is when the run ends.
    pub(crate) fn skip_output(&mut self, path: &Path) {
        self.stills.retain(|output| output != path);
    }

    /// Leaves the output `path` as it is, and saves to a new name such as `gun-last.rle` instead.
    pub(crate) fn save_output_beside(&mut self, path: &Path) {
        self.skip_output(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let format_begins = name.strip_suffix(".gz").unwrap_or(&name).rfind('.');
        let (stem, ending) = name.split_at(format_begins.unwrap_or(name.len()));
        let mut beside = path.with_file_name(format!("{stem}-last{ending}"));
        let mut number = 1;
        while beside.symlink_metadata().is_ok() {
            number += 1;
            beside.set_file_name(format!("{stem}-last-{number}{ending}"));
        }
        self.notices.push(Notice::Note(format!(
            "{} keeps the drawing, and generation {} goes in {}",
            path.display(),
            self.simulation.now(),
            beside.display()
        )));
        self.stills.push(beside);
    }
}

/// Checks that the files are distinct and writable, and locks them against other processes.
pub(crate) fn lock_all<'a>(
    outputs: impl Iterator<Item = &'a Path> + Clone,
    checkpoint: Option<&'a Path>,
) -> Result<Vec<FileLock>> {
    checkpoint.map(checkpoint_file).transpose()?;
    let (all, mut locks) = (outputs.chain(checkpoint), Vec::new());
    check_distinct(all.clone())?;
    for path in all {
        let name = path.to_string_lossy();
        if path.is_file() && is_rule_file(&name) && Rule::parse_with_grid(&name).is_ok() {
            return Err(Error::input(format!("{name} is a rule file: save to another file")));
        }
        if let Destination::File(file) = check_writable(path)? {
            locks.extend(FileLock::acquire(&file).map_err(|why| refusal_to_write(path, why))?);
        }
    }
    Ok(locks)
}

fn checkpoint_file(path: &Path) -> Result<Destination> {
    let destination = check_writable(path)?;
    if destination.is_stream() {
        return Err(Error::input(format!(
            "a checkpoint is replaced as the run goes, and read again, so it must be a regular file: {} is a stream",
            path.display()
        )));
    }
    Ok(destination)
}

/// Refuses two paths to the same file, since one would overwrite the other.
pub(crate) fn check_distinct<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<()> {
    let mut seen = HashMap::new();
    for path in paths {
        let destination = match Destination::of(path) {
            // Any number may go to the null device.
            Err(_) | Ok(Destination::Device(_)) => continue,
            Ok(destination) => destination,
        };
        if let Some(other) = seen.insert(destination, path) {
            let names = match other == path {
                true => path.display().to_string(),
                false => format!("{}, which is also {},", path.display(), other.display()),
            };
            return Err(Error::input(format!(
                "{names} is named for two outputs, or for an input and a record of the work: give each its own file"
            )));
        }
    }
    Ok(())
}
