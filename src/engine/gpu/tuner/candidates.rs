//! The launch configurations that are worth trying for a job, and the job's key in the cache.

use std::path::PathBuf;

use super::cache;
use crate::engine::circuit::Circuit;
use crate::engine::gpu::launch::LaunchConfig;
use crate::engine::gpu::{Exchange, KernelConfig, Method};
use crate::error::Result;
use crate::gpu::AdapterInfo;
use crate::life::rule::AlternatingRule;
use crate::life::{Size, Topology, Universe};

/// Everything about a job that affects which configuration is fastest.
#[derive(Clone, Copy)]
pub(crate) struct Candidates {
    pub(super) found: &'static AdapterInfo,
    pub(super) kernel: KernelConfig,
    pub(super) rule_pair: AlternatingRule,
    pub(super) size: Size,
    /// Whether the grid has dead edges.
    pub(super) has_walls: bool,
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
        Self { found, kernel, rule_pair, size, has_walls: universe.topology() == Topology::Bounded }
    }

    /// The few configurations that a run tries by itself, starting with the estimated best.
    pub(super) fn shortlist(&self) -> Vec<LaunchConfig> {
        self.configs(&[3, 1], &[32, 64])
    }

    /// The longer list that `lifewarp bench tune` times.
    pub fn all(&self) -> Vec<LaunchConfig> {
        self.configs(&[usize::MAX, 3, 1], &[16, 32, 64, 128])
    }

    /// The estimated best, and then sheets and walks. `sheets[n]` is how many sheets to take with
    /// the pass's length halved n times. Each of `strips` adds a walk with that many strips for
    /// each multiprocessor.
    fn configs(&self, sheets: &[usize], strips: &[u32]) -> Vec<LaunchConfig> {
        let KernelConfig { generations, exchange, units, unrolls_walk, .. } = self.kernel;
        let mut configs = vec![LaunchConfig::guess(&self.kernel, self.size)];
        if self.kernel.is_general {
            return configs;
        }
        for (halvings, &count) in sheets.iter().enumerate() {
            let sheets =
                LaunchConfig::sheets(&self.kernel, self.size, (generations >> halvings).max(1));
            configs.extend(sheets.into_iter().take(count));
        }
        // A walk needs subgroups, costs double at dead edges, and runs out of registers with a
        // large circuit, which is when it is not unrolled.
        if exchange == Exchange::Subgroup && unrolls_walk && !self.has_walls {
            let generations = generations.min(KernelConfig::WALK_GENERATIONS);
            configs.extend(strips.iter().map(|each| LaunchConfig {
                method: Method::Walk { strips: each * units },
                generations,
                exchange,
            }));
        }
        let mut seen = std::collections::HashSet::new();
        configs.retain(|&config| seen.insert(config));
        configs
    }

    /// The job's key in the cache. Grids within a factor of two in area share a key.
    fn cache_key(&self) -> String {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &self.found.info;
        let rules = match Circuit::new(self.rule_pair) {
            Circuit::Conway => "Life",
            Circuit::Counting(_) => "Life-like",
            Circuit::General if self.kernel.is_general => "layered rules",
            Circuit::General => "other rules",
        };
        format!(
            "lifewarp {}; {name}; {backend}; {driver} {driver_info}; {rules}; 2^{} cells in rows of {}{}",
            env!("CARGO_PKG_VERSION"),
            self.size.area().ilog2(),
            self.kernel.shape().width,
            if self.has_walls { ", with walls" } else { "" }
        )
    }

    /// The cached winner for this job, if there is one and it is valid for this kernel.
    pub(super) fn cached(&self) -> Option<LaunchConfig> {
        let winner = cache::look_up(&self.cache_key()).filter(|_| !self.kernel.is_general)?;
        // The winner may come from another size with the same key, which had other candidates.
        let sheets = (0..3).flat_map(|halvings| {
            LaunchConfig::all_sheets(&self.kernel, (self.kernel.generations >> halvings).max(1))
        });
        sheets.chain(self.all()).find(|config| config.to_string() == winner)
    }

    /// Stores `winner` in the cache, and returns the cache's path.
    pub fn remember(&self, winner: LaunchConfig) -> Result<PathBuf> {
        cache::store(self.cache_key(), winner.to_string())
    }
}
