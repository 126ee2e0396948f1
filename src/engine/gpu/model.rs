//! What an H100 would take over some passes, by arithmetic from instruction counts. Only the
//! benchmark's stand-in uses it, and `docs/performance.md` has the derivation.

use super::form::Form;
use super::{Kernel, Method};
use crate::engine::tiles::{Activity, Findings, Passes};
use crate::gpu::Gpu;

/// Each multiprocessor has 64 integer lanes, at 1.7 GHz.
const INSTRUCTIONS_PER_SECOND: f64 = 64.0 * 1.7e9;
const BYTES_PER_SECOND: f64 = 3e12;
const SECONDS_PER_DISPATCH: f64 = 3e-6;

/// What one submission has to do.
pub(super) struct Load {
    pub form: Form,
    pub strips: u64,
    pub dispatches: usize,
    pub cells: u64,
}

/// Tells a stand-in what its next submission takes. Only sheets are modelled.
pub(super) fn charge(gpu: &Gpu, kernel: &Kernel, load: impl FnOnce() -> Load, passes: Passes) {
    let Some(device) = &gpu.stand_in else { return };
    let Load { form, strips, dispatches, cells } = load();
    let Method::Sheet { rows } = form.method else { return };
    let waves = strips.div_ceil(kernel.units.into()) as f64;
    let threads = f64::from(kernel.sheet_workgroup);
    let computing =
        waves * threads * form.instructions(passes.length) as f64 / INSTRUCTIONS_PER_SECOND;
    // Both buffers, a bit a cell. Only the first wave has no other sheet's work to hide behind.
    let moving = cells as f64 / 4.0 / BYTES_PER_SECOND;
    let pass = computing.max(moving) + moving / waves + dispatches as f64 * SECONDS_PER_DISPATCH;
    let seconds = f64::from(passes.count) * pass + if passes.is_surveyed { moving } else { 0.0 };
    device.charge(
        seconds,
        strips as f64 * threads * 128.0 * f64::from(rows * passes.count * passes.length),
    );
}

/// What the survey would have said of a soup, which a stand-in has not computed.
pub(super) fn as_if_a_soup(findings: Findings) -> Findings {
    let busy = Activity { occupied: !0, changed: !0, changed_west: !0, changed_east: !0 };
    Findings { survey: findings.survey.map(move |tasks| vec![busy; tasks.len()]), ..findings }
}
