//! Chooses a picture's region, scale and colours, and saves a generation as a PNG.

use std::io;
use std::path::Path;
use std::str::FromStr;

use super::glow::Glow;
use super::hex_layout::{HexLayout, Hexagon};
use super::label::{Label, LabelStrip, LabelWriter};
use super::mixed_colours;
use super::palette::{
    BRIGHTEST, ChosenColours, FULL_LINES_FROM, LIVE_TONE, Rgb, TRAIL_TONE, Theme, faintest, tone,
};
use super::style::{Colouring, Style};
use crate::error::{Error, Result, quoted};
use crate::format::CellLayout;
use crate::hint::Hint;
use crate::life::{Blocks, DensityMap, Point, Rect, Rule, StateColours};
use crate::numbers::{self, parse_count};
use crate::platform::files::write_atomically;
use crate::platform::memory;

/// The most pixels in a picture.
const MAX_PIXELS: u128 = 1 << 28;
/// The longest side that a GIF can have.
const MAX_SIDE: u64 = 65_535;
/// The tone that is reserved for grid lines.
pub(super) const LINE: u8 = 255;

/// How large cells are in a picture. It parses from `8` (pixels a cell) or `1/16` (cells a pixel).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    /// The width of a block in pixels.
    pub(crate) pixels: u32,
    /// A block is 2^level cells wide.
    pub(crate) level: u32,
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| {
            let count = parse_count(text.trim()).ok();
            text.trim().parse::<f64>().ok().or(count.map(|count| count as f64))
        };
        let ratio = match text.split_once('/') {
            Some((pixels, cells)) => number(pixels).zip(number(cells)).map(|(a, b)| a / b),
            None => number(text),
        };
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

/// How much of a pattern a picture takes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// Everything but the spaceships that have flown away from the rest.
    Main,
    /// Every cell, or all of a finite grid.
    All,
}

impl FromStr for Fit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.to_ascii_lowercase().as_str() {
            "main" => Ok(Self::Main),
            "all" => Ok(Self::All),
            _ => Err(Error::input(format!(
                "a picture cannot fit {}: choose main or all",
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
    /// The cells to draw. By default, `fit` chooses them.
    pub region: Option<Rect>,
    /// The default is [`Fit::All`] for a finite grid and for numbered pictures, and [`Fit::Main`]
    /// for a GIF or a video. A single picture has all the cells, unless it has no `scale` and they
    /// are too far apart to get a pixel each.
    pub fit: Option<Fit>,
    /// The colours.
    pub theme: Theme,
    /// What the colours show. To find one generation's activity, a copy of the simulation is run a
    /// little further. For ages or trails, a copy is run from the start.
    pub colouring: Colouring,
    /// Whether places where cells have lately been are coloured.
    pub trails: bool,
    /// Whether bright cells have a halo. An SVG and hexagons have none.
    pub glow: bool,
    /// Red, green and blue, in place of the theme's for live cells.
    pub live_colour: Option<[u8; 3]>,
    /// Red, green and blue, in place of the theme's for dead cells.
    pub dead_colour: Option<[u8; 3]>,
    /// Red, green and blue, in place of the theme's for grid lines.
    pub line_colour: Option<[u8; 3]>,
    /// Whether to draw grid lines, which need at least 2 pixels a cell. By default they are drawn
    /// from 8 pixels a cell.
    pub lines: Option<bool>,
    /// Whether the generation is written below the cells.
    pub label: bool,
    /// Frames a second. The default is 12.5 for a GIF and 30 for a video.
    pub fps: Option<f64>,
}

impl From<Style> for PictureOptions {
    fn from(Style { theme, colouring, has_trails, has_glow, .. }: Style) -> Self {
        Self { theme, colouring, trails: has_trails, glow: has_glow, ..Self::default() }
    }
}

/// Everything about a picture except its cells: the region, the scale and the style.
#[derive(Clone, Copy)]
pub(crate) struct Framing {
    pub blocks: Blocks,
    /// The width of a block in pixels.
    pub(super) pixels: u32,
    rule: Rule,
    options: PictureOptions,
}

impl Framing {
    /// The default limit on the longer side of a picture, in pixels.
    pub const PICTURE: u64 = 2048;
    /// The default limit on the longer side of an animation, in pixels.
    pub const ANIMATION: u64 = 1024;

    /// Without a `scale`, a small region is enlarged to about half of `longest` pixels, and a large
    /// one is reduced to fit `longest`.
    pub fn new(region: Rect, rule: Rule, scale: Option<Scale>, longest: u64) -> Result<Self> {
        let side = region.width.max(region.height);
        let Scale { pixels, level } = scale.unwrap_or(Scale {
            pixels: (longest / 2 / side).clamp(1, 32) as u32,
            level: side.div_ceil(longest).next_power_of_two().ilog2(),
        });
        let blocks = Blocks::covering(region, level);
        let framing = Self { blocks, pixels, rule, options: Default::default() };
        framing.check_size()?;
        Ok(framing)
    }

    /// Refuses a picture that is too large for the file formats, or for the memory.
    fn check_size(&self) -> Result<()> {
        // A block has a tone, and a count of 4 bytes in a list that may have grown to twice its
        // length. An animation holds up to three frames at a byte a pixel.
        const PER_BLOCK: u128 = 9;
        const PER_PIXEL: u128 = 3;
        /// Above level 0, a block of a multistate rule may also have a sum of colours.
        const PER_COLOURED_BLOCK: u128 = PER_BLOCK + 32;
        /// The free memory is checked only for a picture that needs more bytes than this.
        const SMALL: u128 = 64 << 20;
        let [width, height] = self.extent();
        let pixels = u128::from(width) * u128::from(height);
        if width.max(height) > MAX_SIDE || pixels > MAX_PIXELS {
            let cause = format!("a picture of {width}x{height} pixels is too large");
            return Err(Error::refusal(cause, Hint::ShrinkPicture));
        }
        let may_have_colours = Style::default().plain().mixes_states(self.blocks.level, self.rule);
        let per_block = if may_have_colours { PER_COLOURED_BLOCK } else { PER_BLOCK };
        let needed = self.blocks.rect.area() * per_block + pixels * PER_PIXEL;
        if needed > SMALL && needed > memory::available().into() {
            let cause = format!(
                "a picture of {width}x{height} pixels needs {} of memory, which is more than is free",
                numbers::bytes(needed)
            );
            return Err(Error::refusal(cause, Hint::ShrinkPicture));
        }
        Ok(())
    }

    /// Applies the colours and grid lines of `options`.
    pub fn styled(self, options: &PictureOptions) -> Self {
        Self { options: *options, ..self }
    }

    /// The style in which blocks of this size are drawn.
    pub fn style(&self) -> Style {
        let PictureOptions { theme, colouring, trails, glow, live_colour, .. } = self.options;
        // If the user chose a colour for live cells, do not replace it with the activity gradient.
        let is_chosen = colouring == Colouring::Auto && live_colour.is_some();
        let colouring = if is_chosen { Colouring::State } else { colouring };
        let mut chosen = ChosenColours { lines: self.options.line_colour, ..Default::default() };
        chosen.states[..2].copy_from_slice(&[self.options.dead_colour, live_colour]);
        Style { theme, colouring, has_trails: trails, has_glow: glow, chosen }
            .at(self.blocks.level, self.rule)
    }

    /// The colours that the picture's density map must sum, if it needs any.
    pub fn state_colours(&self) -> Option<StateColours> {
        self.style().state_colours(self.blocks.level, self.rule)
    }

    pub(super) fn has_lines(&self) -> bool {
        self.options.lines.unwrap_or(self.pixels >= FULL_LINES_FROM)
            && self.pixels > 1
            && self.has_line_colour()
    }

    /// The tone of each block, for a style that shows only state or density. `map` must have any
    /// [`Self::state_colours`], and `population` is the same as for [`Self::palette`].
    pub fn plain_tones(&self, map: &DensityMap, population: u64) -> Vec<u8> {
        if self.blocks.level == 0 {
            return map.values.iter().map(|&state| state as u8).collect();
        } else if map.colours.is_some() {
            let faintest = faintest(population, self.blocks);
            let mixtures = self.style().colours(self.blocks.level, self.rule, faintest);
            return mixed_colours::tones(map, &mixtures, faintest);
        }
        // Computing a tone needs `powf`, so the tones of small counts are looked up in a table.
        let tone = |value: u32| tone(value, self.blocks.level).min(BRIGHTEST);
        let highest = map.values.iter().fold(0, |highest, &value| value.max(highest));
        let known: Vec<u8> = (0..=highest.min(1 << 16)).map(tone).collect();
        let look_up =
            |&value: &u32| known.get(value as usize).copied().unwrap_or_else(|| tone(value));
        map.values.iter().map(look_up).collect()
    }

    /// The colour of each pixel, for a `map` as in [`Self::plain_tones`].
    pub fn pixels_of(&self, map: &DensityMap) -> Vec<Rgb> {
        let palette = self.palette(map.total());
        let colours: &[Rgb] = palette.as_chunks().0;
        let tones = self.draw(self.plain_tones(map, map.total()));
        tones.into_iter().map(|tone| colours[usize::from(tone)]).collect()
    }

    /// The tone of the brightest cells.
    fn ink(&self) -> u8 {
        if self.blocks.level == 0 && !self.style().is_graded() { 1 } else { BRIGHTEST }
    }

    /// Prepares to write labels in `strip`, and adds the colours that they need to `palette`.
    pub(super) fn label_writer(
        &self,
        strip: LabelStrip,
        palette: &mut [u8],
    ) -> Result<LabelWriter> {
        let last_used = if self.ink() == 1 { (self.rule.states() - 1) as u8 } else { BRIGHTEST };
        LabelWriter::new(strip, palette, self.label_ink(), last_used.saturating_add(1)..LINE)
    }

    /// The tone of the label's text. Under a multistate rule, it is the state whose brightness
    /// differs most from the background's.
    pub(super) fn label_ink(&self) -> u8 {
        if self.blocks.level > 0 || self.rule.states() == 2 {
            return self.ink();
        }
        self.style().palette(self.rule).clearest_state(self.rule)
    }

    /// The layout of the hexagons, if the rule is hexagonal and cells are large enough to show it.
    pub(super) fn hex_layout(&self) -> Option<HexLayout> {
        let Rect { width: columns, height: rows, .. } = self.blocks.rect;
        let hex_layout = HexLayout { columns, rows, pixels: self.pixels };
        (self.rule.is_hexagonal() && self.pixels >= HexLayout::MIN_PIXELS).then_some(hex_layout)
    }

    /// The size in pixels, as 64-bit numbers because it may not have been checked yet.
    fn extent(&self) -> [u64; 2] {
        let square = [self.blocks.rect.width, self.blocks.rect.height]
            .map(|side| side.saturating_mul(self.pixels.into()));
        self.hex_layout().map_or(square, HexLayout::size)
    }

    pub fn size(&self) -> [u32; 2] {
        self.extent().map(|side| side as u32)
    }

    /// Whether [`LINE`] is free for grid lines. It is not if the rule has 256 states.
    fn has_line_colour(&self) -> bool {
        self.blocks.level > 0 || self.rule.states() <= LINE.into()
    }

    /// The colour of each tone, as red, green and blue bytes.
    pub(super) fn palette(&self, population: u64) -> Vec<u8> {
        let (style, faintest) = (self.style(), faintest(population, self.blocks));
        let mut colours = style.colours(self.blocks.level, self.rule, faintest);
        if self.has_line_colour() {
            colours[usize::from(LINE)] = style.palette(self.rule).lines;
        }
        colours.concat()
    }

    /// The metadata that lets a saved PNG be read back as cells. `None` if its pixels do not
    /// determine the cells' states.
    fn cell_layout(&self, size: [u32; 2], palette: &[u8]) -> Option<CellLayout> {
        if self.blocks.level > 0 || self.hex_layout().is_some() {
            return None;
        }
        let (style, index) = (self.style(), |tone: f32| (tone * f32::from(BRIGHTEST)) as u8);
        let first_live_index = match (style.is_graded(), style.has_glow, style.colouring) {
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

    /// Turns a tone for each block into a tone for each pixel.
    pub(super) fn draw(&self, tones: Vec<u8>) -> Vec<u8> {
        if let Some(hex_layout) = self.hex_layout() {
            return self.draw_hexagons(hex_layout, &tones);
        }
        let (across, pixels) = (self.blocks.rect.width as usize, self.pixels as usize);
        let halo = self.style().has_glow.then(|| Glow::around(&tones, across));
        let mut image = if pixels == 1 { tones } else { self.enlarged(&tones) };
        if let Some(halo) = halo {
            halo.apply(&mut image, across * pixels, pixels, LINE);
        }
        image
    }

    /// Draws each block as a square, with any grid line along its top and left edges.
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

    fn draw_hexagons(&self, hex_layout: HexLayout, tones: &[u8]) -> Vec<u8> {
        let ([width, height], rect, has_lines) = (self.size(), self.blocks.rect, self.has_lines());
        let colour = |Hexagon { cell: cell @ Point { x, y }, is_at_edge }| {
            if !rect.contains(cell.plus(rect.corner())) {
                0
            } else if is_at_edge && has_lines {
                LINE
            } else {
                tones[y as usize * rect.width as usize + x as usize]
            }
        };
        let hexagons = (0..height).flat_map(|y| (0..width).map(move |x| hex_layout.at([x, y])));
        hexagons.map(colour).collect()
    }
}

/// Saves a PNG in full colour.
pub(crate) fn write_png(path: &Path, size: [u32; 2], pixels: &[Rgb]) -> Result<()> {
    write_atomically(path, |out| {
        let mut encoder = png::Encoder::new(out, size[0], size[1]);
        encoder.set_color(png::ColorType::Rgb);
        Ok(encode(encoder, pixels.as_flattened())?)
    })
}

/// Saves a PNG whose `pixels` are tones. `size` is that of the `framing` and any label.
pub(super) fn write_indexed_png(
    path: &Path,
    framing: &Framing,
    size: [u32; 2],
    palette: &[u8],
    pixels: &[u8],
) -> Result<()> {
    write_atomically(path, |out| {
        let mut encoder = png::Encoder::new(out, size[0], size[1]);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(palette);
        if let Some(layout) = framing.cell_layout(size, palette) {
            let text = serde_json::to_string(&layout).map_err(io::Error::from)?;
            encoder.add_text_chunk(CellLayout::KEYWORD.into(), text).map_err(io::Error::from)?;
        }
        Ok(encode(encoder, pixels)?)
    })
}

fn encode(mut encoder: png::Encoder<'_, impl io::Write>, pixels: &[u8]) -> io::Result<()> {
    // A large picture is mostly noise, which a careful search for repeats would hardly shrink.
    if pixels.len() > 1 << 21 {
        encoder.set_compression(png::Compression::Fast);
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    Ok(writer.finish()?)
}

/// One generation, ready to be drawn.
pub(crate) struct Picture {
    pub framing: Framing,
    /// A tone for each of the framing's blocks, row by row.
    pub tones: Vec<u8>,
    pub population: u64,
    pub label: Option<Label>,
    /// Whether escaped spaceships were left out, though the user did not ask for that.
    pub is_cropped_by_default: bool,
}

pub(crate) fn save_png(path: &Path, picture: Picture) -> Result<()> {
    let Picture { framing, tones, population, label, .. } = picture;
    let (mut size, mut pixels) = (framing.size(), framing.draw(tones));
    let mut palette = framing.palette(population);
    if let Some(label) = &label {
        let writer = framing.label_writer(LabelStrip::below(size, label)?, &mut palette)?;
        (size, pixels) = (writer.strip.size(), writer.add(&pixels, label));
    }
    write_indexed_png(path, &framing, size, &palette, &pixels)
}
