//! A PNG as cells, one for each pixel, parted at half of full brightness.

use std::io::{self, BufRead, Cursor, Read};

use super::sink::RowSink;
use crate::format::reader::LivePixels;
use crate::remedy::Remedy;

const MOST_PIXELS: u64 = 1 << 28;
const MOST_BYTES: u64 = 1 << 30;

pub(super) fn read(input: &mut dyn BufRead, sink: &mut RowSink) -> io::Result<()> {
    let mut file = Vec::new();
    input.take(MOST_BYTES).read_to_end(&mut file)?;
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let (width, height) = decoder.read_header_info()?.size();
    if u64::from(width) * u64::from(height) > MOST_PIXELS {
        return Err(io::Error::other(format!(
            "it has {width}x{height} pixels, and the most is 2^28"
        )));
    }
    let mut reader = decoder.read_info()?;
    let samples = reader.output_color_type().0.samples();
    sink.begin(width.into(), height.into(), 8 * samples as u128)?;
    let mut pixels = vec![0; reader.output_buffer_size().unwrap_or_default()];
    reader.next_frame(&mut pixels)?;

    let inks = || pixels.chunks(samples).map(ink_of);
    let live = sink.options.ink.unwrap_or_else(|| {
        let count = |ink| inks().filter(|&own| own == Some(ink)).count();
        let (dark, bright) = (count(LivePixels::Dark), count(LivePixels::Bright));
        // Where the ground is transparent, whatever is drawn on it is live.
        let has_ground = 2 * (dark + bright) >= inks().len();
        let (ink, word) = if (dark <= bright) == has_ground {
            (LivePixels::Dark, "dark")
        } else {
            (LivePixels::Bright, "bright")
        };
        sink.pattern
            .warnings
            .push(format!("its {word} pixels were taken as live; {}", Remedy::SayWhichAreLive));
        ink
    });
    for row in pixels.chunks(samples * width as usize) {
        let states = row.chunks(samples).map(|pixel| u8::from(ink_of(pixel) == Some(live)));
        sink.push(&states.collect::<Vec<_>>());
    }
    Ok(())
}

/// `None` if it is transparent.
fn ink_of(pixel: &[u8]) -> Option<LivePixels> {
    let brightness = match *pixel {
        [_, 0..128] | [_, _, _, 0..128] | [] => return None,
        [red, green, blue, ..] => {
            (3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue)) / 10
        }
        [grey, ..] => grey.into(),
    };
    Some(if brightness < 128 { LivePixels::Dark } else { LivePixels::Bright })
}
