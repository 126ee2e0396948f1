//! Keeps unsaved edits on disk, so that they can be recovered after a crash.
//!
//! Each window writes its own checkpoint files and keeps them locked. A file that is not locked was
//! therefore left by a window that has ended.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::document::{Document, Version};
use super::history::MAX_ANCHOR_CELLS;
use crate::engine::Options;
use crate::error::{Error, Result, printable};
use crate::format::checkpoint::Checkpoint;
use crate::life::Rect;
use crate::platform::clock::Instant;
use crate::platform::lock::FileLock;
use crate::platform::task::BackgroundTask;

/// The shortest time between two writes.
const WRITE_INTERVAL: Duration = Duration::from_secs(1);

/// A recovery file, locked until this is dropped.
struct LockedFile {
    path: PathBuf,
    _lock: Option<FileLock>,
}

impl LockedFile {
    fn take(path: PathBuf) -> std::io::Result<Self> {
        Ok(Self { _lock: FileLock::acquire(&path)?, path })
    }

    fn remove(self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// A recovery file that another window left behind.
pub(crate) struct Orphan {
    file: LockedFile,
    /// The name of that window's pattern.
    pub name: String,
    pub generation: u64,
}

impl Orphan {
    pub(super) fn path(&self) -> &Path {
        &self.file.path
    }

    /// Finds and locks the newest orphan in `folder`.
    fn find(folder: &Path) -> Option<Self> {
        let entries = std::fs::read_dir(folder.canonicalize().ok()?).ok()?;
        let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        files.retain(|path| path.extension() == Some("lwc".as_ref()) && path.is_file());
        files.sort();
        files.into_iter().rev().find_map(|path| {
            let file = LockedFile::take(path).ok()?;
            let header = Checkpoint::open(&file.path).ok()?.header;
            let name = printable(header.progress["name"].as_str()?);
            Some(Self { file, name, generation: header.generation })
        })
    }
}

#[derive(Default)]
struct RecoveryCopy {
    file: Option<LockedFile>,
    /// The version that the file holds, or that is being written to it.
    version: Option<Version>,
}

impl RecoveryCopy {
    fn remove(&mut self) {
        if let Some(file) = std::mem::take(self).file {
            file.remove();
        }
    }
}

/// A window's recovery files. The default has no folder, and writes nothing.
#[derive(Default)]
pub(crate) struct Recovery {
    folder: Option<PathBuf>,
    pub orphan: Option<Orphan>,
    /// One for each of [`Document::unsaved_versions`].
    copies: [RecoveryCopy; 2],
    writing: Option<BackgroundTask<()>>,
    not_before: Option<Instant>,
    has_failed: bool,
}

impl Recovery {
    pub fn within(own_folder: &Path) -> Self {
        let folder = own_folder.join("recovery");
        Self { orphan: Orphan::find(&folder), folder: Some(folder), ..Self::default() }
    }

    pub(super) fn discard_orphan(&mut self) {
        let Some(Orphan { file, .. }) = self.orphan.take() else { return };
        file.remove();
        self.orphan = self.folder.as_deref().and_then(Orphan::find);
    }

    /// Takes over the orphan's file, so that the recovered edits are on disk at all times.
    pub(super) fn adopt_orphan(&mut self) {
        self.forget();
        self.copies[1].file = self.orphan.take().map(|orphan| orphan.file);
        self.orphan = self.folder.as_deref().and_then(Orphan::find);
    }

    /// Updates the files in the background. After an error, it stops until the edits are saved or
    /// discarded.
    pub fn update(&mut self, document: &Document, name: String) -> Result<()> {
        self.try_update(document, name, MAX_ANCHOR_CELLS)
            .inspect_err(|_| (self.has_failed, self.writing) = (true, None))
    }

    /// Starts at most one write. Fails if the pattern occupies more than `max_cells`.
    fn try_update(&mut self, document: &Document, name: String, max_cells: u64) -> Result<()> {
        if !document.has_unsaved_edits() {
            self.forget();
            return Ok(());
        }
        if let Some(written) = self.writing.as_mut().and_then(BackgroundTask::take) {
            (self.writing, self.not_before) = (None, Some(Instant::now() + WRITE_INTERVAL));
            written?;
        }
        let is_busy =
            self.has_failed || self.writing.is_some() || self.not_before > Some(Instant::now());
        let Some(folder) = self.folder.as_ref().filter(|_| !is_busy) else { return Ok(()) };
        let mut pairs = self.copies.iter_mut().zip(document.unsaved_versions());
        let Some((copy, wanted)) = pairs.find(|(copy, wanted)| copy.version != *wanted) else {
            return Ok(());
        };
        let Some(wanted) = wanted else {
            copy.remove();
            return Ok(());
        };
        if document.player.run.simulation.slabs(Rect::EVERYWHERE, max_cells).len() > 1 {
            return Err(Error::too_large("the pattern is too large to copy at every edit"));
        }
        let file = match copy.file.take() {
            Some(file) => file,
            None => new_file(folder).map_err(Error::writing(folder))?,
        };
        let replay = document.replay_of(copy.version.insert(wanted));
        let (path, about) =
            (copy.file.insert(file).path.clone(), serde_json::json!({ "name": name }));
        let options = Options { max_memory: document.options.max_memory, ..Options::default() };
        self.writing = Some(BackgroundTask::start(move |canceller| {
            replay.make(&options, || !canceller.is_cancelled())?.save_checkpoint(&path, None, about)
        })?);
        Ok(())
    }

    /// Writes the files and waits, for a window that ends without asking about its edits. This is
    /// their last chance, so it copies a pattern of any size, and retries after an earlier failure.
    pub fn flush(&mut self, document: &Document, name: String) -> Result<()> {
        if self.finish_writing().is_err() || self.has_failed {
            self.has_failed = false;
            self.copies.iter_mut().for_each(|copy| copy.version = None);
        }
        for _ in 0..self.copies.len() {
            self.not_before = None;
            self.try_update(document, name.clone(), u64::MAX)?;
            self.finish_writing()?;
        }
        Ok(())
    }

    fn finish_writing(&mut self) -> Result<()> {
        self.writing.take().map_or(Ok(()), |mut writing| writing.wait())
    }

    /// Deletes the files, because the edits have been saved or discarded.
    pub fn forget(&mut self) {
        if let Some(writing) = &self.writing {
            writing.cancel();
        }
        // Wait for the writer first, or it could recreate a deleted file.
        let _ = self.finish_writing();
        self.has_failed = false;
        self.copies.iter_mut().for_each(RecoveryCopy::remove);
    }
}

fn new_file(folder: &Path) -> std::io::Result<LockedFile> {
    std::fs::create_dir_all(folder)?;
    let seconds = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let name = format!("{seconds}-{:08x}.lwc", fastrand::u32(..));
    LockedFile::take(folder.canonicalize()?.join(name))
}
