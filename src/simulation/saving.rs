//! A whole generation on its way out, a slab of rows at a time, so that it is never held twice.

use std::path::Path;

use num_bigint::BigInt;

use super::setup::Notes;
use super::{OutputKind, Simulation, not_a_still};
use crate::engine::SLAB_CELLS;
use crate::error::{Error, Result};
use crate::format::checkpoint::{self, Header, Job};
use crate::format::{self, ArrayFormat, Export, Format, Source};
use crate::life::tree::{Extent, Root, TreeView};
use crate::life::{Cells, DensityMap, Pattern, Rect};
use crate::platform::files::Written;
use crate::render::{Colouring, Framing, Label, PictureOptions, Still, save_png, save_svg};

impl Simulation {
    /// Saves the current generation as the extension says: `.rle`, `.cells`, `.lif` or `.mc` (each
    /// also with `.gz`), `.npy`, `.csv`, `.pbm`, `.png`, `.svg`, or `.lwc` for a checkpoint.
    ///
    /// It gives a warning for each thing lost that would change how the pattern runs. If it
    /// fails, any older file of that name is still whole.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        self.save_as(path.as_ref(), &PictureOptions::default())
    }

    pub(crate) fn save_as(&mut self, path: &Path, picture: &PictureOptions) -> Result<Vec<String>> {
        match OutputKind::of(path)? {
            OutputKind::Pattern(_) => return self.save_pattern(path),
            OutputKind::Picture => self.save_picture(path, picture)?,
            OutputKind::Checkpoint => {
                self.save_checkpoint(path, self.job(), serde_json::Value::Null)?
            }
            OutputKind::Array(format) => self.save_array(path, format)?,
            OutputKind::Drawing => save_svg(path, &self.still(picture)?)?,
            OutputKind::Animation(_) => return Err(not_a_still()),
        }
        Ok(Vec::new())
    }

    /// Saves the current generation as a PNG. Where a pixel covers many cells, it shows their density.
    pub fn save_picture(&mut self, path: impl AsRef<Path>, options: &PictureOptions) -> Result<()> {
        save_png(path.as_ref(), self.still(options)?)
    }

    /// All of a finite grid, or else the box around the live cells.
    fn save_array(&mut self, path: &Path, format: ArrayFormat) -> Result<()> {
        self.check_is_near()?;
        let rect = match self.universe().grid_rect() {
            Some(grid) => grid,
            None => self.bbox()?.unwrap_or(Rect::new(0, 0, 0, 0)),
        };
        format.check(Some(rect), self.rule().states() > 2)?;
        format.save(path, rect, |slab| self.to_vec(slab))
    }

    fn still(&mut self, options: &PictureOptions) -> Result<Still> {
        let label = options.label.then(|| Label::of(&self.exact_generation().0));
        let plainly =
            PictureOptions { colouring: Colouring::State, trails: false, glow: false, ..*options };
        let plain = |framing: Framing, map: DensityMap, label| {
            let framing = framing.styled(&plainly);
            Still { tones: framing.plain_tones(&map), population: map.total(), framing, label }
        };
        if let Some((framing, map)) = self.far_picture(options)? {
            return Ok(plain(framing, map, label));
        }
        let region = self.pictured_region(options)?;
        let framing =
            Framing::new(region, self.rule(), options.scale, Framing::PICTURE)?.styled(options);
        let map = self.density(region, framing.blocks)?;
        let is_asked_for = options.colouring != Colouring::Auto || options.trails || options.glow;
        Ok(match self.afterimage(region, &map, framing.look(), is_asked_for)? {
            Some(mut seen) => {
                Still { tones: seen.tones(&map), population: map.total(), framing, label }
            }
            None => plain(framing, map, label),
        })
    }

    pub(super) fn pictured_region(&mut self, options: &PictureOptions) -> Result<Rect> {
        match options.region.or(self.universe().grid_rect()) {
            Some(region) => region
                .intersection(Rect::EVERYWHERE)
                .ok_or_else(|| Error::input("the region to draw holds no cell")),
            None => {
                self.check_is_near()?;
                Ok(self.bbox()?.unwrap_or(Rect::new(0, 0, 1, 1)).grown(2))
            }
        }
    }

    /// The current generation with its position, rule, grid and notes.
    pub fn to_pattern(&mut self) -> Result<Pattern> {
        Ok(self.about().with_cells_of_grid(self.cells()?))
    }

    fn about(&self) -> Pattern {
        let Notes { name, author, comments } = self.setup.notes.clone();
        Pattern {
            generation: self.generation,
            beyond: self.beyond.clone(),
            name,
            author,
            comments,
            ..Pattern::for_a_run(self.setup.rule, self.setup.universe)
        }
    }

    fn save_pattern(&mut self, path: &Path) -> Result<Vec<String>> {
        let origin = self.setup.universe.golly_origin();
        let frame = self.bbox()?.unwrap_or(Rect::new(origin.x, origin.y, 0, 0));
        if let Some(tree) = self.tree().filter(|_| Format::of_path(path) != Some(Format::Macrocell))
        {
            tree.check_fits_as_cells(None)?;
        }
        let (about, is_multistate) = (self.about(), self.setup.rule.states() > 2);
        let offset = Some(origin.negated());
        format::save(
            path,
            &mut Export { about: &about, source: self, frame, offset, is_multistate },
        )
    }

    /// The job that these cells belong to, unless they were edited.
    pub(crate) fn job(&self) -> Option<Job> {
        (!self.is_edited).then(|| self.setup.job())
    }

    pub(crate) fn save_checkpoint(
        &mut self,
        path: &Path,
        job: Option<Job>,
        progress: serde_json::Value,
    ) -> Result<()> {
        let Notes { name, author, comments } = self.setup.notes.clone();
        let (rule, grid, generation) = (self.setup.rule, self.setup.universe, self.generation);
        checkpoint::save(
            path,
            &Header {
                rule,
                grid,
                generation,
                beyond: self.beyond.clone(),
                name,
                author,
                comments,
                job,
                progress,
            },
            self,
        )
    }

    /// A picture of a whole pattern that reaches beyond ±2⁶⁰, if that is what `options` ask for.
    fn far_picture(&mut self, options: &PictureOptions) -> Result<Option<(Framing, DensityMap)>> {
        let is_whole = options.region.is_none() && options.scale.is_none();
        let Some(engine) =
            self.built.as_hashlife().filter(|engine| is_whole && !engine.tree().is_near())
        else {
            return Ok(None);
        };
        let levels = engine.tree().root.level - (Root::NEAR - 2);
        let Some(Extent { x, y, width, height }) = engine.tree().extent() else { return Ok(None) };
        let reduced = |number: BigInt| i64::try_from(number >> levels).unwrap_or_default();
        let corner = [reduced(x), reduced(y)];
        // A small pattern that is far away is one dot.
        let [width, height] = [width, height].map(|side| reduced(side) as u64 + 2);
        let region = Rect::new(corner[0], corner[1], width, height)
            .grown(width.max(height) / 64 + (1 << 16));
        let framing = Framing::new(region, self.setup.rule, None, Framing::PICTURE)?;
        let mut map = DensityMap::new(framing.blocks);
        engine.draw_reduced(levels, &mut map);
        Ok(Some((framing, map)))
    }
}

impl Source for Simulation {
    fn each_slab(&mut self, visit: &mut dyn FnMut(&Cells) -> Written) -> Written {
        if let Some(tree) = self.tree() {
            return tree.forest.each_slab(tree.root, SLAB_CELLS / 8, visit);
        }
        let slabs = self.slabs(Rect::EVERYWHERE, SLAB_CELLS);
        slabs.into_iter().try_for_each(|slab| visit(&self.read(slab)?))
    }

    fn tree(&mut self) -> Option<TreeView<'_>> {
        self.built.as_hashlife().map(|engine| engine.tree())
    }
}
