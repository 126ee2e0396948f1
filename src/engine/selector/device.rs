//! Whether a dense job runs on the CPU or on a GPU, and which engines can run a job at all.

use crate::engine::gpu::cell;
use crate::engine::{EngineKind, circuit, cpu, gpu, hashlife};
use crate::error::{Error, Result};
use crate::gpu::NO_ROOM_FOR_A_DRIVER;
use crate::hint::Hint;
use crate::life::{Rule, Universe};

/// Taking a cell from one engine to another costs about as much as this many updates on the CPU.
const UPDATES_PER_MOVED_CELL: f64 = 100.0;

/// What an engine is wanted for.
#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub universe: Universe,
    pub rule: Rule,
    /// About how many cells are in motion.
    pub active_cells: u64,
    /// The space that would have to be carried over from the engine that runs it now.
    pub cells_to_move: u64,
}

impl Workload {
    /// Whether the `cpu` engine has the rule.
    pub fn can_be_packed(&self) -> bool {
        cpu::can_run(self.rule)
    }

    pub fn can_use_a_gpu(&self) -> bool {
        gpu::can_run(self.rule)
    }

    /// Whether HashLife has the rule and the grid.
    pub fn can_be_a_tree(&self) -> bool {
        hashlife::can_run(self.rule, self.universe)
    }

    /// Opening a GPU and compiling for it takes about half a second, and a small grid cannot fill
    /// one. With no number of `generations`, the job is taken to be long.
    pub fn is_worth_a_gpu(&self, generations: Option<u64>) -> bool {
        if self.active_cells < 1 << 14 || !self.can_use_a_gpu() {
            return false;
        }
        let effort = circuit::effort(self.rule.into());
        let (least_cells, opening) = ((1 << 21) / effort, 2e11 / effort as f64);
        let cost = opening + UPDATES_PER_MOVED_CELL * (self.cells_to_move / effort) as f64;
        self.active_cells >= least_cells
            && generations.is_none_or(|count| self.active_cells as f64 * count as f64 >= cost)
    }
}

/// The best GPU that a machine has.
#[derive(PartialEq, Eq)]
pub(crate) enum Offer {
    NoDriver,
    /// The process may not take the address space that a driver needs.
    NoRoom,
    Software {
        name: String,
    },
    Hardware,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Decision {
    Cpu,
    /// A GPU would be better, and this is why there is none.
    CpuForWantOfGpu(String),
    Gpu,
}

/// Where `auto` runs a job. Looking for GPUs is slow, so `offer` is called only if one would help.
pub(crate) fn decide(
    work: &Workload,
    generations: Option<u64>,
    offer: impl FnOnce() -> Offer,
) -> Decision {
    if !work.is_worth_a_gpu(generations) {
        return Decision::Cpu;
    }
    match offer() {
        Offer::Hardware => Decision::Gpu,
        Offer::NoDriver => Decision::CpuForWantOfGpu("no GPU driver was found".into()),
        Offer::NoRoom => Decision::CpuForWantOfGpu(NO_ROOM_FOR_A_DRIVER.into()),
        Offer::Software { name } => {
            Decision::CpuForWantOfGpu(format!("no GPU was found ({name} is a software adapter)"))
        }
    }
}

/// `wanted`, or the best engine on the CPU where a packed one lacks the rule.
pub(crate) fn engine_for(wanted: EngineKind, work: &Workload) -> Result<EngineKind> {
    use EngineKind::{Auto, Cpu, Gpu, GpuCell, HashLife, Reference};
    let Workload { rule, universe, .. } = *work;
    match wanted {
        Gpu if gpu::can_run(rule) => Ok(Gpu),
        GpuCell if cell::can_run(rule, universe) => Ok(GpuCell),
        Auto | Gpu | Cpu if work.can_be_packed() => Ok(Cpu),
        Auto | Gpu | Cpu | Reference => Ok(Reference),
        HashLife if work.can_be_a_tree() => Ok(HashLife),
        GpuCell if universe.size().is_none() => Err(Error::refusal(
            "the gpu-cell engine runs finite grids only",
            Hint::GiveSizeOrUseGpu,
        )),
        GpuCell | HashLife => {
            let scope = match wanted {
                GpuCell => "two-state and Generations rules on the 3x3 block",
                _ => "most rules of range 1, on the plane, a plain torus or a bounded grid",
            };
            let grid = universe.describe();
            let why =
                format!("the {wanted} engine does not run {rule} on the {grid}, only {scope}");
            Err(Error::refusal(why, Hint::UseCpu))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(rule: &str, grid: &str, active_cells: u64) -> Workload {
        let (rule, universe) = (rule.parse().unwrap(), grid.parse().unwrap());
        Workload { universe, rule, active_cells, cells_to_move: 0 }
    }

    fn with_hardware(work: Workload, generations: Option<u64>) -> Decision {
        decide(&work, generations, || Offer::Hardware)
    }

    #[test]
    fn a_large_and_long_job_takes_a_hardware_gpu() {
        assert_eq!(with_hardware(job("Life", "T16384", 1 << 28), Some(1000)), Decision::Gpu);
        assert_eq!(with_hardware(job("Life", "T0,0", 1 << 21), None), Decision::Gpu);
    }

    #[test]
    fn a_small_or_short_job_does_not_even_look_for_one() {
        for (cells, generations) in
            [(1 << 20, None), (1 << 20, Some(u64::MAX)), (1 << 28, Some(10))]
        {
            let decision = decide(&job("Life", "T16384", cells), generations, || unreachable!());
            assert_eq!(decision, Decision::Cpu);
        }
    }

    #[test]
    fn what_the_cpu_runs_slowly_takes_a_gpu_far_sooner() {
        for (rule, grid, expected) in [
            ("Life", "T512", Decision::Cpu),
            ("LifeSuper", "T512", Decision::Gpu),
            ("R99,C2,S9,B9", "T512", Decision::Cpu),
        ] {
            assert_eq!(
                with_hardware(job(rule, grid, 1 << 18), Some(100_000)),
                expected,
                "{rule}:{grid}"
            );
        }
    }

    #[test]
    fn a_running_job_moves_only_if_what_is_left_repays_the_move() {
        let grown = Workload { cells_to_move: 1 << 36, ..job("Life", "T0,0", 1 << 24) };
        assert_eq!(
            with_hardware(Workload { cells_to_move: 0, ..grown }, Some(20_000)),
            Decision::Gpu
        );
        assert_eq!(with_hardware(grown, Some(20_000)), Decision::Cpu);
        assert_eq!(with_hardware(grown, Some(1_000_000)), Decision::Gpu);
    }

    #[test]
    fn a_software_adapter_is_no_gpu() {
        let decision = decide(&job("Life", "T16384", 1 << 28), None, || Offer::Software {
            name: "pipe".into(),
        });
        assert!(
            matches!(decision, Decision::CpuForWantOfGpu(why) if why.contains("pipe is a software"))
        );
    }

    #[test]
    fn an_engine_gives_way_to_one_that_has_the_rule_and_the_grid() {
        use EngineKind::{Cpu, Gpu, GpuCell, Reference};
        for (rule, grid, expected) in [
            ("Life", "T9", [Some(Gpu), Some(GpuCell), Some(Cpu), Some(Reference)]),
            ("Life", "T0,0", [Some(Gpu), None, Some(Cpu), Some(Reference)]),
            ("Life", "S9", [Some(Gpu), Some(GpuCell), Some(Cpu), Some(Reference)]),
            ("Star Wars", "P9", [Some(Gpu), Some(GpuCell), Some(Cpu), Some(Reference)]),
            ("WireWorld", "P9", [Some(Gpu), None, Some(Cpu), Some(Reference)]),
            ("R99,C2,S9,B9", "T0,0", [Some(Cpu), None, Some(Cpu), Some(Reference)]),
        ] {
            let chosen = [Gpu, GpuCell, Cpu, Reference]
                .map(|kind| engine_for(kind, &job(rule, grid, 1)).ok());
            assert_eq!(chosen, expected, "{rule}:{grid}");
        }
    }
}
