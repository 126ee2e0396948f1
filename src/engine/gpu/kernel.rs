//! The packed engine's fixed settings: the shape of its tiles, and what its shaders may use.
//!
//! [`KernelConfig::choose`] starts from one of two presets, and adjusts it for the adapter, the rule,
//! the user's tuning and the grid. The software preset was found by measuring. The hardware one
//! comes from reading the code that AMD's and NVIDIA's compilers produce.

use super::{Barriers, Exchange, Gates, Layout, Method};
use crate::engine::circuit::{self, Circuit};
use crate::engine::tiles::Shape;
use crate::engine::tuning::{MAX_SHEET_ROWS, Tuning};
use crate::gpu::AdapterInfo;
use crate::life::rule::{AlternatingRule, Family};
use crate::life::{BRICK, Rule, Size};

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
/// Above this many gates, a walk treats every strip as irregular, so that it holds only one copy of
/// the circuit.
const MANY_GATES: u32 = 200;
/// A sheet has a copy of the rule's circuit for each row of an invocation. With more gates than this
/// in all, it would compile slowly, and crowd the instruction cache.
const MAX_SHEET_GATES: u32 = 640;
/// The largest workgroup, which every adapter allows.
pub(super) const MAX_WORKGROUP: u32 = 256;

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

/// The parts of the kernel's form that the tuning or a preset has fixed. The autotuner chooses those
/// that are `None`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fixed {
    pub method: Option<Method>,
    pub sheet_workgroup: Option<u32>,
    pub barriers: Option<Barriers>,
    /// Whether every full pass has [`KernelConfig::generations`].
    pub has_pass_length: bool,
}

impl Fixed {
    pub const NOTHING: Self =
        Self { method: None, sheet_workgroup: None, barriers: None, has_pass_length: false };
}

/// The settings that stay fixed for a job.
///
/// Cells are stored in *tiles*. A *pass* advances them by several generations at once, for which it
/// reads a *halo* of that many cells from the neighbouring tiles. After a *round* of passes, a
/// change scan finds the parts that need no more computing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KernelConfig {
    /// The gates of a general circuit, and otherwise 0. Two rules that alternate count as the first.
    pub circuit_gates: u32,
    /// Whether a walk needs `shaders/step/walk-general.wgsl`, because the rule has more than two
    /// states or a range above 1, or alternates with another.
    pub is_general: bool,
    /// Whether the rule is asynchronous or noisy. It then runs as a general walk of one generation.
    pub is_random: bool,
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
    pub fixed: Fixed,
    /// The PCI number of the device's maker.
    pub vendor: u32,
    /// The device's multiprocessors.
    pub units: u32,
    /// The fewest invocations in one of the device's subgroups.
    pub subgroup: u32,
    /// The bytes of workgroup memory that a kernel may have.
    pub workgroup_bytes: u32,
    /// The most rows that each invocation of a sheet can hold in about 128 registers.
    pub sheet_rows: u32,
    /// The generations in a walk's pass. Each takes 8 registers for each bit plane, times the range.
    pub walk_generations: u32,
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
        circuit_gates: 0,
        is_general: false,
        is_random: false,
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
        fixed: Fixed::NOTHING,
        vendor: 0,
        units: 48,
        subgroup: 32,
        workgroup_bytes: 32_768,
        sheet_rows: 12,
        walk_generations: 8,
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
        fixed: Fixed { method: Some(Method::Walk { strips: 8 }), ..Fixed::NOTHING },
        sheet_rows: 9,
        walk_generations: 32,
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
        (kernel.vendor, kernel.units) = (found.info.vendor, found.units());
        if found.has_three_input_gates() {
            kernel = kernel.with_three_input_gates();
        }
        if kernel.is_for_hardware && found.uses_host_memory() {
            kernel.initial_rate /= 8.0;
        }
        // Metal promises no minimum size, but Apple's GPUs all have subgroups of 32.
        let is_apple = found.info.name.starts_with("Apple");
        kernel.subgroup = if is_apple { 32 } else { found.info.subgroup_min_size.min(64) };
        if !found.is_software() {
            // Fill at least one subgroup. AMD's older cards have only subgroups of 64.
            kernel.walk_workgroup = kernel.walk_workgroup.max(kernel.subgroup);
        }
        // Shuffles need a row's lanes to be in one subgroup.
        let has_subgroups = found.adapter.features().contains(wgpu::Features::SUBGROUP);
        if !has_subgroups || kernel.subgroup < kernel.lanes {
            kernel.exchange = Exchange::Workgroup;
        }
        let limits = found.adapter.limits();
        kernel.texture_side = kernel.texture_side.min(limits.max_texture_dimension_2d);
        kernel.workgroup_bytes = limits.max_compute_workgroup_storage_size;
        kernel.for_job(size, rule_pair, tuning)
    }

    /// The smaller circuit leaves registers for 17 rows, which make half a tile.
    pub const fn with_three_input_gates(self) -> Self {
        Self { gates: Gates::ThreeInput, sheet_rows: 17, ..self }
    }

    /// Adjusts an adapter's settings for a job.
    pub fn for_job(
        mut self,
        size: Option<Size>,
        rule_pair: AlternatingRule,
        tuning: &Tuning,
    ) -> Self {
        if rule_pair.first().is_random() {
            return self.for_random_rule(rule_pair, tuning).fitted(size);
        } else if Circuit::new(rule_pair) == Circuit::General {
            self = self.for_general_circuit(rule_pair);
        } else if size.is_some_and(|size| size.area() <= SMALL_GRID_CELLS) {
            (self.generations, self.halo) = (MAX_PASS_LENGTH, MAX_PASS_LENGTH);
        }
        self.tuned(tuning).fitted(size)
    }

    /// Adjusts for synchrony or noise, and applies the overrides that leave those possible. The random
    /// bits cost far more than a trip to memory, so longer passes would gain nothing.
    fn for_random_rule(self, rule_pair: AlternatingRule, tuning: &Tuning) -> Self {
        let mut kernel = self.for_general_circuit(rule_pair);
        (kernel.is_general, kernel.is_random, kernel.halo) = (true, true, BRICK as u32);
        kernel.fixed.method.get_or_insert(Method::Walk { strips: 64 * kernel.units });
        kernel.initial_rate /= 4.0;
        let method = tuning.method.filter(|method| matches!(method, Method::Walk { .. }));
        kernel.tuned(&Tuning { method, generations: Some(1), ..tuning.clone() })
    }

    /// Adjusts for a rule that needs a netlist, which takes more time and more registers than Life.
    fn for_general_circuit(mut self, rule_pair: AlternatingRule) -> Self {
        let rule = rule_pair.first();
        let (planes, range) = (rule.bit_planes() as u32, rule.range());
        let gates = circuit::netlists(rule_pair)[0].gates().max(1) as u32;
        let rules = 1 + u32::from(rule_pair.alternates());
        self.is_general = !matches!(rule.family(), Family::TwoState(_)) || rule_pair.alternates();
        self.walk_generations = 8;
        self.initial_rate /= 8.0;
        if self.is_general {
            // Each generation of a walk keeps `2 * range` rows in registers, and adds a copy of the
            // circuit. Take as many as both limits allow, rounded down to a power of two.
            let (max_texels, max_gates) = if self.is_for_hardware { (16, 160) } else { (64, 400) };
            let texels = 2 * range * planes;
            let fitting = (max_texels / texels).min(max_gates / gates);
            // Where two rules alternate, nothing can sleep through a pass of odd length.
            let least = if rules * texels <= MAX_WINDOW_TEXELS { rules } else { 1 };
            self.walk_generations = 1 << fitting.max(least).min(MAX_PASS_LENGTH / range).ilog2();
            self.initial_rate /= f64::from(gates.div_ceil(100));
        }
        // The circuit's wires take the registers of about one row for every 16 gates.
        let texels = self.sheet_rows.saturating_sub((gates / 16).min(7));
        let sheet_rows = (texels / planes).min(MAX_SHEET_GATES / (rules * gates));
        let may_use_sheets = self.is_for_hardware && range == 1;
        Self {
            circuit_gates: gates,
            planes,
            range,
            generations: if may_use_sheets { 16 } else { self.walk_generations },
            halo: 16,
            sheet_rows,
            unrolls_walk: false,
            ..self
        }
    }

    /// Applies the user's overrides.
    fn tuned(self, tuning: &Tuning) -> Self {
        let texture_side = self.texture_side.min(tuning.texture_side.unwrap_or(u32::MAX));
        let tile_rows = tuning.tile_rows.unwrap_or(self.tile_rows).min(texture_side);
        let can_run = |method: &Method| self.range == 1 || matches!(method, Method::Walk { .. });
        let method = tuning.method.filter(can_run).or(self.fixed.method);
        let pass_length = match tuning.generations {
            Some(length) if self.is_general => {
                Some(1 << length.min(MAX_PASS_LENGTH / self.range).ilog2())
            }
            length => length,
        };
        let walk_generations = pass_length.unwrap_or(self.walk_generations);
        let generations = match method {
            Some(Method::Walk { .. }) => walk_generations,
            _ => pass_length.unwrap_or(self.generations),
        };
        let reach = self.reach.min(tile_rows / 2);
        let kernel = Self {
            generations,
            walk_generations,
            halo: self.halo.max((generations * self.range).next_multiple_of(16)),
            round: (self.round * reach / self.reach / self.range).max(generations),
            reach: (reach / self.range).max(generations),
            fixed: Fixed {
                method,
                sheet_workgroup: tuning.sheet_workgroup,
                barriers: tuning.barriers,
                has_pass_length: pass_length.is_some(),
            },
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

    /// The same tiles, with shaders that need no subgroups. The two-state walk has no such version,
    /// and nor has a sheet without barriers, so a fixed choice of those is dropped.
    pub fn without_subgroups(self) -> Self {
        let Fixed { method, barriers, .. } = self.fixed;
        let fixed = Fixed {
            method: method.filter(|it| self.is_general || matches!(it, Method::Sheet { .. })),
            barriers: barriers.filter(|&barriers| barriers != Barriers::Zero),
            ..self.fixed
        };
        Self { exchange: Exchange::Workgroup, fixed, ..self }
    }

    /// Shrinks the tile to a grid that is narrower or shorter than it, and keeps the layout valid.
    /// If the tuning asks for a sheet that is too small for the halo, passes are shortened.
    fn fitted(mut self, size: Option<Size>) -> Self {
        if let Some(size) = size {
            let needed = (size.width + 2 * self.halo).div_ceil(TEXEL_CELLS).next_power_of_two();
            self.lanes = self.lanes.min(needed);
            self.tile_rows = self.tile_rows.min(size.height.next_multiple_of(32));
        }
        if self.lanes * self.tile_rows > self.texture_side {
            self.layout = Layout::Block;
        }
        let barriers = self.fixed.barriers.unwrap_or(Barriers::Two);
        let workgroup = self.sheet_workgroup(self.fixed.sheet_workgroup, barriers);
        while self.min_sheet_rows(workgroup, self.generations) > MAX_SHEET_ROWS {
            self.generations /= 2;
        }
        self
    }

    pub fn has_many_gates(&self) -> bool {
        self.circuit_gates > MANY_GATES
    }

    /// The workgroup for a sheet with these barriers: the `wanted` one or else the largest, or as
    /// much of that as has room in workgroup memory to trade rows.
    pub fn sheet_workgroup(&self, wanted: Option<u32>, barriers: Barriers) -> u32 {
        let copies = match barriers {
            Barriers::Zero => return self.subgroup,
            Barriers::One => 2,
            Barriers::Two => 1,
        };
        // An invocation has two texels for each plane, two more words if there are no subgroups,
        // and one word to count in.
        let for_ends = if self.exchange == Exchange::Workgroup { 8 } else { 0 };
        let bytes_each = copies * self.planes * (2 * TEXEL_BYTES as u32 + for_ends) + 4;
        let mut workgroup = wanted.unwrap_or(MAX_WORKGROUP);
        while workgroup > 32 && workgroup * bytes_each > self.workgroup_bytes {
            workgroup = (workgroup / 2).next_multiple_of(32);
        }
        workgroup
    }

    /// The fewest rows for each invocation with which a sheet holds a useful strip besides its halo:
    /// one as tall as both halos, or of 32 rows.
    pub fn min_sheet_rows(&self, workgroup: u32, generations: u32) -> u32 {
        let halos = 2 * generations;
        (halos + halos.min(32)).div_ceil(workgroup / self.lanes)
    }

    /// The most rows that an invocation of a sheet has registers for. A multiprocessor should hold
    /// two or three sheets, so that one computes while another loads or waits. That leaves 128
    /// registers to each invocation of the largest workgroup, and 168 to those of a smaller one.
    pub fn max_sheet_rows(&self, workgroup: u32) -> u32 {
        if workgroup == MAX_WORKGROUP {
            return self.sheet_rows;
        }
        // NVIDIA's compiler needs more than 168 for any more rows of a netlist's circuit.
        let most = match (self.circuit_gates, self.planes) {
            (0, _) => MAX_SHEET_ROWS,
            (_, 1) => 18,
            (_, planes) => 22 / planes,
        };
        (self.sheet_rows * 3 / 2).min(most)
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
