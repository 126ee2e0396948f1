//! A simulated H100, on which `lifewarp bench host` measures the host's share of a job with no GPU.
//!
//! The [`Gpu`] is opened on wgpu's `noop` backend, which validates commands but computes nothing.
//! Its [`Submitter`] is replaced by one that keeps a timeline: each submission finishes, in real
//! time, when an H100 would have finished it. This file prices latency and copies, and the caller
//! adds the time of its kernels with [`SimulatedH100::charge`].

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::device::Submitter;
use super::pending::Signal;
use super::visible_devices::NVIDIA;
use super::{AdapterInfo, Commands, Gpu, Pending};
use crate::error::{Error, Result};
use crate::platform::clock::Instant;

/// The delay before an idle device starts on a submission, as reported for Vulkan drivers.
const LATENCY: Duration = Duration::from_micros(150);
/// The device's fixed cost for each submission, likewise.
const OVERHEAD: Duration = Duration::from_micros(50);
/// The speed of copies to and from the host, over PCIe 4.
const BYTES_PER_SECOND: f64 = 25e9;

/// Statistics of the work that the simulated device was given.
#[derive(Clone, Copy, Default)]
pub(crate) struct SubmissionStats {
    pub submissions: u64,
    /// The submissions that found the device idle, which means that the host fell behind.
    pub on_empty_queue: u64,
    /// How long the host waited for the device.
    pub waited: Duration,
    /// The peak size of the staging memory, for uploads and read-backs together.
    pub staging_bytes: u64,
    /// The cell updates that were charged, including those in halos, which are thrown away.
    pub updates: f64,
}

#[derive(Default)]
struct Timeline {
    traffic: SubmissionStats,
    /// The kernels' time in the next submission.
    charged: Duration,
    /// When the last submission finishes.
    idle_at: Option<Instant>,
}

/// The timeline of the simulated device. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct SimulatedH100(Arc<Mutex<Timeline>>);

impl SimulatedH100 {
    /// Returns the timeline, and the device that submits to it. The process has one of each, so
    /// that shaders are compiled only once.
    pub fn open() -> Result<(Self, Arc<Gpu>)> {
        static ADAPTER: OnceLock<Option<AdapterInfo>> = OnceLock::new();
        static OPEN: OnceLock<(SimulatedH100, Arc<Gpu>)> = OnceLock::new();
        if let Some(open) = OPEN.get() {
            return Ok(open.clone());
        }
        let Some(found) = ADAPTER.get_or_init(noop_adapter) else {
            return Err(Error::no_adapter("wgpu's noop backend would not start"));
        };
        let h100 = Self::default();
        let gpu = Gpu::with_submitter(found, Box::new(h100.clone()))?;
        Ok(OPEN.get_or_init(|| (h100, gpu)).clone())
    }

    fn timeline(&self) -> MutexGuard<'_, Timeline> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes the next submission take `seconds` longer, for this many cell updates.
    pub fn charge(&self, seconds: f64, updates: f64) {
        let mut timeline = self.timeline();
        timeline.charged += Duration::from_secs_f64(seconds);
        timeline.traffic.updates += updates;
    }

    /// Returns the statistics since the last call, and resets them. The device must be idle.
    pub fn take_traffic(&self) -> SubmissionStats {
        std::mem::take(&mut *self.timeline()).traffic
    }
}

/// wgpu's `noop` adapter, with an H100's limits and multiprocessors.
fn noop_adapter() -> Option<AdapterInfo> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.flags = wgpu::InstanceFlags::empty();
    descriptor.backend_options.noop = wgpu::NoopBackendOptions {
        enable: true,
        limits: Some(wgpu::Limits { max_texture_dimension_2d: 32_768, ..Default::default() }),
        features: Some(wgpu::Features::SUBGROUP),
        subgroup_min_size: Some(32),
        ..Default::default()
    };
    let instance = wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::NOOP)).pop()?;
    let device_type = wgpu::DeviceType::DiscreteGpu;
    let info = wgpu::AdapterInfo { vendor: NVIDIA, device_type, ..adapter.get_info() };
    let vulkan = super::vulkan::Properties { units: Some(132), ..Default::default() };
    Some(AdapterInfo { instance, adapter, info, vulkan })
}

impl Submitter for SimulatedH100 {
    /// Leaves the copy out. The `noop` backend would make it on the host, in the host's time.
    fn record_transfer(&self, _: Box<dyn FnOnce() + '_>) {}

    fn submit(&self, gpu: &Gpu, commands: Commands, read_back_bytes: u64) -> Result<Pending<()>> {
        gpu.queue.submit([commands.encoder.finish()]);
        let polled = gpu.device.poll(wgpu::PollType::wait_indefinitely());
        polled.map_err(|error| Error::device(error.to_string()))?;
        gpu.check()?;

        let (uploads, mut timeline, now) = (gpu.uploads(), self.timeline(), Instant::now());
        let Timeline { traffic, charged, idle_at } = &mut *timeline;
        traffic.submissions += 1;
        traffic.staging_bytes = traffic.staging_bytes.max(uploads.bytes() + gpu.staging.bytes());
        traffic.on_empty_queue += u64::from(idle_at.is_some_and(|idle_at| idle_at < now));
        let start = idle_at.unwrap_or(now).max(now + LATENCY);
        let copying = (uploads.unsubmitted + read_back_bytes) as f64 / BYTES_PER_SECOND;
        let time = start + OVERHEAD + Duration::from_secs_f64(copying) + std::mem::take(charged);
        *idle_at = Some(time);
        Ok(Pending::after(Deadline { h100: self.clone(), time }, || Ok(())))
    }
}

/// The [`Signal`] of a simulated submission, which finishes at `time`.
struct Deadline {
    h100: SimulatedH100,
    time: Instant,
}

impl Signal for Deadline {
    fn is_done(&self) -> Result<bool> {
        Ok(Instant::now() >= self.time)
    }

    fn wait(&self) -> Result<()> {
        let began = Instant::now();
        // A sleep overshoots by more than a small job takes, so spin through the last 2 ms.
        std::thread::sleep(self.time.saturating_duration_since(began + Duration::from_millis(2)));
        while Instant::now() < self.time {
            std::hint::spin_loop();
        }
        self.h100.timeline().traffic.waited += began.elapsed();
        Ok(())
    }
}
