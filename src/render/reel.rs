//! A run as a GIF.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use super::{Framing, PictureOptions};
use crate::error::{Error, Result};
use crate::life::{Blocks, DensityMap, Rect, Rule};
use crate::platform::files::{Failure, scratch_file_for, write_atomically};

/// Hundredths of a second for each frame.
const DELAY: u16 = 8;

/// Density maps on their way into a GIF.
///
/// On the infinite plane the picture takes in all the space that the frames need together, so
/// they wait in a temporary file until [`Self::finish`].
#[derive(Debug)]
pub(crate) struct Reel {
    pub path: PathBuf,
    pub options: PictureOptions,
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
    blocks: Blocks,
    bytes: usize,
    is_like_the_first: bool,
}

impl Reel {
    pub fn new(path: &Path, options: &PictureOptions) -> Result<Self> {
        let spool = scratch_file_for(path)?;
        Ok(Self {
            path: path.to_owned(),
            options: *options,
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
        map: &DensityMap,
        rule: Rule,
    ) -> Result<()> {
        let packed = zstd::bulk::compress(bytemuck::cast_slice(&map.values), 1)
            .map_err(Error::writing(&self.path))?;
        self.spool.write_all(&packed).map_err(Error::writing(&self.path))?;
        let is_like_the_first = self
            .frames
            .first()
            .is_some_and(|first| first.blocks == map.blocks && self.first == packed);
        self.frames.push(Spooled {
            generation,
            blocks: map.blocks,
            bytes: packed.len(),
            is_like_the_first,
        });
        if self.frames.len() == 1 {
            self.first = packed;
        }
        self.population = self.population.max(map.total());
        (self.region, self.rule) = (Some(self.with_region(region)), rule);
        Ok(())
    }

    /// Drops the frames after `generation`, but never the first, and gives the last that it has reached.
    /// A last frame that is the first again goes too, since the loop shows that one next.
    pub fn end_at(&mut self, generation: u64) -> Option<u64> {
        let kept = self.frames.partition_point(|frame| frame.generation <= generation);
        self.frames.truncate(kept.max(1));
        let last = self.frames.last()?.generation;
        self.frames.pop_if(|last| last.is_like_the_first);
        Some(last)
    }

    /// Writes the file.
    pub fn finish(mut self) -> Result<()> {
        let region =
            self.region.ok_or_else(|| Error::input("an animation needs at least one frame"))?;
        let framing = Framing::new(region, self.rule, self.options.scale, Framing::ANIMATION)?;
        write_atomically(&self.path.clone(), |out| self.encode(framing, out))
    }

    fn encode(&mut self, framing: Framing, out: &mut dyn Write) -> Result<(), Failure> {
        let [width, height] = framing.size().map(|side| side as u16);
        let mut encoder = gif::Encoder::new(
            out,
            width,
            height,
            &framing.palette(self.options.theme, self.population),
        )
        .map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        self.spool.rewind()?;
        for frame in &self.frames {
            let (mut packed, mut own) = (vec![0; frame.bytes], DensityMap::new(frame.blocks));
            self.spool.read_exact(&mut packed)?;
            zstd::bulk::decompress_to_buffer(&packed, bytemuck::cast_slice_mut(&mut own.values))?;
            let mut whole = DensityMap::new(framing.blocks);
            whole.add_map(&own);
            let buffer = framing.draw(&whole).into();
            encoder
                .write_frame(&gif::Frame {
                    width,
                    height,
                    delay: DELAY,
                    buffer,
                    ..Default::default()
                })
                .map_err(io::Error::other)?;
        }
        Ok(encoder.into_inner().map(drop).map_err(io::Error::other)?)
    }
}
