//! The `gpu` engine's store: tiles in storage textures, advanced by `shaders/step/step.wgsl`.

use std::collections::HashMap;
use std::sync::Arc;

use super::Kernel;
use super::pages::Pages;
use super::pieces::Visitor;
use super::source::{Variant, step_source};
use super::strips::{self, Strip};
use crate::engine::tiles::{Activity, Passes, Piece, Shape, Slot, Store, Task, Tiled};
use crate::engine::tuning::Tuning;
use crate::engine::{Density, Engine};
use crate::error::Result;
use crate::gpu::{Gpu, Pending, begin_compute};
use crate::life::{Census, Rule, Soup, Tally, Universe};

/// The most workgroups in one direction that every adapter takes.
const MOST_WORKGROUPS: usize = 65_535;

/// The engine. Its textures may take `budget` bytes.
pub(in crate::engine) fn new(
    gpu: Arc<Gpu>,
    kernel: Kernel,
    universe: Universe,
    rule: Rule,
    tuning: &Tuning,
    budget: u64,
) -> Box<dyn Engine> {
    let store = GpuStore {
        pages: Pages::new(&kernel, budget, universe.size()),
        gpu,
        kernel,
        rule,
        layouts: HashMap::new(),
        pipelines: HashMap::new(),
    };
    Box::new(Tiled::new(store, universe, rule, tuning.sleepless))
}

struct GpuStore {
    gpu: Arc<Gpu>,
    kernel: Kernel,
    rule: Rule,
    pages: Pages,
    /// By the number of pages read.
    layouts: HashMap<usize, wgpu::BindGroupLayout>,
    /// By variant and length of pass.
    pipelines: HashMap<(Variant, u32), wgpu::ComputePipeline>,
}

struct Dispatch {
    variant: Variant,
    workgroups: u32,
    /// By which buffer is current.
    bindings: [wgpu::BindGroup; 2],
}

struct Batch {
    tasks: Vec<Task>,
    dispatches: Vec<Dispatch>,
}

impl GpuStore {
    fn visitor(&self) -> Visitor<'_> {
        Visitor { gpu: &self.gpu, kernel: &self.kernel, pages: &self.pages }
    }

    fn layout(&mut self, pages: usize) -> wgpu::BindGroupLayout {
        let create = || {
            let view_dimension = wgpu::TextureViewDimension::D2;
            let strips = wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Storage { read_only: true },
                has_dynamic_offset: false,
                min_binding_size: None,
            };
            let next = wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: wgpu::TextureFormat::Rgba32Uint,
                view_dimension,
            };
            let page = wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension,
                multisampled: false,
            };
            let types = [strips, next].into_iter().chain(std::iter::repeat_n(page, pages));
            let entries: Vec<_> = (0..)
                .zip(types)
                .map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
                    binding,
                    visibility: wgpu::ShaderStages::COMPUTE,
                    ty,
                    count: None,
                })
                .collect();
            self.gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: Some("step"),
                entries: &entries,
            })
        };
        self.layouts.entry(pages).or_insert_with(create).clone()
    }

    fn dispatch(&mut self, strips: &[Strip], pages: &[usize], variant: Variant) -> Dispatch {
        let layout = self.layout(pages.len());
        let listed = self.gpu.upload("strips", strips, wgpu::BufferUsages::STORAGE);
        let bindings = [0, 1].map(|current| {
            let read = pages.iter().map(|&page| self.pages.texture(page, current));
            let textures = [self.pages.texture(pages[0], current ^ 1)].into_iter().chain(read);
            self.gpu.bind(
                "step",
                &layout,
                [listed.as_entire_binding()]
                    .into_iter()
                    .chain(textures.map(wgpu::BindingResource::TextureView)),
            )
        });
        Dispatch {
            variant,
            workgroups: strips.len() as u32 * self.kernel.lanes / self.kernel.workgroup,
            bindings,
        }
    }

    /// Passes over `dispatches`, of `most` workgroups each at the most.
    fn encode(
        &mut self,
        dispatches: &[Dispatch],
        passes: Passes,
        most: u32,
    ) -> wgpu::CommandEncoder {
        let mut encoder = self.gpu.encoder("step");
        let mut compute = begin_compute(&mut encoder, "step");
        for pass in 0..passes.count {
            if pass > 0 {
                self.swap();
            }
            for dispatch in dispatches {
                compute.set_pipeline(&self.pipelines[&(dispatch.variant, passes.length)]);
                compute.set_bind_group(0, &dispatch.bindings[self.pages.current], &[]);
                compute.dispatch_workgroups(dispatch.workgroups.min(most), 1, 1);
            }
        }
        drop(compute);
        encoder
    }
}

impl Store for GpuStore {
    type Batch = Batch;

    fn shape(&self) -> Shape {
        self.kernel.shape()
    }

    fn allocate(&mut self, count: usize) -> Result<Vec<Slot>> {
        self.pages.allocate(&self.gpu, count)
    }

    fn release(&mut self, slot: Slot) {
        self.pages.release(slot);
    }

    fn clear(&mut self) {
        self.pages.clear();
    }

    fn prepare(&mut self, tasks: Vec<Task>) -> Result<Batch> {
        let most_strips = MOST_WORKGROUPS * (self.kernel.workgroup / self.kernel.lanes) as usize;
        let mut dispatches = Vec::new();
        for group in strips::groups(&tasks, &self.kernel, &self.pages) {
            dispatches.extend(
                group
                    .strips
                    .chunks(most_strips)
                    .map(|strips| self.dispatch(strips, &group.pages, group.variant)),
            );
        }
        self.gpu.check()?;
        Ok(Batch { tasks, dispatches })
    }

    fn is_compiled(&self, batch: &Batch, length: u32) -> bool {
        batch
            .dispatches
            .iter()
            .all(|dispatch| self.pipelines.contains_key(&(dispatch.variant, length)))
    }

    fn compile(&mut self, batch: &Batch, length: u32) -> Result<Pending<()>> {
        for &Dispatch { variant, .. } in &batch.dispatches {
            if !self.pipelines.contains_key(&(variant, length)) {
                let layout = self.layout(variant.pages);
                let source = step_source(&self.kernel, &self.rule, length, variant);
                let pipeline = self.gpu.pipeline("step", &source, Some(&layout));
                self.pipelines.insert((variant, length), pipeline);
            }
        }
        // Some drivers compile only at the first dispatch. This one writes what the pass will.
        let trial =
            self.encode(&batch.dispatches, Passes { count: 1, length, is_surveyed: true }, 1);
        Ok(self.visitor().survey(trial, &batch.tasks[..1])?.map(drop))
    }

    fn submit(&mut self, batch: &Batch, passes: Passes) -> Result<Pending<Vec<Activity>>> {
        let encoder = self.encode(&batch.dispatches, passes, u32::MAX);
        if passes.is_surveyed {
            return self.visitor().survey(encoder, &batch.tasks);
        }
        Ok(self.gpu.submit(encoder)?.map(|()| Vec::new()))
    }

    fn swap(&mut self) {
        self.pages.current ^= 1;
    }

    fn read(&mut self, pieces: &[Piece]) -> Result<Pending<Vec<u32>>> {
        self.visitor().read(pieces)
    }

    fn write(&mut self, pieces: &[Piece], words: &[u32]) -> Result<Pending<()>> {
        self.visitor().write(pieces, words)
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<Pending<()>> {
        self.visitor().fill(pieces, soup)
    }

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Pending<Census>> {
        self.visitor().census(pieces, tally)
    }

    fn density(&mut self, pieces: &[Piece], density: &mut Density) -> Result<Pending<()>> {
        self.visitor().density(pieces, density)
    }

    fn bank(&self, slot: Slot) -> usize {
        self.pages.page_of(slot)
    }
}
