//! What a caller may say about how a simulation is run.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::error::{Error, Result, quoted};

/// What advances the cells. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// The fastest for the job, which may change as a pattern grows.
    #[default]
    Auto,
    /// The packed kernels. The few rules that they lack run on [`Self::Cpu`], with a notice.
    Gpu,
    /// The textbook kernel, with one cell per texel. It runs two-state and Generations rules on finite grids.
    GpuCell,
    /// The vector engine, or [`Self::Reference`] for a table that is too large for it.
    Cpu,
    /// Plain Rust, which the others are checked against.
    Reference,
    /// HashLife, for patterns that repeat themselves in space or in time. It alone goes past
    /// generation 2⁶⁴ − 1. It runs rules of range 1 that weigh neither triangles nor states, on the plane, a plain torus or a bounded grid.
    HashLife,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::GpuCell => "gpu-cell",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
            Self::HashLife => "hashlife",
        })
    }
}

impl FromStr for EngineKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Auto, Self::Gpu, Self::GpuCell, Self::Cpu, Self::HashLife, Self::Reference]
            .into_iter()
            .find(|kind| kind.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| {
                Error::input(format!(
                    "{} is no engine: choose auto, gpu, gpu-cell, cpu, hashlife or reference",
                    quoted(text)
                ))
            })
    }
}

/// How a simulation is run. None of it changes a cell.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The engine to use.
    pub engine: EngineKind,
    /// A GPU, by its number in [`adapters`](crate::adapters) or by part of its name.
    pub adapter: Option<String>,
    /// Threads for the `cpu` and `hashlife` engines. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The most bytes that the cells may take. The default is what the host has free, or all of a
    /// GPU's own memory.
    pub max_memory: Option<u64>,
    /// How many generations are likely to be run, which helps [`EngineKind::Auto`] to choose.
    pub expected_generations: Option<u64>,
    /// Overrides for tests and tuning. Not part of the stable interface.
    #[doc(hidden)]
    pub tuning: String,
    /// Under `auto`, any GPU is taken for the dense work, as where the cells are to be drawn by it.
    pub(crate) prefers_gpu: bool,
}

impl From<EngineKind> for Options {
    fn from(engine: EngineKind) -> Self {
        Self { engine, ..Self::default() }
    }
}

impl Options {
    /// Whether `auto` is free to choose between the CPU and a GPU.
    pub(crate) fn leaves_the_choice(&self) -> bool {
        self.engine == EngineKind::Auto && self.adapter.is_none()
    }
}
