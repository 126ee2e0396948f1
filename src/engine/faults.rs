//! An engine that goes wrong on purpose, so that tests can see what is done about it. Only a build
//! with the `faults` feature has it.
//!
//! The tuning `fault=GEN@X/Y` flips a cell after that many generations. `lose-device=N` destroys
//! the GPU, as a driver might, after N submissions of steps, and `drop-pass=N` has it
//! skip a pass without a word. `miscompile=subgroups`, `=gaps` (subgroups that are half full), `=transfers`, `=walk`, `=walls`,
//! `=counts`, `=syntax` and `=all` spoil those parts of the packed kernel. `late` holds back the CPU's
//! results until they are waited for. In a search, `miscompile=census` spoils the GPU's counts, and
//! `miscount` loses an object of each soup.

use std::any::Any;
use std::time::Duration;

use super::{Advance, Density, Engine, Region};
use crate::error::Result;
use crate::gpu::{self, Gpu, Pending};
use crate::life::tree::TreeView;
use crate::life::{Cells, Census, Point, Rect, Soup, Tally};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Faults {
    flip: Option<Flip>,
    submissions_left: Option<u32>,
    drops_a_pass: bool,
    pub miscompile: Miscompile,
    pub is_late: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Miscompile {
    #[default]
    Nothing,
    Replace {
        right: &'static str,
        wrong: &'static str,
    },
}

impl Miscompile {
    pub fn applied_to(self, source: &str) -> String {
        match self {
            Self::Nothing => source.into(),
            Self::Replace { right, wrong } => source.replace(right, wrong),
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Flip {
    generations_left: u64,
    cell: Point,
}

impl Faults {
    pub fn set(&mut self, key: &str, value: &str) -> Option<()> {
        if key == "lose-device" || key == "drop-pass" {
            self.drops_a_pass = key == "drop-pass";
            self.submissions_left = Some(value.parse().ok()?);
        } else if key == "miscount" {
            // The search reads it for itself.
        } else if key == "late" {
            self.is_late = true;
        } else if key == "miscompile" {
            let (right, wrong) = match value {
                "subgroups" => ("subgroupShuffleUp(cells.w, 1u)", "cells.w"),
                "gaps" => ("subgroup * subgroup_size", "2u * subgroup * subgroup_size"),
                "syntax" => ("subgroupShuffleUp(", "no_such_function("),
                "transfers" => ("address & 0xffffu", "address & 0xfffeu"),
                "walk" => ("above[g] = middle[g];", ""),
                "walls" => ("const EAST_WALL = 8u", "const EAST_WALL = 0u"),
                "counts" => ("BUCKETS], population)", "BUCKETS], population + 1u)"),
                "census" => ("1u << (entry % 2u * 16u)", "2u << (entry % 2u * 16u)"),
                "all" => ("(before >> 31u)", "0u"),
                _ => return None,
            };
            self.miscompile = Miscompile::Replace { right, wrong };
        } else {
            let (generations, cell) = value.split_once('@')?;
            let generations_left = generations.parse().ok().filter(|&count| count > 0)?;
            self.flip = Some(Flip { generations_left, cell: cell.replace('/', ",").parse().ok()? });
        }
        Some(())
    }
}

pub(super) fn wrap(engine: Box<dyn Engine>, faults: Faults) -> Box<dyn Engine> {
    match faults {
        Faults { flip: None, submissions_left: None, .. } => engine,
        _ => Box::new(Faulty { engine, faults }),
    }
}

pub(super) fn unwrapped(engine: &mut dyn Any) -> &mut dyn Any {
    if !engine.is::<Faulty>() {
        return engine;
    }
    &mut *engine.downcast_mut::<Faulty>().expect("it has just been found to be one").engine
}

struct Faulty {
    engine: Box<dyn Engine>,
    faults: Faults,
}

impl Faulty {
    fn strike(&mut self, generations: u64) -> Result<()> {
        if let Some(flip) = &mut self.faults.flip {
            flip.generations_left -= generations;
        }
        if let Some(Flip { cell, .. }) = self.faults.flip.take_if(|flip| flip.generations_left == 0)
        {
            let was_dead = self.engine.read(Rect::cell(cell))?.wait()?.is_empty();
            self.engine.write(Rect::cell(cell), &Cells::new([(cell, was_dead.into())])?)?;
        }
        if let Some(left) = &mut self.faults.submissions_left {
            *left = left.saturating_sub(1);
        }
        if self.faults.submissions_left.take_if(|left| *left == 0).is_some() {
            let gpu = Gpu::open(gpu::find(None, 0)?)?;
            match self.faults.drops_a_pass {
                true => gpu.will_drop_a_pass.store(true, std::sync::atomic::Ordering::Relaxed),
                false => gpu.device.destroy(),
            }
        }
        Ok(())
    }
}

impl Engine for Faulty {
    fn advance(&mut self, limit: u64, effort: Duration) -> Result<Advance> {
        let limit = self.faults.flip.map_or(limit, |flip| limit.min(flip.generations_left));
        let advance = self.engine.advance(limit, effort)?;
        if let Advance::By { generations, .. } = advance {
            self.strike(generations)?;
        }
        Ok(advance)
    }

    fn set_parity(&mut self, is_odd: bool) {
        self.engine.set_parity(is_odd);
    }

    fn stride(&self) -> u64 {
        self.engine.stride()
    }

    fn bytes(&self) -> u64 {
        self.engine.bytes()
    }

    fn steps_done(&mut self) -> Result<Pending<()>> {
        self.engine.steps_done()
    }

    fn count_populations(&mut self, is_wanted: bool) -> Result<bool> {
        self.engine.count_populations(is_wanted)
    }

    fn populations(&mut self) -> Result<Vec<u64>> {
        self.engine.populations()
    }

    fn take_notices(&mut self) -> Vec<String> {
        self.engine.take_notices()
    }

    fn reserve(&mut self, cells: &Cells, offset: Point) -> Result<()> {
        self.engine.reserve(cells, offset)
    }

    fn write(&mut self, rect: Rect, cells: &Cells) -> Result<Pending<()>> {
        self.engine.write(rect, cells)
    }

    fn plant(&mut self, tree: TreeView<'_>, offset: Point) -> Result<()> {
        self.engine.plant(tree, offset)
    }

    fn fill(&mut self, rect: Rect, soup: &Soup) -> Result<Pending<()>> {
        self.engine.fill(rect, soup)
    }

    fn clear(&mut self) -> Result<()> {
        self.engine.clear()
    }

    fn read(&mut self, rect: Rect) -> Result<Pending<Cells>> {
        self.engine.read(rect)
    }

    fn census(&mut self, rect: Rect, tally: Tally, origin: Point) -> Result<Pending<Census>> {
        self.engine.census(rect, tally, origin)
    }

    fn density(&mut self, rect: Rect, density: &mut Density) -> Result<Pending<()>> {
        self.engine.density(rect, density)
    }

    fn occupied(&self, rect: Rect) -> Vec<Region> {
        self.engine.occupied(rect)
    }
}
