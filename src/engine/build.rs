//! Building an engine for a job.
//!
//! A grid that cannot fit in the engine's memory is refused here, before any is allocated. A GPU must
//! pass a self-test, and the CPU takes over with a notice if it fails or cannot run the rule.

use super::gpu::cell::{self, CellEngine};
use super::gpu::{Adapter, Candidates, KernelConfig};
use super::handle::EngineHandle;
use super::hashlife::HashLife;
use super::tuning::Tuning;
use super::twisted::GhostCells;
use super::workload::{Workload, engine_for};
use super::{Engine, EngineKind, InstructionSet, Options, cpu, reference};
use crate::error::{Error, Result};
use crate::gpu::{self, AdapterInfo, Gpu};
use crate::hint::{Hint, Message};
use crate::life::rule::AlternatingRule;
use crate::life::{Rule, Size, Universe};
use crate::numbers;
use crate::platform::{cores, memory, os};

/// A process's index among those that share its host's cores, memory and GPUs.
#[derive(Clone, Copy)]
pub(super) struct LocalRank {
    pub index: usize,
    pub count: usize,
}

impl LocalRank {
    pub const ALONE: Self = Self { index: 0, count: 1 };

    /// The threads to use. The default is the cores that this process is allowed, up to its share of
    /// the host's.
    pub fn threads_for(self, options: &Options) -> usize {
        match (options.threads, self.count) {
            (Some(threads), _) => threads.get(),
            (None, 1) => cores::allowed(),
            (None, count) => cores::allowed().min(cores::names().len() / count).max(1),
        }
    }
}

/// The notice for a GPU that failed its self-test.
pub(super) fn wrong_gpu_notice(adapter: &str) -> String {
    format!("{adapter} failed a known-answer test, so this runs on the CPU")
}

fn no_gpu_kernel(rule: Rule) -> String {
    format!("{rule} looks too far, or has too large a circuit, for the GPU's kernels")
}

/// Whether the tuning says to treat a software adapter as a real GPU.
pub(crate) fn is_taken_for_hardware(options: &Options) -> bool {
    options.tuning.parse().is_ok_and(|tuning: Tuning| tuning.hardware)
}

/// The GPU that `auto` may use, or else the reason why there is none. The first call loads the
/// drivers, which is slow.
pub(crate) fn hardware_gpu(options: &Options) -> Result<&'static AdapterInfo, String> {
    match gpu::all().first() {
        None if !gpu::has_room_for_a_driver() => Err(gpu::NO_ROOM_FOR_A_DRIVER.into()),
        None => Err("no GPU driver was found".into()),
        Some(found) if found.is_software() && !is_taken_for_hardware(options) => {
            Err(format!("no GPU was found ({} is a software adapter)", found.info.name))
        }
        Some(found) => Ok(found),
    }
}

/// The kernel configurations that the autotuner would compare for a job.
pub(crate) fn candidates(universe: Universe, rule: Rule, options: &Options) -> Result<Candidates> {
    let found = gpu::find(options.adapter.as_deref(), 0)?;
    if !super::gpu::can_run(rule) {
        return Err(Error::refusal(no_gpu_kernel(rule), Hint::UseCpu));
    }
    let rule_pair = AlternatingRule::new(rule, universe);
    let kernel = KernelConfig::choose(found, universe.size(), rule_pair, &options.tuning.parse()?);
    Ok(Candidates::new(found, kernel, rule_pair, universe))
}

/// Builds an empty engine of the kind that `options` name.
pub(super) fn build(
    work: Workload,
    options: &Options,
    local_rank: LocalRank,
) -> Result<EngineHandle> {
    let builder = Builder { work, options, local_rank, tuning: options.tuning.parse()? };
    let built = match (options.engine, &options.adapter) {
        (EngineKind::Auto, None) => builder.for_a_cluster(),
        (EngineKind::Auto, Some(_)) => builder.on_gpu(EngineKind::Gpu),
        (kind @ (EngineKind::Gpu | EngineKind::GpuCell), _) => builder.on_gpu(kind),
        (kind, None) => builder.on_cpu(kind),
        (kind, Some(_)) => Err(Error::refusal(
            format!("an adapter was named, but the {kind} engine uses none"),
            Hint::DropAdapterOrUseGpu,
        )),
    }?;
    #[cfg(feature = "faults")]
    let built =
        EngineHandle { engine: super::faults::wrap(built.engine, builder.tuning.faults), ..built };
    Ok(built)
}

struct Builder<'a> {
    work: Workload,
    options: &'a Options,
    local_rank: LocalRank,
    tuning: Tuning,
}

impl Builder<'_> {
    fn capped(&self, bytes: u64) -> u64 {
        bytes.min(self.options.max_memory.unwrap_or(u64::MAX))
    }

    /// This process's share of memory that all the host's processes draw on.
    fn share_of_host(&self, bytes: u64) -> u64 {
        self.capped(bytes / self.local_rank.count as u64)
    }

    /// A cluster cannot change engines, so under `auto` its ranks take GPUs if the job is worth
    /// them and they work.
    fn for_a_cluster(&self) -> Result<EngineHandle> {
        if !self.work.is_worth_a_gpu(self.options.expected_generations) {
            return self.on_cpu(EngineKind::Cpu);
        }
        let why = match hardware_gpu(self.options) {
            Err(why) => why,
            Ok(_) => match self.on_gpu(EngineKind::Gpu) {
                Ok(built) => return Ok(built),
                Err(Error::TooLarge(_) | Error::OutOfMemory(_)) => {
                    "the grid does not fit on the GPU".into()
                }
                Err(error) => error.to_string(),
            },
        };
        let notice = Some(format!("{why}, so this runs on the CPU"));
        Ok(EngineHandle { notice, ..self.on_cpu(EngineKind::Cpu)? })
    }

    fn on_cpu(&self, wanted: EngineKind) -> Result<EngineHandle> {
        let Workload { universe, rule, active_cells } = self.work;
        let rule_pair = AlternatingRule::new(rule, universe);
        let (kind, budget) =
            (engine_for(wanted, &self.work)?, self.share_of_host(memory::budget()));
        let threads = self.local_rank.threads_for(self.options);
        let engine: Box<dyn Engine> = if kind == EngineKind::HashLife {
            let instructions = self.tuning.instructions.unwrap_or_else(InstructionSet::best);
            let streaming = self.tuning.streaming;
            Box::new(HashLife::new(universe, rule_pair, instructions, threads, budget, streaming))
        } else if kind == EngineKind::Reference {
            os::leave_out_of_small_wasm!();
            self.check_fit(kind, budget, reference::footprint)?;
            reference::new(universe, rule_pair, budget)?
        } else {
            let tuning = cpu::tuned_for(universe.size(), rule, active_cells, &self.tuning);
            let footprint = |size| cpu::shape(Some(size), rule, &tuning).footprint_of(size);
            self.check_fit(kind, budget, footprint)?;
            self.with_ghost_cells(cpu::new(
                self.plain_universe(),
                rule_pair,
                &tuning,
                threads,
                budget,
            ))
        };
        Ok(EngineHandle { engine, kind, adapter: None, budget, notice: None })
    }

    /// The universe that the tiles simulate. For a twisted grid, it is a torus with room for ghost cells.
    fn plain_universe(&self) -> Universe {
        GhostCells::new(self.work.universe, self.work.rule)
            .map_or(self.work.universe, GhostCells::torus)
    }

    /// Wraps `engine` in one that keeps the ghost cells up to date, if the grid is twisted.
    fn with_ghost_cells(&self, engine: Box<dyn Engine>) -> Box<dyn Engine> {
        match GhostCells::new(self.work.universe, self.work.rule) {
            Some(ghost_cells) => ghost_cells.around(engine, self.work.rule),
            None => engine,
        }
    }

    fn on_gpu(&self, wanted: EngineKind) -> Result<EngineHandle> {
        let Workload { universe, rule, .. } = self.work;
        let (kind, rule_pair) =
            (engine_for(wanted, &self.work)?, AlternatingRule::new(rule, universe));
        if !matches!(kind, EngineKind::Gpu | EngineKind::GpuCell) {
            let notice = Some(format!("{}, so this runs on the CPU", no_gpu_kernel(rule)));
            return Ok(EngineHandle { notice, ..self.on_cpu(kind)? });
        }
        let found = gpu::find(self.options.adapter.as_deref(), self.local_rank.index)?;
        let budget = self.gpu_budget(found);
        let engine: Box<dyn Engine> = match (kind, universe.finite) {
            (EngineKind::GpuCell, Some(grid)) => {
                self.check_fit(kind, budget.min(cell::most_bytes(found)), cell::footprint)?;
                let gpu = Gpu::open(found)?;
                if !super::gpu::self_test_cell_kernel(&gpu, grid, rule)? {
                    return self.on_cpu_instead_of(found);
                }
                Box::new(CellEngine::new(gpu, grid, rule)?)
            }
            _ => {
                let kernel = |size| KernelConfig::choose(found, size, rule_pair, &self.tuning);
                self.check_fit(kind, budget, |size| kernel(Some(size)).shape().footprint_of(size))?;
                let (gpu, kernel) = (Gpu::open(found)?, kernel(self.plain_universe().size()));
                if !super::gpu::self_test_transfers(&gpu, &kernel)? {
                    return self.on_cpu_instead_of(found);
                }
                self.with_ghost_cells(super::gpu::new(
                    gpu,
                    kernel,
                    self.plain_universe(),
                    rule_pair,
                    &self.tuning,
                    budget,
                ))
            }
        };
        Ok(EngineHandle { engine, kind, adapter: Some(Adapter::of(found)), budget, notice: None })
    }

    /// Builds on the CPU, in place of a GPU that failed its self-test.
    fn on_cpu_instead_of(&self, found: &AdapterInfo) -> Result<EngineHandle> {
        let notice = Some(wrong_gpu_notice(&found.info.name));
        Ok(EngineHandle { notice, ..self.on_cpu(EngineKind::Cpu)? })
    }

    fn gpu_budget(&self, found: &AdapterInfo) -> u64 {
        let bytes = found.memory().unwrap_or(u64::MAX);
        if found.uses_host_memory() { self.share_of_host(bytes) } else { self.capped(bytes) }
    }

    /// Refuses a finite grid that would not fit if it filled up, although its empty parts take no memory.
    fn check_fit(
        &self,
        kind: EngineKind,
        budget: u64,
        footprint: impl Fn(Size) -> u128,
    ) -> Result<()> {
        let fits = |size| footprint(size) <= budget.into();
        let Some(size) = self.work.universe.size().filter(|&size| !fits(size)) else {
            return Ok(());
        };
        let side = Size::largest_side(fits);
        let cause = format!(
            "a {size} grid needs {} on the {kind} engine, but {} is available. The largest square that fits is {side}x{side}",
            numbers::bytes(footprint(size)),
            numbers::bytes(budget),
        );
        Err(Error::TooLarge(match kind {
            EngineKind::Cpu | EngineKind::Gpu => {
                Message::with_hint(cause + "; ", Hint::LeaveSizeOut)
            }
            _ if self.work.can_be_packed() => {
                (cause + "; the gpu and cpu engines take far larger grids").into()
            }
            _ => cause.into(),
        }))
    }
}
