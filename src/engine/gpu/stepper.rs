//! The step kernel's pipelines, and the batches that they run again and again.

use std::num::NonZeroU64;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BindingType, BufferUsages as Usage};

use super::Kernel;
use super::form::Form;
use super::kernel::LONGEST_PASS;
use super::model::Load;
use super::pages::Pages;
use super::source::{Program, Variant, survey_source};
use super::strips::{self, Strip};
use crate::engine::tiles::{Activity, Findings, Passes, Task};
use crate::error::Result;
use crate::gpu::{Commands, Gpu, Pending};

/// Whole workgroups of any size, and no more than every adapter takes in one direction.
const MOST_STRIPS: usize = 65_280;
/// Every adapter can bind a buffer at a multiple of this.
const ALIGNMENT: u32 = 256;

/// Twin of `populations` in `shaders/step/tally.wgsl`.
type PassTally = [[u32; 16]; LONGEST_PASS as usize];

pub(super) struct Batch {
    pub form: Form,
    pub cells: u64,
    tasks: usize,
    dispatches: Vec<Dispatch>,
    /// Made for its first survey.
    survey: Option<Survey>,
}

struct Dispatch {
    variant: Variant,
    page: usize,
    table: wgpu::Buffer,
    strips: u32,
    /// By which buffer is current.
    bindings: [wgpu::BindGroup; 2],
}

struct Survey {
    found: wgpu::Buffer,
    /// For each dispatch, by which buffer is current.
    bindings: Vec<[wgpu::BindGroup; 2]>,
}

impl Batch {
    pub fn load(&self) -> Load {
        let strips = self.dispatches.iter().map(|dispatch| u64::from(dispatch.strips)).sum();
        Load { form: self.form, strips, dispatches: self.dispatches.len(), cells: self.cells }
    }

    fn programs(&self, passes: Passes) -> impl Iterator<Item = Program> {
        self.dispatches
            .iter()
            .map(move |dispatch| Program::new(self.form, dispatch.variant, passes))
    }
}

pub(super) struct Stepper {
    gpu: Arc<Gpu>,
    kernel: Kernel,
    /// By the number of pages read.
    layouts: FxHashMap<usize, wgpu::BindGroupLayout>,
    pipelines: FxHashMap<Program, wgpu::ComputePipeline>,
    surveyor: Option<wgpu::ComputePipeline>,
    /// By whether the passes are counted.
    settings: [PassSettings; 2],
    /// A [`PassTally`] for each pass of a submission.
    tallies: wgpu::Buffer,
}

/// What a pass is told beside its strips: its length, and perhaps where to count. An offset into
/// a buffer chooses each, so nothing is uploaded or bound anew.
struct PassSettings {
    layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
}

impl PassSettings {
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
    pub fn new(gpu: Arc<Gpu>, kernel: Kernel) -> Self {
        let each: Vec<_> =
            (0..=LONGEST_PASS).map(|length| [length; ALIGNMENT as usize / 4]).collect();
        let lengths = gpu.upload("lengths", &each, Usage::UNIFORM);
        let tallies = gpu.results("tallies", Passes::MOST as usize * size_of::<PassTally>() / 4);
        let buffers = [
            (&lengths, wgpu::BufferBindingType::Uniform, 16),
            (
                &tallies,
                wgpu::BufferBindingType::Storage { read_only: false },
                size_of::<PassTally>(),
            ),
        ];
        Self {
            settings: [PassSettings::new(&gpu, &buffers[..1]), PassSettings::new(&gpu, &buffers)],
            tallies,
            layouts: FxHashMap::default(),
            pipelines: FxHashMap::default(),
            surveyor: None,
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

    /// With a `variant`, that is used in place of the least that the strips need.
    pub fn prepare(
        &mut self,
        tasks: &[Task],
        form: Form,
        variant: Option<Variant>,
        pages: &Pages,
    ) -> Result<Batch> {
        let mut dispatches = Vec::new();
        for mut group in strips::groups(tasks, &self.kernel, form, pages) {
            group.variant = variant.unwrap_or(group.variant);
            group.pages.resize(group.variant.pages, group.pages[0]);
            for strips in group.strips.chunks(MOST_STRIPS) {
                dispatches.push(self.dispatch(strips, &group.pages, group.variant, pages));
            }
        }
        self.gpu.check()?;
        let cells = tasks.iter().map(|task| u64::from(task.width * task.row_count())).sum();
        Ok(Batch { form, cells, tasks: tasks.len(), dispatches, survey: None })
    }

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

    /// A program that these passes need, and that has not been adopted.
    pub fn first_missing(&self, batch: &Batch, passes: Passes) -> Option<Program> {
        batch.programs(passes).find(|program| !self.pipelines.contains_key(program))
    }

    /// `None` if the driver refuses it.
    pub fn compile(&mut self, program: Program, source: &str) -> Option<wgpu::ComputePipeline> {
        self.surveyor();
        let groups = [
            Some(&self.layout(program.variant.pages)),
            Some(&self.settings[usize::from(program.is_counted)].layout),
        ];
        self.gpu.try_pipeline("step", source, &groups)
    }

    pub fn adopt(&mut self, program: Program, pipeline: wgpu::ComputePipeline) {
        self.pipelines.insert(program, pipeline);
    }

    fn surveyor(&mut self) -> wgpu::ComputePipeline {
        let compile = || self.gpu.pipeline("survey", &survey_source(&self.kernel));
        self.surveyor.get_or_insert_with(compile).clone()
    }

    /// The buffers swap between the passes, but not after the last.
    pub fn submit(
        &mut self,
        batch: &mut Batch,
        passes: Passes,
        pages: &mut Pages,
    ) -> Result<Findings> {
        let mut encoder = self.encode(batch, passes, pages);
        let mut populations = Pending::ready(Vec::new());
        if passes.is_counted {
            populations = self.fetch_tallies(encoder, passes)?;
            if !passes.is_surveyed {
                return Ok(Findings {
                    survey: populations.completion().map(|()| Vec::new()),
                    populations,
                });
            }
            encoder = self.gpu.encoder("survey");
        }
        let survey = match passes.is_surveyed {
            true => self.survey(encoder, batch, pages)?,
            false => self.gpu.submit(encoder)?.map(|()| Vec::new()),
        };
        Ok(Findings { survey, populations })
    }

    fn encode(&self, batch: &Batch, passes: Passes, pages: &mut Pages) -> Commands {
        let pipelines: Vec<_> =
            batch.programs(passes).map(|program| &self.pipelines[&program]).collect();
        let per_workgroup = batch.form.strips_in_workgroup(&self.kernel) as u32;
        let (settings, length) =
            (&self.settings[usize::from(passes.is_counted)].group, passes.length * ALIGNMENT);
        let mut encoder = self.gpu.encoder("step");
        self.gpu.compute(&mut encoder, "step", |compute| {
            for pass in 0..passes.count {
                if passes.is_counted {
                    compute.set_bind_group(
                        1,
                        settings,
                        &[length, pass * size_of::<PassTally>() as u32],
                    );
                } else if pass == 0 {
                    compute.set_bind_group(1, settings, &[length]);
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

    /// Submits `encoder`, and leaves the tallies at zero for the next.
    fn fetch_tallies(&self, encoder: Commands, passes: Passes) -> Result<Pending<Vec<u64>>> {
        let bytes = passes.count as usize * size_of::<PassTally>();
        let words = self.gpu.submit_and_read(encoder, bytes / 4, |encoder, staging| {
            encoder.copy_buffer_to_buffer(&self.tallies, 0, staging, 0, bytes as u64);
            encoder.clear_buffer(&self.tallies, 0, Some(bytes as u64));
        })?;
        Ok(words.map(move |words| {
            let tallies: &[PassTally] = bytemuck::cast_slice(&words);
            let generations = tallies.iter().flat_map(|pass| &pass[..passes.length as usize]);
            generations.map(|buckets| buckets.iter().copied().map(u64::from).sum()).collect()
        }))
    }

    /// Submits `encoder`. The result is how each task's rows then differ between the two buffers.
    fn survey(
        &mut self,
        mut encoder: Commands,
        batch: &mut Batch,
        pages: &Pages,
    ) -> Result<Pending<Vec<Activity>>> {
        let pipeline = self.surveyor();
        let Survey { found, bindings } = batch.survey.get_or_insert_with(|| {
            let found = self.gpu.results("survey", batch.tasks * size_of::<Activity>() / 4);
            let layout = pipeline.get_bind_group_layout(0);
            let bind = |dispatch: &Dispatch, current: usize| {
                let [before, after] = [current, current ^ 1].map(|buffer| {
                    BindingResource::TextureView(pages.texture(dispatch.page, buffer))
                });
                let resources =
                    [dispatch.table.as_entire_binding(), found.as_entire_binding(), before, after];
                self.gpu.bind("survey", &layout, resources)
            };
            let bindings = batch
                .dispatches
                .iter()
                .map(|dispatch| [bind(dispatch, 0), bind(dispatch, 1)])
                .collect();
            Survey { found, bindings }
        });
        encoder.clear_buffer(found, 0, None);
        self.gpu.compute(&mut encoder, "survey", |compute| {
            compute.set_pipeline(&pipeline);
            for (dispatch, bindings) in batch.dispatches.iter().zip(bindings) {
                compute.set_bind_group(0, &bindings[pages.current], &[]);
                compute.dispatch_workgroups(dispatch.strips, self.kernel.layers, 1);
            }
        });
        let words = self.gpu.submit_and_fetch(encoder, found)?;
        Ok(words.map(|words| bytemuck::cast_slice(&words).to_vec()))
    }
}
