//! The `gpu` engine's store: tiles in storage textures, advanced by `shaders/step/step.wgsl`.

use std::collections::HashMap;
use std::sync::Arc;

use super::pages::Pages;
use super::pieces::Visitor;
use super::strips::{self, Strip};
use super::{Kernel, Variant, step_source};
use crate::engine::tiles::{Activity, Piece, Shape, Slot, Store, Task, Tiled};
use crate::engine::{Engine, Tuning};
use crate::error::Result;
use crate::gpu::Gpu;
use crate::gpu::begin_compute;
use crate::life::{Census, Rule, Soup, Tally, Universe};

/// The most workgroups in one direction that every adapter takes.
const MOST_WORKGROUPS: usize = 65_535;

/// The engine. Its textures may take `budget` bytes.
pub(crate) fn new(
    gpu: Arc<Gpu>,
    kernel: Kernel,
    universe: Universe,
    rule: &Rule,
    tuning: &Tuning,
    budget: u64,
) -> Box<dyn Engine> {
    let store = GpuStore {
        pages: Pages::new(&kernel, budget, universe.size()),
        gpu,
        kernel,
        rule: *rule,
        layouts: HashMap::new(),
        pipelines: HashMap::new(),
        lives: tuning.lose_device,
    };
    Box::new(Tiled::new(store, universe, rule, tuning))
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
    /// See [`Tuning::lose_device`].
    lives: Option<u32>,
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

    /// Submits passes over `dispatches`, of `most` workgroups each at the most.
    fn submit(
        &mut self,
        dispatches: &[Dispatch],
        length: u32,
        passes: u32,
        most: u32,
    ) -> Result<()> {
        let mut encoder = self.gpu.encoder("step");
        let mut compute = begin_compute(&mut encoder, "step");
        for pass in 0..passes {
            if pass > 0 {
                self.swap();
            }
            for dispatch in dispatches {
                compute.set_pipeline(&self.pipelines[&(dispatch.variant, length)]);
                compute.set_bind_group(0, &dispatch.bindings[self.pages.current], &[]);
                compute.dispatch_workgroups(dispatch.workgroups.min(most), 1, 1);
            }
        }
        drop(compute);
        self.gpu.submit(encoder)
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

    fn prepare(&mut self, tasks: &[Task]) -> Result<Batch> {
        let most_strips = MOST_WORKGROUPS * (self.kernel.workgroup / self.kernel.lanes) as usize;
        let mut dispatches = Vec::new();
        for group in strips::groups(tasks, &self.kernel, &self.pages) {
            dispatches.extend(
                group
                    .strips
                    .chunks(most_strips)
                    .map(|strips| self.dispatch(strips, &group.pages, group.variant)),
            );
        }
        self.gpu.check()?;
        Ok(Batch { tasks: tasks.to_vec(), dispatches })
    }

    fn compile(&mut self, batch: &Batch, length: u32) -> Result<()> {
        let mut compiled_any = false;
        for &Dispatch { variant, .. } in &batch.dispatches {
            if !self.pipelines.contains_key(&(variant, length)) {
                let layout = self.layout(variant.pages);
                let (pipeline, is_new) = self.gpu.pipeline(
                    "step",
                    step_source(&self.kernel, &self.rule, length, variant),
                    Some(&layout),
                );
                self.pipelines.insert((variant, length), pipeline);
                compiled_any |= is_new;
            }
        }
        if compiled_any {
            // Some drivers compile only at the first dispatch. This one writes what the pass will.
            self.submit(&batch.dispatches, length, 1, 1)?;
            self.visitor().survey(&batch.tasks[..1])?;
        }
        Ok(())
    }

    fn advance(
        &mut self,
        batch: &Batch,
        length: u32,
        passes: u32,
        survey: bool,
    ) -> Result<Vec<Activity>> {
        self.lives = self.lives.map(|lives| lives.saturating_sub(1));
        if self.lives == Some(0) {
            self.gpu.device.destroy();
        }
        self.submit(&batch.dispatches, length, passes, u32::MAX)?;
        match survey {
            true => self.visitor().survey(&batch.tasks),
            false => self.gpu.wait().map(|()| Vec::new()),
        }
    }

    fn swap(&mut self) {
        self.pages.current ^= 1;
    }

    fn read(&mut self, pieces: &[Piece]) -> Result<Vec<u32>> {
        self.visitor().read(pieces)
    }

    fn write(&mut self, pieces: &[Piece], words: &[u32]) -> Result<()> {
        self.visitor().write(pieces, words)
    }

    fn fill(&mut self, pieces: &[Piece], soup: &Soup) -> Result<()> {
        self.visitor().fill(pieces, soup)
    }

    fn census(&mut self, pieces: &[Piece], tally: Tally) -> Result<Census> {
        self.visitor().census(pieces, tally)
    }

    #[cfg(feature = "window")]
    fn textures(&self, pieces: &[Piece]) -> Option<super::Textures> {
        Some(super::Textures::of_tiles(&self.kernel, &self.pages, pieces))
    }

    fn page(&self, slot: Slot) -> usize {
        self.pages.page_of(slot)
    }
}
