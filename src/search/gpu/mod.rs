//! The GPU kernels of the soup search, which make, run and count thousands of soups at once. They
//! use the method of [`super::cpu`], and need no optional feature of the adapter.
//!
//! Soups live for very different times, so giving each to one invocation would leave most of the
//! GPU idle. Instead each soup has a *slot*, and the awake tiles of a *group* of slots go in one
//! list. A workgroup steps through its group's list, with one window for each invocation, for a
//! whole *round* of 30 steps. Groups share nothing, so they never wait for each other, and only
//! those that are running need room in the cache. Then each other [`Stage`] has one dispatch.
//! `shaders/soups/common.wgsl` describes the data and the stages.
//!
//! The GPU never waits for the host. A slot whose soup has ended takes the next number from a
//! counter, and makes that soup or collision itself. Only listed starts are uploaded, into a ring.
//! Results go in a [`log`], which the host reads while the next submission runs.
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
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use input::MAX_ROOT_LENGTH;
use input::{ClusterTable, Input, LISTED_WORDS, listed_words};
use log::LogRecord;
pub(super) use log::{BatchOutput, SoupEvent};
use sizes::MAX_BATCHES;
pub(crate) use sizes::Sizes;
pub(crate) use stages::Stage;

use super::cluster_cache::ClusterCache;
use super::cpu::ROUND;
use super::shared::Shared;
use super::source::{StartBatch, Starts};
use crate::engine::parts::{Gates, Tuning};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Pending};

/// The target for a submission's time, far below the two seconds at which drivers reset a device.
const MAX_SUBMISSION_TIME: Duration = Duration::from_millis(40);
const MAX_ROUNDS: u32 = 32;
/// The words at the start of the log: its length, and the three counts of a [`WorkCounts`].
const LOG_HEADER_WORDS: usize = 4;

/// What the invocations of the two costliest kernels have done.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WorkCounts {
    /// The windows that the step kernel advanced.
    pub windows: u64,
    /// The invocations that ran for those, with the idle ones of their subgroups.
    pub lanes: u64,
    /// The tiles whose cells were scanned at the end of a round.
    pub scans: u64,
}

/// What one submission achieved.
#[derive(Default)]
pub(super) struct Progress {
    /// How many soups settled or were given up.
    pub ended: u64,
    /// The batches that this completed.
    pub batches: Vec<BatchOutput>,
}

pub(super) struct GpuSoupSearch {
    gpu: Arc<Gpu>,
    size: Sizes,
    starts: Starts,
    /// The stages that this search needs, in the order in which a round runs them.
    pipelines: Vec<(Stage, wgpu::ComputePipeline)>,
    bindings: wgpu::BindGroup,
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
    /// The starts before this serial number are known to have been loaded into their slots.
    loaded_serials: u32,
    /// The logs of the submissions that have not been read yet.
    in_flight: VecDeque<Pending<Vec<u32>>>,
    /// The log that was read last. The next submission reuses its memory.
    last_log: Vec<u32>,
    /// The number of rounds in each submission.
    rounds: u32,
    rounds_with_no_record: u32,
    /// The soups of `batches` that have not ended.
    unended: u64,
    /// The soups that ended in the last submission.
    last_ended: u64,
    pub work_counts: WorkCounts,
    #[cfg(feature = "faults")]
    faults: crate::sharing::faults::BatchFaults,
}

impl GpuSoupSearch {
    /// Compiles the kernels. It fails between two of them if the search has been cancelled.
    pub fn new(gpu: Arc<Gpu>, shared: &Shared) -> Result<Self> {
        let (found, starts) = (gpu.found, shared.config.starts.clone());
        let max_population = shared.config.spec.max_population;
        let tuning: Tuning = shared.options.tuning.parse()?;
        // A symmetric soup is several copies of the digest's cells, and needs more tiles.
        let copies = match &starts {
            Starts::Soups(generator) => {
                generator.images.iter().map(Vec::len).sum::<usize>().div_ceil(256)
            }
            _ => 1,
        };
        let size = Sizes::new(found, &tuning, copies.min(4) as u32);
        let (input, data) = Input::new(&starts, max_population);
        let data_words = match starts {
            Starts::Listed(_) => size.listed_starts() as usize * LISTED_WORDS,
            _ => data.len().max(1),
        };
        let words = [
            size.state_words(),
            size.place_words(),
            size.cell_words(),
            LOG_HEADER_WORDS + size.log_words(),
            size_of::<Input>() / 4 + data_words,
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
        let layout = gpu.layout("soups", storage.map(buffer));
        let gates = tuning.gates.unwrap_or(Gates::of(found));
        let compile = |stage: Stage| {
            if shared.canceller.is_cancelled() {
                return Err(Error::failed("the search has ended"));
            }
            let source = stage.source(size, shared.config.rule, gates);
            #[cfg(feature = "faults")]
            let source = tuning.faults.miscompile.applied_to(&source);
            match gpu.try_pipeline("soups", &source, &[Some(&layout)], stage.bounds_checks()) {
                Some(pipeline) => Ok((stage, pipeline)),
                None => {
                    Err(Error::device(format!("its driver refused the search's {stage:?} kernel")))
                }
            }
        };
        let stages =
            Stage::ALL.into_iter().filter(|it| it.is_needed(&starts, max_population.is_some()));
        let pipelines = stages.map(compile).collect::<Result<_>>()?;
        let bindings =
            gpu.bind("soups", &layout, buffers.iter().map(wgpu::Buffer::as_entire_binding));
        let [.., log, input_buffer, cluster_buffer] = buffers;
        gpu.queue.write_buffer(
            &input_buffer,
            size_of::<Input>() as u64,
            bytemuck::cast_slice(&data),
        );
        Ok(Self {
            starts,
            pipelines,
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
            loaded_serials: 0,
            in_flight: VecDeque::new(),
            last_log: Vec::new(),
            rounds: 1,
            rounds_with_no_record: 0,
            unended: 0,
            last_ended: 0,
            work_counts: WorkCounts::default(),
            #[cfg(feature = "faults")]
            faults: crate::sharing::faults::BatchFaults::new(&shared.options.tuning),
        })
    }

    /// Forgets how the work so far went, since a nearly empty GPU says nothing about a full one.
    pub fn reset_measurements(&mut self) {
        (self.rounds, self.work_counts) = (1, WorkCounts::default());
    }

    /// The most soups that [`Self::add_batch`] takes at once.
    pub fn batch_size(&self) -> u64 {
        self.size.batch.into()
    }

    /// How many soups it takes to keep every slot busy until the submissions in flight, and the
    /// next one, have ended. Any more would only wait, when a core could have run them.
    pub fn soups_to_hold(&self) -> u64 {
        2 * u64::from(self.size.slots()) + 3 * self.last_ended
    }

    pub fn has_room(&self) -> bool {
        let unloaded = self.input.end_of_serials.wrapping_sub(self.loaded_serials);
        let is_ring_full =
            self.starts.queue().is_some() && unloaded + self.size.batch > self.size.listed_starts();
        self.unended < self.soups_to_hold() && self.batches.len() < MAX_BATCHES && !is_ring_full
    }

    pub fn is_idle(&self) -> bool {
        self.batches.is_empty()
    }

    pub fn add_batch(&mut self, batch: &StartBatch) {
        let soups = batch.numbers.clone();
        if self.starts.queue().is_some() {
            let entry = (self.input.end_of_serials % self.size.listed_starts()) as usize;
            let offset = (size_of::<Input>() + 4 * LISTED_WORDS * entry) as u64;
            let words = listed_words(batch);
            self.gpu.queue.write_buffer(&self.input_buffer, offset, bytemuck::cast_slice(&words));
        }
        self.input.add(&self.starts, &soups, self.size.batch);
        self.unended += soups.end - soups.start;
        self.batches.push_back(Some(BatchOutput::new(soups)));
    }

    /// Keeps two submissions in flight, and waits for the older.
    pub fn advance(&mut self, cluster_cache: &ClusterCache) -> Result<Progress> {
        let started = Instant::now();
        while self.in_flight.len() < 2 {
            self.submit(cluster_cache)?;
        }
        let progress = self.read_next_log()?;
        // Submit as many rounds as stay within the time limit and within 80% of the log.
        let log_load = f64::from(self.last_log[0]) / self.size.log_words() as f64 / 0.8;
        let time_load = started.elapsed().div_duration_f64(MAX_SUBMISSION_TIME);
        let rounds = match log_load.max(time_load) {
            1.0.. => self.rounds * 2 / 3,
            ..0.7 => self.rounds + 1,
            _ => self.rounds,
        };
        self.rounds = rounds.clamp(1, MAX_ROUNDS);
        Ok(progress)
    }

    /// Waits for the oldest submission in flight, if there is one. After [`Self::advance`], that
    /// leaves the GPU with nothing to run.
    pub fn read_next_log(&mut self) -> Result<Progress> {
        let Some(first) = self.in_flight.pop_front() else { return Ok(Progress::default()) };
        let words = first.wait()?;
        let (header, records) = words.split_at(LOG_HEADER_WORDS);
        self.work_counts.windows += u64::from(header[1]);
        self.work_counts.lanes += u64::from(header[2]);
        self.work_counts.scans += u64::from(header[3]);
        // Every soup ends by a certain age, so a long silence means that the device has gone wrong.
        self.rounds_with_no_record =
            if header[0] == 0 { self.rounds_with_no_record + self.rounds } else { 0 };
        if self.rounds_with_no_record > 2 * stages::MAX_GENERATIONS / ROUND {
            return Err(Error::device("it has lost track of a soup"));
        }

        let mut ended = 0;
        for record in LogRecord::all(records) {
            let offset = record.serial().wrapping_sub(self.first_serial);
            let Some(Some(batch)) = self.batches.get_mut((offset / self.size.batch) as usize)
            else {
                return Err(Error::device("it told of a soup that it was not given"));
            };
            #[cfg(feature = "faults")]
            if self.faults.spoils(record.serial() / self.size.batch) {
                batch.add(LogRecord::SPURIOUS, offset % self.size.batch);
            }
            batch.add(record, offset % self.size.batch);
            ended += u64::from(record.ends_a_soup());
            // Slots take serial numbers in order, so all those before this one have been taken.
            self.note_loaded(record.serial());
        }
        self.last_log = words;
        (self.unended, self.last_ended) = (self.unended.saturating_sub(ended), ended);
        let batches = self
            .batches
            .iter_mut()
            .filter_map(|batch| batch.take_if(|batch| batch.is_complete()))
            .collect();
        while self.batches.pop_front_if(|batch| batch.is_none()).is_some() {
            self.first_serial = self.first_serial.wrapping_add(self.size.batch);
        }
        self.note_loaded(self.first_serial);
        Ok(Progress { ended, batches })
    }

    /// Notes that the starts before this serial number have left the ring. Serial numbers wrap.
    fn note_loaded(&mut self, serial: u32) {
        if serial.wrapping_sub(self.loaded_serials).cast_signed() > 0 {
            self.loaded_serials = serial;
        }
    }

    /// Uploads the new batches and clusters, and submits some rounds and a read of their log.
    fn submit(&mut self, cluster_cache: &ClusterCache) -> Result<()> {
        #[cfg(feature = "faults")]
        self.faults.count_submission(&self.gpu);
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
                for (stage, pipeline) in &self.pipelines {
                    pass.set_pipeline(pipeline);
                    pass.dispatch_workgroups(self.size.groups, stage.workgroups(self.size), 1);
                }
            }
        });
        let (spare, words) = (std::mem::take(&mut self.last_log), self.log.size() as usize / 4);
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
