//! Turns a density map into rows of coloured characters.

use super::viewport::{Glyphs, Viewport};
use crate::life::{Blocks, DensityMap, Point, Rect, Rule};
use crate::render::Theme;
use crate::render::palette::{Palette, Rgb, tone};

/// A character's foreground colour. The terminal's own colours are the default, so any of its
/// themes works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Foreground {
    #[default]
    Plain,
    Faint,
    /// One of the 256 ANSI colours.
    Colour(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Glyph {
    pub symbol: char,
    pub foreground: Foreground,
    /// The ANSI colour behind the character, if not the terminal's own.
    pub background: Option<u8>,
}

impl Glyph {
    pub const fn new(symbol: char, foreground: Foreground) -> Self {
        Self { symbol, foreground, background: None }
    }
}

/// The nearest colour in the ANSI 6×6×6 colour cube.
fn in_colour_cube(colour: Rgb) -> u8 {
    let [red, green, blue] = colour.map(|channel| channel.saturating_sub(35) / 40);
    16 + 36 * red + 6 * green + blue
}

/// The ANSI colour of each block of `map`, if it has the mean colours of the blocks' cells.
pub(super) fn mean_colours(map: &DensityMap) -> Option<DensityMap> {
    let values = map.mean_colours().map(|mean| in_colour_cube(mean).into());
    map.colours.is_some().then(|| DensityMap::of_values(map.blocks, values.collect()))
}

pub(super) struct Canvas<'a> {
    pub viewport: &'a Viewport,
    pub map: &'a DensityMap,
    /// The ANSI colour of each block, when colouring by age, activity or its cells' mean colour.
    pub colours: Option<DensityMap>,
    /// The extent of the grid, if it is finite.
    pub grid: Option<Rect>,
    pub rule: Rule,
    pub marks_dead_cells: bool,
}

impl Canvas<'_> {
    /// The characters of the screen, row by row.
    pub fn rows(&self) -> Vec<Vec<Glyph>> {
        let (glyphs, shown) = (self.viewport.glyphs(), self.map.blocks.rect);
        let (dots, dead_colour) = (glyphs.dots(), self.colour(0));
        let row = |y| {
            let corners = shown.columns().step_by(dots.x as usize).map(|x| Point::new(x, y));
            let whole = corners
                .flat_map(|corner| self.coloured_glyph(corner).into_iter().take(glyphs.width()));
            let whole =
                whole.map(|glyph| Glyph { background: glyph.background.or(dead_colour), ..glyph });
            match self.viewport.hex_shift() {
                0 => whole.collect(),
                hex_shift => {
                    // Shift each row of hexagons one column further left than the row above.
                    let hidden = 2 * hex_shift + (y - shown.y) as usize - self.viewport.rows / 2;
                    whole.skip(hidden).take(self.viewport.columns / 2 * 2).collect()
                }
            }
        };
        shown.rows().step_by(dots.y as usize).map(row).collect()
    }

    /// Like [`Self::glyph`], but coloured. A character has only one colour, so it takes that of its
    /// fullest dot.
    fn coloured_glyph(&self, corner: Point) -> [Glyph; 2] {
        let Point { x: across, y: down } = self.viewport.glyphs().dots();
        let dots = (0..down).flat_map(|y| (0..across).map(move |x| corner.plus(Point::new(x, y))));
        let fullest =
            dots.filter(|&dot| self.map.get(dot) > 0).max_by_key(|&dot| self.map.get(dot));
        let foreground = fullest
            .zip(self.colours.as_ref())
            .map(|(dot, colours)| Foreground::Colour(colours.get(dot) as u8));
        self.glyph(corner)
            .map(|glyph| Glyph { foreground: foreground.unwrap_or(glyph.foreground), ..glyph })
    }

    /// The character whose top-left dot is `corner`, and a second one for when cells are two
    /// columns wide.
    fn glyph(&self, corner: Point) -> [Glyph; 2] {
        if let Some(outside) = self.border(corner) {
            return outside.map(|symbol| Glyph::new(symbol, Foreground::Faint));
        }
        let state = |down: i64| {
            let value = self.map.get(corner.plus(Point::new(0, down)));
            if self.map.blocks.level == 0 { value as u8 } else { u8::from(value > 0) }
        };
        let glyph = match self.viewport.glyphs() {
            Glyphs::Chars(chars) => {
                return [Glyph::new(chars.of(state(0)), self.foreground(state(0))); 2];
            }
            Glyphs::Wide if self.viewport.hex_shift() > 0 => {
                let hexagon = match state(0) {
                    0 => Glyph::new('·', Foreground::Faint),
                    state => Glyph::new('⬢', self.foreground(state)),
                };
                return [hexagon, Glyph::new(' ', Foreground::Plain)];
            }
            Glyphs::Wide => self.half_blocks(state(0), state(0)),
            Glyphs::HalfBlocks => self.half_blocks(state(0), state(1)),
            Glyphs::Braille => self.braille(corner),
        };
        if glyph.symbol == ' ' && self.marks_dead_cells {
            [Glyph::new('·', Foreground::Faint), glyph]
        } else {
            [glyph; 2]
        }
    }

    /// The border or blank characters at `corner`, or `None` if it lies within the grid.
    fn border(&self, corner: Point) -> Option<[char; 2]> {
        let grid = Blocks::covering(self.grid?, self.map.blocks.level).rect;
        let dots = self.viewport.glyphs().dots();
        // The distance from the grid in characters: negative before it, 0 within it, and positive
        // after it.
        let side = |at: i64, dots: i64, end: i64| {
            (at / dots).min(0) + (at / dots - (end - 1) / dots).max(0)
        };
        let place = (side(corner.x, dots.x, grid.right()), side(corner.y, dots.y, grid.bottom()));
        let is_wide = self.viewport.glyphs().width() == 2;
        Some(match place {
            (0, 0) => return None,
            _ if matches!(self.viewport.glyphs(), Glyphs::Chars(_)) => [' '; 2],
            (-1, y @ -1..=1) => {
                let symbol = ['┌', '│', '└'][(y + 1) as usize];
                [if is_wide { ' ' } else { symbol }, symbol]
            }
            (1, y @ -1..=1) => [['┐', '│', '┘'][(y + 1) as usize], ' '],
            (0, -1 | 1) => ['─'; 2],
            _ => [' '; 2],
        })
    }

    /// The colour of `state` as an ANSI colour, or `None` to use the terminal's own.
    fn colour(&self, state: u8) -> Option<u8> {
        // A rule file's colours may only be visible on its own background, so states 0 and 1 get
        // theirs too.
        let is_coloured =
            state > 1 || self.rule.as_table().is_some_and(|table| !table.colours.is_empty());
        is_coloured.then(|| in_colour_cube(Palette::of(Theme::Dark).state(state, self.rule)))
    }

    fn foreground(&self, state: u8) -> Foreground {
        self.colour(state).map_or(Foreground::Plain, Foreground::Colour)
    }

    fn half_blocks(&self, upper: u8, lower: u8) -> Glyph {
        // The terminal's default text colour cannot be used as a background, so state 1 must be the
        // foreground.
        let (symbol, front, back) = match (upper, lower) {
            (0, 0) => (' ', 0, 0),
            _ if upper == lower => ('█', upper, 0),
            (0, _) | (_, 1) => ('▄', lower, upper),
            _ => ('▀', upper, lower),
        };
        Glyph { symbol, foreground: self.foreground(front), background: self.colour(back) }
    }

    /// A braille character of 2×4 dots. When zoomed out, the dots are dithered to show the density,
    /// and at least one is lit if any cell is alive.
    fn braille(&self, corner: Point) -> Glyph {
        /// The dots in the order of their bits in Unicode, each with its dithering threshold.
        const DOTS: [(Point, u8); 8] = [
            (Point::new(0, 0), 30),
            (Point::new(0, 1), 180),
            (Point::new(0, 2), 90),
            (Point::new(1, 0), 150),
            (Point::new(1, 1), 120),
            (Point::new(1, 2), 210),
            (Point::new(0, 3), 240),
            (Point::new(1, 3), 60),
        ];
        let level = self.map.blocks.level;
        let values = DOTS.map(|(dot, _)| self.map.get(corner.plus(dot)));
        let dots_above = |is_lit: &dyn Fn(usize) -> bool| {
            (0..8).filter(|&dot| is_lit(dot)).map(|dot| 1 << dot).sum::<u32>()
        };
        let mut lit = dots_above(&|dot| {
            values[dot] > 0 && (level <= 1 || tone(values[dot], level) > DOTS[dot].1)
        });
        if lit == 0 {
            let alive = dots_above(&|dot| values[dot] > 0);
            lit = alive & alive.wrapping_neg();
        }
        let youngest =
            values.into_iter().filter(|&state| state > 0 && level == 0).min().unwrap_or(1);
        let symbol = char::from_u32(0x2800 + lit).filter(|_| lit != 0).unwrap_or(' ');
        Glyph::new(symbol, self.foreground(youngest as u8))
    }
}
