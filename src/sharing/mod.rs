//! Shares a job of many independent items, such as a search's soups, between the cores and a GPU.
//!
//! Nobody knows beforehand which is faster: a GPU may do the work of hundreds of cores, or less than
//! that of one. So nothing is divided in advance:
//!
//! 1. The job puts its items in a [`Backlog`], and the cores start on them at once.
//! 2. [`start_gpu`] opens the GPU on a thread of its own. The job's [`BatchDevice`] compiles its
//!    kernels there, and makes them pass a known-answer test.
//! 3. From then on the GPU borrows items from the same backlog, and hands in output that a core
//!    finishes. A core that has nothing else to do takes borrowed items back, so no core ever waits
//!    for the GPU. If the GPU fails, all its items go back.
//! 4. A GPU can also take more from the cores than it adds, if it shares their power, their memory
//!    or the cores themselves. The [`Pacer`] measures that, and rests such a GPU.
//!
//! If the user asked for the GPU, the cores only finish its output, unless it fails.

mod backlog;
#[cfg(feature = "faults")]
pub(crate) mod faults;
mod pacer;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

pub(crate) use backlog::{Backlog, Job, WorkMeter};
use pacer::Pacer;

use crate::engine::{Adapter, EngineKind, Options, hardware_gpu};
use crate::error::{Error, Result};
use crate::gpu::{self, Gpu};
use crate::hint::Hint;
use crate::platform::panics::catch_panic;

/// A job's kernels on an open GPU.
pub(crate) trait BatchDevice: Send + 'static {
    /// What it hands in for a range of items.
    type Output: Send + 'static;

    /// Borrows items, works on them for a fraction of a second, and hands in those that are ready.
    /// With nothing to work on, it waits for items. Returns how much work it did, in the units of
    /// the backlog's [`WorkMeter`].
    fn advance(&mut self, backlog: &Backlog<Self::Output>) -> Result<u64>;

    /// Waits for the work that `advance` left running, and returns how much that was.
    fn drain(&mut self, _backlog: &Backlog<Self::Output>) -> Result<u64> {
        Ok(0)
    }
}

/// How large a job is, and who runs it.
pub(crate) struct JobSize {
    /// Roughly how long one core would take.
    pub core_seconds: f64,
    pub threads: usize,
    /// This process's number among those on the host, which take different GPUs.
    pub rank_on_host: usize,
}

impl JobSize {
    /// How long the cores should work alone before a GPU is opened. A job that seems too short to
    /// repay that gets the GPU only once it has turned out longer.
    fn delay(&self) -> Duration {
        /// A GPU is ready after about this many seconds.
        const SECONDS_TO_START: f64 = 0.5;
        /// Compiling the kernels for the first time can occupy a core for this many seconds.
        const SECONDS_TO_COMPILE: f64 = 2.0;
        let outlasts_the_start = self.core_seconds > SECONDS_TO_START * self.threads as f64;
        // The compiler must not slow the job by more than a quarter, even if the GPU is of no use.
        let can_spare_a_core = self.threads >= 4 || self.core_seconds > 5.0 * SECONDS_TO_COMPILE;
        if outlasts_the_start && can_spare_a_core {
            Duration::ZERO
        } else {
            Duration::from_secs_f64(SECONDS_TO_COMPILE)
        }
    }
}

/// Starts a thread that works on `backlog` with a GPU, if `options` allow one. `prepare` makes the
/// job's kernels, and must fail unless they pass a known-answer test.
///
/// A GPU that was asked for is opened before this returns, and it is an error if there is none.
pub(crate) fn start_gpu<D: BatchDevice>(
    backlog: &Arc<Backlog<D::Output>>,
    options: &Options,
    size: &JobSize,
    prepare: impl FnOnce(Arc<Gpu>) -> Result<D> + Send + 'static,
) -> Result<Option<GpuThread<D::Output>>> {
    let (backlog, turn) = (backlog.clone(), size.rank_on_host);
    match (options.engine, options.adapter.as_deref()) {
        (EngineKind::Auto, None) => {
            let (options, delay) = (options.clone(), size.delay());
            GpuThread::spawn(backlog, move |backlog| {
                if !backlog.sleep(delay) || hardware_gpu(&options).is_err() {
                    return Ok(());
                }
                let found = gpu::find(None, turn)?;
                let device = prepare(Gpu::open(found)?)?;
                backlog.admit_gpu(Adapter::of(found).to_string(), false);
                work_beside_the_cores(device, backlog)
            })
        }
        (EngineKind::Auto | EngineKind::Gpu, wanted) => {
            let found = gpu::find(wanted, turn)?;
            let mut device = match prepare(Gpu::open(found)?) {
                Ok(device) => device,
                Err(error @ Error::Device(_)) => {
                    backlog.dismiss_gpu(&error);
                    return Ok(None);
                }
                Err(error) => return Err(error),
            };
            backlog.admit_gpu(Adapter::of(found).to_string(), true);
            GpuThread::spawn(backlog, move |backlog| {
                while backlog.wants_gpu() {
                    device.advance(backlog)?;
                }
                Ok(())
            })
        }
        (_, None) => Ok(None),
        (kind, Some(_)) => Err(Error::refusal(
            format!("an adapter was named, but the {kind} engine uses none"),
            Hint::DropAdapterOrUseGpu,
        )),
    }
}

/// The thread that works with the GPU. Dropping it closes the backlog, and does not wait.
pub(crate) struct GpuThread<T> {
    backlog: Arc<Backlog<T>>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> GpuThread<T> {
    /// If `work` fails or panics, the cores go on alone.
    fn spawn(
        backlog: Arc<Backlog<T>>,
        work: impl FnOnce(&Backlog<T>) -> Result<()> + Send + 'static,
    ) -> Result<Option<Self>> {
        let own = backlog.clone();
        let run = move || {
            let ended = catch_panic(|| work(&own)).unwrap_or_else(|why| Err(Error::device(why)));
            if let Err(error) = ended {
                own.dismiss_gpu(&error);
            }
        };
        // Drivers' compilers recurse deeply, and expect the stack of a main thread.
        let thread = std::thread::Builder::new().name("gpu".into()).stack_size(8 << 20).spawn(run);
        Ok(Some(Self { backlog, thread: Some(thread.map_err(Error::no_thread)?) }))
    }
}

impl<T> Drop for GpuThread<T> {
    fn drop(&mut self) {
        self.backlog.close();
        // The thread may be in the middle of a driver's call, such as compiling. A background task
        // waits for it in our place, so that the process does not unload the driver meanwhile.
        if let Some(thread) = self.thread.take() {
            let _ = gpu::in_background(move |_| Ok(thread.join().is_ok()));
        }
    }
}

/// Works for as long as that makes the job faster, and rests when it does not.
fn work_beside_the_cores<D: BatchDevice>(
    mut device: D,
    backlog: &Backlog<D::Output>,
) -> Result<()> {
    let mut pacer = Pacer::default();
    while backlog.wants_gpu() {
        let (start, mut by_gpu) = (backlog.meter.read(), 0);
        while start.time.elapsed() < pacer.turn && backlog.wants_gpu() {
            by_gpu += device.advance(backlog)?;
        }
        if Pacer::is_clear_gain(by_gpu, backlog.meter.work_since(start)) {
            continue;
        }
        by_gpu += device.drain(backlog)?;
        let together = start.rate(by_gpu + backlog.meter.work_since(start));

        let start = backlog.meter.read();
        backlog.sleep(Pacer::PAUSE);
        let alone = start.rate(backlog.meter.work_since(start));
        if let Some(rest) = pacer.rest_after(together, alone) {
            backlog.return_loans();
            backlog.sleep(rest);
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_job_that_repays_it_opens_a_gpu_at_once() {
        for (core_seconds, threads, expected) in
            [(f64::INFINITY, 1, true), (5.0, 2, false), (5.0, 8, true), (5.0, 16, false)]
        {
            let size = JobSize { core_seconds, threads, rank_on_host: 0 };
            assert_eq!(size.delay().is_zero(), expected, "{core_seconds} s on {threads}");
        }
    }
}
