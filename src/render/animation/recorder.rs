//! Records the window's frames in real time, as a GIF, a video or numbered PNGs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::format::{AnimationFormat, numbered};
use super::gif_writer::GifWriter;
use super::video::Ffmpeg;
use super::{AnimationWriter, lzw};
use crate::error::{Error, Result};
use crate::platform::clock::Instant;
use crate::platform::files::{Written, check_writable, write_atomically, write_series_atomically};
use crate::platform::task::BackgroundTask;
use crate::render::palette::Rgb;
use crate::render::picture::write_png;
use crate::render::quantiser::Quantiser;

const FPS: u32 = 25;
/// A pause in which nothing changes is cut to this many frames.
const MAX_HOLD_FRAMES: u32 = FPS;
/// While this many screenshots wait for the writer, no more are taken.
const MAX_BACKLOG: usize = 8;

/// An image of the canvas.
struct Screenshot {
    pixels: Vec<Rgb>,
    /// The palette for a GIF.
    colours: [Rgb; 256],
    /// The number of frames for which the image is shown.
    frames: u32,
    /// A clone of [`Recorder::backlog`], which counts this screenshot until it has been written.
    _in_backlog: Arc<()>,
}

/// Sends screenshots to a background thread, which encodes them.
pub(crate) struct Recorder {
    pub path: PathBuf,
    pub size: [u32; 2],
    /// The newest screenshot and its start time. It is held back until its duration is known.
    last: Option<(Screenshot, Instant)>,
    shots: Sender<Screenshot>,
    /// Its number of owners tells how many screenshots exist.
    backlog: Arc<()>,
    writing: BackgroundTask<()>,
}

impl Recorder {
    const FRAME: Duration = Duration::from_millis(1000 / FPS as u64);

    /// Starts a recording, in the format that `path` names.
    pub fn start(path: PathBuf, size: [u32; 2]) -> Result<Self> {
        let Some(format) = AnimationFormat::of(&path) else {
            return Err(Error::input(
                "a recording's name ends in .gif, .mp4 or .webm, or is like frame-%04d.png",
            ));
        };
        if format.is_video() {
            Ffmpeg::check(format)?;
            Ffmpeg::check_size(size)?;
        }
        check_writable(&path)?;
        let ((shots, received), own) = (channel(), path.clone());
        let writing = BackgroundTask::start(move |_| match format {
            AnimationFormat::Gif => write_atomically(&own, |out| write_gif(&received, size, out)),
            AnimationFormat::Mp4 | AnimationFormat::WebM => {
                write_atomically(&own, |out| write_video(&received, format, size, out))
            }
            AnimationFormat::Frames => write_frames(&received, size, &own),
        })?;
        Ok(Self { path, size, last: None, shots, backlog: Arc::default(), writing })
    }

    /// The time until the next frame is due.
    pub fn due_in(&self) -> Duration {
        if Arc::strong_count(&self.backlog) > MAX_BACKLOG {
            return Self::FRAME;
        }
        let Some((_, began)) = &self.last else { return Duration::ZERO };
        Self::FRAME.saturating_sub(began.elapsed())
    }

    /// Adds a screenshot. Returns `false` if the writer has failed; [`Self::finish`] then gives the
    /// error.
    pub fn add(&mut self, pixels: Vec<Rgb>, colours: [Rgb; 256]) -> bool {
        if self.last.as_ref().is_some_and(|(last, _)| last.pixels == pixels) {
            return true;
        }
        let began = self.send_last();
        let shot = Screenshot { pixels, colours, frames: 1, _in_backlog: self.backlog.clone() };
        self.last = began.map(|began| (shot, began));
        began.is_some()
    }

    /// Sends the held screenshot to the writer. Returns the next one's start time, or `None` if the
    /// writer has failed.
    fn send_last(&mut self) -> Option<Instant> {
        let Some((shot, began)) = self.last.take() else { return Some(Instant::now()) };
        let frames = began.elapsed().div_duration_f32(Self::FRAME) as u32;
        self.shots.send(Screenshot { frames: frames.clamp(1, MAX_HOLD_FRAMES), ..shot }).ok()?;
        Some(began + Self::FRAME * frames)
    }

    /// Waits until the file is complete.
    pub fn finish(mut self) -> Result<()> {
        self.send_last();
        drop(self.shots);
        self.writing.wait()
    }
}

/// Writes numbered PNGs. An older recording of the same name stays until the new one is complete,
/// and is then replaced whole, even if it was longer.
fn write_frames(shots: &Receiver<Screenshot>, size: [u32; 2], pattern: &Path) -> Result<()> {
    if !AnimationWriter::exists(pattern) {
        return write_pictures(shots, size, pattern).map(drop);
    }
    let mut count = 0;
    write_series_atomically(pattern, |folder| {
        count = write_pictures(shots, size, &folder.join(pattern.file_name().unwrap_or_default()))?;
        Ok(())
    })?;
    if count == 0 {
        return Ok(());
    }
    let frame = |number: u64| numbered(pattern, number).unwrap_or_default();
    for older in (count..).map(frame).take_while(|path| path.is_file()) {
        std::fs::remove_file(&older).map_err(Error::writing(&older))?;
    }
    Ok(())
}

/// Returns the number of pictures written.
fn write_pictures(shots: &Receiver<Screenshot>, size: [u32; 2], pattern: &Path) -> Result<u64> {
    let mut count = 0;
    for shot in shots {
        write_png(&numbered(pattern, count).unwrap_or_default(), size, &shot.pixels)?;
        count += 1;
    }
    Ok(count)
}

fn write_video(
    shots: &Receiver<Screenshot>,
    format: AnimationFormat,
    size: [u32; 2],
    out: &mut dyn Write,
) -> Written {
    let mut shots = shots.iter().peekable();
    let background = shots.peek().map_or([0; 3], |first| first.colours[0]);
    let mut ffmpeg = Ffmpeg::start(format, size, FPS.into(), background)?;
    for shot in shots {
        (0..shot.frames).try_for_each(|_| ffmpeg.add(shot.pixels.as_flattened()))?;
    }
    Ok(ffmpeg.finish(out)?)
}

fn write_gif(shots: &Receiver<Screenshot>, size: [u32; 2], out: &mut dyn Write) -> Written {
    let mut gif = GifWriter::new(out, size, &[])?;
    let mut nearest = Quantiser::new(&[]);
    for Screenshot { pixels, colours, frames, .. } in shots {
        if nearest.colours != colours {
            nearest = Quantiser::new(&colours);
        }
        let tones: Vec<u8> = pixels.into_iter().map(|pixel| nearest.index_of(pixel)).collect();
        gif.add(lzw::compress(&tones), (100 * frames / FPS) as u16, Some(colours.concat()))?;
    }
    Ok(gif.finish()?)
}
