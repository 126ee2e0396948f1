//! The step kernel's launch configurations, or *forms*.
//!
//! They all work on the same tiles and give the same cells, so the autotuner can switch between
//! them during a run. Each cuts tiles into *strips* of rows, and advances a strip either as a
//! *sheet* or by a *walk*, as [`Method`] describes.

use std::fmt;

use super::{Barriers, Exchange, KernelConfig, Method, Tuning};
use crate::life::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LaunchConfig {
    pub method: Method,
    /// The number of invocations in a workgroup.
    pub workgroup: u32,
    pub barriers: Barriers,
    /// The generations in a full pass, which is one trip of the cells through the kernel.
    pub generations: u32,
    pub exchange: Exchange,
}

impl LaunchConfig {
    /// A walk that cuts the work into about this many strips.
    pub fn walk(kernel: &KernelConfig, strips: u32) -> Self {
        Self {
            method: Method::Walk { strips },
            workgroup: kernel.walk_workgroup,
            barriers: Barriers::Zero,
            generations: kernel.walk_generations.min(kernel.generations),
            exchange: kernel.exchange,
        }
    }

    /// The shortest sheet for passes of this length, in as much of `workgroup` as the adapter
    /// allows. `None` asks for the largest.
    pub fn sheet(
        kernel: &KernelConfig,
        workgroup: Option<u32>,
        barriers: Barriers,
        generations: u32,
    ) -> Self {
        let workgroup = kernel.sheet_workgroup(workgroup, barriers);
        let method = Method::Sheet { rows: kernel.min_sheet_rows(workgroup, generations) };
        Self { method, workgroup, barriers, generations, exchange: kernel.exchange }
    }

    /// Reads what `Display` writes. The result may not suit the kernel.
    pub fn parse(text: &str, kernel: &KernelConfig) -> Option<Self> {
        let tuning: Tuning = text.parse().ok()?;
        let method = tuning.method?;
        let (workgroup, barriers) = match (method, tuning.barriers) {
            (Method::Walk { .. }, _) => (tuning.workgroup?, Barriers::Zero),
            (Method::Sheet { .. }, Some(Barriers::Zero)) => (kernel.subgroup, Barriers::Zero),
            (Method::Sheet { .. }, barriers) => (tuning.sheet_workgroup?, barriers?),
        };
        let generations = tuning.generations?;
        Some(Self { method, workgroup, barriers, generations, exchange: kernel.exchange })
    }

    /// The rows in each invocation of a sheet, or `None` for a walk.
    pub fn rows(self) -> Option<u32> {
        match self.method {
            Method::Sheet { rows } => Some(rows),
            Method::Walk { .. } => None,
        }
    }

    pub fn with_rows(self, rows: u32) -> Self {
        Self { method: Method::Sheet { rows }, ..self }
    }

    pub fn strips_per_workgroup(self, kernel: &KernelConfig) -> usize {
        match self.method {
            Method::Walk { .. } => (self.workgroup / kernel.lanes) as usize,
            Method::Sheet { .. } => 1,
        }
    }

    /// The greatest height of a strip, when `total_rows` rows of tiles are to be computed together.
    pub fn max_strip_rows(self, kernel: &KernelConfig, total_rows: u64) -> u32 {
        // A strip also computes a halo above and below it, as many rows deep as a change can travel
        // in the pass. A sheet must hold those rows too, and a walk is never cut shorter than one
        // halo.
        match self.method {
            Method::Sheet { rows } => rows * self.workgroup / kernel.lanes - 2 * self.generations,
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
    pub fn strip_count(self, kernel: &KernelConfig, size: Size) -> u64 {
        let columns = u64::from(size.width.div_ceil(kernel.shape().width));
        let max_rows = self.max_strip_rows(kernel, columns * u64::from(size.height));
        let (whole, rest) = (size.height / kernel.tile_rows, size.height % kernel.tile_rows);
        columns * u64::from(whole * kernel.tile_rows.div_ceil(max_rows) + rest.div_ceil(max_rows))
    }
}

/// Writes the `--tuning` text that selects this configuration. The autotuner's cache stores it too.
impl fmt::Display for LaunchConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { workgroup, barriers, generations, .. } = *self;
        match (self.method, barriers as u8) {
            (Method::Walk { strips }, _) => write!(f, "strips={strips},workgroup={workgroup}"),
            (Method::Sheet { rows }, 0) => write!(f, "sheet={rows},barriers=0"),
            (Method::Sheet { rows }, barriers) => {
                write!(f, "sheet={rows},sheet-workgroup={workgroup},barriers={barriers}")
            }
        }?;
        write!(f, ",generations={generations}")?;
        match self.exchange {
            Exchange::Subgroup => Ok(()),
            Exchange::Workgroup => write!(f, ",exchange=workgroup"),
        }
    }
}
