//! Reading a PNG as cells.
//!
//! A picture that lifewarp drew carries a [`CellLayout`], which says where its cells are. In any
//! other picture each pixel is a cell, and the pixels are visited twice: first to count their
//! colours and decide which are live, and then to collect the cells. A picture that is too large to
//! keep between the two visits is decoded again.

mod colours;
mod layout;

use std::io::{self, BufRead, Cursor, Read};

use colours::{Colour, ColourCounts};
pub(crate) use layout::CellLayout;
use png::Transformations;

use super::sink::RowSink;
use crate::hint::Hint;

const MAX_PIXELS: u64 = 1 << 28;
/// The most bytes of decoded pixels that are kept for the second visit.
const MAX_KEPT_BYTES: usize = 64 << 20;

pub(super) fn read(input: &mut dyn BufRead, sink: &mut RowSink) -> io::Result<()> {
    let mut file = Vec::new();
    while input.take(1 << 20).read_to_end(&mut file)? > 0 {
        sink.reserve(1 << 20)?;
    }
    let picture = open(&file, Transformations::IDENTITY)?;
    let info = picture.info();
    let (width, height) = (u64::from(info.width), u64::from(info.height));
    if width * height > MAX_PIXELS {
        return Err(io::Error::other(format!(
            "it has {width}x{height} pixels, and the most is 2^28"
        )));
    }
    // The decoder holds a few rows, or all of an interlaced picture, as channels of 8 or 16 bits.
    let pixel_bytes = 4 * u64::from(info.bit_depth as u8).div_ceil(8);
    let rows_held = if info.interlaced { height } else { height.min(2) };
    sink.reserve(pixel_bytes * width * rows_held)?;

    match CellLayout::of(info).filter(|_| sink.options.ink.is_none()) {
        Some(layout) => read_cells(picture, layout, sink),
        None => {
            sink.begin(width, height)?;
            read_pixels(&file, sink)
        }
    }
}

type Picture<'a> = png::Reader<Cursor<&'a [u8]>>;

fn open(file: &[u8], transformations: Transformations) -> io::Result<Picture<'_>> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(transformations);
    // Enough for the longest row, which is 2^24 pixels of 8 bytes.
    decoder.set_limits(png::Limits { bytes: 1 << 28 });
    Ok(decoder.read_info()?)
}

/// Calls `visit` on the bytes of each row, from the top down.
fn each_row(
    mut picture: Picture<'_>,
    mut visit: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    if picture.info().interlaced {
        let mut pixels = vec![0; picture.output_buffer_size().unwrap_or_default()];
        let frame = picture.next_frame(&mut pixels)?;
        return pixels.chunks(frame.line_size).try_for_each(visit);
    }
    while let Some(row) = picture.next_row()? {
        visit(row.data())?;
    }
    Ok(())
}

/// Takes each cell from the palette index of its middle pixel.
fn read_cells(picture: Picture<'_>, layout: CellLayout, sink: &mut RowSink) -> io::Result<()> {
    let ([columns, rows], side) = (layout.cells, layout.pixels_per_cell as usize);
    sink.begin(columns.into(), rows.into())?;
    let (mut y, mut states) = (0, Vec::new());
    each_row(picture, |indices| {
        if y % side == side / 2 && y / side < rows as usize {
            let middles = indices[side / 2..].iter().step_by(side).take(columns as usize);
            states.clear();
            states.extend(middles.map(|&index| layout.state_of(index)));
            sink.push(&states)?;
        }
        y += 1;
        Ok(())
    })
}

fn read_pixels(file: &[u8], sink: &mut RowSink) -> io::Result<()> {
    // `EXPAND` turns palette indices into colours and widens small channels to 8 bits. It keeps
    // 16-bit channels.
    let picture = open(file, Transformations::EXPAND)?;
    let (kind, depth) = picture.output_color_type();
    let channel_bytes = usize::from(depth as u8 / 8);
    let pixel_bytes = kind.samples() * channel_bytes;
    let colour_of = |pixel: &[u8]| Colour::of_pixel(pixel, channel_bytes);

    let row_bytes = picture.info().width as usize * pixel_bytes;
    let size = row_bytes.saturating_mul(picture.info().height as usize);
    let is_kept = size <= MAX_KEPT_BYTES && sink.reserve_if_plentiful(size as u64);
    let mut kept = Vec::with_capacity(if is_kept { size } else { 0 });

    let mut counts = ColourCounts::default();
    each_row(picture, |row| {
        row.chunks(pixel_bytes).for_each(|pixel| counts.add(colour_of(pixel)));
        if is_kept {
            kept.extend_from_slice(row);
        }
        Ok(())
    })?;
    let live = counts.live_colours(sink.options.ink);
    if sink.options.ink.is_none() {
        let guess = counts.describe(&live);
        sink.pattern.warnings.push(format!("{guess}; {}", Hint::SayWhichAreLive));
    }

    let mut states = Vec::new();
    let push_row = |row: &[u8]| {
        let is_live = |pixel| colour_of(pixel).is_some_and(|colour| live.contains(colour));
        states.clear();
        states.extend(row.chunks(pixel_bytes).map(is_live).map(u8::from));
        sink.push(&states)
    };
    if is_kept {
        kept.chunks(row_bytes).try_for_each(push_row)
    } else {
        each_row(open(file, Transformations::EXPAND)?, push_row)
    }
}
