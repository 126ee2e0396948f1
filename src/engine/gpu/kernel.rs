//! The packed engine's fixed settings: the shape of its tiles, and what its shaders may use.
//!
//! [`KernelConfig::choose`] starts from one of two presets, and adjusts it for the adapter, the user's
//! tuning, the rule and the grid. The software preset was found by measuring. The hardware one
//! comes from reading the code that AMD's and NVIDIA's compilers produce.

use super::{Exchange, Gates, Layout, Method};
use crate::engine::circuit::{self, Circuit};
use crate::engine::tiles::Shape;
use crate::engine::tuning::Tuning;
use crate::gpu::AdapterInfo;
use crate::life::rule::{AlternatingRule, Family};
use crate::life::{Rule, Size};

const TEXEL_CELLS: u32 = 128;
const TEXEL_BYTES: u64 = 16;
/// The most generations in one pass. A pass needs a halo of that many cells on each side of a row,
/// and the shaders allow a halo of at most a quarter of a texel.
pub(super) const MAX_PASS_LENGTH: u32 = 32;
/// On a grid up to this size, the fixed cost of a dispatch matters, so passes are made as long as
/// possible.
const SMALL_GRID_CELLS: u64 = 1 << 26;

/// Drivers take too long to compile a rule whose circuit is larger than this.
const MAX_GATES: usize = 1500;
/// The most texels that an invocation may have to keep for one generation. More would not fit in
/// any GPU's registers.
const MAX_WINDOW_TEXELS: u32 = 40;
/// Above this many gates, every strip is treated as irregular, so that the kernel holds only one
/// copy of the circuit.
const MANY_GATES: usize = 200;

/// Whether the packed engine has a kernel for `rule`.
pub(in crate::engine) fn can_run(rule: Rule) -> bool {
    let is_small = || circuit::netlist(rule).is_some_and(|netlist| netlist.gates() <= MAX_GATES);
    2 * rule.range() * rule.bit_planes() as u32 <= MAX_WINDOW_TEXELS
        && (rule.blocks().is_some() || is_small())
}

impl Gates {
    /// The circuit that suits this adapter's instructions.
    pub(crate) fn of(found: &AdapterInfo) -> Self {
        if found.has_three_input_gates() { Self::ThreeInput } else { Self::TwoInput }
    }
}

/// The settings that stay fixed for a job.
///
/// Cells are stored in *tiles*. A *pass* advances them by several generations at once, for which it
/// reads a *halo* of that many cells from the neighbouring tiles. After a *round* of passes, a
/// change scan finds the parts that need no more computing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KernelConfig {
    /// Whether the rule needs `shaders/step/walk-general.wgsl`, because it has more than two states
    /// or a range above 1, or alternates between two rules.
    pub is_general: bool,
    /// Whether the rule's circuit has more than [`MANY_GATES`].
    pub has_many_gates: bool,
    /// The number of bit planes, which is the number of bits in a state.
    pub planes: u32,
    /// How many cells away the rule looks.
    pub range: u32,
    /// The most generations in a pass.
    pub generations: u32,
    /// The halo's width on each side of a row: 16 or 32, and at least `generations * range`.
    pub halo: u32,
    /// The texels in a tile's row. Each is handled by one invocation, its lane.
    pub lanes: u32,
    pub tile_rows: u32,
    /// The most generations in a round.
    pub round: u32,
    /// The most generations that can be planned from one change scan.
    pub reach: u32,
    /// The generations in the first dense phase, during which a busy grid is computed whole, with
    /// no change scans.
    pub dense_phase: u32,
    /// The speed to assume until it has been measured, in rows of a tile advanced by one generation
    /// each second.
    pub initial_rate: f64,
    /// The method, if it is fixed. `None` leaves it to the autotuner.
    pub method: Option<Method>,
    /// The device's multiprocessors.
    pub units: u32,
    /// The most rows that an invocation of a sheet has registers for.
    pub max_sheet_rows: u32,
    /// The invocations in a sheet's workgroup. Every adapter allows 256.
    pub sheet_workgroup: u32,
    pub walk_workgroup: u32,
    /// Whether a walk's loop over rows is unrolled. That is faster, but triples the compile time.
    pub unrolls_walk: bool,
    pub exchange: Exchange,
    pub gates: Gates,
    pub layout: Layout,
    /// The longest side that a texture may have.
    pub texture_side: u32,
    /// Whether the settings are for a real GPU, where a branch that no invocation takes is free. A
    /// software adapter runs both sides of every branch.
    pub is_for_hardware: bool,
    #[cfg(feature = "faults")]
    pub miscompile: crate::engine::faults::Miscompile,
}

impl KernelConfig {
    /// The preset for real GPUs.
    ///
    /// - Passes of 16 generations move one bit of memory for every 8 cell updates, which even a
    ///   card with a narrow bus can supply.
    /// - A sheet of 12 rows holds a third of a tile and its halo. It needs at most 128 registers,
    ///   so two sheets fit on a multiprocessor.
    /// - A walk's workgroup of 32 gets AMD's wave32 mode, where a shuffle is one instruction and
    ///   not four.
    /// - The first rate is about 10¹² cell updates a second, at which the first submission takes
    ///   even a weak card well under a second.
    pub const HARDWARE: Self = Self {
        is_general: false,
        has_many_gates: false,
        planes: 1,
        range: 1,
        generations: 16,
        halo: 16,
        lanes: 8,
        tile_rows: 1024,
        round: 128,
        reach: 256,
        dense_phase: 1024,
        initial_rate: 1e9,
        method: None,
        units: 48,
        max_sheet_rows: 12,
        sheet_workgroup: 256,
        walk_workgroup: 32,
        unrolls_walk: true,
        exchange: Exchange::Subgroup,
        gates: Gates::TwoInput,
        layout: Layout::Block,
        texture_side: 32_768,
        is_for_hardware: true,
        #[cfg(feature = "faults")]
        miscompile: crate::engine::faults::Miscompile::Nothing,
    };

    /// The preset for adapters that run on the CPU.
    ///
    /// - Loading and storing a texel costs as much as many generations, and spilling registers is
    ///   cheap, so passes are long.
    /// - Barriers are slow, so it walks, with workgroups of one SIMD vector.
    /// - It shares its cores with the host, so nothing is gained by planning a round before the
    ///   last change scan is back. That is why `reach` equals `round`.
    const SOFTWARE: Self = Self {
        generations: 32,
        halo: 32,
        reach: 128,
        dense_phase: 128,
        initial_rate: 1e7,
        method: Some(Method::Walk { strips: 8 }),
        max_sheet_rows: 9,
        walk_workgroup: 8,
        unrolls_walk: false,
        layout: Layout::Linear,
        is_for_hardware: false,
        ..Self::HARDWARE
    };

    /// The settings for a job on this adapter. `size` is `None` on an infinite grid.
    pub fn choose(
        found: &AdapterInfo,
        size: Option<Size>,
        rule_pair: AlternatingRule,
        tuning: &Tuning,
    ) -> Self {
        let mut kernel =
            if found.is_software() && !tuning.hardware { Self::SOFTWARE } else { Self::HARDWARE };
        kernel.units = found.units();
        if found.has_three_input_gates() {
            // The smaller circuit leaves registers for 17 rows, which make half a tile.
            (kernel.gates, kernel.max_sheet_rows) = (Gates::ThreeInput, 17);
        }
        if size.is_some_and(|size| size.area() <= SMALL_GRID_CELLS) {
            (kernel.generations, kernel.halo) = (MAX_PASS_LENGTH, MAX_PASS_LENGTH);
        }
        if kernel.is_for_hardware && found.uses_host_memory() {
            kernel.initial_rate /= 8.0;
        }
        if Circuit::new(rule_pair) == Circuit::General {
            // A large circuit outweighs the memory traffic even in short passes, and is slow to
            // compile.
            (kernel.generations, kernel.halo, kernel.max_sheet_rows) = (8, 16, 5);
            kernel.initial_rate /= 8.0;
            kernel.unrolls_walk = false;
        }
        if !found.is_software() {
            // Fill at least one subgroup. AMD's older cards have only subgroups of 64.
            kernel.walk_workgroup = kernel.walk_workgroup.max(found.info.subgroup_min_size.min(64));
        }
        // Shuffles need a row's lanes to be in one subgroup. Metal promises no minimum size, but
        // Apple's GPUs all have 32.
        let wide_enough =
            found.info.subgroup_min_size >= kernel.lanes || found.info.name.starts_with("Apple");
        if !(found.adapter.features().contains(wgpu::Features::SUBGROUP) && wide_enough) {
            kernel.exchange = Exchange::Workgroup;
        }
        kernel.texture_side =
            kernel.texture_side.min(found.adapter.limits().max_texture_dimension_2d);
        kernel.tuned(tuning).for_rule(rule_pair, tuning).fitted(size)
    }

    /// Switches to the general kernel, if the rule needs it.
    pub fn for_rule(self, rule_pair: AlternatingRule, tuning: &Tuning) -> Self {
        let rule = rule_pair.first();
        if matches!(rule.family(), Family::TwoState(_)) && !rule_pair.alternates() {
            return self;
        }
        let (planes, range, gates) =
            (rule.bit_planes() as u32, rule.range(), circuit::netlists(rule_pair)[0].gates());
        // Each generation of a pass keeps `2 * range` rows in registers, and adds a copy of the
        // circuit. Take as many generations as both limits allow, rounded down to a power of two.
        let (max_texels, max_gates) = if self.is_for_hardware { (16, 160) } else { (64, 400) };
        let fitting = (max_texels / (2 * range * planes)).min(max_gates / gates.max(1) as u32);
        let generations =
            1 << tuning.generations.unwrap_or(fitting).clamp(1, MAX_PASS_LENGTH / range).ilog2();
        let strips = match self.method {
            Some(Method::Walk { strips }) => strips,
            _ if self.is_for_hardware => 64 * self.units,
            _ => 8,
        };
        Self {
            is_general: true,
            has_many_gates: gates > MANY_GATES,
            planes,
            range,
            generations,
            halo: (generations * range).next_multiple_of(16),
            round: (self.round / range).max(generations),
            reach: (self.reach / range).max(generations),
            initial_rate: self.initial_rate / gates.div_ceil(100).max(1) as f64,
            method: Some(Method::Walk { strips }),
            ..self
        }
    }

    /// Applies the user's overrides.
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
        if self.exchange == Exchange::Workgroup || tuning.exchange == Some(Exchange::Workgroup) {
            return kernel.without_subgroups();
        }
        kernel
    }

    /// The length of a walk's pass on a real GPU, where each generation takes 8 registers.
    pub const WALK_GENERATIONS: u32 = 8;

    /// The same tiles, with shaders that need no subgroups. The two-state walk has no such version,
    /// so a fixed choice of it is dropped.
    pub fn without_subgroups(self) -> Self {
        let method =
            self.method.filter(|method| self.is_general || matches!(method, Method::Sheet { .. }));
        Self { exchange: Exchange::Workgroup, method, ..self }
    }

    /// Shrinks the tile to a grid that is narrower or shorter than it, and keeps the layout and the
    /// sheet's height valid.
    fn fitted(mut self, size: Option<Size>) -> Self {
        if let Some(size) = size {
            let needed = (size.width + 2 * self.halo).div_ceil(TEXEL_CELLS).next_power_of_two();
            self.lanes = self.lanes.min(needed);
            self.tile_rows = self.tile_rows.min(size.height.next_multiple_of(32));
        }
        if self.lanes * self.tile_rows > self.texture_side {
            self.layout = Layout::Block;
        }
        let min_rows = self.min_sheet_rows(self.generations);
        if let Some(Method::Sheet { rows }) = &mut self.method {
            *rows = min_rows.max(*rows);
        }
        self
    }

    /// The fewest rows for each invocation with which a sheet holds 32 rows besides its halo.
    pub fn min_sheet_rows(&self, generations: u32) -> u32 {
        (2 * generations + 32).div_ceil(self.sheet_workgroup / self.lanes)
    }

    /// The size of one tile in a texture, with all its bit planes.
    pub fn tile_texels(&self) -> wgpu::Extent3d {
        let (width, height) = match self.layout {
            Layout::Block => (self.lanes * self.planes, self.tile_rows),
            Layout::Linear => (self.lanes * self.tile_rows, self.planes),
        };
        wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
    }

    /// What to add to a texel's address, `x | y << 16`, to move down by one row of the tile.
    pub fn row_step(&self) -> u32 {
        match self.layout {
            Layout::Block => 1 << 16,
            Layout::Linear => self.lanes,
        }
    }

    /// What to add to a texel's address to move to the next bit plane.
    pub fn plane_step(&self) -> u32 {
        match self.layout {
            _ if self.planes == 1 => 0,
            Layout::Block => self.lanes,
            Layout::Linear => 1 << 16,
        }
    }

    /// The part of these settings that the tiled engine plans with.
    pub fn shape(&self) -> Shape {
        Shape {
            bit_planes: self.planes as usize,
            range: self.range,
            width: self.lanes * TEXEL_CELLS - 2 * self.halo,
            height: self.tile_rows,
            band: self.tile_rows / 32,
            longest_pass: self.generations,
            round: self.round,
            reach: self.reach,
            dense_phase: self.dense_phase,
            initial_rate: self.initial_rate,
            bytes: 2 * TEXEL_BYTES * u64::from(self.planes * self.lanes * self.tile_rows),
        }
    }
}
