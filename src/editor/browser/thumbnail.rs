//! [`Thumbnail`]: a small picture of a pattern.

use std::num::NonZeroUsize;

use crate::editor::loading::Origin;
use crate::engine::{EngineKind, Options};
use crate::error::Result;
use crate::format::ReadOptions;
use crate::format::builtin::LibraryEntry;
use crate::life::{Blocks, DensityMap, Pattern, Rect, Rule};
use crate::numbers::{grouped, metric};
use crate::render::palette::{Palette, Rgb};
use crate::render::{Colouring, Framing, PictureOptions, Scale, Style, Theme};
use crate::simulation::{Simulation, Start};

/// A file gets no thumbnail if it is larger than this, or if its cells need more memory than the
/// next limit.
const MAX_FILE_BYTES: u64 = 16 << 20;
const MAX_MEMORY: u64 = 256 << 20;

pub(crate) struct Thumbnail {
    pub map: DensityMap,
    pub rule: Rule,
    /// The pattern's size and rule, and which generation is shown if that is not the first.
    pub caption: String,
}

impl Thumbnail {
    /// Makes a thumbnail of at most `size` blocks across and down. `None` if the file is too large
    /// or has no cells. With a `theme`, the map is for [`Self::draw`]: it has the colours of a rule's
    /// states, or else counts that are scaled for contrast.
    pub fn of(origin: &Origin, size: [u64; 2], theme: Option<Theme>) -> Result<Option<Self>> {
        let is_unfit = |file: std::fs::Metadata| !file.is_file() || file.len() > MAX_FILE_BYTES;
        let entry = match origin {
            Origin::File(path) if path.metadata().is_ok_and(is_unfit) => return Ok(None),
            Origin::BuiltIn(name) => LibraryEntry::find(name),
            _ => None,
        };
        let mut pattern = origin.read(ReadOptions::for_a_start(Some(MAX_MEMORY)))?;
        let Some(first_bbox) = pattern.bbox() else { return Ok(None) };
        let rule = pattern.rule.unwrap_or_default();
        let rule_name = entry.map_or(rule.to_string(), |entry| entry.rule_name().into());
        let [width, height] = [first_bbox.width, first_bbox.height].map(|cells| match cells {
            ..10_000 => cells.to_string(),
            _ => metric(cells as f64),
        });
        let mut caption = format!("{width} × {height}, {rule_name:.20}");
        if let Some(generation @ 1..) = entry.map(|entry| entry.pictured_generation()) {
            pattern = advanced(pattern, generation)?;
            caption += &format!(", pictured at generation {}", grouped(generation));
        }

        let bbox @ Rect { width, height, .. } = pattern.bbox().unwrap_or(first_bbox);
        let level =
            width.div_ceil(size[0]).max(height.div_ceil(size[1])).next_power_of_two().ilog2();
        // A quadtree's cells are at their real position, whereas a list of cells starts at (0, 0).
        let place = pattern.position.filter(|_| pattern.tree.is_some()).unwrap_or_default();
        let style = theme.map(|theme| Style { theme, ..Style::default() }.plain());
        let colours = style.and_then(|style| style.state_colours(level, rule));
        let mut map =
            DensityMap::coloured(Blocks::covering(bbox.moved(place), level), colours.as_ref());
        match &pattern.tree {
            Some(tree) => tree.view().draw(&mut map),
            None => map.add_cells(&pattern.cells),
        }
        if theme.is_some() {
            brighten(&mut map);
        }
        Ok(Some(Self { map, rule, caption }))
    }

    /// Draws the thumbnail as large as fits in `size` pixels, with cells of at most `largest_cell`.
    /// Returns its size and its pixels.
    pub fn draw(
        &self,
        size: [u64; 2],
        largest_cell: u32,
        theme: Theme,
    ) -> Result<([u32; 2], Vec<Rgb>)> {
        let Blocks { level, .. } = self.map.blocks;
        let framing_at = |pixels: u32| {
            // Grid lines in the background's colour leave a gap between the cells.
            let (lines, line_colour) =
                (Some(pixels >= 4), Some(Palette::for_rule(theme, self.rule).dead));
            let colouring = Colouring::State;
            let options =
                PictureOptions { theme, colouring, lines, line_colour, ..Default::default() };
            let scale = Some(Scale { pixels, level });
            Framing::new(self.map.blocks.cells(), self.rule, scale, 1)
                .map(|framing| framing.styled(&options))
        };
        let fits = |framing: &Framing| {
            framing.size().into_iter().zip(size).all(|(side, most)| u64::from(side) <= most)
        };
        let enlarged = (2..=largest_cell).rev().flat_map(framing_at).find(fits);
        let framing = enlarged.map_or_else(|| framing_at(1), Ok)?;
        Ok((framing.size(), framing.pixels_of(&self.map)))
    }
}

/// Scales up the counts of a sparse map, so that its fullest block is drawn as bright as a live cell.
fn brighten(map: &mut DensityMap) {
    let Some(full) = 4u32.checked_pow(map.blocks.level) else { return };
    if full > 1 && map.colours.is_none() {
        let highest = map.values.iter().fold(1, |highest, &count| count.max(highest));
        map.values.iter_mut().for_each(|count| *count *= full / highest);
    }
}

fn advanced(pattern: Pattern, generations: u64) -> Result<Pattern> {
    let options = Options { threads: Some(NonZeroUsize::MIN), ..EngineKind::Cpu.into() };
    let mut life = Simulation::with_options(&Start::pattern(pattern), &options)?;
    life.step(generations)?;
    Ok(life.cells()?.into())
}
