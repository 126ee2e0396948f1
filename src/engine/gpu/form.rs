//! The forms that the step kernel can take on the same tiles, and a first guess at the fastest.
//! No cell depends on the form.

use std::fmt;

use super::{Exchange, Kernel, Method};
use crate::life::Size;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Form {
    pub method: Method,
    /// In a full pass.
    pub generations: u32,
    pub exchange: Exchange,
}

impl Form {
    /// The form to use on a grid of this size while nothing has been measured.
    pub fn guess(kernel: &Kernel, size: Size) -> Self {
        let Kernel { generations, exchange, .. } = *kernel;
        match kernel.method {
            Some(method) => Self { method, generations, exchange },
            None => Self::sheets(kernel, size, generations)[0],
        }
    }

    pub fn every_sheet(kernel: &Kernel, generations: u32) -> impl Iterator<Item = Self> + use<> {
        let (fewest, exchange) = (kernel.fewest_sheet_rows(generations), kernel.exchange);
        let sheet = move |rows| Self { method: Method::Sheet { rows }, generations, exchange };
        (fewest..=kernel.most_sheet_rows.max(fewest)).map(sheet)
    }

    /// The sheets that are worth having, the likely fastest first. There is at least one.
    pub fn sheets(kernel: &Kernel, size: Size, generations: u32) -> Vec<Self> {
        let mut sheets: Vec<Self> = Self::every_sheet(kernel, generations).collect();
        // A taller sheet that cuts the grid no coarser only has more rows to spare.
        sheets.dedup_by_key(|form| form.strips_in(kernel, size));
        sheets.sort_by_key(|form| {
            form.strips_in(kernel, size).div_ceil(kernel.units.into())
                * form.instructions(generations)
        });
        sheets
    }

    /// The invocations in a workgroup.
    pub fn workgroup(self, kernel: &Kernel) -> u32 {
        match self.method {
            Method::Walk { .. } => kernel.walk_workgroup,
            Method::Sheet { .. } => kernel.sheet_workgroup,
        }
    }

    pub fn strips_in_workgroup(self, kernel: &Kernel) -> usize {
        match self.method {
            Method::Walk { .. } => (kernel.walk_workgroup / kernel.lanes) as usize,
            Method::Sheet { .. } => 1,
        }
    }

    /// The height to which strips are cut, when a batch has this many rows.
    pub fn tallest_strip(self, kernel: &Kernel, rows_in_all: u64) -> u32 {
        // Each strip also computes two passes' length of rows that it does not keep.
        match self.method {
            Method::Sheet { rows } => {
                rows * kernel.sheet_workgroup / kernel.lanes - 2 * self.generations
            }
            // Software has no waves, and its few threads want work that shares out evenly.
            Method::Walk { strips } if !kernel.is_for_hardware => (rows_in_all / u64::from(strips))
                .clamp((self.generations * kernel.range).into(), kernel.tile_rows.into())
                as u32,
            // Rounded so that there are no more strips than were asked for: a few over would take
            // a second wave.
            Method::Walk { strips } => {
                let in_tile =
                    (u64::from(strips) * u64::from(kernel.tile_rows) / rows_in_all.max(1)).max(1);
                (u64::from(kernel.tile_rows).div_ceil(in_tile) as u32)
                    .max(self.generations * kernel.range)
            }
        }
    }

    fn strips_in(self, kernel: &Kernel, size: Size) -> u64 {
        let columns = u64::from(size.width.div_ceil(kernel.shape().width));
        let tallest = self.tallest_strip(kernel, columns * u64::from(size.height));
        let (whole, rest) = (size.height / kernel.tile_rows, size.height % kernel.tile_rows);
        columns * u64::from(whole * kernel.tile_rows.div_ceil(tallest) + rest.div_ceil(tallest))
    }

    /// What each invocation of a sheet does in a pass of B3/S23 of this `length`, by NVIDIA's
    /// compiler: `docs/performance.md` has the counts. A walk's depends on its strip.
    pub fn instructions(self, length: u32) -> u64 {
        let Method::Sheet { rows } = self.method else { return 0 };
        u64::from(length * (37 * rows + 33) + 54 * rows + 100)
    }
}

/// As the tuning that asks for it.
impl fmt::Display for Form {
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
