//! Submits passes of the step kernel, and the change scan that may follow them.
//!
//! A pass advances some rows of some tiles by several generations, from one buffer into the other.
//!
//! 1. [`Stepper::prepare`] turns the rows to compute into a [`Batch`], with its tables and bind
//!    groups.
//! 2. While [`Stepper::first_missing`] names a program, the caller compiles it, tests it, and adds
//!    it with [`Stepper::add_pipeline`].
//! 3. [`Stepper::submit`] runs passes over the batch. A batch can be submitted again and again,
//!    with nothing more to upload.

use std::num::NonZeroU64;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BindingType, BufferUsages as Usage};

use super::KernelConfig;
use super::kernel::MAX_PASS_LENGTH;
use super::launch::LaunchConfig;
use super::pages::Pages;
use super::source::{Program, Variant, change_scan_source};
use super::strips::{self, Strip};
use crate::engine::tiles::{Activity, PassOutput, Passes, Task};
use crate::error::Result;
use crate::gpu::{BoundsChecks, Commands, Gpu, Pending};
use crate::life::{Draws, RowMap};

/// The strips in one dispatch: a multiple of 256, so that it fills whole workgroups, and within the
/// 65,535 workgroups that every adapter allows.
const MAX_STRIPS: usize = 65_280;
/// Every adapter can bind a buffer at an offset that is a multiple of this.
const ALIGNMENT: u32 = 256;

/// 16 partial counts for each generation of a pass. Must match `populations` in
/// `shaders/step/population.wgsl`.
type PassPopulations = [[u32; 16]; MAX_PASS_LENGTH as usize];

/// What a pass of a random rule needs. Must match `Draws` in `shaders/step/random.wgsl`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct DrawsRecord {
    key: [u32; 4],
    rows: RowMap,
    probabilities: [u64; 2],
}

/// The dispatches that make up one pass over a set of tasks.
pub(super) struct Batch {
    pub config: LaunchConfig,
    /// The number of cells that a pass advances.
    pub cells: u64,
    tasks: usize,
    dispatches: Vec<Dispatch>,
    /// Created for the batch's first change scan.
    change_scan: Option<ChangeScan>,
}

struct Dispatch {
    variant: Variant,
    /// The page that it writes.
    page: usize,
    /// The array of [`Strip`]s that the shader reads.
    table: wgpu::Buffer,
    /// The length of that array.
    strips: u32,
    /// Indexed by the current buffer.
    bindings: [wgpu::BindGroup; 2],
}

struct ChangeScan {
    /// An [`Activity`] for each task.
    activity: wgpu::Buffer,
    /// For each dispatch, indexed by the current buffer.
    bindings: Vec<[wgpu::BindGroup; 2]>,
}

impl Batch {
    /// The number of strips in a pass.
    pub fn strips(&self) -> u64 {
        self.dispatches.iter().map(|dispatch| u64::from(dispatch.strips)).sum()
    }

    fn programs(&self, passes: Passes) -> impl Iterator<Item = Program> {
        self.dispatches
            .iter()
            .map(move |dispatch| Program::new(self.config, dispatch.variant, passes))
    }
}

pub(super) struct Stepper {
    gpu: Arc<Gpu>,
    kernel: KernelConfig,
    /// The layouts of bind group 0, by the number of pages that a dispatch reads.
    layouts: FxHashMap<usize, wgpu::BindGroupLayout>,
    pipelines: FxHashMap<Program, wgpu::ComputePipeline>,
    change_scan_pipeline: Option<wgpu::ComputePipeline>,
    /// Bind group 1, indexed by whether the passes count populations.
    settings: [PassSettings; 2],
    /// What bind group 1 selects from: every possible length of a pass, each at its own aligned
    /// offset. Under a random rule it holds a [`DrawsRecord`] for each pass of a submission instead.
    uniforms: wgpu::Buffer,
    /// One [`PassPopulations`] for each pass of a submission.
    populations: wgpu::Buffer,
}

/// The bind group that tells a pass its length, and perhaps where to count populations. Dynamic
/// offsets select both, so no pass needs an upload or a bind group of its own.
struct PassSettings {
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
}

impl PassSettings {
    /// `buffers` lists each buffer with its binding type, and the bytes of it that one pass sees.
    fn new(gpu: &Gpu, buffers: &[(&wgpu::Buffer, wgpu::BufferBindingType, usize)]) -> Self {
        let types = buffers.iter().map(|&(_, ty, _)| BindingType::Buffer {
            ty,
            has_dynamic_offset: true,
            min_binding_size: None,
        });
        let layout = gpu.layout("settings", types);
        let windows = buffers.iter().map(|&(buffer, _, bytes)| {
            BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: NonZeroU64::new(bytes as u64),
            })
        });
        Self { group: gpu.bind("settings", &layout, windows), layout }
    }
}

impl Stepper {
    pub fn new(gpu: Arc<Gpu>, kernel: KernelConfig) -> Self {
        let entries = if kernel.is_random { Passes::MOST } else { MAX_PASS_LENGTH + 1 };
        let each: Vec<_> = (0..entries).map(|length| [length; ALIGNMENT as usize / 4]).collect();
        let uniforms = gpu.upload("pass settings", &each, Usage::UNIFORM);
        let populations =
            gpu.results("populations", Passes::MOST as usize * size_of::<PassPopulations>() / 4);
        let storage = wgpu::BufferBindingType::Storage { read_only: false };
        let buffers = [
            (&uniforms, wgpu::BufferBindingType::Uniform, size_of::<DrawsRecord>()),
            (&populations, storage, size_of::<PassPopulations>()),
        ];
        Self {
            settings: [PassSettings::new(&gpu, &buffers[..1]), PassSettings::new(&gpu, &buffers)],
            uniforms,
            populations,
            layouts: FxHashMap::default(),
            pipelines: FxHashMap::default(),
            change_scan_pipeline: None,
            gpu,
            kernel,
        }
    }

    fn layout(&mut self, pages: usize) -> wgpu::BindGroupLayout {
        let create = || {
            let view_dimension = wgpu::TextureViewDimension::D2;
            let strips = BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: true },
                has_dynamic_offset: false,
                min_binding_size: None,
            };
            let next = BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: wgpu::TextureFormat::Rgba32Uint,
                view_dimension,
            };
            let sample_type = wgpu::TextureSampleType::Uint;
            let page = BindingType::Texture { sample_type, view_dimension, multisampled: false };
            self.gpu
                .layout("step", [strips, next].into_iter().chain(std::iter::repeat_n(page, pages)))
        };
        self.layouts.entry(pages).or_insert_with(create).clone()
    }

    /// Builds the batch for `tasks`. Each dispatch normally gets the simplest variant of the kernel
    /// that handles its strips. A self-test passes the `variant` that it wants to test.
    pub fn prepare(
        &mut self,
        tasks: &[Task],
        config: LaunchConfig,
        variant: Option<Variant>,
        pages: &Pages,
    ) -> Result<Batch> {
        let mut dispatches = Vec::new();
        for mut group in strips::groups(tasks, &self.kernel, config, pages) {
            group.variant = variant.unwrap_or(group.variant);
            group.pages.resize(group.variant.pages, group.pages[0]);
            for strips in group.strips.chunks(MAX_STRIPS) {
                dispatches.push(self.dispatch(strips, &group.pages, group.variant, pages));
            }
        }
        self.gpu.check()?;
        let cells = tasks.iter().map(|task| u64::from(task.width * task.row_count())).sum();
        Ok(Batch { config, cells, tasks: tasks.len(), dispatches, change_scan: None })
    }

    /// `read` lists the pages that the strips read, starting with the one that they write.
    fn dispatch(
        &mut self,
        strips: &[Strip],
        read: &[usize],
        variant: Variant,
        pages: &Pages,
    ) -> Dispatch {
        let layout = self.layout(read.len());
        let table = self.gpu.upload("strips", strips, Usage::STORAGE);
        let bindings = [0, 1].map(|current| {
            let sources = read.iter().map(|&page| pages.texture(page, current));
            let textures = [pages.texture(read[0], current ^ 1)].into_iter().chain(sources);
            let resources = [table.as_entire_binding()]
                .into_iter()
                .chain(textures.map(BindingResource::TextureView));
            self.gpu.bind("step", &layout, resources)
        });
        Dispatch { variant, page: read[0], table, strips: strips.len() as u32, bindings }
    }

    /// A program that these passes need, and that has no pipeline yet.
    pub fn first_missing(&self, batch: &Batch, passes: Passes) -> Option<Program> {
        batch.programs(passes).find(|program| !self.pipelines.contains_key(program))
    }

    /// Compiles a step kernel, or returns `None` if the driver rejects it.
    pub fn compile(&mut self, program: Program, source: &str) -> Option<wgpu::ComputePipeline> {
        // Compile the change scan now too, so that its time is not counted as stepping.
        self.change_scan_pipeline();
        let groups = [
            Some(&self.layout(program.variant.pages)),
            Some(&self.settings[usize::from(program.is_counted)].layout),
        ];
        self.gpu.try_pipeline("step", source, &groups, BoundsChecks::Off)
    }

    pub fn add_pipeline(&mut self, program: Program, pipeline: wgpu::ComputePipeline) {
        self.pipelines.insert(program, pipeline);
    }

    fn change_scan_pipeline(&mut self) -> wgpu::ComputePipeline {
        let compile = || {
            self.gpu.pipeline("change scan", &change_scan_source(&self.kernel), BoundsChecks::On)
        };
        self.change_scan_pipeline.get_or_insert_with(compile).clone()
    }

    /// Submits `passes` over `batch`. The buffers swap between passes, but not after the last.
    pub fn submit(
        &mut self,
        batch: &mut Batch,
        passes: Passes,
        pages: &mut Pages,
    ) -> Result<PassOutput> {
        if let Some(draws) = passes.draws {
            self.upload_draws(draws, passes.count);
        }
        let mut encoder = self.encode(batch, passes, pages);
        let mut populations = Pending::ready(Vec::new());
        if passes.is_counted {
            populations = self.fetch_populations(encoder, passes)?;
            if !passes.is_scanned {
                let change_scan = populations.completion().map(|()| Vec::new());
                return Ok(PassOutput { change_scan, populations });
            }
            encoder = self.gpu.encoder("change scan");
        }
        let change_scan = if passes.is_scanned {
            self.scan_for_changes(encoder, batch, pages)?
        } else {
            self.gpu.submit(encoder)?.map(|()| Vec::new())
        };
        Ok(PassOutput { change_scan, populations })
    }

    /// Writes the draws of `count` generations. They take effect after the earlier submissions.
    fn upload_draws(&self, first: Draws, count: u32) {
        let mut bytes = vec![0; (count * ALIGNMENT) as usize];
        for (pass, entry) in (0..).zip(bytes.chunks_mut(ALIGNMENT as usize)) {
            let (key, probabilities) = (first.after(pass).key(), first.probabilities());
            let record = DrawsRecord { key, rows: first.rows, probabilities };
            entry[..size_of::<DrawsRecord>()].copy_from_slice(bytemuck::bytes_of(&record));
        }
        self.gpu.queue.write_buffer(&self.uniforms, 0, &bytes);
    }

    /// Records all the passes in one compute pass.
    fn encode(&self, batch: &Batch, passes: Passes, pages: &mut Pages) -> Commands {
        let pipelines: Vec<_> =
            batch.programs(passes).map(|program| &self.pipelines[&program]).collect();
        let per_workgroup = batch.config.strips_per_workgroup(&self.kernel) as u32;
        let settings = &self.settings[usize::from(passes.is_counted)].group;
        let mut encoder = self.gpu.encoder("step");
        self.gpu.compute(&mut encoder, "step", |compute| {
            for pass in 0..passes.count {
                let uniform = ALIGNMENT * if self.kernel.is_random { pass } else { passes.length };
                if passes.is_counted {
                    let populations = pass * size_of::<PassPopulations>() as u32;
                    compute.set_bind_group(1, settings, &[uniform, populations]);
                } else if pass == 0 || self.kernel.is_random {
                    compute.set_bind_group(1, settings, &[uniform]);
                }
                if pass > 0 {
                    pages.current ^= 1;
                }
                for (dispatch, pipeline) in batch.dispatches.iter().zip(&pipelines) {
                    compute.set_pipeline(pipeline);
                    compute.set_bind_group(0, &dispatch.bindings[pages.current], &[]);
                    compute.dispatch_workgroups(dispatch.strips / per_workgroup, 1, 1);
                }
            }
        });
        encoder
    }

    /// Submits `encoder`, reads back the population of each generation, and clears the counters.
    fn fetch_populations(&self, encoder: Commands, passes: Passes) -> Result<Pending<Vec<u64>>> {
        let bytes = passes.count as usize * size_of::<PassPopulations>();
        let words = self.gpu.submit_and_read(encoder, bytes / 4, |encoder, staging| {
            encoder.copy_buffer_to_buffer(&self.populations, 0, staging, 0, bytes as u64);
            encoder.clear_buffer(&self.populations, 0, Some(bytes as u64));
        })?;
        Ok(words.map(move |words| {
            let populations: &[PassPopulations] = bytemuck::cast_slice(&words);
            let generations = populations.iter().flat_map(|pass| &pass[..passes.length as usize]);
            generations.map(|buckets| buckets.iter().copied().map(u64::from).sum()).collect()
        }))
    }

    /// Adds the change scan to `encoder`, and submits it. The result says, for each task, where the
    /// two buffers differ.
    fn scan_for_changes(
        &mut self,
        mut encoder: Commands,
        batch: &mut Batch,
        pages: &Pages,
    ) -> Result<Pending<Vec<Activity>>> {
        let pipeline = self.change_scan_pipeline();
        let ChangeScan { activity, bindings } = batch.change_scan.get_or_insert_with(|| {
            let activity = self.gpu.results("change scan", batch.tasks * size_of::<Activity>() / 4);
            let layout = pipeline.get_bind_group_layout(0);
            let bind = |dispatch: &Dispatch, current: usize| {
                let [before, after] = [current, current ^ 1].map(|buffer| {
                    BindingResource::TextureView(pages.texture(dispatch.page, buffer))
                });
                let [table, output] = [&dispatch.table, &activity].map(|it| it.as_entire_binding());
                self.gpu.bind("change scan", &layout, [table, output, before, after])
            };
            let bind_both = |dispatch| [bind(dispatch, 0), bind(dispatch, 1)];
            let bindings = batch.dispatches.iter().map(bind_both).collect();
            ChangeScan { activity, bindings }
        });
        encoder.clear_buffer(activity, 0, None);
        self.gpu.compute(&mut encoder, "change scan", |compute| {
            compute.set_pipeline(&pipeline);
            for (dispatch, bindings) in batch.dispatches.iter().zip(bindings) {
                compute.set_bind_group(0, &bindings[pages.current], &[]);
                compute.dispatch_workgroups(dispatch.strips, self.kernel.planes, 1);
            }
        });
        let words = self.gpu.submit_and_read_buffer(encoder, activity)?;
        Ok(words.map(|words| bytemuck::cast_slice(&words).to_vec()))
    }
}
