//! Saving the current generation in the format that a file's name asks for.

use std::path::Path;

use super::kind::{OutputKind, not_a_still};
use crate::error::Result;
use crate::format::{self, ArrayFormat, Export, Format};
use crate::life::Rect;
use crate::render::{PictureOptions, save_png, save_svg};
use crate::simulation::Simulation;

impl Simulation {
    /// Saves the current generation as the extension says: `.rle`, `.cells`, `.lif` or `.mc` (each
    /// also with `.gz`), `.npy`, `.csv`, `.pbm`, `.png`, `.svg`, or `.lwc` for a checkpoint.
    ///
    /// It returns a warning for each thing that the format loses and that would change how the
    /// pattern runs. If it fails, any older file of that name is still whole.
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        self.save_as(path.as_ref(), &PictureOptions::default())
    }

    pub(crate) fn save_as(&mut self, path: &Path, picture: &PictureOptions) -> Result<Vec<String>> {
        let mut losses = Vec::new();
        match OutputKind::of(path)? {
            OutputKind::Pattern(format) => return self.save_pattern(path, format),
            OutputKind::Checkpoint => {
                self.save_checkpoint(path, self.job(), serde_json::Value::Null)?;
                return Ok(Vec::new());
            }
            kind @ (OutputKind::Picture | OutputKind::Drawing) => {
                let still = self.still(picture)?;
                if still.is_cropped_by_default {
                    let loss =
                        "leaves out spaceships that have flown far away; the fit `all` keeps them";
                    losses.push(loss.to_owned());
                }
                match kind {
                    OutputKind::Drawing => save_svg(path, &still)?,
                    _ => save_png(path, still)?,
                }
            }
            OutputKind::Array(format) => self.save_array(path, format)?,
            OutputKind::Animation(_) => return Err(not_a_still()),
        }
        losses.extend(format::loss_of_randomness(self.rule()));
        Ok(losses.iter().map(|loss| format!("{} {loss}", path.display())).collect())
    }

    /// Saves the current generation as a PNG. Where a pixel covers many cells, it shows their density.
    pub fn save_picture(&mut self, path: impl AsRef<Path>, options: &PictureOptions) -> Result<()> {
        save_png(path.as_ref(), self.still(options)?)
    }

    /// Saves all of a finite grid, or else the box around the live cells.
    fn save_array(&mut self, path: &Path, format: ArrayFormat) -> Result<()> {
        self.check_addressable()?;
        let rect = match self.universe().grid_rect() {
            Some(grid) => grid,
            None => self.bbox()?.unwrap_or(Rect::new(0, 0, 0, 0)),
        };
        format.check(Some(rect), self.rule().states() > 2)?;
        format.save(path, rect, |slab| self.to_vec(slab))
    }

    fn save_pattern(&mut self, path: &Path, format: Format) -> Result<Vec<String>> {
        let origin = self.universe().golly_origin();
        let frame = self.bbox()?.unwrap_or(Rect::new(origin.x, origin.y, 0, 0));
        if format != Format::Macrocell {
            self.check_listable()?;
        }
        let (about, is_multistate) = (self.pattern_without_cells(), self.rule().states() > 2);
        let offset = Some(origin.negated());
        let mut export = Export { about: &about, source: self, frame, offset, is_multistate };
        format::save(path, &mut export)
    }
}
