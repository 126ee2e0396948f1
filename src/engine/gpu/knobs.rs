//! The kinds of packed kernel that there are to choose from.

use crate::gpu::Found;

/// How a strip is advanced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Method {
    /// `shaders/step/sheet.wgsl`, with this many rows in each invocation.
    Sheet { rows: u32 },
    /// `shaders/step/walk.wgsl`. Tiles are cut into about this many strips, to fill the device.
    Walk { strips: u32 },
}

/// How a strip's lanes pass their edge cells to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Exchange {
    Subgroup,
    /// Needs no optional feature. Only a sheet has it.
    Workgroup,
}

/// Which circuit for B3/S23 suits the instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gates {
    TwoInput,
    ThreeInput,
}

impl Gates {
    pub(super) fn of(found: &Found) -> Self {
        if found.has_three_input_gates() { Self::ThreeInput } else { Self::TwoInput }
    }
}

/// How a tile lies in a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Row under row, for GPUs, whose textures keep such texels close together.
    Block,
    /// Row after row along one line, for software, whose textures are plain arrays.
    Linear,
}

/// How far the engine goes to find its fastest form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TuningMode {
    Guess,
    /// It takes an earlier winner, but holds no contest.
    Remembered,
    Contest,
    /// It does not wait for the run to prove long.
    ContestAtOnce,
}
