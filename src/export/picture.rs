//! Framing the current generation, and counting its cells for a single picture.

use num_bigint::BigInt;

use crate::error::{Error, Result};
use crate::format::Source;
use crate::life::tree::{Extent, Root};
use crate::life::{DensityMap, Rect};
use crate::render::{Colouring, Framing, Label, Picture, PictureOptions};
use crate::simulation::Simulation;

impl Simulation {
    /// Everything that the PNG and SVG writers need to draw the current generation.
    pub(super) fn still(&mut self, options: &PictureOptions) -> Result<Picture> {
        let label = options.label.then(|| Label::of(&self.now()));
        let plain_options =
            PictureOptions { colouring: Colouring::State, trails: false, glow: false, ..*options };
        let plain = |framing: Framing, map: DensityMap, label| {
            let framing = framing.styled(&plain_options);
            Picture { tones: framing.plain_tones(&map), population: map.total(), framing, label }
        };
        if let Some((framing, map)) = self.far_picture(options)? {
            return Ok(plain(framing, map, label));
        }
        let region = self.pictured_region(options)?;
        let framing =
            Framing::new(region, self.rule(), options.scale, Framing::PICTURE)?.styled(options);
        let map = self.density(region, framing.blocks)?;
        let is_asked_for = options.colouring != Colouring::Auto || options.trails || options.glow;
        Ok(match self.activity_buffer(region, &map, framing.style(), is_asked_for)? {
            Some(mut activity) => {
                Picture { tones: activity.tones(&map), population: map.total(), framing, label }
            }
            None => plain(framing, map, label),
        })
    }

    /// The region that `options` name, or else all of a finite grid, or else the cells with a margin.
    pub(super) fn pictured_region(&mut self, options: &PictureOptions) -> Result<Rect> {
        match options.region.or(self.universe().grid_rect()) {
            Some(region) => region
                .intersection(Rect::EVERYWHERE)
                .ok_or_else(|| Error::input("the region to draw holds no cell")),
            None => {
                self.check_addressable()?;
                Ok(self.bbox()?.unwrap_or(Rect::new(0, 0, 1, 1)).grown(2))
            }
        }
    }

    /// Shrinks a pattern that reaches beyond ±2⁶⁰ to fit a picture. Only a quadtree holds such a
    /// pattern. Returns `None` for any other, and if `options` ask for a region or a scale.
    fn far_picture(&mut self, options: &PictureOptions) -> Result<Option<(Framing, DensityMap)>> {
        let (rule, is_whole) =
            (self.start().rule, options.region.is_none() && options.scale.is_none());
        let Some(mut tree) = self.tree().filter(|tree| is_whole && !tree.is_within_limit()) else {
            return Ok(None);
        };
        let Some(Extent { x, y, width, height }) = tree.extent() else { return Ok(None) };
        let levels = tree.root.level - (Root::MAX_ADDRESSABLE_LEVEL - 2);
        let reduced = |number: BigInt| i64::try_from(number >> levels).unwrap_or_default();
        // The margins make a small pattern that is far away come out as one dot.
        let [width, height] = [width, height].map(|side| reduced(side) as u64 + 2);
        let region = Rect::new(reduced(x), reduced(y), width, height)
            .grown(width.max(height) / 64 + (1 << 16));
        let framing = Framing::new(region, rule, None, Framing::PICTURE)?;
        let mut map = DensityMap::new(framing.blocks);
        // Understating the root's level shrinks the tree: at this scale only populations are drawn.
        tree.root.level -= levels;
        tree.draw(&mut map);
        Ok(Some((framing, map)))
    }
}
