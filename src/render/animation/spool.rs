//! The file in which an animation's frames wait until the run ends.
//!
//! Each frame is a header of little-endian 64-bit numbers, followed by its compressed cells. A job
//! with a checkpoint keeps this file, so that the resumed job still has its earlier frames.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};

use super::frame_cells::{FrameCells, FrameLayout, Packing};
use crate::life::{Blocks, Rect};
use crate::platform::files::sync_to_disk;
use crate::platform::log::LogMark;

const HEADER_WORDS: usize = 13;
const HEADER_BYTES: usize = 8 * HEADER_WORDS;

#[derive(Debug)]
pub(super) struct Spool {
    /// `None` in a browser, where the frames' records are kept in `in_memory`.
    file: Option<File>,
    in_memory: Vec<u8>,
    /// The frames in the file. If this is truncated, the next frame overwrites the frames that were
    /// removed.
    pub frames: Vec<SpooledFrame>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SpooledFrame {
    pub generation: u64,
    pub population: u64,
    /// The smallest region that holds what is to be shown of this frame and all those before it.
    /// The frame's cells may reach further.
    pub region: Rect,
    pub layout: FrameLayout,
    packed_bytes: u64,
    /// Covers the file up to this frame's end.
    pub mark: LogMark,
}

impl Spool {
    /// `file` must be open for reading and writing. New frames overwrite whatever it holds.
    pub fn new(file: Option<File>) -> Self {
        Self { file, in_memory: Vec::new(), frames: Vec::new() }
    }

    /// Takes back the frames that `mark` covers, and returns whether the file begins with them.
    /// If it does not, the spool stays empty.
    pub fn restore(&mut self, mark: LogMark) -> io::Result<bool> {
        let Some(mut file) = self.file.as_ref() else { return Ok(false) };
        if file.metadata()?.len() < mark.bytes {
            return Ok(false);
        }
        file.rewind()?;
        let mut input = BufReader::new(file.take(mark.bytes));
        let (mut frames, mut found) = (Vec::new(), LogMark::default());
        while found.bytes + HEADER_BYTES as u64 <= mark.bytes {
            let mut header = [0; HEADER_BYTES];
            input.read_exact(&mut header)?;
            let (mut frame, mut packed) = (SpooledFrame::from_header(&header), Vec::new());
            (&mut input).take(frame.packed_bytes).read_to_end(&mut packed)?;
            found.add(&header);
            found.add(&packed);
            frame.mark = found;
            frames.push(frame);
        }
        if found == mark {
            self.frames = frames;
        }
        Ok(found == mark)
    }

    fn end(&self) -> LogMark {
        self.frames.last().map_or_else(LogMark::default, |last| last.mark)
    }

    pub fn add(&mut self, generation: u64, region: Rect, cells: &FrameCells) -> io::Result<()> {
        let (layout, packed) = cells.pack()?;
        let mut frame = SpooledFrame {
            generation,
            population: cells.population(),
            region,
            layout,
            packed_bytes: packed.len() as u64,
            mark: self.end(),
        };
        let record = [frame.header(), packed].concat();
        if let Some(file) = &mut self.file {
            file.seek(SeekFrom::Start(frame.mark.bytes))?;
            file.write_all(&record)?;
        } else {
            self.in_memory.truncate(frame.mark.bytes as usize);
            self.in_memory.extend(&record);
        }
        frame.mark.add(&record);
        self.frames.push(frame);
        Ok(())
    }

    /// Reads the compressed cells of one of its frames.
    pub fn read(&self, frame: &SpooledFrame) -> io::Result<Vec<u8>> {
        let start = frame.mark.bytes - frame.packed_bytes;
        let Some(mut file) = self.file.as_ref() else {
            return Ok(self.in_memory[start as usize..frame.mark.bytes as usize].to_vec());
        };
        let mut packed = vec![0; frame.packed_bytes as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut packed)?;
        Ok(packed)
    }

    /// Cuts the file off after the last frame, and flushes it to the disk.
    pub fn sync(&self) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        file.set_len(self.end().bytes)?;
        sync_to_disk(file)
    }
}

impl SpooledFrame {
    fn header(&self) -> Vec<u8> {
        let FrameLayout { blocks, packing } = self.layout;
        let mut words = vec![self.generation, self.population, self.packed_bytes];
        words.extend([blocks.level.into(), packing as u64]);
        for Rect { x, y, width, height } in [blocks.rect, self.region] {
            words.extend([x.cast_unsigned(), y.cast_unsigned(), width, height]);
        }
        words.into_iter().flat_map(u64::to_le_bytes).collect()
    }

    /// Leaves the mark for the caller to fill in.
    fn from_header(header: &[u8; HEADER_BYTES]) -> Self {
        let word = |index: usize| u64::from_le_bytes(header.as_chunks().0[index]);
        let rect = |first: usize| Rect {
            x: word(first).cast_signed(),
            y: word(first + 1).cast_signed(),
            width: word(first + 2),
            height: word(first + 3),
        };
        Self {
            generation: word(0),
            population: word(1),
            packed_bytes: word(2),
            layout: FrameLayout {
                blocks: Blocks { level: word(3) as u32, rect: rect(5) },
                packing: match word(4) {
                    1 => Packing::Bits,
                    2 => Packing::Coloured,
                    _ => Packing::Words,
                },
            },
            region: rect(9),
            mark: LogMark::default(),
        }
    }
}
