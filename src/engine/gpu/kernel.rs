//! The packed engine's tiles, and what its kernels may use, for each kind of adapter.
//!
//! The software adapter's figures were measured. Those for real GPUs come from the code that AMD's
//! and NVIDIA's compilers make; `docs/performance.md` lists the overrides.

use super::{Exchange, Gates, Layout, Method};
use crate::engine::circuit::{self, Circuit};
use crate::engine::tiles::Shape;
use crate::engine::tuning::Tuning;
use crate::gpu::Found;
use crate::life::rule::{Family, Law};
use crate::life::{Rule, Size};

const TEXEL_CELLS: u32 = 128;
const TEXEL_BYTES: u64 = 16;
/// No halo is wider than a quarter of a texel.
pub(super) const LONGEST_PASS: u32 = 32;
/// Up to this many cells a pass is so short that its dispatch counts, and passes are the longest.
const SMALL_GRID: u64 = 1 << 26;

/// A larger circuit takes drivers too long to compile, and more texels than this in a window do not fit
/// in any GPU's registers.
const MOST_GATES: usize = 1500;
const MOST_IN_WINDOW: u32 = 40;
/// A circuit of more gates is compiled only once into a kernel, for every kind of strip.
const MANY_GATES: usize = 200;

pub(in crate::engine) fn can_run(rule: Rule) -> bool {
    let is_small = || circuit::netlist(rule).is_some_and(|netlist| netlist.gates() <= MOST_GATES);
    2 * rule.range() * rule.layers() as u32 <= MOST_IN_WINDOW
        && (rule.blocks().is_some() || is_small())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    /// Whether it is `shaders/step/layers.wgsl`, which takes every rule that the others lack.
    pub is_layered: bool,
    pub has_many_gates: bool,
    pub layers: u32,
    pub range: u32,
    /// The most generations in a pass.
    pub generations: u32,
    /// Cells on each side of a row: 16 or 32, and at least `generations`.
    pub halo: u32,
    /// Texels in a tile's row.
    pub lanes: u32,
    pub tile_rows: u32,
    // These four are as in `Shape`.
    pub round: u32,
    pub reach: u32,
    pub spell: u32,
    pub first_rate: f64,
    /// The one way to advance strips, if there is no choice.
    pub method: Option<Method>,
    /// The device's multiprocessors, each of which works on a sheet by itself.
    pub units: u32,
    pub most_sheet_rows: u32,
    /// The invocations that hold a sheet. Every adapter allows 256.
    pub sheet_workgroup: u32,
    pub walk_workgroup: u32,
    /// Whether a walk's loop over rows is unrolled, which triples the time to compile it.
    pub unrolls: bool,
    pub exchange: Exchange,
    pub gates: Gates,
    pub layout: Layout,
    pub texture_side: u32,
    /// Whether it is made for a real GPU, where a branch that no lane takes is free. Software
    /// runs both sides of every branch.
    pub is_for_hardware: bool,
    #[cfg(feature = "faults")]
    pub miscompile: crate::engine::faults::Miscompile,
}

impl Kernel {
    /// Passes of 16 generations need a bit of memory traffic for every 8 updates, which even a card
    /// with narrow memory can supply. Sheets of 12 rows hold a third of a tile with its halo, in the
    /// 128 registers that leave room for two on a multiprocessor; with gates of three inputs, 17 rows
    /// and half a tile fit. A walk's workgroup of 32 gets AMD's
    /// narrow waves, in which a shuffle is one instruction and not four. The first rate is 10¹²
    /// updates a second: a first submission then takes a weak card well under a second.
    pub const HARDWARE: Self = Self {
        is_layered: false,
        has_many_gates: false,
        layers: 1,
        range: 1,
        generations: 16,
        halo: 16,
        lanes: 8,
        tile_rows: 1024,
        round: 128,
        reach: 256,
        spell: 1024,
        first_rate: 1e9,
        method: None,
        units: 48,
        most_sheet_rows: 12,
        sheet_workgroup: 256,
        walk_workgroup: 32,
        unrolls: true,
        exchange: Exchange::Subgroup,
        gates: Gates::TwoInput,
        layout: Layout::Block,
        texture_side: 32_768,
        is_for_hardware: true,
        #[cfg(feature = "faults")]
        miscompile: crate::engine::faults::Miscompile::Nothing,
    };

    /// Software pays as much to load and store a texel as for many generations, and its registers
    /// spill cheaply, so passes are long. Its barriers are slow, so it walks; a workgroup is one
    /// vector and runs on one thread. It shares its cores with the host, so planning ahead of a
    /// survey would only compute more.
    const SOFTWARE: Self = Self {
        generations: 32,
        halo: 32,
        reach: 128,
        spell: 128,
        first_rate: 1e7,
        method: Some(Method::Walk { strips: 8 }),
        most_sheet_rows: 9,
        walk_workgroup: 8,
        unrolls: false,
        layout: Layout::Linear,
        is_for_hardware: false,
        ..Self::HARDWARE
    };

    pub fn choose(found: &Found, size: Option<Size>, law: Law, tuning: &Tuning) -> Self {
        let mut kernel =
            if found.is_software() && !tuning.hardware { Self::SOFTWARE } else { Self::HARDWARE };
        kernel.units = found.units();
        if found.has_three_input_gates() {
            (kernel.gates, kernel.most_sheet_rows) = (Gates::ThreeInput, 17);
        }
        if size.is_some_and(|size| size.area() <= SMALL_GRID) {
            (kernel.generations, kernel.halo) = (LONGEST_PASS, LONGEST_PASS);
        }
        if kernel.is_for_hardware && found.uses_host_memory() {
            kernel.first_rate /= 8.0;
        }
        if Circuit::new(law) == Circuit::Wired {
            // A large circuit hides the memory's cost sooner, and takes long to compile.
            (kernel.generations, kernel.halo, kernel.most_sheet_rows) = (8, 16, 5);
            kernel.first_rate /= 8.0;
            kernel.unrolls = false;
        }
        if !found.is_software() {
            // AMD's older cards have only waves of 64.
            kernel.walk_workgroup = kernel.walk_workgroup.max(found.info.subgroup_min_size.min(64));
        }
        // A row must lie within one subgroup. Metal will not promise that, but Apple's have 32 lanes.
        let wide_enough =
            found.info.subgroup_min_size >= kernel.lanes || found.info.name.starts_with("Apple");
        if !(found.adapter.features().contains(wgpu::Features::SUBGROUP) && wide_enough) {
            kernel.exchange = Exchange::Workgroup;
        }
        kernel.texture_side =
            kernel.texture_side.min(found.adapter.limits().max_texture_dimension_2d);
        kernel.tuned(tuning).for_law(law, tuning).fitted(size)
    }

    /// The layered kernel in its place, if the law needs that.
    pub fn for_law(self, law: Law, tuning: &Tuning) -> Self {
        let rule = law.first();
        if matches!(rule.family(), Family::TwoState(_)) && !law.alternates() {
            return self;
        }
        let (layers, range, gates) =
            (rule.layers() as u32, rule.range(), circuit::netlists(law)[0].gates());
        // Each generation holds two ranges of rows in registers, and is one more copy of the circuit.
        let (most_texels, most_gates) = if self.is_for_hardware { (16, 160) } else { (64, 400) };
        let fitting = (most_texels / (2 * range * layers)).min(most_gates / gates.max(1) as u32);
        let generations =
            1 << tuning.generations.unwrap_or(fitting).clamp(1, LONGEST_PASS / range).ilog2();
        let strips = match self.method {
            Some(Method::Walk { strips }) => strips,
            _ if self.is_for_hardware => 64 * self.units,
            _ => 8,
        };
        Self {
            is_layered: true,
            has_many_gates: gates > MANY_GATES,
            layers,
            range,
            generations,
            halo: (generations * range).next_multiple_of(16),
            round: (self.round / range).max(generations),
            reach: (self.reach / range).max(generations),
            first_rate: self.first_rate / gates.div_ceil(100).max(1) as f64,
            method: Some(Method::Walk { strips }),
            ..self
        }
    }

    fn tuned(self, tuning: &Tuning) -> Self {
        let texture_side = self.texture_side.min(tuning.texture_side.unwrap_or(u32::MAX));
        let tile_rows = tuning.tile_rows.unwrap_or(self.tile_rows).min(texture_side);
        let method = tuning.method.or(self.method);
        let generations = match (tuning.generations, method) {
            (Some(generations), _) => generations,
            (None, Some(Method::Walk { .. })) if self.is_for_hardware => Self::WALK_GENERATIONS,
            (None, _) => self.generations,
        };
        let reach = self.reach.min(tile_rows / 2);
        let kernel = Self {
            generations,
            halo: self.halo.max(generations.next_multiple_of(16)),
            round: (self.round * reach / self.reach).max(generations),
            reach,
            method,
            sheet_workgroup: tuning.sheet_workgroup.unwrap_or(self.sheet_workgroup),
            walk_workgroup: tuning.workgroup.unwrap_or(self.walk_workgroup),
            gates: tuning.gates.unwrap_or(self.gates),
            layout: tuning.layout.unwrap_or(self.layout),
            tile_rows,
            texture_side,
            #[cfg(feature = "faults")]
            miscompile: tuning.faults.miscompile,
            ..self
        };
        match [Some(self.exchange), tuning.exchange].contains(&Some(Exchange::Workgroup)) {
            true => kernel.without_subgroups(),
            false => kernel,
        }
    }

    /// Each generation of a walk holds 8 registers, so a real GPU has room for this many.
    pub const WALK_GENERATIONS: u32 = 8;

    /// The same tiles, for kernels that need no optional feature.
    pub fn without_subgroups(self) -> Self {
        let method =
            self.method.filter(|method| self.is_layered || matches!(method, Method::Sheet { .. }));
        Self { exchange: Exchange::Workgroup, method, ..self }
    }

    /// Shrinks the tile to a grid that is narrower or lower than it.
    fn fitted(mut self, size: Option<Size>) -> Self {
        if let Some(size) = size {
            let needed = (size.width + 2 * self.halo).div_ceil(TEXEL_CELLS).next_power_of_two();
            self.lanes = self.lanes.min(needed);
            self.tile_rows = self.tile_rows.min(size.height.next_multiple_of(32));
        }
        if self.lanes * self.tile_rows > self.texture_side {
            self.layout = Layout::Block;
        }
        let fewest = self.fewest_sheet_rows(self.generations);
        if let Some(Method::Sheet { rows }) = &mut self.method {
            *rows = fewest.max(*rows);
        }
        self
    }

    /// With fewer rows in each invocation, a sheet would keep too little beside its halo.
    pub fn fewest_sheet_rows(&self, generations: u32) -> u32 {
        (2 * generations + 32).div_ceil(self.sheet_workgroup / self.lanes)
    }

    /// A tile's extent in a texture.
    pub fn tile_texels(&self) -> wgpu::Extent3d {
        let (width, height) = match self.layout {
            Layout::Block => (self.lanes * self.layers, self.tile_rows),
            Layout::Linear => (self.lanes * self.tile_rows, self.layers),
        };
        wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
    }

    /// What one row down adds to a place, which is `x | y << 16`.
    pub fn row_step(&self) -> u32 {
        match self.layout {
            Layout::Block => 1 << 16,
            Layout::Linear => self.lanes,
        }
    }

    /// What one layer up adds.
    pub fn layer_step(&self) -> u32 {
        match self.layout {
            _ if self.layers == 1 => 0,
            Layout::Block => self.lanes,
            Layout::Linear => 1 << 16,
        }
    }

    pub fn shape(&self) -> Shape {
        Shape {
            layers: self.layers as usize,
            range: self.range,
            width: self.lanes * TEXEL_CELLS - 2 * self.halo,
            height: self.tile_rows,
            band: self.tile_rows / 32,
            longest_pass: self.generations,
            round: self.round,
            reach: self.reach,
            spell: self.spell,
            first_rate: self.first_rate,
            bytes: 2 * TEXEL_BYTES * u64::from(self.layers * self.lanes * self.tile_rows),
        }
    }
}
