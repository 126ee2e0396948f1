//! A run's animations, which hold the whole job even if it was resumed from a checkpoint.
//!
//! Animations are written only when a run ends. Until then a job with a checkpoint keeps its frames
//! in a file beside it, `NAME.lwc.frames`, and the checkpoint stores a [`FramesMark`]. If that file is
//! lost, or was made for another picture, the earlier frames are computed again from the job's start.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::events::Notice;
use super::options::RunOptions;
use super::save_report::SaveReport;
use crate::error::{Error, Result};
use crate::export::Animation;
use crate::life::Rect;
use crate::platform::log::LogMark;
use crate::render::AnimationWriter;
use crate::simulation::Simulation;

/// What a checkpoint stores about the frames. Its fields keep their names and meanings.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct FramesMark {
    spool: LogMark,
    /// The options that decide which cells a frame holds. Most colours, and labels, are applied later.
    settings: String,
}

pub(super) struct Frames {
    animation: Animation,
    /// The file beside the checkpoint, if there is a checkpoint.
    pub kept_file: Option<PathBuf>,
    settings: String,
    every: u64,
    /// The next generation that is drawn.
    pub due: Option<u64>,
    /// Whether a frame could not be stored.
    is_incomplete: bool,
}

impl Frames {
    /// Opens the animations at `paths`, for a job that has been through the generations `done`.
    pub fn open(
        paths: &[PathBuf],
        options: &RunOptions,
        simulation: &mut Simulation,
        done: Range<u64>,
        mark: Option<&FramesMark>,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let (picture, every) = (&options.picture, options.every.get());
        let mut animation = Animation(AnimationWriter::new(paths, picture)?);
        animation.check_size(simulation)?;
        let kept_file = options.checkpoint.as_ref().map(|path| path.with_added_extension("frames"));
        if let Some(path) = &kept_file {
            animation.0.keep_spool_at(path)?;
        }
        let scale =
            picture.scale.map_or("auto".into(), |it| format!("{}/2^{}", it.pixels, it.level));
        let Rect { x, y, width, height } = picture.region.unwrap_or(Rect::new(0, 0, 0, 0));
        let mut settings =
            format!("every {every}, scale {scale}, region [{x}, {y}, {width}, {height}]");
        settings += &animation.other_settings(simulation)?;
        let due = Some(done.start);
        let mut frames = Self { animation, kept_file, settings, every, due, is_incomplete: false };
        if !done.is_empty() {
            frames.resume(options, simulation, &done, mark, notices)?;
        }
        let first = frames.animation.0.generations().next().or(frames.due).unwrap_or(done.end);
        frames.animation.0.first_number = (first - done.start).div_ceil(every);
        Ok(frames)
    }

    /// Gets back the frames before the checkpoint's generation, `done.end`.
    fn resume(
        &mut self,
        options: &RunOptions,
        simulation: &Simulation,
        done: &Range<u64>,
        mark: Option<&FramesMark>,
        notices: &mut Vec<Notice>,
    ) -> Result<()> {
        let writer = &mut self.animation.0;
        if let Some(mark) = mark.filter(|mark| mark.settings == self.settings)
            && writer.restore(mark.spool, simulation.rule())?
            && let Some(last) = writer.generations().next_back()
        {
            self.due = last.checked_add(self.every);
        }
        // Frames are missing if the job went on for a while without its animation.
        if self.due.is_none_or(|due| due >= done.end) {
            return Ok(());
        }

        writer.clear();
        let existing = writer.paths().find(|path| AnimationWriter::exists(path));
        let origin = simulation.start();
        if origin.generation.saturated() == done.start && (mark.is_some() || existing.is_some()) {
            self.replay(Simulation::from_resolved(origin.clone(), &options.engine)?, done.end)?;
            let note = "the frames before the checkpoint were computed again, from the job's start";
            notices.push(Notice::Note(note.into()));
        } else if let Some(path) = existing {
            return Err(start_is_gone(path));
        } else {
            let steps = (done.end - done.start).div_ceil(self.every);
            self.due = steps.checked_mul(self.every).and_then(|it| it.checked_add(done.start));
            notices.extend(writer.paths().map(starts_late));
        }
        Ok(())
    }

    /// Adds the frames before generation `end`, from a `copy` that is at the job's start.
    fn replay(&mut self, mut copy: Simulation, end: u64) -> Result<()> {
        self.due = Some(copy.generation());
        while let Some(due) = self.due.filter(|&due| due < end) {
            copy.step(due - copy.generation())?;
            self.visit(&mut copy)?;
        }
        Ok(())
    }

    /// Adds the current generation, if its frame is due.
    pub fn visit(&mut self, simulation: &mut Simulation) -> Result<()> {
        let generation = simulation.generation();
        if self.due == Some(generation) {
            let added = self.animation.add_frame(simulation);
            self.is_incomplete = matches!(added, Err(Error::Write { .. }));
            added?;
            self.due = generation.checked_add(self.every);
        }
        Ok(())
    }

    /// Call this before saving a checkpoint with [`Self::mark`].
    pub fn sync(&self) -> Result<()> {
        self.animation.0.sync()
    }

    /// What a checkpoint of this generation must store.
    pub fn mark(&self, generation: u64) -> FramesMark {
        FramesMark { spool: self.animation.0.mark(generation), settings: self.settings.clone() }
    }

    /// Writes the animations, with their frames up to generation `end`.
    pub fn finish(
        mut self,
        simulation: &mut Simulation,
        end: u64,
        save_report: &mut SaveReport,
        notices: &mut Vec<Notice>,
    ) {
        let ends_early = self.due.is_some_and(|due| due <= simulation.generation());
        let last = match self.animation.0.end_at(end) {
            Some(last) => last,
            None => match self.animation.add_frame(simulation) {
                Ok(()) => simulation.generation(),
                Err(error) => return save_report.failures.push(error),
            },
        };
        let writer = &self.animation.0;
        for (index, path) in writer.paths().enumerate() {
            if self.is_incomplete && AnimationWriter::exists(path) {
                // What a full disk has cut short does not replace an older animation.
                continue;
            }
            let saved = writer.write(index);
            if saved.is_ok() {
                notices.extend(writer.first_stale_picture(path).as_deref().map(stale_frames));
            }
            match saved {
                Ok(()) if ends_early => save_report.note_partial(path, last),
                saved => save_report.note(path, saved),
            }
        }
    }
}

/// The warning for a record that is first asked for when a job is resumed.
pub(super) fn starts_late(path: &Path) -> Notice {
    Notice::Warning(format!(
        "{} starts at the checkpoint's generation, not at the job's first",
        path.display()
    ))
}

/// The warning for numbered pictures that go on past the run's last frame, from `first` on.
fn stale_frames(first: &Path) -> Notice {
    Notice::Warning(format!(
        "{} and any frames after it are left from an earlier run: remove them before making a video, or it will mix the two runs",
        first.display()
    ))
}

/// The error for a job whose checkpoint has replaced its starting pattern.
fn start_is_gone(path: &Path) -> Error {
    Error::input(format!(
        "{} would lose its frames before the checkpoint, which cannot be computed again, and was left as it is: name another file",
        path.display()
    ))
}
