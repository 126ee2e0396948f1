//! The shape of the packed kernel, chosen for each kind of adapter.
//!
//! The software adapter's figures were measured. Those for real GPUs come from the code that AMD's
//! compiler makes and from published register counts; `docs/performance.md` lists the overrides.

use super::{Exchange, Gates, Layout};
use crate::engine::tiles::Shape;
use crate::engine::tuning::Tuning;
use crate::gpu::Found;
use crate::life::{Rule, Size};

const TEXEL_CELLS: u32 = 128;
const TEXEL_BYTES: u64 = 16;
const NVIDIA: u32 = 0x10de;
const INTEL: u32 = 0x8086;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    /// Generations in a full pass.
    pub generations: u32,
    /// Texels in a tile's row.
    pub lanes: u32,
    pub tile_rows: u32,
    /// The most generations between two looks at what sleeps.
    pub round: u32,
    /// The most generations that one such look vouches for.
    pub reach: u32,
    pub spell: u32,
    pub first_rate: f64,
    pub workgroup: u32,
    /// Tiles are cut into shorter strips until there are about this many, to fill the device.
    pub strips: u32,
    /// Whether the loop over rows is unrolled, which triples the time to compile it.
    pub unrolls: bool,
    pub exchange: Exchange,
    pub gates: Gates,
    pub layout: Layout,
    pub texture_side: u32,
    /// Whether a branch that no lane takes is free. Software runs both sides of every branch.
    pub skips_branches: bool,
}

impl Kernel {
    /// Each generation holds 8 registers, so 8 generations leave room for four waves on a SIMD of
    /// AMD's and sixteen warps on an SM of NVIDIA's. They need a bit of memory traffic for every 4
    /// updates, half of what an H100 can supply at its arithmetic limit. 8,192 strips are about
    /// what an H100 holds at once; more would be shorter, and so more of them halo. A workgroup of
    /// 32 gets AMD's narrow waves, in which a shuffle is one instruction and not four.
    pub const HARDWARE: Self = Self {
        generations: 8,
        lanes: 8,
        tile_rows: 1024,
        round: 128,
        reach: 256,
        spell: 1024,
        first_rate: 1e9,
        workgroup: 32,
        strips: 8192,
        unrolls: true,
        exchange: Exchange::Subgroup,
        gates: Gates::TwoInput,
        layout: Layout::Block,
        texture_side: 32_768,
        skips_branches: true,
    };

    /// Software pays as much to load and store a texel as for many generations, and its registers
    /// spill cheaply, so passes are long. A workgroup is one vector and runs on one thread. It
    /// shares its cores with the host, so planning ahead of a survey would only compute more.
    const SOFTWARE: Self = Self {
        generations: 32,
        reach: 128,
        spell: 128,
        first_rate: 1e7,
        workgroup: 8,
        strips: 8,
        unrolls: false,
        layout: Layout::Linear,
        skips_branches: false,
        ..Self::HARDWARE
    };

    pub fn choose(found: &Found, size: Option<Size>, rule: &Rule, tuning: &Tuning) -> Self {
        let mut kernel =
            if found.is_software() && !tuning.hardware { Self::SOFTWARE } else { Self::HARDWARE };
        if matches!(found.info.vendor, NVIDIA | INTEL) {
            kernel.gates = Gates::ThreeInput;
        }
        if rule.table().counts().is_none() {
            // A large circuit hides the memory's cost sooner, and takes long to compile.
            kernel.generations /= 4;
            kernel.unrolls = false;
        }
        if !found.is_software() {
            // AMD's older cards have only waves of 64.
            kernel.workgroup = kernel.workgroup.max(found.info.subgroup_min_size.min(64));
        }
        // A strip must lie within one subgroup. Metal will not promise that, but Apple's have 32 lanes.
        let wide_enough =
            found.info.subgroup_min_size >= kernel.lanes || found.info.name.starts_with("Apple");
        let has_subgroups =
            found.adapter.features().contains(wgpu::Features::SUBGROUP) && wide_enough;
        if !has_subgroups || tuning.exchange == Some(Exchange::Workgroup) {
            (kernel.exchange, kernel.unrolls) = (Exchange::Workgroup, false);
            // Each barrier is a function call in software, and slow to compile.
            kernel.generations = kernel.generations.min(if kernel.skips_branches { 8 } else { 4 });
        }
        kernel.texture_side =
            kernel.texture_side.min(found.adapter.limits().max_texture_dimension_2d);
        kernel.tuned(tuning).fitted(size)
    }

    pub fn tuned(self, tuning: &Tuning) -> Self {
        let texture_side = self.texture_side.min(tuning.texture_side.unwrap_or(u32::MAX));
        let tile_rows = tuning.tile_rows.unwrap_or(self.tile_rows).min(texture_side);
        let generations = tuning.generations.unwrap_or(self.generations);
        let reach = self.reach.min(tile_rows / 2);
        Self {
            generations,
            round: (self.round * reach / self.reach).max(generations),
            reach,
            workgroup: tuning.workgroup.unwrap_or(self.workgroup),
            strips: tuning.strips.unwrap_or(self.strips),
            gates: tuning.gates.unwrap_or(self.gates),
            layout: tuning.layout.unwrap_or(self.layout),
            tile_rows,
            texture_side,
            ..self
        }
    }

    /// Shrinks the tile to a grid that is narrower or lower than it.
    fn fitted(mut self, size: Option<Size>) -> Self {
        if let Some(size) = size {
            let needed = (size.width + 2 * self.halo()).div_ceil(TEXEL_CELLS).next_power_of_two();
            self.lanes = self.lanes.min(needed);
            self.tile_rows = self.tile_rows.min(size.height.next_multiple_of(32));
        }
        if self.lanes * self.tile_rows > self.texture_side {
            self.layout = Layout::Block;
        }
        self
    }

    /// Cells of halo on each side of a row.
    pub fn halo(&self) -> u32 {
        self.generations.next_multiple_of(16)
    }

    /// A tile's extent in a texture.
    pub fn tile_texels(&self) -> wgpu::Extent3d {
        let (width, height) = match self.layout {
            Layout::Block => (self.lanes, self.tile_rows),
            Layout::Linear => (self.lanes * self.tile_rows, 1),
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

    pub fn shape(&self) -> Shape {
        Shape {
            width: self.lanes * TEXEL_CELLS - 2 * self.halo(),
            height: self.tile_rows,
            band: self.tile_rows / 32,
            longest_pass: self.generations,
            round: self.round,
            reach: self.reach,
            spell: self.spell,
            first_rate: self.first_rate,
            bytes: 2 * TEXEL_BYTES * u64::from(self.lanes * self.tile_rows),
        }
    }
}
