//! A generation as a PNG, drawn from a density map.

use std::io;
use std::path::Path;
use std::str::FromStr;

use super::glow::Halo;
use super::honeycomb::{Hexagon, Honeycomb};
use super::label::{Label, LabelStrip};
use super::look::{Colouring, Look};
use super::palette::{
    BRIGHTEST, FULL_LINES_FROM, LIVE_TONE, Palette, TRAIL_TONE, Theme, faintest, tone,
};
use crate::error::{Error, Result, quoted};
use crate::format::CellLayout;
use crate::life::{Blocks, DensityMap, Point, Rect, Rule};
use crate::numbers::{self, parse_count};
use crate::platform::files::write_atomically;
use crate::platform::memory;
use crate::remedy::Remedy;

/// The most pixels in a picture, and in one of its sides, which is all that a GIF can hold.
const MOST_PIXELS: u128 = 1 << 28;
const LONGEST_SIDE: u64 = 65_535;
/// The place in a picture's palette that grid lines take.
pub(super) const LINE: u8 = 255;

/// How large cells are in a picture. It parses from `8` (pixels a cell) or `1/16` (cells a pixel).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub(crate) pixels: u32,
    pub(crate) level: u32,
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
    /// What they show. For one generation's activity a copy is run a little further, and for its
    /// ages or trails a copy is run from the start.
    pub colouring: Colouring,
    /// Whether places where cells have lately been are coloured.
    pub trails: bool,
    /// Whether bright cells have a halo. An SVG and hexagons have none.
    pub glow: bool,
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

impl From<Look> for PictureOptions {
    fn from(Look { theme, colouring, has_trails, has_glow }: Look) -> Self {
        Self { theme, colouring, trails: has_trails, glow: has_glow, ..Self::default() }
    }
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
        framing.check_memory()?;
        Ok(framing)
    }

    /// Refuses a picture that there is not the memory to draw.
    fn check_memory(&self) -> Result<()> {
        // A block has a tone, and a count of 4 bytes in a list that may have grown to twice its
        // length. An animation holds up to three frames at a byte a pixel.
        const PER_BLOCK: u128 = 9;
        const PER_PIXEL: u128 = 3;
        /// The system is not asked about less than this.
        const SMALL: u128 = 64 << 20;
        let [width, height] = self.extent();
        let blocks = u128::from(self.blocks.rect.width) * u128::from(self.blocks.rect.height);
        let pixels = u128::from(width) * u128::from(height);
        let needed = blocks * PER_BLOCK + pixels * PER_PIXEL;
        if needed > SMALL && needed > memory::available().into() {
            let cause = format!(
                "a picture of {width}x{height} pixels needs {} of memory, which is more than is free",
                numbers::bytes(needed)
            );
            return Err(Error::refusal(cause, Remedy::ShrinkPicture));
        }
        Ok(())
    }

    /// With the colours and the lines of `options`.
    pub fn styled(self, options: &PictureOptions) -> Self {
        Self { style: *options, ..self }
    }

    pub fn look(&self) -> Look {
        let PictureOptions { theme, colouring, trails, glow, live_colour, .. } = self.style;
        // Whoever names the colour of live cells wants to see it.
        let is_chosen = colouring == Colouring::Auto && live_colour.is_some();
        let colouring = if is_chosen { Colouring::State } else { colouring };
        Look { theme, colouring, has_trails: trails, has_glow: glow }
            .at(self.blocks.level, self.rule)
    }

    pub(super) fn has_lines(&self) -> bool {
        self.style.lines.unwrap_or(self.pixels >= FULL_LINES_FROM)
            && self.pixels > 1
            && self.has_line_colour()
    }

    /// The place in the palette of each block, under a look that is not graded.
    pub fn plain_tones(&self, map: &DensityMap) -> Vec<u8> {
        if self.blocks.level == 0 {
            return map.values.iter().map(|&state| state as u8).collect();
        }
        // A tone takes far longer to work out than to look up.
        let tone = |value: u32| tone(value, self.blocks.level).min(LINE - 1);
        let highest = map.values.iter().fold(0, |highest, &value| value.max(highest));
        let known: Vec<u8> = (0..=highest.min(1 << 16)).map(tone).collect();
        let look_up =
            |&value: &u32| known.get(value as usize).copied().unwrap_or_else(|| tone(value));
        map.values.iter().map(look_up).collect()
    }

    /// That of the brightest cells.
    fn ink(&self) -> u8 {
        match self.blocks.level {
            _ if self.look().is_graded() => BRIGHTEST,
            0 => 1,
            _ => LINE - 1,
        }
    }

    /// That of a label. Among many states, it is the one that stands out most from the ground.
    pub(super) fn label_ink(&self) -> u8 {
        if self.blocks.level > 0 || self.rule.states() == 2 {
            return self.ink();
        }
        let palette = self.palette(0);
        let brightness = |state: u16| {
            let [red, green, blue] = palette.as_chunks().0[usize::from(state)].map(u32::from);
            3 * red + 6 * green + blue
        };
        let clearest =
            (1..self.rule.states()).max_by_key(|&state| brightness(state).abs_diff(brightness(0)));
        clearest.unwrap_or(1) as u8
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
        let mut colours = self.look().colours(
            &palette,
            self.blocks.level,
            self.rule,
            faintest(population as f64 / self.blocks.cells().area() as f64),
        );
        if self.has_line_colour() {
            colours[usize::from(LINE)] = line_colour.unwrap_or(palette.lines);
        }
        // They beat a rule's own colours too.
        colours[0] = dead_colour.unwrap_or(colours[0]);
        colours[1] = live_colour.filter(|_| self.ink() == 1).unwrap_or(colours[1]);
        colours.concat()
    }

    /// Where the cells lie in a picture of this `size` and `palette`, if its pixels tell their states.
    pub(super) fn cell_layout(&self, size: [u32; 2], palette: &[u8]) -> Option<CellLayout> {
        if self.blocks.level > 0 || self.honeycomb().is_some() {
            return None;
        }
        let (look, index) = (self.look(), |tone: f32| (tone * f32::from(BRIGHTEST)) as u8);
        let first_live_index = match (look.is_graded(), look.has_glow, look.colouring) {
            (false, ..) => None,
            // Every live cell is brighter than the freshest trail.
            (true, false, _) => Some(index(TRAIL_TONE) + 2),
            (true, true, Colouring::State) => Some(index(LIVE_TONE) - 2),
            // A halo can be brighter than an old or a still cell.
            (true, true, _) => return None,
        };
        Some(CellLayout {
            cells: [self.blocks.rect.width, self.blocks.rect.height].map(|side| side as u32),
            pixels_per_cell: self.pixels,
            first_live_index,
            checksum: CellLayout::checksum(size, palette),
        })
    }

    /// One byte a pixel, from one a block.
    pub(super) fn draw(&self, tones: Vec<u8>) -> Vec<u8> {
        if let Some(honeycomb) = self.honeycomb() {
            return self.draw_hexagons(honeycomb, &tones);
        }
        let (across, pixels) = (self.blocks.rect.width as usize, self.pixels as usize);
        let halo = self.look().has_glow.then(|| Halo::around(&tones, across));
        let mut image = if pixels == 1 { tones } else { self.enlarged(&tones) };
        if let Some(halo) = halo {
            halo.shine_on(&mut image, across * pixels, pixels, LINE);
        }
        image
    }

    fn enlarged(&self, tones: &[u8]) -> Vec<u8> {
        let ([width, height], pixels) = (self.size(), self.pixels as usize);
        let line = usize::from(self.has_lines());
        let mut image = Vec::with_capacity(width as usize * height as usize);
        for tones in tones.chunks(self.blocks.rect.width as usize) {
            let mut row = vec![LINE; width as usize];
            image.extend(&row[..line * row.len()]);
            row.chunks_mut(pixels).zip(tones).for_each(|(cell, &tone)| cell[line..].fill(tone));
            (line..pixels).for_each(|_| image.extend(&row));
        }
        image
    }

    fn draw_hexagons(&self, honeycomb: Honeycomb, tones: &[u8]) -> Vec<u8> {
        let ([width, height], rect, has_lines) = (self.size(), self.blocks.rect, self.has_lines());
        let colour = |Hexagon { cell: cell @ Point { x, y }, is_at_edge }| match rect
            .contains(cell.plus(rect.corner()))
        {
            false => 0,
            true if is_at_edge && has_lines => LINE,
            true => tones[y as usize * rect.width as usize + x as usize],
        };
        (0..height)
            .flat_map(|y| (0..width).map(move |x| honeycomb.at([x, y])))
            .map(colour)
            .collect()
    }
}

/// With a palette a pixel is one byte, and without one three.
pub(crate) fn write_png(
    path: &Path,
    size: [u32; 2],
    palette: Option<Vec<u8>>,
    pixels: &[u8],
) -> Result<()> {
    write_png_with_layout(path, size, palette, pixels, None)
}

pub(super) fn write_png_with_layout(
    path: &Path,
    [width, height]: [u32; 2],
    palette: Option<Vec<u8>>,
    pixels: &[u8],
    layout: Option<CellLayout>,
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
        if let Some(layout) = layout {
            let text = serde_json::to_string(&layout).map_err(io::Error::from)?;
            encoder.add_text_chunk(CellLayout::KEYWORD.into(), text).map_err(io::Error::from)?;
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
    /// One for each block of the framing.
    pub tones: Vec<u8>,
    pub population: u64,
    pub label: Option<Label>,
}

pub(crate) fn save_png(
    path: &Path,
    Still { framing, tones, population, label }: Still,
) -> Result<()> {
    let (mut size, mut pixels) = (framing.size(), framing.draw(tones));
    if let Some(label) = &label {
        let strip = LabelStrip::below(size, label)?;
        (size, pixels) = (strip.size(), strip.add(&pixels, label, framing.label_ink()));
    }
    let palette = framing.palette(population);
    let layout = framing.cell_layout(size, &palette);
    write_png_with_layout(path, size, Some(palette), &pixels, layout)
}
