//! Choosing an engine for a job, and refusing a job that it cannot hold.

use std::fmt;
use std::num::NonZeroUsize;
use std::str::FromStr;

use super::gpu::{self, Adapter, Kernel, cell};
use super::{Engine, Tuning, cpu, reference};
use crate::error::{Error, Result, quoted};
use crate::gpu::{Found, Gpu};
use crate::life::rule::Family;
use crate::life::{Rule, Size, Universe};
use crate::numbers;
use crate::platform::{cores, memory};
use crate::remedy::Remedy;

/// What advances the cells. All give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// The fastest for the job.
    #[default]
    Auto,
    /// The packed kernel, or [`Self::GpuCell`] where it lacks the rule or the topology.
    Gpu,
    /// The textbook kernel, with one cell per texel. It runs finite grids only.
    GpuCell,
    /// The vector engine, or [`Self::Reference`] where it lacks the rule or the topology.
    Cpu,
    /// Plain Rust, which the others are checked against.
    Reference,
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::GpuCell => "gpu-cell",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
        })
    }
}

impl FromStr for EngineKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Auto, Self::Gpu, Self::GpuCell, Self::Cpu, Self::Reference]
            .into_iter()
            .find(|kind| kind.to_string().eq_ignore_ascii_case(text))
            .ok_or_else(|| {
                Error::input(format!(
                    "{} is no engine: choose auto, gpu, gpu-cell, cpu or reference",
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
    /// Threads for the `cpu` engine. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
    /// The most bytes that the cells may take. The default is what the host has free, or all of a
    /// GPU's own memory.
    pub max_memory: Option<u64>,
    /// How many generations are likely to be run, which helps [`EngineKind::Auto`] to choose.
    pub expected_generations: Option<u64>,
    /// Overrides for tests and tuning. Not part of the stable interface.
    #[doc(hidden)]
    pub tuning: String,
}

impl From<EngineKind> for Options {
    fn from(engine: EngineKind) -> Self {
        Self { engine, ..Self::default() }
    }
}

/// What an engine is wanted for.
#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub universe: Universe,
    pub rule: Rule,
    /// About how many cells are in motion.
    pub active_cells: u64,
    pub seat: Seat,
}

/// An engine's place among the ranks of a cluster that run on one host.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub index: usize,
    pub count: usize,
}

impl Seat {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// The cores that this process may use, but no more than its part of the host's.
    fn threads(self) -> usize {
        let allowed = cores::allowed();
        if self.count == 1 {
            allowed
        } else {
            allowed.min(cores::names().len() / self.count).max(1)
        }
    }
}

pub(crate) struct Built {
    pub engine: Box<dyn Engine>,
    pub kind: EngineKind,
    pub adapter: Option<Adapter>,
    /// Why `auto` wanted a GPU and went without.
    pub notice: Option<String>,
}

impl Workload {
    pub fn can_be_packed(&self) -> bool {
        matches!(self.rule.family(), Family::TwoState(_)) && !self.universe.is_twisted()
    }

    /// Opening a GPU and compiling for it takes about half a second, and a small grid cannot fill one.
    pub fn is_worth_a_gpu(&self, generations: Option<u64>) -> bool {
        let (least_cells, least_updates) =
            if self.can_be_packed() { (1 << 21, 2e11) } else { (1 << 14, 3e8) };
        self.active_cells >= least_cells
            && generations
                .is_none_or(|count| self.active_cells as f64 * count as f64 >= least_updates)
    }
}

pub(crate) fn build(work: Workload, options: &Options) -> Result<Built> {
    let builder = Builder { work, options, tuning: options.tuning.parse()? };
    match options.engine {
        EngineKind::Gpu | EngineKind::GpuCell => builder.on_gpu(builder.find_gpu()?),
        EngineKind::Auto => builder.automatically(),
        kind if options.adapter.is_some() => Err(Error::refusal(
            format!("an adapter was named, but the {kind} engine uses none"),
            Remedy::DropAdapterOrUseGpu,
        )),
        _ => builder.on_cpu(),
    }
}

struct Builder<'a> {
    work: Workload,
    options: &'a Options,
    tuning: Tuning,
}

impl Builder<'_> {
    fn find_gpu(&self) -> Result<&'static Found> {
        crate::gpu::find(self.options.adapter.as_deref(), self.work.seat.index)
    }

    fn budget(&self, host_memory: u64) -> u64 {
        (host_memory / self.work.seat.count as u64).min(self.options.max_memory.unwrap_or(u64::MAX))
    }

    fn automatically(&self) -> Result<Built> {
        if self.options.adapter.is_some() {
            return self.on_gpu(self.find_gpu()?);
        }
        if !self.work.is_worth_a_gpu(self.options.expected_generations) {
            return self.on_cpu();
        }
        let why = match self.find_gpu() {
            Err(_) => "no GPU driver was found".into(),
            Ok(found) if found.is_software() => {
                format!("no GPU was found ({} is a software adapter)", found.info.name)
            }
            Ok(found) => match self.on_gpu(found) {
                Ok(built) => return Ok(built),
                Err(Error::TooLarge(_) | Error::OutOfMemory(_)) => {
                    format!("the grid does not fit on {}", found.info.name)
                }
                Err(error) => error.to_string(),
            },
        };
        Ok(Built { notice: Some(format!("{why}, so this runs on the CPU")), ..self.on_cpu()? })
    }

    fn on_cpu(&self) -> Result<Built> {
        let Workload { universe, rule, .. } = self.work;
        let budget = self.budget(memory::budget());
        let (kind, engine) = if self.options.engine == EngineKind::Reference
            || !self.work.can_be_packed()
        {
            self.check_fit(EngineKind::Reference, budget, |size| 2 * u128::from(size.area()))?;
            (EngineKind::Reference, reference::new(universe, rule, budget)?)
        } else {
            self.check_fit(EngineKind::Cpu, budget, |size| {
                cpu::shape(Some(size), &self.tuning).footprint_of(size)
            })?;
            let threads =
                self.options.threads.map_or_else(|| self.work.seat.threads(), NonZeroUsize::get);
            (EngineKind::Cpu, cpu::new(universe, &rule, &self.tuning, threads, budget)?)
        };
        Ok(Built { engine, kind, adapter: None, notice: None })
    }

    fn on_gpu(&self, found: &'static Found) -> Result<Built> {
        let Workload { universe, rule, .. } = self.work;
        let memory = found.memory().unwrap_or(u64::MAX);
        let budget = match found.uses_host_memory() {
            true => self.budget(memory),
            false => memory.min(self.options.max_memory.unwrap_or(u64::MAX)),
        };
        let (kind, engine): (_, Box<dyn Engine>) = if self.options.engine == EngineKind::GpuCell
            || !self.work.can_be_packed()
        {
            let grid = universe.finite.ok_or_else(|| {
                Error::refusal(
                    "the gpu-cell engine runs finite grids only",
                    Remedy::GiveSizeOrUseGpu,
                )
            })?;
            let budget = budget.min(cell::most_cells(found) * cell::BYTES_PER_CELL);
            self.check_fit(EngineKind::GpuCell, budget, |size| {
                u128::from(size.area()) * u128::from(cell::BYTES_PER_CELL)
            })?;
            (EngineKind::GpuCell, Box::new(cell::CellEngine::new(Gpu::open(found)?, grid, &rule)?))
        } else {
            let kernel = |size| Kernel::choose(found, size, &rule, &self.tuning);
            self.check_fit(EngineKind::Gpu, budget, |size| {
                kernel(Some(size)).shape().footprint_of(size)
            })?;
            (
                EngineKind::Gpu,
                gpu::new(
                    Gpu::open(found)?,
                    kernel(universe.size()),
                    universe,
                    &rule,
                    &self.tuning,
                    budget,
                ),
            )
        };
        Ok(Built { engine, kind, adapter: Some(Adapter::of(found)), notice: None })
    }

    /// Refuses a finite grid that would not fit if it filled up, even though empty parts are free.
    fn check_fit(
        &self,
        kind: EngineKind,
        budget: u64,
        footprint: impl Fn(Size) -> u128,
    ) -> Result<()> {
        let Some(size) = self.work.universe.size().filter(|&size| footprint(size) > budget.into())
        else {
            return Ok(());
        };
        let side = Size::largest_side(|size| footprint(size) <= budget.into());
        let advice = match kind {
            EngineKind::Cpu | EngineKind::Gpu => &format!("; {}", Remedy::LeaveSizeOut),
            _ if self.work.can_be_packed() => "; the gpu and cpu engines take far larger grids",
            _ => "",
        };
        Err(Error::TooLarge(format!(
            "a {size} grid needs {} on the {kind} engine, but {} is available. The largest square that fits is {side}x{side}{advice}",
            numbers::bytes(footprint(size)),
            numbers::bytes(budget),
        )))
    }
}
