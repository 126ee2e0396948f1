//! The choices that a caller can make about how a simulation is run: engine, GPU, threads and
//! memory.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::error::{Error, Result, quoted};

/// The engine that advances the cells. All of them give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// The fastest engine for the job. The choice may change as a pattern grows.
    #[default]
    Auto,
    /// The fast GPU engine, which stores one bit for each cell of a two-state rule. The few rules
    /// that it cannot run go to [`Self::Cpu`], with a notice.
    Gpu,
    /// The textbook shader, with one cell in each texel. It runs two-state and Generations rules on
    /// finite grids.
    GpuCell,
    /// The fast CPU engine, which uses vector instructions. A rule table that is too large for it
    /// goes to [`Self::Reference`].
    Cpu,
    /// A slow and simple engine, which the others are checked against.
    Reference,
    /// HashLife, for patterns that repeat themselves in space or in time. It is the only engine
    /// that goes past generation 2⁶⁴ − 1. It runs rules of range 1 on the plane, a plain torus or a
    /// bounded grid, but not those with a triangular grid or weighted states.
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

/// How a simulation is run. None of these options affects the resulting cells.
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
    /// Whether a window draws the cells, so that a GPU is open already and steps may be paced.
    pub(crate) is_drawn: bool,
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
