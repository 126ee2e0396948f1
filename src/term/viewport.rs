//! Which cells the terminal shows, and how many go into one character.

use super::Chars;
use crate::life::{Blocks, Point, Rect};

/// How dots are packed into characters. A *dot* is a cell, or a block of cells when zoomed far out.
#[derive(Clone, Copy, Debug)]
pub(super) enum Glyphs {
    /// One of the user's characters for each dot.
    Chars(Chars),
    /// Two full-block characters for each dot, which makes it about square.
    Wide,
    HalfBlocks,
    Braille,
}

impl Glyphs {
    /// The number of dots in a glyph, across and down.
    pub fn dots(self) -> Point {
        match self {
            Self::Chars(_) | Self::Wide => Point::new(1, 1),
            Self::HalfBlocks => Point::new(1, 2),
            Self::Braille => Point::new(2, 4),
        }
    }

    /// The number of terminal columns in a glyph.
    pub fn width(self) -> usize {
        if matches!(self, Self::Wide) { 2 } else { 1 }
    }
}

pub(super) struct Viewport {
    chars: Option<Chars>,
    is_hexagonal: bool,
    centre: Point,
    /// The number of steps out from the closest view. The first two change the glyphs, unless the
    /// user chose `chars`, and each further one doubles the blocks.
    zoom: u32,
    /// The size of the area for cells, in characters.
    pub columns: usize,
    pub rows: usize,
}

impl Viewport {
    const MAX_ZOOM: u32 = 48;

    pub fn new(chars: Option<Chars>, is_hexagonal: bool) -> Self {
        Self { chars, is_hexagonal, centre: Point::default(), zoom: 0, columns: 0, rows: 0 }
    }

    pub fn glyphs(&self) -> Glyphs {
        match (self.chars, self.zoom) {
            (Some(chars), _) => Glyphs::Chars(chars),
            (None, 0) => Glyphs::Wide,
            (None, 1) => Glyphs::HalfBlocks,
            (None, _) => Glyphs::Braille,
        }
    }

    /// The number of cells by which the top and bottom rows are shifted from the middle one. Each
    /// row of hexagons lies half a cell left of the one above; for square cells this is 0.
    pub fn hex_shift(&self) -> usize {
        match self.glyphs() {
            Glyphs::Wide if self.is_hexagonal => self.rows.div_ceil(4),
            _ => 0,
        }
    }

    fn shows(&self, cells: Rect) -> bool {
        let margin = 2 * self.hex_shift() as i64;
        let columns = cells.x - margin..cells.right() + margin;
        self.blocks().cells().covers(Rect::spanning(columns, cells.rows()))
    }

    /// The dots on the screen. They are aligned to whole glyphs, so panning moves glyphs without
    /// changing them.
    pub fn blocks(&self) -> Blocks {
        let level = if self.chars.is_some() { self.zoom } else { self.zoom.saturating_sub(2) };
        let (glyphs, dots) = (self.glyphs(), self.glyphs().dots());
        let span = |centre: i64, dots: i64, glyphs: usize| {
            let first = ((centre >> level).div_euclid(dots) - glyphs as i64 / 2) * dots;
            first..first + glyphs.max(1) as i64 * dots
        };
        let columns =
            span(self.centre.x, dots.x, self.columns / glyphs.width() + 2 * self.hex_shift());
        Blocks { level, rect: Rect::spanning(columns, span(self.centre.y, dots.y, self.rows)) }
    }

    pub fn zoom(&mut self, steps: i32) {
        self.zoom = self.zoom.saturating_add_signed(steps).min(Self::MAX_ZOOM);
    }

    /// Pans by an eighth of the screen for each unit of `by`.
    pub fn pan(&mut self, by: Point) {
        let Rect { width, height, .. } = self.blocks().cells();
        let moved = |at: i64, by: i64, extent: u64| {
            (at + by * extent.div_ceil(8) as i64).clamp(-Point::LIMIT, Point::LIMIT)
        };
        self.centre =
            Point::new(moved(self.centre.x, by.x, width), moved(self.centre.y, by.y, height));
    }

    /// Centres on `cells`, and zooms out from the zoom `closest` until they all fit.
    pub fn fit(&mut self, cells: Rect, closest: u32) {
        (self.centre, self.zoom) = (cells.middle(), closest);
        while self.zoom < Self::MAX_ZOOM && !self.shows(cells) {
            self.zoom += 1;
        }
    }

    /// Recentres and zooms out, but only if part of `cells` is out of view.
    pub fn keep_in_view(&mut self, cells: Rect) {
        if !self.shows(cells) {
            self.fit(cells, self.zoom);
        }
    }

    /// Zooms fully in, with `cell` in the top-left corner.
    pub fn put_in_corner(&mut self, cell: Point) {
        self.zoom = 0;
        self.centre = self.centre.plus(cell.minus(self.blocks().rect.corner()));
    }
}
