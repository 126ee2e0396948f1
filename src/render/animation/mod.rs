//! Saves a run as a GIF, a video or numbered PNGs.
//!
//! [`AnimationWriter`] takes the [`FrameCells`] of each frame, and keeps them compressed in a
//! [`Spool`] file. When the run ends, it draws them and encodes them in each [`AnimationFormat`]
//! that was asked for. `Recorder` is the window's counterpart: it takes finished pixels, and
//! encodes them at once.

mod format;
mod frame_cells;
mod gif_writer;
mod lzw;
mod recorder;
mod spool;
mod video;

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(crate) use format::AnimationFormat;
use format::numbered;
pub(crate) use frame_cells::FrameCells;
use frame_cells::Packing;
use gif_writer::GifWriter;
use rayon::prelude::*;
pub(crate) use recorder::Recorder;
use spool::{Spool, SpooledFrame};
use video::Ffmpeg;

use super::label::{Label, LabelStrip, LabelWriter};
use super::palette::Rgb;
use super::picture::write_indexed_png;
use super::{ActivityBuffer, Framing, PictureOptions, TimeStep};
use crate::error::{Error, Result};
use crate::life::{DensityMap, Rect, Rule, StateColours};
use crate::platform::cores;
use crate::platform::files::{
    Written, check_writable, scratch_file_for, write_atomically, write_series_atomically,
};
use crate::platform::log::LogMark;

/// Limits memory: the frames that are drawn in parallel have about this many pixels in all.
const PIXELS_AT_ONCE: u64 = 1 << 24;

/// Collects a run's frames, and then writes them as one or more animations.
///
/// On the infinite plane the picture takes in all the space that the frames need together, so
/// nothing can be drawn before the last frame. Until then their cells wait in a spool file.
#[derive(Debug)]
pub(crate) struct AnimationWriter {
    /// There is at least one. A failure of the spool is reported under the first one's name.
    outputs: Vec<Output>,
    pub options: PictureOptions,
    /// The number in the first file's name, when the frames are saved as numbered PNGs.
    pub first_number: u64,
    spool: Spool,
    rule: Rule,
    /// Whether [`Self::end_at`] has been called.
    is_whole_run: bool,
}

#[derive(Debug)]
struct Output {
    path: PathBuf,
    format: AnimationFormat,
    fps: f64,
}

impl Output {
    fn new(path: &Path, options: &PictureOptions) -> Result<Self> {
        let format = AnimationFormat::of(path).unwrap_or(AnimationFormat::Gif);
        let fps = format.frame_rate(options.fps)?;
        match (format, numbered(path, 0)) {
            (AnimationFormat::Mp4 | AnimationFormat::WebM, _) => Ffmpeg::check(format)?,
            (AnimationFormat::Frames, Some(first)) => _ = check_writable(&first)?,
            _ => {}
        }
        Ok(Self { path: path.to_owned(), format, fps })
    }
}

impl AnimationWriter {
    /// `paths` must not be empty.
    pub fn new(paths: &[PathBuf], options: &PictureOptions) -> Result<Self> {
        let outputs = paths.iter().map(|path| Output::new(path, options)).collect::<Result<_>>()?;
        let file = cfg!(not(target_family = "wasm")).then(|| scratch_file_for(&paths[0]));
        Ok(Self {
            outputs,
            options: *options,
            first_number: 0,
            spool: Spool::new(file.transpose()?),
            rule: Rule::default(),
            is_whole_run: false,
        })
    }

    /// Spools the frames in a file that outlives the run. Call this before adding any.
    pub fn keep_spool_at(&mut self, path: &Path) -> Result<()> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
        self.spool = Spool::new(Some(file.map_err(Error::writing(path))?));
        Ok(())
    }

    /// Whether there is an animation of this name already, which a new one would replace.
    pub fn exists(path: &Path) -> bool {
        match (AnimationFormat::of(path), numbered(path, 0)) {
            (Some(AnimationFormat::Frames), Some(first)) => first.is_file(),
            _ => path.is_file(),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.outputs.iter().map(|output| output.path.as_path())
    }

    fn spool_error(&self) -> impl Fn(io::Error) -> Error {
        Error::writing(&self.outputs[0].path)
    }

    /// Takes back the frames of an earlier run, if the spool still has those that `mark` covers.
    pub fn restore(&mut self, mark: LogMark, rule: Rule) -> Result<bool> {
        self.rule = rule;
        self.spool.restore(mark).map_err(self.spool_error())
    }

    /// Forgets every frame.
    pub fn clear(&mut self) {
        self.spool.frames.clear();
    }

    /// Identifies the frames up to `generation`, for [`Self::restore`].
    pub fn mark(&self, generation: u64) -> LogMark {
        let frames = &self.spool.frames[..self.frames_up_to(generation)];
        frames.last().map_or_else(LogMark::default, |last| last.mark)
    }

    /// Flushes the spool to the disk, before a checkpoint stores its [`Self::mark`].
    pub fn sync(&self) -> Result<()> {
        self.spool.sync().map_err(self.spool_error())
    }

    pub fn generations(&self) -> impl DoubleEndedIterator<Item = u64> {
        self.spool.frames.iter().map(|frame| frame.generation)
    }

    fn frames_up_to(&self, generation: u64) -> usize {
        self.spool.frames.partition_point(|frame| frame.generation <= generation)
    }

    /// Whether any output is a series of pictures, which may be read back as cells.
    pub fn has_numbered_pictures(&self) -> bool {
        self.outputs.iter().any(|output| output.format == AnimationFormat::Frames)
    }

    /// The region that the picture would show if the next frame showed `region`.
    pub fn with_region(&self, region: Rect) -> Rect {
        self.spool.frames.last().map_or(region, |last| last.region.union(region))
    }

    /// The picture's framing if the next frame showed `region`. Fails if that frame would make the
    /// picture too large for one of the outputs.
    pub fn framing_for(&self, generation: u64, region: Rect, rule: Rule) -> Result<Framing> {
        let (framing, strip) = self.layout(self.with_region(region), rule, generation)?;
        if self.outputs.iter().any(|output| output.format.is_video()) {
            Ffmpeg::check_size(strip.map_or(framing.size(), LabelStrip::size))?;
        }
        Ok(framing)
    }

    /// The label of `last_generation` is the longest, so it sets the width of the labels' strip.
    fn layout(
        &self,
        region: Rect,
        rule: Rule,
        last_generation: u64,
    ) -> Result<(Framing, Option<LabelStrip>)> {
        let framing = Framing::new(region, rule, self.options.scale, Framing::ANIMATION)?;
        let longest = self.options.label.then(|| Label::of(&last_generation.into()));
        let strip = longest.map(|label| LabelStrip::below(framing.size(), &label)).transpose()?;
        Ok((framing.styled(&self.options), strip))
    }

    pub fn add(
        &mut self,
        generation: u64,
        region: Rect,
        cells: &FrameCells,
        rule: Rule,
    ) -> Result<()> {
        self.rule = rule;
        let region = self.with_region(region);
        self.spool.add(generation, region, cells).map_err(self.spool_error())
    }

    /// Drops the frames after `generation`, but never the first. Returns the last one's generation.
    pub fn end_at(&mut self, generation: u64) -> Option<u64> {
        self.spool.frames.truncate(self.frames_up_to(generation).max(1));
        self.is_whole_run = true;
        self.generations().next_back()
    }

    /// Writes the animation at position `index` of [`Self::paths`].
    pub fn write(&self, index: usize) -> Result<()> {
        let Output { ref path, format, fps } = self.outputs[index];
        let frames = &self.spool.frames[..];
        let last =
            frames.last().ok_or_else(|| Error::input("an animation needs at least one frame"))?;
        let last_generation = self.generations().max().unwrap_or(0);
        let (framing, strip) = self.layout(last.region, self.rule, last_generation)?;
        let most_cells = frames.iter().map(|frame| frame.population).max().unwrap_or(0);
        let mut palette = framing.palette(most_cells);
        let labels = strip.map(|strip| framing.label_writer(strip, &mut palette)).transpose()?;
        let canvas = &Canvas { framing, labels, colours: framing.state_colours(), most_cells };
        let write_pictures = |pattern: &Path| self.write_pictures(pattern, canvas, &palette);
        match format {
            AnimationFormat::Gif => {
                write_atomically(path, |out| self.write_gif(fps, canvas, &palette, out))
            }
            AnimationFormat::Mp4 | AnimationFormat::WebM => write_atomically(path, |out| {
                let colours = palette.as_chunks().0;
                let mut ffmpeg = Ffmpeg::start(format, canvas.size(), fps, colours[0])?;
                self.feed_video(&mut ffmpeg, canvas, colours)?;
                Ok(ffmpeg.finish(out)?)
            }),
            // A failure must not leave a mixture of an older run's pictures and this one's.
            AnimationFormat::Frames if Self::exists(path) => {
                let name = path.file_name().unwrap_or_default();
                write_series_atomically(path, |folder| write_pictures(&folder.join(name)))
            }
            AnimationFormat::Frames => write_pictures(path).map_err(|failure| failure.at(path)),
        }
    }

    /// If `path` names numbered pictures, the file that follows the last of them, if it exists. An
    /// earlier, longer run must have left it.
    pub fn first_stale_picture(&self, path: &Path) -> Option<PathBuf> {
        let next = numbered(path, self.first_number + self.spool.frames.len() as u64)?;
        let is_series = AnimationFormat::of(path) == Some(AnimationFormat::Frames);
        (is_series && next.is_file()).then_some(next)
    }

    /// `pattern` is a name such as `frame-%04d.png`.
    fn write_pictures(&self, pattern: &Path, canvas: &Canvas, palette: &[u8]) -> Written {
        let save = |index: usize, pixels: Vec<u8>| {
            let name = numbered(pattern, self.first_number + index as u64).unwrap_or_default();
            write_indexed_png(&name, &canvas.framing, canvas.size(), palette, &pixels)
        };
        self.each_frame(&self.spool.frames, canvas, save, |saved| Ok(saved?))
    }

    /// The frames of a GIF. It loops, so the run's last frame is left out if it equals the first.
    fn frames_of_a_loop(&self) -> io::Result<&[SpooledFrame]> {
        let frames = &self.spool.frames[..];
        if let [first, .., last] = frames
            && self.is_whole_run
            && first.layout == last.layout
            && self.spool.read(first)? == self.spool.read(last)?
        {
            return Ok(&frames[..frames.len() - 1]);
        }
        Ok(frames)
    }

    fn write_gif(&self, fps: f64, canvas: &Canvas, palette: &[u8], out: &mut dyn Write) -> Written {
        let mut gif = GifWriter::new(out, canvas.size(), palette)?;
        // A GIF's delays are whole hundredths of a second. Rounding each frame's start time, rather
        // than its delay, keeps the average rate exact.
        let start_of = |index: usize| (100.0 * index as f64 / fps).round();
        let encode = |index: usize, pixels: Vec<u8>| {
            (lzw::compress(&pixels), (start_of(index + 1) - start_of(index)) as u16)
        };
        let write = |(codes, delay)| Ok(gif.add(codes, delay, None)?);
        self.each_frame(self.frames_of_a_loop()?, canvas, encode, write)?;
        Ok(gif.finish()?)
    }

    fn feed_video(&self, ffmpeg: &mut Ffmpeg, canvas: &Canvas, colours: &[Rgb]) -> Written {
        let colour = |_, pixels: Vec<u8>| -> Vec<Rgb> {
            pixels.iter().map(|&tone| colours[usize::from(tone)]).collect()
        };
        let write = |pixels: Vec<Rgb>| Ok(ffmpeg.add(pixels.as_flattened())?);
        self.each_frame(&self.spool.frames, canvas, colour, write)
    }

    /// Draws and `encode`s the frames in parallel, and passes the results to `write` in order.
    fn each_frame<T: Send>(
        &self,
        frames: &[SpooledFrame],
        canvas: &Canvas,
        encode: impl Fn(usize, Vec<u8>) -> T + Sync,
        mut write: impl FnMut(T) -> Written,
    ) -> Written {
        let [width, height] = canvas.size().map(u64::from);
        let at_once = (PIXELS_AT_ONCE / (width * height)).clamp(1, 256) as usize;
        let new_pool = || rayon::ThreadPoolBuilder::new().num_threads(cores::allowed()).build();
        // In a browser no pool can start, and rayon then works on the calling thread.
        let pool = cfg!(not(target_family = "wasm")).then(new_pool);
        let pool = pool.transpose().map_err(io::Error::other)?;
        let (style, blocks) = (canvas.framing.style(), canvas.framing.blocks);
        let mut activity = style.is_graded().then(|| ActivityBuffer::new(blocks, style));
        let mut last = None;
        for (group, frames) in frames.chunks(at_once).enumerate() {
            let packed: Vec<Vec<u8>> =
                frames.iter().map(|frame| self.spool.read(frame)).collect::<io::Result<_>>()?;
            // Activity, age and trails depend on the earlier frames, so these tones are computed in
            // order.
            let mut graded = Vec::new();
            for (frame, packed) in frames.iter().zip(&packed) {
                let Some(activity) = &mut activity else { break };
                let (map, before) = (canvas.map(frame, packed)?, last.replace(frame.generation));
                let generations = before.map_or(0, |before| frame.generation.abs_diff(before));
                activity.add(&map, TimeStep::new(generations, frame.generation % 2 == 1));
                graded.push(Some(activity.tones(&map)));
            }
            graded.resize(frames.len(), None);
            let each = frames.par_iter().zip(packed).zip(graded).enumerate();
            let encoded = each.map(|(index, ((frame, packed), graded))| {
                let tones = match graded {
                    Some(tones) => tones,
                    None if frame.layout.packing == Packing::Bits && blocks.level == 0 => {
                        frame.layout.states(&packed, blocks.rect)?
                    }
                    None => {
                        canvas.framing.plain_tones(&canvas.map(frame, &packed)?, canvas.most_cells)
                    }
                };
                Ok(encode(group * at_once + index, canvas.draw(frame, tones)))
            });
            let encoded: io::Result<Vec<T>> = match &pool {
                Some(pool) => pool.install(|| encoded.collect()),
                None => encoded.collect(),
            };
            encoded?.into_iter().try_for_each(&mut write)?;
        }
        Ok(())
    }
}

/// What all the frames share.
struct Canvas {
    framing: Framing,
    labels: Option<LabelWriter>,
    colours: Option<StateColours>,
    /// The largest population of any frame, which sets the brightness of them all.
    most_cells: u64,
}

impl Canvas {
    fn size(&self) -> [u32; 2] {
        self.labels.as_ref().map_or(self.framing.size(), |labels| labels.strip.size())
    }

    /// Decompresses a frame into a density map that covers the whole picture.
    fn map(&self, frame: &SpooledFrame, packed: &[u8]) -> io::Result<DensityMap> {
        let mut map = frame.layout.map(packed, self.colours.as_ref())?;
        if map.blocks != self.framing.blocks {
            let blank = DensityMap::coloured(self.framing.blocks, self.colours.as_ref());
            let own = std::mem::replace(&mut map, blank);
            map.add_map(&own);
        }
        Ok(map)
    }

    /// Turns a tone for each block into a tone for each pixel, and adds the label.
    fn draw(&self, frame: &SpooledFrame, tones: Vec<u8>) -> Vec<u8> {
        let pixels = self.framing.draw(tones);
        let Some(labels) = &self.labels else { return pixels };
        labels.add(&pixels, &Label::of(&frame.generation.into()))
    }
}
