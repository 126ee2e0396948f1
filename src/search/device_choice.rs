//! Decides whether a search runs on a GPU.

use super::gpu::GpuSoupSearch;
use super::shared::Shared;
use crate::engine::{Cluster, EngineKind, Offer, offer};
use crate::error::{Error, Result};
use crate::gpu;
use crate::hint::Hint;

/// One core searches about this many soups in the time that a GPU takes to start.
const BREAK_EVEN_SOUPS_PER_CORE: u64 = 10_000;

/// Opens this process's GPU for a search of this many `soups`, or returns `None` to use the CPU.
/// If `auto` wants a GPU and cannot open it, the reason is added to `notices`.
pub(super) fn choose_gpu(
    shared: &Shared,
    soups: Option<u64>,
    cluster: &Cluster,
    notices: &mut Vec<String>,
) -> Result<Option<GpuSoupSearch>> {
    let Shared { config, options, .. } = shared;
    let open = || {
        let found = gpu::find(options.adapter.as_deref(), cluster.rank_on_host())?;
        GpuSoupSearch::new(found, config.rule, &config.generator, &options.tuning.parse()?)
    };
    match (options.engine, &options.adapter) {
        (EngineKind::Gpu, _) | (EngineKind::Auto, Some(_)) => open().map(Some),
        (EngineKind::Cpu, None) => Ok(None),
        (EngineKind::Cpu, Some(_)) => Err(Error::refusal(
            "an adapter was named, but the cpu engine uses none",
            Hint::DropAdapterOrUseGpu,
        )),
        (EngineKind::Auto, None) => {
            let break_even = BREAK_EVEN_SOUPS_PER_CORE * cluster.threads(options) as u64;
            let is_long = soups.is_none_or(|soups| soups > break_even);
            if !is_long || !matches!(offer(options), Offer::Hardware) {
                return Ok(None);
            }
            match open() {
                Ok(search) => Ok(Some(search)),
                Err(why) => {
                    notices.push(format!("{why}, so this runs on the CPU"));
                    Ok(None)
                }
            }
        }
        (other, _) => Err(Error::input(format!(
            "the {other} engine does not search: choose auto, gpu or cpu"
        ))),
    }
}
