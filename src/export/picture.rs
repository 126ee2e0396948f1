//! Framing the current generation, and counting its cells for a single picture.

use num_bigint::BigInt;

use crate::error::{Error, Result};
use crate::format::Source;
use crate::life::tree::{Extent, Root};
use crate::life::{DensityMap, Rect};
use crate::render::{Colouring, Fit, Framing, Label, Picture, PictureOptions};
use crate::simulation::Simulation;

impl Simulation {
    /// Everything that the PNG and SVG writers need to draw the current generation.
    pub(super) fn still(&mut self, options: &PictureOptions) -> Result<Picture> {
        let label = options.label.then(|| Label::of(&self.now()));
        let plain_options =
            PictureOptions { colouring: Colouring::State, trails: false, glow: false, ..*options };
        if let Some((framing, map)) = self.far_picture(&plain_options)? {
            let (population, is_cropped_by_default) = (map.total(), false);
            let tones = framing.plain_tones(&map, population);
            return Ok(Picture { framing, tones, population, label, is_cropped_by_default });
        }
        let whole = self.pictured_region(options)?;
        let region = self.still_region(whole, options)?;
        let mut framing =
            Framing::new(region, self.rule(), options.scale, Framing::PICTURE)?.styled(options);
        let mut map =
            self.coloured_density(region, framing.blocks, framing.state_colours().as_ref())?;
        let is_asked_for = options.colouring != Colouring::Auto || options.trails || options.glow;
        let tones = match self.activity_buffer(region, &map, framing.style(), is_asked_for)? {
            Some(mut activity) => activity.tones(&map),
            None => {
                framing = framing.styled(&plain_options);
                if let Some(colours) = framing.state_colours().filter(|_| map.colours.is_none()) {
                    map = self.coloured_density(region, framing.blocks, Some(&colours))?;
                }
                framing.plain_tones(&map, map.total())
            }
        };
        let is_cropped_by_default = region != whole && options.fit.is_none();
        Ok(Picture { framing, tones, population: map.total(), label, is_cropped_by_default })
    }

    /// The part of `whole` that a single picture shows. A picture with a pixel for each cell can be
    /// read back as cells, so by default only one that would have to be shrunk loses any.
    fn still_region(&mut self, whole: Rect, options: &PictureOptions) -> Result<Rect> {
        let is_shrunk = options.scale.is_none() && whole.width.max(whole.height) > Framing::PICTURE;
        let is_on_plane = self.universe().size().is_none();
        match options.fit {
            _ if options.region.is_some() => Ok(whole),
            Some(Fit::Main) => self.pictured_part(whole, Self::main_part),
            None if is_shrunk && is_on_plane => self.pictured_part(whole, Self::part_to_show),
            _ => Ok(whole),
        }
    }

    /// The part of the bounding box that `choose` gives, with a margin that stays within `whole`.
    pub(super) fn pictured_part(
        &mut self,
        whole: Rect,
        choose: fn(&mut Self, Rect) -> Result<Rect>,
    ) -> Result<Rect> {
        let Some(bbox) = self.bbox()? else { return Ok(whole) };
        Ok(choose(self, bbox)?.grown(2).intersection(whole).unwrap_or(whole))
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
        let framing = Framing::new(region, rule, None, Framing::PICTURE)?.styled(options);
        let mut map = DensityMap::coloured(framing.blocks, framing.state_colours().as_ref());
        // Understating the root's level shrinks the tree: at this scale only populations are drawn.
        tree.root.level -= levels;
        tree.draw(&mut map);
        Ok(Some((framing, map)))
    }
}
