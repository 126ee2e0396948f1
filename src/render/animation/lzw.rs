//! LZW compression for GIF frames.
//!
//! Pictures of cells have few colours, so the dictionary can be a flat table indexed by colour and
//! code. That is several times faster than a general encoder's search.

const MAX_CODES: usize = 1 << 12;

/// Returns a frame's image data: the minimum code size, followed by the codes.
pub(super) fn compress(pixels: &[u8]) -> Vec<u8> {
    let highest = pixels.iter().fold(3, |highest, &pixel| pixel.max(highest));
    let colour_bits = highest.ilog2() + 1;
    let (clear, end) = (1 << colour_bits, (1 << colour_bits) + 1);
    let bytes = vec![colour_bits as u8];
    let mut out = Codes { bytes, waiting: 0, waiting_bits: 0, width: colour_bits + 1 };
    // `longer` gives the code of a string followed by a colour, or 0 if there is none yet. `filled`
    // lists the entries in use, so that clearing the table is cheap.
    let (mut longer, mut filled) =
        (vec![0u16; MAX_CODES << colour_bits], Vec::with_capacity(MAX_CODES));

    out.push(clear);
    let mut code = pixels.first().map_or(0, |&first| usize::from(first));
    for &pixel in pixels.iter().skip(1) {
        let place = usize::from(pixel) * MAX_CODES + code;
        if longer[place] != 0 {
            code = longer[place].into();
            continue;
        }
        out.push(code);
        let new = end + 1 + filled.len();
        if new < MAX_CODES {
            longer[place] = new as u16;
            filled.push(place);
            out.width += u32::from(new == 1 << out.width);
        } else {
            out.push(clear);
            filled.drain(..).for_each(|place| longer[place] = 0);
            out.width = colour_bits + 1;
        }
        code = pixel.into();
    }
    out.push(code);
    // The decoder adds a dictionary entry for that last code, which may widen the end code.
    out.width += u32::from(end + 1 + filled.len() == 1 << out.width && out.width < 12);
    out.push(end);
    out.bytes.extend(&out.waiting.to_le_bytes()[..out.waiting_bits.div_ceil(8) as usize]);
    out.bytes
}

/// Packs codes of a varying width into bytes, low bits first.
struct Codes {
    bytes: Vec<u8>,
    waiting: u64,
    waiting_bits: u32,
    width: u32,
}

impl Codes {
    fn push(&mut self, code: usize) {
        self.waiting |= (code as u64) << self.waiting_bits;
        self.waiting_bits += self.width;
        if self.waiting_bits >= 32 {
            self.bytes.extend((self.waiting as u32).to_le_bytes());
            (self.waiting, self.waiting_bits) = (self.waiting >> 32, self.waiting_bits - 32);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_reader_gets_the_pixels_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for (colours, length) in [2, 5, 256]
            .into_iter()
            .flat_map(|colours| (1..300).chain([65_000]).map(move |length| (colours, length)))
        {
            let pixels: Vec<u8> = (0..length).map(|_| random.u16(..colours) as u8).collect();
            let buffer = super::compress(&pixels).into();
            let mut file = gif::Encoder::new(Vec::new(), length, 1, &[0; 768]).unwrap();
            file.write_lzw_pre_encoded_frame(&gif::Frame {
                width: length,
                height: 1,
                buffer,
                ..Default::default()
            })
            .unwrap();
            let file = file.into_inner().unwrap();
            let frames: Vec<_> =
                gif::Decoder::new(&file[..]).unwrap().into_iter().map(Result::unwrap).collect();
            assert!(*frames[0].buffer == pixels, "{length} pixels of {colours} colours");
        }
    }
}
