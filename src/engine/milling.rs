//! Whether a soup search or a sweep of small grids is worth a GPU, and which.

use super::build::{Seat, offer};
use super::gpu::{Herd, Mill};
use super::selector::Offer;
use super::{EngineKind, Options};
use crate::error::{Error, Result};
use crate::gpu;
use crate::life::Rule;
use crate::objects::Seeds;
use crate::remedy::Remedy;

/// Each core does about so many in the time that a GPU takes to start.
const SOUPS_FOR_A_CORE: u64 = 10_000;

/// It gives `None` for the CPU, and may say why in the `notices`.
pub(super) fn choose(
    rule: Rule,
    seeds: &Seeds,
    options: &Options,
    soups: Option<u64>,
    seat: Seat,
    notices: &mut Vec<String>,
) -> Result<Option<Mill>> {
    let open = || {
        Mill::new(
            gpu::find(options.adapter.as_deref(), seat.index)?,
            rule,
            seeds,
            &options.tuning.parse()?,
        )
    };
    match (options.engine, &options.adapter) {
        (EngineKind::Gpu, _) | (EngineKind::Auto, Some(_)) => open().map(Some),
        (EngineKind::Cpu, None) => Ok(None),
        (EngineKind::Cpu, Some(_)) => Err(Error::refusal(
            "an adapter was named, but the cpu engine uses none",
            Remedy::DropAdapterOrUseGpu,
        )),
        (EngineKind::Auto, None) => {
            let is_long = soups
                .is_none_or(|soups| soups > SOUPS_FOR_A_CORE * seat.threads_for(options) as u64);
            if !is_long || !matches!(offer(options), Offer::Hardware) {
                return Ok(None);
            }
            Ok(open()
                .inspect_err(|why| notices.push(format!("{why}, so this runs on the CPU")))
                .ok())
        }
        (other, _) => Err(Error::input(format!(
            "the {other} engine does not search: choose auto, gpu or cpu"
        ))),
    }
}

/// For about so many cell `updates`. It gives `None` for the CPU.
pub(crate) fn choose_a_herd(options: &Options, updates: f64) -> Result<Option<Herd>> {
    /// Each core does about so many in the time that a GPU takes to start, and to be fed by it.
    const UPDATES_FOR_A_CORE: f64 = 1e11;
    let open = || Herd::new(gpu::find(options.adapter.as_deref(), 0)?);
    match (options.engine, &options.adapter) {
        (EngineKind::Gpu, _) | (EngineKind::Auto, Some(_)) => open().map(Some),
        (EngineKind::Auto, None) => {
            let is_long = updates > UPDATES_FOR_A_CORE * Seat::ALONE.threads_for(options) as f64;
            Ok((is_long && matches!(offer(options), Offer::Hardware))
                .then(open)
                .and_then(Result::ok))
        }
        _ => Ok(None),
    }
}
