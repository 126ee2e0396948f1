//! The step kernel's launch configurations, and an estimate of which is fastest.
//!
//! They all work on the same tiles and give the same cells, so the autotuner can switch between
//! them during a run. Each cuts tiles into *strips* of rows, and advances a strip either as a
//! *sheet* or by a *walk*, as [`Method`] describes.

use std::fmt;

use super::{Exchange, KernelConfig, Method};
use crate::life::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LaunchConfig {
    pub method: Method,
    /// The generations in a full pass, which is one trip of the cells through the kernel.
    pub generations: u32,
    pub exchange: Exchange,
}

impl LaunchConfig {
    /// The configuration to use on a grid of this size until something has been measured.
    pub fn guess(kernel: &KernelConfig, size: Size) -> Self {
        let KernelConfig { generations, exchange, .. } = *kernel;
        match kernel.method {
            Some(method) => Self { method, generations, exchange },
            None => Self::sheets(kernel, size, generations)[0],
        }
    }

    /// A configuration for each number of rows that a sheet's invocation can hold.
    pub fn all_sheets(
        kernel: &KernelConfig,
        generations: u32,
    ) -> impl Iterator<Item = Self> + use<> {
        let (min_rows, exchange) = (kernel.min_sheet_rows(generations), kernel.exchange);
        let sheet = move |rows| Self { method: Method::Sheet { rows }, generations, exchange };
        (min_rows..=kernel.max_sheet_rows.max(min_rows)).map(sheet)
    }

    /// The useful sheet configurations, with the estimated fastest first. There is at least one.
    pub fn sheets(kernel: &KernelConfig, size: Size, generations: u32) -> Vec<Self> {
        let mut sheets: Vec<Self> = Self::all_sheets(kernel, generations).collect();
        // A taller sheet that needs as many strips as a shorter one only wastes rows.
        sheets.dedup_by_key(|config| config.strip_count(kernel, size));
        // The time is the number of waves, in each of which every multiprocessor takes one strip,
        // times the instructions for a strip.
        sheets.sort_by_key(|config| {
            config.strip_count(kernel, size).div_ceil(kernel.units.into())
                * config.instructions(generations)
        });
        sheets
    }

    /// The number of invocations in a workgroup.
    pub fn workgroup(self, kernel: &KernelConfig) -> u32 {
        match self.method {
            Method::Walk { .. } => kernel.walk_workgroup,
            Method::Sheet { .. } => kernel.sheet_workgroup,
        }
    }

    pub fn strips_per_workgroup(self, kernel: &KernelConfig) -> usize {
        match self.method {
            Method::Walk { .. } => (kernel.walk_workgroup / kernel.lanes) as usize,
            Method::Sheet { .. } => 1,
        }
    }

    /// The greatest height of a strip, when `total_rows` rows of tiles are to be computed together.
    pub fn max_strip_rows(self, kernel: &KernelConfig, total_rows: u64) -> u32 {
        // A strip also computes a halo above and below it, as many rows deep as a change can travel
        // in the pass. A sheet must hold those rows too, and a walk is never cut shorter than one
        // halo.
        match self.method {
            Method::Sheet { rows } => {
                rows * kernel.sheet_workgroup / kernel.lanes - 2 * self.generations
            }
            // A software adapter has only a few threads, and they need equal shares.
            Method::Walk { strips } if !kernel.is_for_hardware => (total_rows / u64::from(strips))
                .clamp((self.generations * kernel.range).into(), kernel.tile_rows.into())
                as u32,
            // Cut each tile into a whole number of strips, rounding down. A few strips more than
            // the device holds at once would cost a whole second wave.
            Method::Walk { strips } => {
                let in_tile =
                    (u64::from(strips) * u64::from(kernel.tile_rows) / total_rows.max(1)).max(1);
                (u64::from(kernel.tile_rows).div_ceil(in_tile) as u32)
                    .max(self.generations * kernel.range)
            }
        }
    }

    /// The number of strips that a full grid of this size is cut into.
    fn strip_count(self, kernel: &KernelConfig, size: Size) -> u64 {
        let columns = u64::from(size.width.div_ceil(kernel.shape().width));
        let max_rows = self.max_strip_rows(kernel, columns * u64::from(size.height));
        let (whole, rest) = (size.height / kernel.tile_rows, size.height % kernel.tile_rows);
        columns * u64::from(whole * kernel.tile_rows.div_ceil(max_rows) + rest.div_ceil(max_rows))
    }

    /// The instructions that one invocation of a sheet runs, in a pass of B3/S23 that is `length`
    /// generations long. `docs/performance.md` has the counts, from NVIDIA's compiler. This is 0
    /// for a walk, which is not modelled.
    pub fn instructions(self, length: u32) -> u64 {
        let Method::Sheet { rows } = self.method else { return 0 };
        u64::from(length * (37 * rows + 33) + 54 * rows + 100)
    }
}

/// Writes the `--tuning` text that selects this configuration. The autotuner's cache stores it too.
impl fmt::Display for LaunchConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.method {
            Method::Walk { strips } => write!(f, "strips={strips}")?,
            Method::Sheet { rows } => write!(f, "sheet={rows}")?,
        }
        write!(f, ",generations={}", self.generations)?;
        match self.exchange {
            Exchange::Subgroup => Ok(()),
            Exchange::Workgroup => write!(f, ",exchange=workgroup"),
        }
    }
}
