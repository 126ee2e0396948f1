//! An open device: its pipelines, its errors, and waiting for it.
//!
//! wgpu panics on an error that nobody asked about. Here every error is kept instead, and comes
//! out of the next [`Gpu::wait`].

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, mpsc};

use super::Found;
use crate::error::{Error, Result};
use crate::platform::panics::catch_panic;

pub(crate) struct Gpu {
    pub found: &'static Found,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<String>>,
    /// By source text.
    pipelines: Mutex<HashMap<String, wgpu::ComputePipeline>>,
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
        let failure = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (failure.clone(), failure.clone());
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.set(error.to_string()))));
        device.set_device_lost_callback(move |_, why| {
            drop(on_loss.set(format!("the device was lost ({why})")))
        });

        let gpu = Arc::new(Self { found, device, queue, failure, pipelines: Mutex::default() });
        open.push(gpu.clone());
        Ok(gpu)
    }

    pub fn check(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |why| Err(Error::Device(why.clone())))
    }

    /// Waits until all that was submitted is done.
    pub fn wait(&self) -> Result<()> {
        self.check()?;
        // `poll` has no way but a panic to say that the device was lost while it waited.
        match catch_panic(|| self.device.poll(wgpu::PollType::wait_indefinitely())) {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => drop(self.failure.set(error.to_string())),
            Err(_) => drop(self.failure.set("the device was lost".into())),
        }
        self.check()
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.check()?;
        self.queue.submit([encoder.finish()]);
        self.check()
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
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        };
        // SAFETY: the source is this crate's own. Its loops end, it never divides by zero, and its
        // indices come from sizes that the host chose. The checks would stop loops from being
        // unrolled, which makes the step kernel several times slower.
        unsafe {
            self.device
                .create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
        }
    }

    /// The pipeline for this source, whose entry point is `main`, and whether it is new.
    pub fn pipeline(
        &self,
        label: &str,
        source: String,
        layout: Option<&wgpu::BindGroupLayout>,
    ) -> (wgpu::ComputePipeline, bool) {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pipeline) = pipelines.get(&source) {
            return (pipeline.clone(), false);
        }
        let module = self.module(label, &source);
        let layout = layout.map(|group| {
            self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: Some(label),
                bind_group_layouts: &[Some(group)],
                immediate_size: 0,
            })
        });
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(label),
            layout: layout.as_ref(),
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &[],
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        pipelines.insert(source, pipeline.clone());
        (pipeline, true)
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

    /// A buffer of zeros.
    pub fn buffer(&self, label: &str, bytes: usize, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: bytes as u64,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn upload<T: bytemuck::Pod>(
        &self,
        label: &str,
        contents: &[T],
        usage: wgpu::BufferUsages,
    ) -> wgpu::Buffer {
        let buffer =
            self.buffer(label, size_of_val(contents), usage | wgpu::BufferUsages::COPY_DST);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(contents));
        buffer
    }

    /// Submits `encoder` after `copy` has made it fill a buffer of `words`, and gives those words.
    pub fn download(
        &self,
        mut encoder: wgpu::CommandEncoder,
        words: usize,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u32>> {
        let staging = self.buffer(
            "download",
            4 * words,
            wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        );
        copy(&mut encoder, &staging);
        self.submit(encoder)?;
        let (done, mapped) = mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |result| drop(done.send(result)));
        self.wait()?;
        let unreadable = |why: &dyn std::fmt::Display| {
            Error::Device(format!("a result could not be read back: {why}"))
        };
        mapped.recv().map_err(|why| unreadable(&why))?.map_err(|why| unreadable(&why))?;
        let bytes = staging.get_mapped_range(..).map_err(|why| unreadable(&why))?;
        let mut result = vec![0; words];
        bytemuck::cast_slice_mut(&mut result).copy_from_slice(&bytes);
        Ok(result)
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

pub(crate) fn begin_compute<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some(label),
        timestamp_writes: None,
    })
}
