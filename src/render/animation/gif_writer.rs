//! Writes a GIF that loops.

use std::io::{self, Write};

/// The frames must already be compressed by `lzw::compress`, so that several threads can do that.
pub(super) struct GifWriter<'a> {
    encoder: gif::Encoder<&'a mut dyn Write>,
    size: [u16; 2],
}

impl<'a> GifWriter<'a> {
    /// `palette` is red, green and blue bytes. It may be empty if each frame has its own.
    pub fn new(out: &'a mut dyn Write, size: [u32; 2], palette: &[u8]) -> io::Result<Self> {
        let size = size.map(|side| side as u16);
        let mut encoder =
            gif::Encoder::new(out, size[0], size[1], palette).map_err(io::Error::other)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self { encoder, size })
    }

    /// Adds a frame that is shown for `delay` hundredths of a second.
    pub fn add(&mut self, codes: Vec<u8>, delay: u16, palette: Option<Vec<u8>>) -> io::Result<()> {
        let ([width, height], buffer) = (self.size, codes.into());
        let frame = gif::Frame { width, height, delay, palette, buffer, ..Default::default() };
        self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(io::Error::other)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map(drop).map_err(io::Error::other)
    }
}
