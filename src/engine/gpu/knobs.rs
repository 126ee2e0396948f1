//! The kinds of packed kernel that there are to choose from.

/// How a strip's lanes pass their edge cells to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exchange {
    Subgroup,
    /// Needs no optional feature.
    Workgroup,
}

/// Which circuit for B3/S23 suits the instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Gates {
    TwoInput,
    ThreeInput,
}

/// How a tile lies in a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Row under row, for GPUs, whose textures keep such texels close together.
    Block,
    /// Row after row along one line, for software, whose textures are plain arrays.
    Linear,
}
