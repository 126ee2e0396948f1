//! Soups by the thousand on a GPU: made, run, rid of their ships and counted there, by the method of
//! `engine/soups/`. It needs no optional feature.
//!
//! A *round* is 30 dispatches of `shaders/soups/step.wgsl`, each over one list of the awake windows of
//! all soups, and then one of each other stage. Nothing waits for the host: a slot takes its next
//! soup from a counter, and what it finds goes into a log that is read a submission later.

mod input;
mod log;
mod sizes;
mod stages;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use input::LONGEST_ROOT;
use input::{Shelving, Supply};
use log::LogRecord;
pub(super) use log::{MillEvent, Milled};
pub(crate) use sizes::MillSize;
pub(crate) use stages::MillStage;

use super::cluster_cache::Catalogue;
use super::cpu::ROUND;
use crate::engine::Adapter;
use crate::engine::parts::{Gates, Tuning};
use crate::error::{Error, Result};
use crate::gpu::{Found, Gpu, Pending};
use crate::life::Rule;
use crate::objects::Seeds;

/// Far below the two seconds at which drivers reset a device.
const LONGEST_SUBMISSION: Duration = Duration::from_millis(40);
const MOST_ROUNDS: u32 = 32;
/// A step's lists and sides come round after so many.
const TURNS: usize = 6;
/// The words of a log before its records.
const LOG_HEADING: usize = 3;

/// How full the steps' workgroups have been.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LaneUse {
    pub windows: u64,
    pub lanes: u64,
}

pub(super) struct Mill {
    gpu: Arc<Gpu>,
    size: MillSize,
    pipelines: Vec<wgpu::ComputePipeline>,
    shared: wgpu::BindGroup,
    turns: [wgpu::BindGroup; TURNS],
    log: wgpu::Buffer,
    supply_buffer: wgpu::Buffer,
    catalogue_buffer: wgpu::Buffer,
    supply: Supply,
    shelving: Shelving,
    /// In the order of their serial numbers. One is `None` once it has been handed over.
    batches: VecDeque<Option<Milled>>,
    first_serial: u32,
    in_flight: VecDeque<Pending<Vec<u32>>>,
    spare_log: Vec<u32>,
    /// In a submission.
    rounds: u32,
    rounds_with_no_record: u32,
    pub lane_use: LaneUse,
}

impl Mill {
    /// The rule has two states, a range of 1 and no B0.
    pub fn new(found: &'static Found, rule: Rule, seeds: &Seeds, tuning: &Tuning) -> Result<Self> {
        let gpu = Gpu::open(found)?;
        let copies = seeds.images.iter().map(Vec::len).sum::<usize>().div_ceil(256);
        let size = MillSize::new(found, tuning, copies.min(4) as u32);
        let supply = Supply::new(seeds);
        let words = [
            size.book_words(),
            size.place_words(),
            size.cell_words(),
            LOG_HEADING + size.log_words(),
            size_of::<Supply>() / 4,
            4 * Shelving::BUCKETS,
        ];
        let buffers = gpu.try_allocate(|_| words.map(|words| gpu.results("soups", words)))?;
        let buffers = buffers.ok_or_else(|| {
            Error::TooLarge(format!("{} has too little free memory for a search", found.info.name))
        })?;

        let buffer = |ty| wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let storage = (0..buffers.len())
            .map(|index| wgpu::BufferBindingType::Storage { read_only: index >= 4 });
        let layouts = [
            gpu.layout("soups", storage.map(buffer)),
            gpu.layout("turn", [buffer(wgpu::BufferBindingType::Uniform)]),
        ];
        let gates = tuning.gates.unwrap_or(Gates::of(found));
        let compile = |stage: &MillStage| {
            let source = stage.source(size, rule, gates);
            #[cfg(feature = "faults")]
            let source = tuning.faults.miscompile.applied_to(&source);
            let groups = layouts.each_ref().map(Some);
            gpu.try_pipeline("soups", &source, &groups, stage.bounds_checks()).ok_or_else(|| {
                Error::Device(format!("its driver refused the search's {stage:?} kernel"))
            })
        };
        let turn = |turn: usize| {
            let uniform = gpu.upload("turn", &[turn as u32; 4], wgpu::BufferUsages::UNIFORM);
            gpu.bind("turn", &layouts[1], [uniform.as_entire_binding()])
        };
        let shared =
            gpu.bind("soups", &layouts[0], buffers.iter().map(wgpu::Buffer::as_entire_binding));
        let [.., log, supply_buffer, catalogue_buffer] = buffers;
        Ok(Self {
            pipelines: MillStage::ALL.iter().map(compile).collect::<Result<_>>()?,
            turns: std::array::from_fn(turn),
            gpu,
            size,
            shared,
            log,
            supply_buffer,
            catalogue_buffer,
            supply,
            shelving: Shelving::new(),
            batches: VecDeque::new(),
            first_serial: 0,
            in_flight: VecDeque::new(),
            spare_log: Vec::new(),
            rounds: 1,
            rounds_with_no_record: 0,
            lane_use: LaneUse::default(),
        })
    }

    pub fn adapter(&self) -> Adapter {
        Adapter::of(self.gpu.found)
    }

    /// The most soups that [`Self::feed`] takes at once.
    pub fn batch(&self) -> u64 {
        self.size.batch.into()
    }

    pub fn most_batches(&self) -> usize {
        self.size.batches()
    }

    pub fn has_room(&self) -> bool {
        self.batches.len() < self.most_batches()
    }

    pub fn is_idle(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn feed(&mut self, soups: Range<u64>) {
        self.supply.add(&soups, self.size.batch);
        let number = (self.first_serial / self.size.batch).wrapping_add(self.batches.len() as u32);
        self.batches.push_back(Some(Milled::new(soups, number)));
    }

    /// Keeps two submissions on their way, waits for the first, and gives the batches that it has completed.
    pub fn turn(&mut self, catalogue: &Catalogue) -> Result<Vec<Milled>> {
        let started = Instant::now();
        while self.in_flight.len() < 2 {
            self.submit(catalogue)?;
        }
        let Some(first) = self.in_flight.pop_front() else { return Ok(Vec::new()) };
        let words = first.wait()?;
        let (heading, records) = words.split_at(LOG_HEADING);
        self.lane_use.windows += u64::from(heading[1]);
        self.lane_use.lanes += u64::from(heading[2]);
        self.rounds_with_no_record =
            if heading[0] == 0 { self.rounds_with_no_record + self.rounds } else { 0 };
        if self.rounds_with_no_record > 2 * stages::OLDEST / ROUND {
            return Err(Error::Device("it has lost track of a soup".into()));
        }
        let load = (f64::from(heading[0]) / records.len() as f64 / 0.8)
            .max(started.elapsed().div_duration_f64(LONGEST_SUBMISSION));
        self.rounds = match load {
            1.0.. => self.rounds * 2 / 3,
            ..0.7 => self.rounds + 1,
            _ => self.rounds,
        }
        .clamp(1, MOST_ROUNDS);

        for record in LogRecord::all(records) {
            let offset = record.serial().wrapping_sub(self.first_serial);
            let Some(Some(batch)) = self.batches.get_mut((offset / self.size.batch) as usize)
            else {
                return Err(Error::Device("it told of a soup that it was not given".into()));
            };
            batch.add(record, offset % self.size.batch);
        }
        self.spare_log = words;
        let whole = self
            .batches
            .iter_mut()
            .filter_map(|batch| batch.take_if(|batch| batch.is_whole()))
            .collect();
        while self.batches.pop_front_if(|batch| batch.is_none()).is_some() {
            self.first_serial = self.first_serial.wrapping_add(self.size.batch);
        }
        Ok(whole)
    }

    fn submit(&mut self, catalogue: &Catalogue) -> Result<()> {
        let queue = &self.gpu.queue;
        queue.write_buffer(&self.supply_buffer, 0, bytemuck::bytes_of(&self.supply));
        self.shelving.catch_up(catalogue, |bucket, words| {
            queue.write_buffer(
                &self.catalogue_buffer,
                16 * bucket as u64,
                bytemuck::bytes_of(&words),
            );
        });
        let mut commands = self.gpu.encoder("soups");
        commands.clear_buffer(&self.log, 0, None);
        self.gpu.compute(&mut commands, "soups", |pass| {
            pass.set_bind_group(0, &self.shared, &[]);
            for _ in 0..self.rounds {
                pass.set_pipeline(&self.pipelines[0]);
                for turn in self.turns.iter().cycle().take(ROUND as usize / 4) {
                    pass.set_bind_group(1, turn, &[]);
                    pass.dispatch_workgroups(self.size.workgroups, 1, 1);
                }
                for pipeline in &self.pipelines[1..] {
                    pass.set_pipeline(pipeline);
                    pass.dispatch_workgroups(self.size.workgroups, 1, 1);
                }
            }
        });
        let (spare, words) = (std::mem::take(&mut self.spare_log), self.log.size() as usize / 4);
        self.in_flight.push_back(self.gpu.submit_and_read_into(
            spare,
            commands,
            words,
            |encoder, staging| {
                encoder.copy_buffer_to_buffer(&self.log, 0, staging, 0, None);
            },
        )?);
        Ok(())
    }
}
