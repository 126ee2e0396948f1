//! The GPU kernels of the soup search, which make, run and count thousands of soups at once. They
//! use the method of [`super::cpu`], and need no optional feature of the adapter.
//!
//! Soups live for very different times, so giving each to one invocation would leave most of the
//! GPU idle. Instead each soup has a *slot*, and the awake tiles of all slots go in one list. A
//! step is one dispatch over that list, with one window for each invocation. A *round* is 30 steps,
//! and then one dispatch of each other [`Stage`]. `shaders/soups/common.wgsl` describes the data
//! and the stages.
//!
//! The GPU never waits for the host. A slot whose soup has ended takes the next number from a
//! counter, and hashes the id itself. Results go in a [`log`], which the host reads while the next
//! submission runs.
//!
//! To use a [`GpuSoupSearch`]:
//!
//! 1. Call `add_batch` while it `has_room`.
//! 2. Call `advance` until it `is_idle`. Each call returns the batches that have ended.
//! 3. Read each [`BatchOutput`]'s events. Clusters that the GPU did not know must be added to the
//!    [`ClusterCache`], and later submissions then know them.

mod input;
mod log;
mod sizes;
mod stages;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use input::MAX_ROOT_LENGTH;
use input::{ClusterTable, Input};
use log::LogRecord;
pub(super) use log::{BatchOutput, SoupEvent};
pub(crate) use sizes::Sizes;
pub(crate) use stages::Stage;

use super::cluster_cache::ClusterCache;
use super::cpu::ROUND;
use crate::engine::Adapter;
use crate::engine::parts::{Gates, Tuning};
use crate::error::{Error, Result};
use crate::gpu::{AdapterInfo, Gpu, Pending};
use crate::life::Rule;
use crate::objects::SoupGenerator;

/// The target for a submission's time, far below the two seconds at which drivers reset a device.
const MAX_SUBMISSION_TIME: Duration = Duration::from_millis(40);
const MAX_ROUNDS: u32 = 32;
/// Steps rotate through two buffers and three list lengths, so their bindings repeat after six.
const STEP_CYCLE: usize = 6;
/// The words at the start of the log: its length, and the two counts of a [`LaneUse`].
const LOG_HEADER_WORDS: usize = 3;

/// How full the step kernel's workgroups have been.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LaneUse {
    /// The invocations that had a window to advance.
    pub windows: u64,
    /// All the invocations of those workgroups.
    pub lanes: u64,
}

pub(super) struct GpuSoupSearch {
    gpu: Arc<Gpu>,
    size: Sizes,
    /// In the order of [`Stage::ALL`].
    pipelines: Vec<wgpu::ComputePipeline>,
    bindings: wgpu::BindGroup,
    /// Each binds a uniform with the step's number.
    step_numbers: [wgpu::BindGroup; STEP_CYCLE],
    log: wgpu::Buffer,
    input_buffer: wgpu::Buffer,
    cluster_buffer: wgpu::Buffer,
    input: Input,
    cluster_table: ClusterTable,
    /// The batches in progress, in order. One that ends before an earlier one leaves a `None`.
    batches: VecDeque<Option<BatchOutput>>,
    /// The serial number of the first soup of `batches`. The GPU numbers soups in 32 bits, which
    /// wrap, and each batch takes `size.batch` numbers even if it has fewer soups.
    first_serial: u32,
    /// The logs of the submissions that have not been read yet.
    in_flight: VecDeque<Pending<Vec<u32>>>,
    /// The last log's memory, for reuse.
    spare_log: Vec<u32>,
    /// The number of rounds in each submission.
    rounds: u32,
    rounds_with_no_record: u32,
    pub lane_use: LaneUse,
}

impl GpuSoupSearch {
    /// The rule must have two states, a range of 1 and no B0.
    pub fn new(
        found: &'static AdapterInfo,
        rule: Rule,
        generator: &SoupGenerator,
        tuning: &Tuning,
    ) -> Result<Self> {
        let gpu = Gpu::open(found)?;
        // A symmetric soup is several copies of the digest's cells, and needs more tiles.
        let copies = generator.images.iter().map(Vec::len).sum::<usize>().div_ceil(256);
        let size = Sizes::new(found, tuning, copies.min(4) as u32);
        let input = Input::new(generator);
        let words = [
            size.state_words(),
            size.place_words(),
            size.cell_words(),
            LOG_HEADER_WORDS + size.log_words(),
            size_of::<Input>() / 4,
            4 * ClusterTable::BUCKETS,
        ];
        let buffers = gpu.try_allocate(|_| words.map(|words| gpu.results("soups", words)))?;
        let buffers = buffers.ok_or_else(|| {
            Error::too_large(format!("{} has too little free memory for a search", found.info.name))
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
            gpu.layout("step number", [buffer(wgpu::BufferBindingType::Uniform)]),
        ];
        let gates = tuning.gates.unwrap_or(Gates::of(found));
        let compile = |stage: &Stage| {
            let source = stage.source(size, rule, gates);
            #[cfg(feature = "faults")]
            let source = tuning.faults.miscompile.applied_to(&source);
            let groups = layouts.each_ref().map(Some);
            gpu.try_pipeline("soups", &source, &groups, stage.bounds_checks()).ok_or_else(|| {
                Error::device(format!("its driver refused the search's {stage:?} kernel"))
            })
        };
        let step_number = |step_number: usize| {
            let uniform =
                gpu.upload("step number", &[step_number as u32; 4], wgpu::BufferUsages::UNIFORM);
            gpu.bind("step number", &layouts[1], [uniform.as_entire_binding()])
        };
        let bindings =
            gpu.bind("soups", &layouts[0], buffers.iter().map(wgpu::Buffer::as_entire_binding));
        let [.., log, input_buffer, cluster_buffer] = buffers;
        Ok(Self {
            pipelines: Stage::ALL.iter().map(compile).collect::<Result<_>>()?,
            step_numbers: std::array::from_fn(step_number),
            gpu,
            size,
            bindings,
            log,
            input_buffer,
            cluster_buffer,
            input,
            cluster_table: ClusterTable::new(),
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

    /// The most soups that [`Self::add_batch`] takes at once.
    pub fn batch_size(&self) -> u64 {
        self.size.batch.into()
    }

    pub fn max_batches(&self) -> usize {
        self.size.batches()
    }

    pub fn has_room(&self) -> bool {
        self.batches.len() < self.max_batches()
    }

    pub fn is_idle(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn add_batch(&mut self, soups: Range<u64>) {
        self.input.add(&soups, self.size.batch);
        let number = (self.first_serial / self.size.batch).wrapping_add(self.batches.len() as u32);
        self.batches.push_back(Some(BatchOutput::new(soups, number)));
    }

    /// Keeps two submissions in flight, waits for the older, and returns the batches that it
    /// completed.
    pub fn advance(&mut self, cluster_cache: &ClusterCache) -> Result<Vec<BatchOutput>> {
        let started = Instant::now();
        while self.in_flight.len() < 2 {
            self.submit(cluster_cache)?;
        }
        let Some(first) = self.in_flight.pop_front() else { return Ok(Vec::new()) };
        let words = first.wait()?;
        let (header, records) = words.split_at(LOG_HEADER_WORDS);
        let (logged, windows, lanes) = (header[0], header[1], header[2]);
        self.lane_use.windows += u64::from(windows);
        self.lane_use.lanes += u64::from(lanes);
        // Every soup ends by a certain age, so a long silence means that the device has gone wrong.
        self.rounds_with_no_record =
            if logged == 0 { self.rounds_with_no_record + self.rounds } else { 0 };
        if self.rounds_with_no_record > 2 * stages::MAX_GENERATIONS / ROUND {
            return Err(Error::device("it has lost track of a soup"));
        }
        // Submit as many rounds as stay within the time limit and within 80% of the log.
        let log_load = f64::from(logged) / records.len() as f64 / 0.8;
        let time_load = started.elapsed().div_duration_f64(MAX_SUBMISSION_TIME);
        let rounds = match log_load.max(time_load) {
            1.0.. => self.rounds * 2 / 3,
            ..0.7 => self.rounds + 1,
            _ => self.rounds,
        };
        self.rounds = rounds.clamp(1, MAX_ROUNDS);

        for record in LogRecord::all(records) {
            let offset = record.serial().wrapping_sub(self.first_serial);
            let Some(Some(batch)) = self.batches.get_mut((offset / self.size.batch) as usize)
            else {
                return Err(Error::device("it told of a soup that it was not given"));
            };
            batch.add(record, offset % self.size.batch);
        }
        self.spare_log = words;
        let complete = self
            .batches
            .iter_mut()
            .filter_map(|batch| batch.take_if(|batch| batch.is_complete()))
            .collect();
        while self.batches.pop_front_if(|batch| batch.is_none()).is_some() {
            self.first_serial = self.first_serial.wrapping_add(self.size.batch);
        }
        Ok(complete)
    }

    /// Uploads the new batches and clusters, and submits some rounds and a read of their log.
    fn submit(&mut self, cluster_cache: &ClusterCache) -> Result<()> {
        let queue = &self.gpu.queue;
        queue.write_buffer(&self.input_buffer, 0, bytemuck::bytes_of(&self.input));
        self.cluster_table.catch_up(cluster_cache, |bucket, words| {
            queue.write_buffer(
                &self.cluster_buffer,
                16 * bucket as u64,
                bytemuck::bytes_of(&words),
            );
        });
        let mut commands = self.gpu.encoder("soups");
        commands.clear_buffer(&self.log, 0, None);
        self.gpu.compute(&mut commands, "soups", |pass| {
            pass.set_bind_group(0, &self.bindings, &[]);
            for _ in 0..self.rounds {
                pass.set_pipeline(&self.pipelines[0]);
                for step_number in self.step_numbers.iter().cycle().take(ROUND as usize / 4) {
                    pass.set_bind_group(1, step_number, &[]);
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
