//! A run as a GIF, a video or numbered pictures.

mod lzw;
mod medium;
#[cfg(feature = "window")]
mod recorder;
mod spool;
mod video;

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

pub(crate) use medium::Medium;
use medium::numbered;
use rayon::prelude::*;
#[cfg(feature = "window")]
pub(crate) use recorder::Recorder;
pub(crate) use spool::Footage;
use spool::{Packing, Parcel};
use video::Ffmpeg;

use super::label::{Label, LabelStrip};
use super::picture::write_png;
use super::{Afterimage, Framing, Passage, PictureOptions};
use crate::error::{Error, Result};
use crate::life::{Blocks, DensityMap, Rect, Rule};
use crate::platform::files::{Written, check_writable, scratch_file_for, write_atomically};

/// The frames that are drawn side by side have at most about so many pixels together.
const PIXELS_AT_ONCE: u64 = 1 << 24;

/// Density maps on their way into an animation.
///
/// On the infinite plane the picture takes in all the space that the frames need together, so
/// they wait in a temporary file until [`Self::finish`].
#[derive(Debug)]
pub(crate) struct Reel {
    pub path: PathBuf,
    pub options: PictureOptions,
    /// The number in the name of the first of numbered pictures.
    pub first_number: u64,
    medium: Medium,
    fps: f64,
    spool: File,
    frames: Vec<Spooled>,
    /// The first frame, as it lies in the spool.
    first: Vec<u8>,
    region: Option<Rect>,
    rule: Rule,
    /// The most cells in a frame.
    population: u64,
}

#[derive(Debug)]
struct Spooled {
    generation: u64,
    parcel: Parcel,
    bytes: usize,
    is_like_the_first: bool,
}

impl Reel {
    pub fn new(path: &Path, options: &PictureOptions) -> Result<Self> {
        let medium = Medium::of(path).unwrap_or(Medium::Gif);
        let (fps, spool) = (medium.pace(options.fps)?, scratch_file_for(path)?);
        match (medium, numbered(path, 0)) {
            (Medium::Mp4 | Medium::WebM, _) => Ffmpeg::check(medium)?,
            (Medium::Frames, Some(first)) => _ = check_writable(&first)?,
            _ => {}
        }
        Ok(Self {
            path: path.to_owned(),
            options: *options,
            first_number: 0,
            medium,
            fps,
            spool,
            frames: Vec::new(),
            first: Vec::new(),
            region: None,
            rule: Rule::default(),
            population: 0,
        })
    }

    fn with_region(&self, region: Rect) -> Rect {
        self.region.map_or(region, |before| before.union(region))
    }

    /// The blocks in which the next frame is to be counted, if it shows `region`.
    pub fn blocks_for(&self, region: Rect) -> Result<Blocks> {
        let framing = Framing::new(
            self.with_region(region),
            self.rule,
            self.options.scale,
            Framing::ANIMATION,
        )?;
        Ok(Blocks::covering(region, framing.blocks.level))
    }

    pub fn add(
        &mut self,
        generation: u64,
        region: Rect,
        footage: &Footage,
        rule: Rule,
    ) -> Result<()> {
        let (parcel, packed) = footage.pack().map_err(Error::writing(&self.path))?;
        self.spool.write_all(&packed).map_err(Error::writing(&self.path))?;
        let is_like_the_first =
            self.frames.first().is_some_and(|first| first.parcel == parcel && self.first == packed);
        self.frames.push(Spooled { generation, parcel, bytes: packed.len(), is_like_the_first });
        if self.frames.len() == 1 {
            self.first = packed;
        }
        self.population = self.population.max(footage.population());
        (self.region, self.rule) = (Some(self.with_region(region)), rule);
        Ok(())
    }

    /// Drops the frames after `generation`, but never the first, and gives the last that it has reached.
    /// In a GIF, a last frame that is the first again goes too, since the loop shows that one next.
    pub fn end_at(&mut self, generation: u64) -> Option<u64> {
        let kept = self.frames.partition_point(|frame| frame.generation <= generation);
        self.frames.truncate(kept.max(1));
        let last = self.frames.last()?.generation;
        self.frames.pop_if(|last| last.is_like_the_first && self.medium == Medium::Gif);
        Some(last)
    }

    /// Writes the file.
    pub fn finish(mut self) -> Result<()> {
        let region =
            self.region.ok_or_else(|| Error::input("an animation needs at least one frame"))?;
        let framing = Framing::new(region, self.rule, self.options.scale, Framing::ANIMATION)?;
        let labels = self.frames.iter().map(|frame| Label::of(&frame.generation.into()));
        let longest = labels.filter(|_| self.options.label).max_by_key(|label| label.0.len());
        let look = FrameLook {
            framing: framing.styled(&self.options),
            strip: longest.map(|label| LabelStrip::below(framing.size(), &label)).transpose()?,
        };
        let (path, palette) = (self.path.clone(), look.framing.palette(self.population));
        match self.medium {
            Medium::Gif => write_atomically(&path, |out| self.write_gif(look, &palette, out)),
            Medium::Mp4 | Medium::WebM => {
                write_atomically(&path, |out| self.write_video(look, &palette, out))
            }
            Medium::Frames => {
                let first = self.first_number;
                let save = |index: usize, pixels: Vec<u8>| {
                    let name = numbered(&path, first + index as u64).unwrap_or_default();
                    write_png(&name, look.size(), Some(palette.clone()), &pixels)
                };
                self.each_frame(look, save, |saved| Ok(saved?)).map_err(|failure| failure.at(&path))
            }
        }
    }

    fn write_gif(&mut self, look: FrameLook, palette: &[u8], out: &mut dyn Write) -> Written {
        let [width, height] = look.size().map(|side| side as u16);
        let mut encoder =
            gif::Encoder::new(out, width, height, palette).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        // A delay is whole hundredths of a second, so they differ to keep the pace.
        let fps = self.fps;
        let start_of = |index: usize| (100.0 * index as f64 / fps).round();
        let encode = |index: usize, pixels: Vec<u8>| {
            let delay = (start_of(index + 1) - start_of(index)) as u16;
            gif::Frame {
                width,
                height,
                delay,
                buffer: lzw::compress(&pixels).into(),
                ..Default::default()
            }
        };
        self.each_frame(look, encode, |frame| {
            Ok(encoder.write_lzw_pre_encoded_frame(&frame).map_err(io::Error::other)?)
        })?;
        Ok(encoder.into_inner().map(drop).map_err(io::Error::other)?)
    }

    fn write_video(&mut self, look: FrameLook, palette: &[u8], out: &mut dyn Write) -> Written {
        let mut ffmpeg = Ffmpeg::start(self.medium, look.size(), self.fps)?;
        let colours = palette.as_chunks::<3>().0;
        let colour = |_, pixels: Vec<u8>| {
            pixels.iter().map(|&tone| colours[usize::from(tone)]).collect::<Vec<_>>()
        };
        self.each_frame(look, colour, |pixels| Ok(ffmpeg.add(pixels.as_flattened())?))?;
        Ok(ffmpeg.finish(out)?)
    }

    /// Draws the frames and has them `encode`d on all the cores, and gives the results to `write` in order.
    fn each_frame<T: Send>(
        &mut self,
        look: FrameLook,
        encode: impl Fn(usize, Vec<u8>) -> T + Sync,
        mut write: impl FnMut(T) -> Written,
    ) -> Written {
        let [width, height] = look.size().map(u64::from);
        let at_once = (PIXELS_AT_ONCE / (width * height)).clamp(1, 256) as usize;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(crate::platform::cores::allowed())
            .build()
            .map_err(io::Error::other)?;
        self.spool.rewind()?;
        let (graded, mut last) = (Some(look.framing.look()).filter(|look| look.is_graded()), None);
        let mut afterimage = graded.map(|graded| Afterimage::new(look.framing.blocks, graded));
        for (group, frames) in self.frames.chunks(at_once).enumerate() {
            let mut packed: Vec<Vec<u8>> =
                frames.iter().map(|frame| vec![0; frame.bytes]).collect();
            packed.iter_mut().try_for_each(|bytes| self.spool.read_exact(bytes))?;
            // A graded frame depends on those before it.
            let mut graded = Vec::new();
            for (frame, packed) in frames.iter().zip(&packed) {
                let Some(seen) = &mut afterimage else { break };
                let (map, before) = (look.map(frame, packed)?, last.replace(frame.generation));
                let generations = before.map_or(0, |before| frame.generation.abs_diff(before));
                seen.take(&map, Passage::new(generations, frame.generation % 2 == 1));
                graded.push(Some(seen.tones(&map)));
            }
            graded.resize(frames.len(), None);
            let each = frames.par_iter().zip(packed).zip(graded).enumerate();
            let encoded = each.map(|(index, ((frame, packed), graded))| {
                let tones = match graded {
                    Some(tones) => tones,
                    None if frame.parcel.packing == Packing::Bits
                        && look.framing.blocks.level == 0 =>
                    {
                        frame.parcel.states(&packed, look.framing.blocks.rect)?
                    }
                    None => look.framing.plain_tones(&look.map(frame, &packed)?),
                };
                Ok(encode(group * at_once + index, look.draw(frame, tones)))
            });
            pool.install(|| encoded.collect::<io::Result<Vec<T>>>())?
                .into_iter()
                .try_for_each(&mut write)?;
        }
        Ok(())
    }
}

/// What all the frames share.
#[derive(Clone, Copy)]
struct FrameLook {
    framing: Framing,
    strip: Option<LabelStrip>,
}

impl FrameLook {
    fn size(self) -> [u32; 2] {
        self.strip.map_or(self.framing.size(), LabelStrip::size)
    }

    fn map(self, frame: &Spooled, packed: &[u8]) -> io::Result<DensityMap> {
        let mut map = frame.parcel.map(packed)?;
        if map.blocks != self.framing.blocks {
            let own = std::mem::replace(&mut map, DensityMap::new(self.framing.blocks));
            map.add_map(&own);
        }
        Ok(map)
    }

    /// One byte a pixel.
    fn draw(self, frame: &Spooled, tones: Vec<u8>) -> Vec<u8> {
        let pixels = self.framing.draw(tones);
        match self.strip {
            Some(strip) => {
                strip.add(&pixels, &Label::of(&frame.generation.into()), self.framing.label_ink())
            }
            None => pixels,
        }
    }
}
