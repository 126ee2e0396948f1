//! An open device: its resources, its pipelines, and submitting work to it.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::commands::Commands;
use super::compiling::compile;
use super::health::Health;
use super::pending::Signal;
use super::receipts::{PassStamp, Receipts};
use super::staging::Staging;
use super::stand_in::StandIn;
use super::ticket::Ticket;
use super::uploads::Uploads;
use super::{Found, Pending};
use crate::error::{Error, Result};
use crate::platform::panics::catch_panic;

pub(crate) struct Gpu {
    pub found: &'static Found,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    health: Health,
    stamp: PassStamp,
    receipts: Receipts,
    staging: Staging,
    uploads: Mutex<Uploads>,
    pub stand_in: Option<StandIn>,
    /// By source text.
    pipelines: Mutex<HashMap<String, wgpu::ComputePipeline>>,
    /// The shaders that have got a known answer right, by a text that tells them apart.
    trusted: Mutex<HashSet<String>>,
    #[cfg(feature = "faults")]
    pub will_drop_a_pass: std::sync::atomic::AtomicBool,
}

impl Gpu {
    /// Opens the adapter. Simulations share one device, and so the shaders that it has compiled.
    pub fn open(found: &'static Found) -> Result<Arc<Self>> {
        static OPEN: Mutex<Vec<Arc<Gpu>>> = Mutex::new(Vec::new());
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|gpu| gpu.check().is_ok());
        if let Some(gpu) = open.iter().find(|gpu| std::ptr::eq(gpu.found, found)) {
            return Ok(gpu.clone());
        }

        let descriptor = wgpu::DeviceDescriptor {
            label: Some("lifewarp"),
            required_features: found.adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: found.adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(found.adapter.request_device(&descriptor))
            .map_err(|error| {
                Error::Device(format!("{} would not open: {error}", found.info.name))
            })?;
        let gpu = Arc::new(Self {
            health: Health::watching(&device),
            stamp: PassStamp::new(&device, compile(&device, "stamp", PassStamp::SOURCE, &[])),
            receipts: Receipts::default(),
            #[cfg(feature = "faults")]
            will_drop_a_pass: Default::default(),
            found,
            device,
            queue,
            staging: Staging::default(),
            uploads: Mutex::default(),
            stand_in: found.is_stand_in.then(StandIn::default),
            pipelines: Mutex::default(),
            trusted: Mutex::default(),
        });
        open.push(gpu.clone());
        Ok(gpu)
    }

    pub fn check(&self) -> Result<()> {
        self.health.check()
    }

    pub fn encoder(&self, label: &str) -> Commands {
        let descriptor = wgpu::CommandEncoderDescriptor { label: Some(label) };
        Commands { encoder: self.device.create_command_encoder(&descriptor), compute_passes: 0 }
    }

    /// Adds a compute pass, whose dispatches `fill` makes.
    pub fn compute(
        &self,
        commands: &mut Commands,
        label: &str,
        fill: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) {
        commands.compute_passes += 1;
        #[cfg(feature = "faults")]
        if self.will_drop_a_pass.swap(false, std::sync::atomic::Ordering::Relaxed) {
            return;
        }
        let descriptor = wgpu::ComputePassDescriptor { label: Some(label), timestamp_writes: None };
        let mut pass = commands.begin_compute_pass(&descriptor);
        fill(&mut pass);
        self.stamp.end(&mut pass);
    }

    pub fn submit(&self, encoder: Commands) -> Result<Pending<()>> {
        self.submit_for(encoder, 0, || Ok(()))
    }

    /// `collect` gives the result, for which so many bytes are `read_back`.
    fn submit_for<T: Send + 'static>(
        &self,
        mut encoder: Commands,
        read_back: usize,
        collect: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<Pending<T>> {
        self.check()?;
        let mut book = self.receipts.book();
        if self.stand_in.is_none() {
            book.ask_for(&self.stamp, &self.device, &self.queue, &mut encoder);
        }
        let Self { device, queue, health, receipts, .. } = self;
        let ticket = Ticket::submit(device, queue, health, receipts, book.serial, encoder.encoder)?;
        drop(book);
        let mut uploads = self.uploads.lock().unwrap_or_else(PoisonError::into_inner);
        let result = match &self.stand_in {
            None => Pending::after(ticket, collect),
            Some(device) => {
                ticket.wait()?;
                let held = uploads.bytes() + self.staging.bytes();
                Pending::after(device.submit(uploads.unsubmitted + read_back as u64, held), collect)
            }
        };
        uploads.ship(result.completion())?;
        Ok(result)
    }

    /// Submits `encoder` after `copy` has made it fill a buffer with `words`, which are the result.
    pub fn submit_and_read(
        &self,
        encoder: Commands,
        words: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Pending<Vec<u32>>> {
        self.submit_and_read_into(Vec::new(), encoder, words, copy)
    }

    /// The same into a `spare` list, since fresh memory is slower to fault in than to fill.
    pub fn submit_and_read_into(
        &self,
        spare: Vec<u32>,
        mut encoder: Commands,
        words: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Pending<Vec<u32>>> {
        let readback =
            self.staging.read_back(&self.device, &mut encoder, words, |encoder, staging| {
                if self.makes_copies() {
                    copy(encoder, staging);
                }
            });
        self.submit_for(encoder, 4 * words, || readback.into_words(spare))
    }

    /// Submits `encoder`. The result is all that it leaves in `buffer`.
    pub fn submit_and_fetch(
        &self,
        encoder: Commands,
        buffer: &wgpu::Buffer,
    ) -> Result<Pending<Vec<u32>>> {
        self.submit_and_read(encoder, buffer.size() as usize / 4, |encoder, staging| {
            encoder.copy_buffer_to_buffer(buffer, 0, staging, 0, None);
        })
    }

    /// Runs `create`, and gives `None` if the device had no memory for what it made.
    pub fn try_allocate<T>(&self, create: impl FnOnce(&wgpu::Device) -> T) -> Result<Option<T>> {
        // Whatever is made from a texture that failed, such as a view, is invalid in turn.
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let exhausted = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        let created = create(&self.device);
        match (pollster::block_on(exhausted.pop()), pollster::block_on(invalid.pop())) {
            (Some(_), _) => Ok(None),
            (None, Some(error)) => Err(Error::Device(error.to_string())),
            (None, None) => self.check().map(|()| Some(created)),
        }
    }

    pub fn module(&self, label: &str, source: &str) -> wgpu::ShaderModule {
        super::compiling::module(&self.device, label, source)
    }

    /// The pipeline for this source, whose entry point is `main`.
    pub fn pipeline(&self, label: &str, source: &str) -> wgpu::ComputePipeline {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = pipelines.get(source) {
            return pipeline.clone();
        }
        pipelines
            .entry(source.to_owned())
            .or_insert(compile(&self.device, label, source, &[]))
            .clone()
    }

    /// The same with these `groups`, or `None` if the driver refuses it, which harms nothing else.
    pub fn try_pipeline(
        &self,
        label: &str,
        source: &str,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Option<wgpu::ComputePipeline> {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = pipelines.get(source) {
            return Some(pipeline.clone());
        }
        let invalid = self.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let refused = self.device.push_error_scope(wgpu::ErrorFilter::Internal);
        let pipeline = compile(&self.device, label, source, groups);
        let errors = [pollster::block_on(refused.pop()), pollster::block_on(invalid.pop())];
        errors
            .iter()
            .all(Option::is_none)
            .then(|| pipelines.entry(source.to_owned()).or_insert(pipeline).clone())
    }

    pub fn trusts(&self, shader: &str) -> bool {
        self.trusted.lock().unwrap_or_else(PoisonError::into_inner).contains(shader)
    }

    pub fn trust(&self, shader: String) {
        self.trusted.lock().unwrap_or_else(PoisonError::into_inner).insert(shader);
    }

    /// A group of these bindings in order, for compute shaders.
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

    /// Binds `resources` in order, from binding 0.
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

    /// Adds one dispatch of `source`, with `resources` bound in order.
    pub fn dispatch<'a>(
        &self,
        encoder: &mut Commands,
        label: &str,
        source: &str,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
        [across, down, deep]: [u32; 3],
    ) {
        let pipeline = self.pipeline(label, source);
        let bindings = self.bind(label, &pipeline.get_bind_group_layout(0), resources);
        self.compute(encoder, label, |pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            pass.dispatch_workgroups(across, down, deep);
        });
    }

    /// A buffer of zeros.
    pub fn buffer(&self, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Zeros for a kernel to write its results over.
    pub fn results(&self, label: &str, words: usize) -> wgpu::Buffer {
        use wgpu::BufferUsages as Usage;
        self.buffer(label, 4 * words, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    pub fn upload<T: bytemuck::Pod>(
        &self,
        label: &str,
        contents: &[T],
        usage: wgpu::BufferUsages,
    ) -> wgpu::Buffer {
        let buffer =
            self.buffer(label, size_of_val(contents), usage | wgpu::BufferUsages::COPY_DST);
        self.note_upload(size_of_val(contents));
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }

    /// Writes over part of a buffer through a `belt`, whose staging serves again and again.
    pub fn rewrite(
        &self,
        belt: &mut wgpu::util::StagingBelt,
        buffer: &wgpu::Buffer,
        offset: u64,
        bytes: &[u8],
    ) -> Result<()> {
        const WORD: wgpu::BufferSize = wgpu::BufferSize::new(4).unwrap();
        let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) else { return Ok(()) };
        self.note_upload(bytes.len());
        let mut encoder = self.encoder("rewrite");
        let mut stage = || {
            let staging = belt.allocate(size, WORD);
            staging.get_mapped_range_mut().map(|mut view| view.copy_from_slice(bytes)).ok()?;
            if self.makes_copies() {
                encoder.copy_buffer_to_buffer(
                    staging.buffer(),
                    staging.offset(),
                    buffer,
                    offset,
                    size.get(),
                );
            }
            Some(())
        };
        // The belt panics if it cannot have its memory, as on a device that has just been lost.
        if !matches!(catch_panic(&mut stage), Ok(Some(()))) {
            self.health.fail("an upload could not be staged");
        }
        self.check()?;
        belt.finish_and_recall_on_submit(&encoder);
        self.submit(encoder).map(drop)
    }

    /// A stand-in is charged for copies. Its backend would make them on the host, and in the host's time.
    fn makes_copies(&self) -> bool {
        self.stand_in.is_none()
    }

    fn note_upload(&self, bytes: usize) {
        self.uploads.lock().unwrap_or_else(PoisonError::into_inner).unsubmitted += bytes as u64;
    }
}

/// A texture that shaders read and write, and that can be copied.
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
        // No other test reads back this much, so none takes these buffers meanwhile.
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
