//! A job's launch configurations on one adapter, and the record of which was fastest there.

use std::path::PathBuf;

use super::forms::Forms;
use super::measured::Winner;
use crate::engine::cache;
use crate::engine::gpu::KernelConfig;
use crate::engine::gpu::launch::LaunchConfig;
use crate::error::Result;
use crate::gpu::AdapterInfo;
use crate::life::rule::AlternatingRule;
use crate::life::{Size, Topology, Universe};

#[derive(Clone, Copy)]
pub(crate) struct Candidates {
    found: &'static AdapterInfo,
    pub(super) forms: Forms,
}

impl Candidates {
    /// An infinite grid is treated as 4096×4096, until its pattern grows beyond that.
    pub(in crate::engine) fn new(
        found: &'static AdapterInfo,
        kernel: KernelConfig,
        rule_pair: AlternatingRule,
        universe: Universe,
    ) -> Self {
        let size = universe.size().unwrap_or(Size { width: 4096, height: 4096 });
        let has_walls = universe.topology() == Topology::Bounded;
        Self { found, forms: Forms { kernel, rule_pair, size, has_walls } }
    }

    /// The few configurations that a run tries by itself, starting with the first guess.
    pub fn shortlist(&self) -> Vec<LaunchConfig> {
        self.forms.shortlist()
    }

    /// The longer list that `lifewarp bench tune` times.
    pub fn all(&self) -> Vec<LaunchConfig> {
        self.forms.all()
    }

    /// The job's key in the cache. Grids within a factor of two in area share a key.
    fn cache_key(&self) -> String {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &self.found.info;
        format!(
            "lifewarp {}; {name}; {backend}; {driver} {driver_info}; {}; 2^{} cells in rows of {}{}",
            env!("CARGO_PKG_VERSION"),
            self.forms.rules(),
            self.forms.size.area().ilog2(),
            self.forms.kernel.shape().width,
            if self.forms.has_walls { ", with walls" } else { "" }
        )
    }

    /// The cached winner for this job, if there is one and it is valid for this kernel.
    pub(super) fn cached(&self) -> Option<LaunchConfig> {
        let winner = LaunchConfig::parse(&cache::look_up(&self.cache_key())?, &self.forms.kernel)?;
        (self.forms.allows(winner) || winner == self.forms.first_guess()).then_some(winner)
    }

    /// Stores `winner` in the cache, and returns the cache's path.
    pub fn remember(&self, winner: LaunchConfig) -> Result<PathBuf> {
        cache::store(self.cache_key(), winner.to_string())
    }

    /// The row of `measured.tsv` for a race that `winner` won, at `rate` cell updates a second.
    pub fn table_row(&self, winner: LaunchConfig, rate: f64) -> String {
        let winner = Winner {
            vendor: self.forms.kernel.vendor,
            adapter: &self.found.info.name,
            units: self.forms.kernel.units,
            rules: &self.forms.rules(),
            side: self.forms.size.width,
            form: &winner.to_string(),
            rate: rate / 1e12,
        };
        winner.row()
    }
}
