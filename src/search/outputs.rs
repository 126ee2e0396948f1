//! The files that a search writes.

use std::path::{Path, PathBuf};

use super::checkpoint::{Checkpoint, check_is_no_checkpoint};
use super::haul::BatchResult;
use super::haul_file::HaulFile;
use super::lines::SoupLines;
use super::matches::write_matches;
use super::options::SearchOptions;
use super::spec::SearchConfig;
use super::table::SearchRow;
use crate::error::Result;
use crate::export::has_contents;
use crate::format::write_pattern_file;
use crate::platform::destination::is_stream;
use crate::platform::lock::FileLock;
use crate::run::lock_all;

/// Checks that the files can be written, and keeps other processes from writing them.
pub(super) fn lock_outputs(options: &SearchOptions) -> Result<Vec<FileLock>> {
    let outputs = [&options.haul, &options.each, &options.csv, &options.matches];
    let mut outputs = outputs.into_iter().flatten().map(PathBuf::as_path);
    let locks = lock_all(outputs.clone(), options.checkpoint.as_deref())?;
    outputs.try_for_each(check_is_no_checkpoint)?;
    Ok(locks)
}

pub(super) struct Outputs {
    lines: Option<SoupLines>,
    table: Option<SoupLines>,
    checkpoint: Option<PathBuf>,
    haul: Option<PathBuf>,
    matches: Option<PathBuf>,
    /// How many soups the checkpoint covered when the files were opened.
    soups_at_start: u64,
    _locks: Vec<FileLock>,
}

impl Outputs {
    /// Starts the files that grow as the search goes, or resumes them where `checkpoint` says.
    pub fn open(
        options: &SearchOptions,
        checkpoint: &Checkpoint,
        locks: Vec<FileLock>,
    ) -> Result<Self> {
        let lines = options.each.as_deref().map(|path| SoupLines::open(path, checkpoint.each));
        let table =
            options.csv.as_deref().map(|path| SoupLines::open_table(path, checkpoint.table));
        Ok(Self {
            lines: lines.transpose()?,
            table: table.transpose()?,
            checkpoint: options.checkpoint.clone(),
            haul: options.haul.clone(),
            matches: options.matches.clone(),
            soups_at_start: checkpoint.haul.soups,
            _locks: locks,
        })
    }

    /// Writes the next batch's lines and rows.
    pub fn append(&mut self, result: &BatchResult) -> Result<()> {
        let mark = self.lines.as_ref().map(|lines| lines.mark);
        if let Some(lines) = &mut self.lines {
            lines.write(&result.lines)?;
        }
        let Some(table) = &mut self.table else { return Ok(()) };
        let written = table.write(&result.rows.iter().map(SearchRow::to_csv).collect::<String>());
        // The batch will not be counted, so the checkpoint must not cover its lines.
        if let (Err(_), Some(lines), Some(mark)) = (&written, &mut self.lines, mark) {
            lines.mark = mark;
        }
        written
    }

    pub fn has_checkpoint(&self) -> bool {
        self.checkpoint.is_some()
    }

    pub fn save_checkpoint(&mut self, checkpoint: &mut Checkpoint) -> Result<()> {
        let Some(path) = &self.checkpoint else { return Ok(()) };
        for log in self.lines.iter_mut().chain(&mut self.table) {
            log.sync()?;
        }
        // A file that an earlier run wrote, and this one does not, is whole until a soup is added.
        let is_whole = self.soups_at_start > 0 && checkpoint.haul.soups == self.soups_at_start;
        let (each, table) =
            if is_whole { (checkpoint.each, checkpoint.table) } else { (None, None) };
        checkpoint.each = self.lines.as_ref().map(|log| log.mark).or(each);
        checkpoint.table = self.table.as_ref().map(|log| log.mark).or(table);
        checkpoint.save(path)
    }

    /// Gives up each output that would replace an older file, and returns the paths of those files.
    pub fn keep_older_files(&mut self) -> Vec<PathBuf> {
        let is_older_file = |path: &Path| !is_stream(path) && has_contents(path);
        let mut kept = Vec::new();
        for output in [&mut self.haul, &mut self.matches] {
            kept.extend(output.take_if(|path| is_older_file(path)));
        }
        for output in [&mut self.lines, &mut self.table] {
            let dropped =
                output.take_if(|lines| lines.unpublished_path().is_some_and(is_older_file));
            kept.extend(dropped.as_ref().and_then(SoupLines::unpublished_path).map(Path::to_owned));
        }
        kept
    }

    /// Saves every file, even if one of them fails.
    pub fn finish(mut self, checkpoint: &mut Checkpoint, config: &SearchConfig) -> Result<()> {
        let mut saved = vec![self.save_checkpoint(checkpoint)];
        if let Some(path) = &self.haul {
            saved.push(write_pattern_file(path, |out| Ok(HaulFile::of(checkpoint).write(out)?)));
        }
        if let Some(path) = &self.matches {
            let matches = checkpoint.haul.matches.iter(|soup| config.starts.id(soup));
            saved.push(write_pattern_file(path, |out| write_matches(out, matches, config.rule)));
        }
        saved.extend(self.lines.into_iter().chain(self.table).map(SoupLines::close));
        saved.into_iter().collect()
    }
}
