//! The forms that are worth trying for a job, and the name under which their winner is kept.

use std::path::PathBuf;

use super::winners;
use crate::engine::circuit::Circuit;
use crate::engine::gpu::form::Form;
use crate::engine::gpu::{Exchange, Kernel, Method};
use crate::error::Result;
use crate::gpu::Found;
use crate::life::rule::Law;
use crate::life::{Size, Topology, Universe};

#[derive(Clone, Copy)]
pub(crate) struct Candidates {
    pub(super) found: &'static Found,
    pub(super) kernel: Kernel,
    pub(super) law: Law,
    pub(super) size: Size,
    pub(super) has_walls: bool,
}

impl Candidates {
    /// A pattern on the infinite plane is taken to be small until it has grown.
    pub(in crate::engine) fn new(
        found: &'static Found,
        kernel: Kernel,
        law: Law,
        universe: Universe,
    ) -> Self {
        let size = universe.size().unwrap_or(Size { width: 4096, height: 4096 });
        Self { found, kernel, law, size, has_walls: universe.topology() == Topology::Bounded }
    }

    /// The few that a run tries by itself, the first guess first.
    pub(super) fn likeliest(&self) -> Vec<Form> {
        self.forms(&[3, 1], &[32, 64])
    }

    pub fn all(&self) -> Vec<Form> {
        self.forms(&[usize::MAX, 3, 1], &[16, 32, 64, 128])
    }

    /// So many `sheets` with full passes, half ones and so on, and walks with so many `strips` for
    /// each multiprocessor.
    fn forms(&self, sheets: &[usize], strips: &[u32]) -> Vec<Form> {
        let Kernel { generations, exchange, units, unrolls, .. } = self.kernel;
        let mut forms = vec![Form::guess(&self.kernel, self.size)];
        if self.kernel.is_layered {
            return forms;
        }
        for (halvings, &count) in sheets.iter().enumerate() {
            let sheets = Form::sheets(&self.kernel, self.size, (generations >> halvings).max(1));
            forms.extend(sheets.into_iter().take(count));
        }
        // At a wall a walk costs double, and a large circuit leaves it no registers.
        if exchange == Exchange::Subgroup && unrolls && !self.has_walls {
            let generations = generations.min(Kernel::WALK_GENERATIONS);
            forms.extend(strips.iter().map(|each| Form {
                method: Method::Walk { strips: each * units },
                generations,
                exchange,
            }));
        }
        let mut seen = std::collections::HashSet::new();
        forms.retain(|&form| seen.insert(form));
        forms
    }

    /// Sizes within a factor of two in area share a winner.
    fn name(&self) -> String {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &self.found.info;
        let rules = match Circuit::new(self.law) {
            Circuit::Conway => "Life",
            Circuit::Counting(_) => "Life-like",
            Circuit::Wired if self.kernel.is_layered => "layered rules",
            Circuit::Wired => "other rules",
        };
        format!(
            "lifewarp {}; {name}; {backend}; {driver} {driver_info}; {rules}; 2^{} cells in rows of {}{}",
            env!("CARGO_PKG_VERSION"),
            self.size.area().ilog2(),
            self.kernel.shape().width,
            if self.has_walls { ", with walls" } else { "" }
        )
    }

    /// The winner of an earlier contest, if it is a form that this kernel can take.
    pub(super) fn remembered(&self) -> Option<Form> {
        let winner = winners::look_up(&self.name()).filter(|_| !self.kernel.is_layered)?;
        // Another size of the same class may have had other entrants.
        let sheets = (0..3).flat_map(|halvings| {
            Form::every_sheet(&self.kernel, (self.kernel.generations >> halvings).max(1))
        });
        sheets.chain(self.all()).find(|form| form.to_string() == winner)
    }

    /// Gives the file that it is kept in.
    pub fn remember(&self, winner: Form) -> Result<PathBuf> {
        winners::remember(self.name(), winner.to_string())
    }
}
