//! A generation as a PNG, drawn from a density map.

use std::io;
use std::path::Path;
use std::str::FromStr;

use super::honeycomb::{Hexagon, Honeycomb};
use super::label::{Label, LabelStrip};
use super::palette::{FULL_LINES_FROM, Palette, Theme, faintest, tone};
use crate::error::{Error, Result, quoted};
use crate::life::{Blocks, DensityMap, Rect, Rule};
use crate::numbers::parse_count;
use crate::platform::files::write_atomically;
use crate::remedy::Remedy;

/// The most pixels in a picture, and in one of its sides, which is all that a GIF can hold.
const MOST_PIXELS: u128 = 1 << 28;
const LONGEST_SIDE: u64 = 65_535;
/// The place in a picture's palette that grid lines take.
pub(super) const LINE: u8 = 255;

/// How large cells are in a picture. It parses from `8` (pixels a cell) or `1/16` (cells a pixel).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pixels: u32,
    level: u32,
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| {
            text.trim()
                .parse::<f64>()
                .ok()
                .or(parse_count(text.trim()).ok().map(|count| count as f64))
        };
        let ratio = text
            .split_once('/')
            .map_or(number(text), |(pixels, cells)| Some(number(pixels)? / number(cells)?));
        match ratio {
            Some(pixels @ 1.0..=256.0) if pixels.fract() == 0.0 => {
                Ok(Self { pixels: pixels as u32, level: 0 })
            }
            Some(part @ 1e-17..1.0) if part.log2().fract() == 0.0 => {
                Ok(Self { pixels: 1, level: -part.log2() as u32 })
            }
            _ => Err(Error::input(format!(
                "{} is no scale: give 1 to 256 pixels a cell, or a power of two of cells a pixel, from 1/2 to 1/2^56, as in 1/16",
                quoted(text)
            ))),
        }
    }
}

/// What a picture shows, and how.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct PictureOptions {
    /// The default makes a picture of a handy size.
    pub scale: Option<Scale>,
    /// The default is all of a finite grid, or the live cells and a margin.
    pub region: Option<Rect>,
    /// The colours.
    pub theme: Theme,
    /// Red, green and blue, in place of the theme's for live cells.
    pub live_colour: Option<[u8; 3]>,
    /// The same for dead cells.
    pub dead_colour: Option<[u8; 3]>,
    /// The same for grid lines.
    pub line_colour: Option<[u8; 3]>,
    /// Whether there are grid lines, which need 2 pixels a cell. By default there are from 8.
    pub lines: Option<bool>,
    /// Whether the generation is written below the cells.
    pub label: bool,
    /// Frames a second. The default is 12.5 for a GIF and 30 for a video.
    pub fps: Option<f64>,
}

/// A region at a scale.
#[derive(Clone, Copy)]
pub(crate) struct Framing {
    pub blocks: Blocks,
    pub(super) pixels: u32,
    rule: Rule,
    style: PictureOptions,
}

impl Framing {
    /// The longest side that a picture is given by default.
    pub const PICTURE: u64 = 2048;
    pub const ANIMATION: u64 = 1024;

    /// By default small regions are enlarged to about half of `longest`, and large ones reduced to fit it.
    pub fn new(region: Rect, rule: Rule, scale: Option<Scale>, longest: u64) -> Result<Self> {
        let side = region.width.max(region.height);
        let Scale { pixels, level } = scale.unwrap_or(Scale {
            pixels: (longest / 2 / side).clamp(1, 32) as u32,
            level: side.div_ceil(longest).next_power_of_two().ilog2(),
        });
        let framing = Self {
            blocks: Blocks::covering(region, level),
            pixels,
            rule,
            style: Default::default(),
        };
        let [width, height] = framing.extent();
        if width.max(height) > LONGEST_SIDE || u128::from(width) * u128::from(height) > MOST_PIXELS
        {
            return Err(Error::refusal(
                format!("a picture of {width}x{height} pixels is too large"),
                Remedy::ShrinkPicture,
            ));
        }
        Ok(framing)
    }

    /// With the colours and the lines of `options`.
    pub fn styled(self, options: &PictureOptions) -> Self {
        Self { style: *options, ..self }
    }

    pub(super) fn has_lines(&self) -> bool {
        self.style.lines.unwrap_or(self.pixels >= FULL_LINES_FROM)
            && self.pixels > 1
            && self.has_line_colour()
    }

    /// The place in the palette that a value of the map has.
    pub(super) fn tone(&self, value: u32) -> u8 {
        tone(value, self.blocks.level).min(LINE - u8::from(self.has_line_colour()))
    }

    /// That of the brightest cells.
    pub(super) fn ink(&self) -> u8 {
        if self.blocks.level == 0 { 1 } else { LINE - 1 }
    }

    pub(super) fn honeycomb(&self) -> Option<Honeycomb> {
        let honeycomb = Honeycomb {
            columns: self.blocks.rect.width,
            rows: self.blocks.rect.height,
            pixels: self.pixels,
        };
        (self.rule.is_hexagonal() && self.pixels >= Honeycomb::FEWEST_PIXELS).then_some(honeycomb)
    }

    fn extent(&self) -> [u64; 2] {
        let square = [self.blocks.rect.width, self.blocks.rect.height]
            .map(|side| side.saturating_mul(self.pixels.into()));
        self.honeycomb().map_or(square, Honeycomb::size)
    }

    pub fn size(&self) -> [u32; 2] {
        self.extent().map(|side| side as u32)
    }

    /// Whether the palette has a place to spare for grid lines.
    fn has_line_colour(&self) -> bool {
        self.blocks.level > 0 || self.rule.states() <= LINE.into()
    }

    /// Three bytes for each of the values that [`Self::draw`] gives.
    pub(super) fn palette(&self, population: u64) -> Vec<u8> {
        let PictureOptions { theme, live_colour, dead_colour, line_colour, .. } = self.style;
        let palette = Palette::for_rule(theme, self.rule).with(live_colour, dead_colour);
        let mut colours = palette.tones(
            self.blocks.level,
            self.rule,
            faintest(population as f64 / self.blocks.cells().area() as f64),
        );
        if self.has_line_colour() {
            colours[usize::from(LINE)] = line_colour.unwrap_or(palette.lines);
        }
        // They beat a rule's own colours too.
        colours[0] = dead_colour.unwrap_or(colours[0]);
        colours[1] = live_colour.filter(|_| self.blocks.level == 0).unwrap_or(colours[1]);
        colours.concat()
    }

    /// One byte a pixel, from a map of these blocks.
    pub(super) fn draw(&self, map: &DensityMap) -> Vec<u8> {
        let ([width, height], pixels) = (self.size(), self.pixels as usize);
        let line = usize::from(self.has_lines());
        if let Some(honeycomb) = self.honeycomb() {
            let colour = |Hexagon { cell, is_at_edge }| {
                let cell = cell.plus(self.blocks.rect.corner());
                let is_line = is_at_edge && line == 1 && self.blocks.rect.contains(cell);
                if is_line { LINE } else { map.get(cell) as u8 }
            };
            return (0..height)
                .flat_map(|y| (0..width).map(move |x| honeycomb.at([x, y])))
                .map(colour)
                .collect();
        }
        if pixels == 1 && self.blocks.level == 0 {
            return map.values.iter().map(|&state| state as u8).collect();
        }
        let mut image = Vec::with_capacity(width as usize * height as usize);
        // A tone takes far longer to work out than to look up.
        let tone = |value: u32| self.tone(value);
        let highest = map.values.iter().fold(0, |highest, &value| value.max(highest));
        let tones: Vec<u8> = (0..=highest.min(1 << 16)).map(tone).collect();
        for values in map.values.chunks(self.blocks.rect.width as usize) {
            let mut row = vec![LINE; width as usize];
            image.extend(&row[..line * row.len()]);
            for (cell, &value) in row.chunks_mut(pixels).zip(values) {
                cell[line..]
                    .fill(tones.get(value as usize).copied().unwrap_or_else(|| tone(value)));
            }
            (line..pixels).for_each(|_| image.extend(&row));
        }
        image
    }
}

/// With a palette a pixel is one byte, and without one three.
pub(crate) fn write_png(
    path: &Path,
    [width, height]: [u32; 2],
    palette: Option<Vec<u8>>,
    pixels: &[u8],
) -> Result<()> {
    write_atomically(path, |out| {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(if palette.is_some() {
            png::ColorType::Indexed
        } else {
            png::ColorType::Rgb
        });
        if let Some(palette) = palette {
            encoder.set_palette(palette);
        }
        // A large picture is mostly noise, which a careful search for repeats would hardly shrink.
        if pixels.len() > 1 << 21 {
            encoder.set_compression(png::Compression::Fast);
        }
        let mut writer = encoder.write_header().map_err(io::Error::from)?;
        writer.write_image_data(pixels).map_err(io::Error::from)?;
        Ok(writer.finish().map_err(io::Error::from)?)
    })
}

/// One generation, ready to be drawn.
pub(crate) struct Still {
    pub framing: Framing,
    /// It has the blocks of the framing.
    pub map: DensityMap,
    pub label: Option<Label>,
}

pub(crate) fn save_png(path: &Path, Still { framing, map, label }: &Still) -> Result<()> {
    let (mut size, mut pixels) = (framing.size(), framing.draw(map));
    if let Some(label) = label {
        let strip = LabelStrip::below(size, label)?;
        (size, pixels) = (strip.size(), strip.add(&pixels, label, framing.ink()));
    }
    write_png(path, size, Some(framing.palette(map.total())), &pixels)
}
