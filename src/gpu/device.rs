//! An open device: creating its buffers and pipelines, and submitting work to it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::commands::Commands;
use super::compile::{self, BoundsChecks};
use super::fence::Fence;
use super::health::Health;
use super::staging::StagingPool;
use super::submission_check::SubmissionCheck;
use super::uploads::Uploads;
use super::{AdapterInfo, Pending};
use crate::error::{Error, Result};
use crate::platform::os;
use crate::platform::panics::catch_panic;

/// How a [`Gpu`]'s commands reach its device. Only the benchmark's simulated H100 replaces the
/// usual way.
pub(super) trait Submitter: Send + Sync {
    /// Calls `record`, which encodes a copy to or from a staging buffer.
    fn record_transfer(&self, record: Box<dyn FnOnce() + '_>) {
        record();
    }

    /// Submits `commands`, which copy `read_back_bytes` to the host.
    fn submit(&self, gpu: &Gpu, commands: Commands, read_back_bytes: u64) -> Result<Pending<()>>;
}

/// Submits to wgpu's queue, and follows each submission with a [`Fence`].
struct DeviceSubmitter;

impl Submitter for DeviceSubmitter {
    fn submit(&self, gpu: &Gpu, commands: Commands, _: u64) -> Result<Pending<()>> {
        let Gpu { device, queue, health, submission_check, .. } = gpu;
        let fence = Fence::submit(device, queue, health, submission_check, commands)?;
        Ok(Pending::after(fence, || Ok(())))
    }
}

/// An open device and its queue. Any thread may use it.
pub(crate) struct Gpu {
    /// The adapter that it was opened on.
    pub found: &'static AdapterInfo,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    health: Health,
    submitter: Box<dyn Submitter>,
    submission_check: Arc<SubmissionCheck>,
    pub(super) staging: StagingPool,
    uploads: Mutex<Uploads>,
    /// The pipelines, by their source text. Each has a lock of its own, so that several threads can
    /// compile at once.
    pipelines: Mutex<HashMap<String, Arc<OnceLock<wgpu::ComputePipeline>>>>,
    /// The source texts of the shaders that have passed a self-test on this device.
    self_tested: Mutex<HashSet<String>>,
    /// Set by a test to leave out the next compute pass, as a faulty driver might.
    #[cfg(feature = "faults")]
    pub drop_next_pass: std::sync::atomic::AtomicBool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    /// Opens the adapter, or returns the device that is already open on it, so that simulations
    /// share compiled shaders. A device that has failed is replaced by a new one.
    pub fn open(found: &'static AdapterInfo) -> Result<Arc<Self>> {
        static OPEN: Mutex<Vec<Arc<Gpu>>> = Mutex::new(Vec::new());
        let mut open = lock(&OPEN);
        open.retain(|gpu| gpu.check().is_ok());
        if let Some(gpu) = open.iter().find(|gpu| std::ptr::eq(gpu.found, found)) {
            return Ok(gpu.clone());
        }
        let gpu = Self::with_submitter(found, Box::new(DeviceSubmitter))?;
        open.push(gpu.clone());
        Ok(gpu)
    }

    pub(super) fn with_submitter(
        found: &'static AdapterInfo,
        submitter: Box<dyn Submitter>,
    ) -> Result<Arc<Self>> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("lifewarp"),
            required_features: found.adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: found.adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            os::block_on(found.adapter.request_device(&descriptor)).map_err(|error| {
                Error::device(format!("{} would not open: {error}", found.info.name))
            })?;
        Ok(Arc::new(Self {
            health: Health::watching(&device),
            submission_check: Arc::new(SubmissionCheck::new(&device)),
            #[cfg(feature = "faults")]
            drop_next_pass: Default::default(),
            found,
            device,
            queue,
            submitter,
            staging: StagingPool::default(),
            uploads: Mutex::default(),
            pipelines: Mutex::default(),
            self_tested: Mutex::default(),
        }))
    }

    /// Returns the device's first error, if it has had one.
    pub fn check(&self) -> Result<()> {
        self.health.check()
    }

    pub fn encoder(&self, label: &str) -> Commands {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some(label) };
        Commands { encoder: self.device.create_command_encoder(&descriptor), compute_passes: 0 }
    }

    /// Adds a compute pass to `commands`. `record` adds the pass's dispatches.
    pub fn compute(
        &self,
        commands: &mut Commands,
        label: &str,
        record: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) {
        commands.compute_passes += 1;
        #[cfg(feature = "faults")]
        if self.drop_next_pass.swap(false, std::sync::atomic::Ordering::Relaxed) {
            return;
        }
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None };
        let mut pass = commands.begin_compute_pass(&descriptor);
        record(&mut pass);
        self.submission_check.count_pass(&mut pass);
    }

    /// Runs `action` while no other thread can submit. `action` must not submit either.
    pub fn without_submissions(&self, action: impl FnOnce()) {
        self.submission_check.hold_back_submissions(action);
    }

    /// Submits commands that return nothing to the host.
    pub fn submit(&self, encoder: Commands) -> Result<Pending<()>> {
        self.submit_with_read_back(encoder, 0)
    }

    fn submit_with_read_back(&self, encoder: Commands, bytes: u64) -> Result<Pending<()>> {
        self.check()?;
        let done = self.submitter.submit(self, encoder, bytes)?;
        self.uploads().record_submission(done.completion())?;
        Ok(done)
    }

    /// Submits `encoder`, and reads back `words` words. `copy` is given a staging buffer, and
    /// records the command that copies the words into it.
    pub fn submit_and_read(
        &self,
        encoder: Commands,
        words: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Pending<Vec<u32>>> {
        self.submit_and_read_into(Vec::new(), encoder, words, copy)
    }

    /// Like [`Self::submit_and_read`], but reuses the allocation of `spare`. For a large result,
    /// the page faults of fresh memory cost more than the copy.
    pub fn submit_and_read_into(
        &self,
        spare: Vec<u32>,
        mut encoder: Commands,
        words: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Pending<Vec<u32>>> {
        let readback =
            self.staging.read_back(&self.device, &mut encoder, words, |encoder, staging| {
                self.submitter.record_transfer(Box::new(|| copy(encoder, staging)));
            });
        let done = self.submit_with_read_back(encoder, 4 * words as u64)?;
        Ok(done.and_then(|()| readback.into_words(spare)))
    }

    /// Submits `encoder`, and reads back the whole of `buffer`.
    pub fn submit_and_read_buffer(
        &self,
        encoder: Commands,
        buffer: &wgpu::Buffer,
    ) -> Result<Pending<Vec<u32>>> {
        self.submit_and_read(encoder, buffer.size() as usize / 4, |encoder, staging| {
            encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, None);
        })
    }

    /// Runs `create`, and returns `None` if the device had no memory for the resources that it
    /// made. The device stays usable in that case.
    pub fn try_allocate<T>(&self, create: impl FnOnce(&wgpu::Device) -> T) -> Result<Option<T>> {
        // Catch validation errors too: a view of a texture that could not be allocated raises one.
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let exhausted = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let created = create(&self.device);
        match (os::block_on(exhausted.pop()), os::block_on(invalid.pop())) {
            (Some(_), _) => Ok(None),
            (None, Some(error)) => Err(Error::device(error.to_string())),
            (None, None) => self.check().map(|()| Some(created)),
        }
    }

    /// Compiles a shader module with bounds checks, for a render pipeline.
    pub fn module(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        compile::module(&self.device, label, source, BoundsChecks::On)
    }

    /// The compute pipeline for `source`, whose entry point is `main`. It is compiled on first
    /// use. If the driver rejects it, the device counts as failed.
    pub fn pipeline(
        &self,
        label: &str,
        source: &str,
        checks: BoundsChecks,
    ) -> wgpu::ComputePipeline {
        let compile = || compile::compute_pipeline(&self.device, label, source, &[], checks);
        self.place_for_pipeline(source).get_or_init(compile).clone()
    }

    fn place_for_pipeline(&self, source: &str) -> Arc<OnceLock<wgpu::ComputePipeline>> {
        let mut pipelines = lock(&self.pipelines);
        match pipelines.get(source) {
            Some(place) => place.clone(),
            None => pipelines.entry(source.to_owned()).or_default().clone(),
        }
    }

    /// Like [`Self::pipeline`], with explicit layouts for the bind groups. If the driver rejects
    /// the shader, this returns `None` and the device stays usable.
    pub fn try_pipeline(
        &self,
        label: &str,
        source: &str,
        groups: &[Option<&wgpu::BindGroupLayout>],
        checks: BoundsChecks,
    ) -> Option<wgpu::ComputePipeline> {
        let place = self.place_for_pipeline(source);
        if let Some(pipeline) = place.get() {
            return Some(pipeline.clone());
        }
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let refused = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let pipeline = compile::compute_pipeline(&self.device, label, source, groups, checks);
        let errors = [os::block_on(refused.pop()), os::block_on(invalid.pop())];
        if errors.iter().any(Option::is_some) {
            return None;
        }
        Some(place.get_or_init(|| pipeline).clone())
    }

    /// Whether the shader with this source has already given a known answer on this device.
    pub fn has_passed_self_test(&self, source: &str) -> bool {
        lock(&self.self_tested).contains(source)
    }

    pub fn mark_self_test_passed(&self, source: String) {
        lock(&self.self_tested).insert(source);
    }

    /// A bind group layout for compute shaders, with `types` numbered from binding 0.
    pub fn layout(
        &self,
        label: &str,
        types: impl IntoIterator<Item = wgpu::BindingType>,
    ) -> wgpu::BindGroupLayout {
        let visibility = wgpu::ShaderStages::COMPUTE;
        let entry =
            |(binding, ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries };
        self.device.create_bind_group_layout(&descriptor)
    }

    /// A bind group with `resources` numbered from binding 0.
    pub fn bind<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout,
            entries: &entries,
        })
    }

    /// Adds a compute pass with one dispatch of `source`, which is compiled with bounds checks.
    /// `resources` are bound to group 0 in order.
    pub fn dispatch<'a>(
        &self,
        encoder: &mut Commands,
        label: &str,
        source: &str,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        workgroups: [u32; 3],
    ) {
        let pipeline = self.pipeline(label, source, BoundsChecks::On);
        self.dispatch_pipeline(encoder, label, &pipeline, resources, workgroups);
    }

    /// Like [`Self::dispatch`], for a pipeline that is already compiled.
    pub fn dispatch_pipeline<'a>(
        &self,
        encoder: &mut Commands,
        label: &str,
        pipeline: &wgpu::ComputePipeline,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        [across, down, deep]: [u32; 3],
    ) {
        let bindings = self.bind(label, &pipeline.get_bind_group_layout(0), resources);
        self.compute(encoder, label, |pass| {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(across, down, deep);
        });
    }

    /// Creates a buffer of zeros.
    pub fn buffer(&self, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Creates a storage buffer of zeros, which a kernel can write and the host can read back.
    pub fn results(&self, label: &str, words: usize) -> wgpu::Buffer {
        use wgpu::BufferUsages as Usage;
        self.buffer(label, 4 * words, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    /// Creates a buffer that holds `contents` from the next submission on.
    pub fn upload<T: bytemuck::Pod>(
        &self,
        label: &str,
        contents: &[T],
        usage: wgpu::BufferUsages,
    ) -> wgpu::Buffer {
        let buffer =
            self.buffer(label, size_of_val(contents), usage | wgpu::BufferUsages::COPY_DST);
        self.uploads().unsubmitted += size_of_val(contents) as u64;
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }

    /// Overwrites part of `buffer`, in a submission of its own. The bytes go through `belt`, which
    /// reuses its staging memory, so this suits large writes that repeat.
    pub fn rewrite(
        &self,
        belt: &mut wgpu::util::StagingBelt,
        buffer: &wgpu::Buffer,
        offset: u64,
        bytes: &[u8],
    ) -> Result<()> {
        const WORD: wgpu::BufferSize = wgpu::BufferSize::new(4).unwrap();
        let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) else { return Ok(()) };
        self.uploads().unsubmitted += size.get();
        let mut encoder = self.encoder("rewrite");
        let mut stage = || {
            let staging = belt.allocate(size, WORD);
            staging.get_mapped_range_mut().map(|mut view| view.copy_from_slice(bytes)).ok()?;
            let (from, start) = (staging.buffer(), staging.offset());
            let copy = || encoder.copy_buffer_to_buffer(from, start, buffer, offset, size.get());
            self.submitter.record_transfer(Box::new(copy));
            Some(())
        };
        // The belt panics if it cannot allocate, as on a device that has just been lost.
        if !matches!(catch_panic(&mut stage), Ok(Some(()))) {
            self.health.fail("an upload could not be staged");
        }
        self.check()?;
        belt.finish_and_recall_on_submit(&encoder);
        self.submit(encoder).map(drop)
    }

    pub(super) fn uploads(&self) -> MutexGuard<'_, Uploads> {
        lock(&self.uploads)
    }
}

/// Creates a 2D texture that shaders can load from and store to, and that can be copied.
pub(crate) fn cell_texture(
    device: &wgpu::Device,
    label: &str,
    size: wgpu::Extent3d,
    format: wgpu::TextureFormat,
) -> wgpu::TextureView {
    use wgpu::TextureUsages as Usage;
    let descriptor = wgpu::TextureDescriptor {
        label: Some(label),
        size,
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
        view_formats: &[],
    };
    device
        .create_texture(&descriptor)
        .create_view(&wgpu::TextureViewDescriptor { label: Some(label), ..Default::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn read_backs_come_whole_in_any_order_and_reuse_their_buffers_on_the_gpu() {
        let gpu = Gpu::open(crate::gpu::find(None, 0).unwrap()).unwrap();
        // No other test reads back this much, so none borrows these buffers meanwhile.
        const WORDS: usize = 1 << 20;
        let mut buffers = Vec::new();
        let mut fetch = |value: u32| {
            let source = gpu.upload("test", &vec![value; WORDS], wgpu::BufferUsages::COPY_SRC);
            let copy = |encoder: &mut wgpu::CommandEncoder, staging: &wgpu::Buffer| {
                encoder.copy_buffer_to_buffer(&source, 0, staging, 0, None);
                if !buffers.contains(staging) {
                    buffers.push(staging.clone());
                }
            };
            gpu.submit_and_read(gpu.encoder("test"), WORDS, copy).unwrap()
        };
        for turn in 0..5 {
            let (first, second) = (fetch(2 * turn), fetch(2 * turn + 1));
            assert!(second.wait().unwrap() == vec![2 * turn + 1; WORDS]);
            assert!(first.wait().unwrap() == vec![2 * turn; WORDS]);
        }
        assert_eq!(buffers.len(), 2);
    }
}
