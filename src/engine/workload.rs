//! A job as the engines see it, and which of them can run it at all.

use super::gpu::cell;
use super::{EngineKind, circuit, cpu, gpu, hashlife};
use crate::error::{Error, Result};
use crate::hint::Hint;
use crate::life::{Rule, Universe};

/// What an engine is wanted for.
#[derive(Clone, Copy)]
pub(crate) struct Workload {
    pub universe: Universe,
    pub rule: Rule,
    /// About how many cells are in motion.
    pub active_cells: u64,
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

    /// Whether a GPU has the rule, and enough cells are in motion to keep one busy.
    pub fn could_fill_a_gpu(&self) -> bool {
        self.active_cells >= 1 << 14
            && self.can_use_a_gpu()
            && self.active_cells >= (1 << 21) / circuit::cost_relative_to_life(self.rule.into())
    }

    /// Whether this many `generations` are likely to take a few cores longer than opening a GPU and
    /// compiling for it. With no number, the job is taken to be long.
    pub fn is_worth_a_gpu(&self, generations: Option<u64>) -> bool {
        const UPDATES_WHILE_OPENING: f64 = 2e11;
        let updates_under_life = |count: u64| {
            self.active_cells as f64
                * count as f64
                * circuit::cost_relative_to_life(self.rule.into()) as f64
        };
        self.could_fill_a_gpu()
            && generations.is_none_or(|count| updates_under_life(count) >= UPDATES_WHILE_OPENING)
    }
}

/// `wanted`, or the best engine on the CPU where a packed one lacks the rule.
pub(super) fn engine_for(wanted: EngineKind, work: &Workload) -> Result<EngineKind> {
    use EngineKind::{Auto, Cpu, Gpu, GpuCell, HashLife, Reference};
    let Workload { rule, universe, .. } = *work;
    match wanted {
        Gpu if gpu::can_run(rule) => Ok(Gpu),
        GpuCell if cell::can_run(rule, universe) => Ok(GpuCell),
        Auto | Gpu | Cpu if work.can_be_packed() => Ok(Cpu),
        Auto | Gpu | Cpu | Reference => Ok(Reference),
        HashLife if work.can_be_a_tree() => Ok(HashLife),
        HashLife if rule.is_random() => Err(Error::refusal(
            "the hashlife engine cannot run with synchrony or noise, since it reuses the futures of squares that it has seen before",
            Hint::UseCpu,
        )),
        GpuCell if rule.is_random() => Err(Error::refusal(
            "the gpu-cell engine has no synchrony or noise, which the gpu engine has",
            Hint::UseCpu,
        )),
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
        Workload { universe, rule, active_cells }
    }

    #[test]
    fn only_a_large_and_long_job_is_worth_a_gpu() {
        for (cells, generations, expected) in [
            (1 << 28, Some(1000), true),
            (1 << 21, None, true),
            (1 << 20, None, false),
            (1 << 20, Some(u64::MAX), false),
            (1 << 28, Some(10), false),
        ] {
            assert_eq!(job("Life", "T16384", cells).is_worth_a_gpu(generations), expected);
        }
    }

    #[test]
    fn what_the_cpu_runs_slowly_is_worth_a_gpu_far_sooner() {
        for (rule, expected) in [("Life", false), ("LifeSuper", true), ("R99,C2,S9,B9", false)] {
            assert_eq!(
                job(rule, "T512", 1 << 18).is_worth_a_gpu(Some(100_000)),
                expected,
                "{rule}"
            );
        }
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
