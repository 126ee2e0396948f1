//! Whether a soup search or a sweep of small grids is worth a GPU, and which.

use super::build::{Seat, offer};
use super::gpu::Herd;
use super::selector::Offer;
use super::{EngineKind, Options};
use crate::error::Result;
use crate::gpu;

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
