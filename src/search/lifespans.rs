//! The exact lifespan of a soup that has lived long.

use super::brief::Ground;
use super::haul::Elder;
use super::plain::{PlainCensus, SoupFate};
use crate::engine::{EngineKind, Options, SoupRunner};
use crate::error::Result;
use crate::objects::{Naturalist, Seeds};

/// No cancelling stops it.
pub(super) struct Measurer {
    seeds: Seeds,
    runner: SoupRunner,
    plain: PlainCensus,
}

impl Measurer {
    pub fn new(ground: &Ground, options: &Options) -> Result<Self> {
        Ok(Self {
            seeds: ground.seeds.clone(),
            runner: SoupRunner::new(ground.rule, options)?,
            plain: PlainCensus::new(ground.rule, Naturalist::new(ground.table), Default::default()),
        })
    }

    /// Only the last stretch of its life needs a general engine.
    pub fn measure(&mut self, elder: Elder) -> Result<u64> {
        let soup = self.seeds.soup(elder.soup);
        for stretch in [480, 960, 2400, u64::MAX] {
            let latest = elder.lifespan.saturating_sub(stretch) as u32;
            if let Some(remains) = self.runner.remains(&soup, latest)
                && let SoupFate::Settled { lifespan: lifespan @ 1.., .. } =
                    self.plain.of(&remains.dots, EngineKind::Cpu)?
            {
                return Ok(u64::from(remains.generation) + lifespan);
            }
        }
        Ok(0)
    }
}
