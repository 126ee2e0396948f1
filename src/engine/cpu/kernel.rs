//! The CPU's step kernel, which runs one *pass*: several generations of some tiles.
//!
//! For each run of awake rows in a tile, it does this:
//!
//! 1. `gather` copies the rows to a scratch buffer, with a *halo* of the cells around them.
//! 2. `generation` advances the scratch in place, once for each generation. The outermost cells
//!    lack neighbours and go wrong, but the halo is wide enough that the error never reaches the
//!    tile.
//! 3. `scatter` copies the rows to the tile's next buffer, and notes which *bands* of 8 rows
//!    changed.
//!
//! The scratch stays in the first-level cache, so main memory is touched only in steps 1 and 3. A
//! *strand* is one word of every row; each bit plane of a tile is stored strand by strand.

use std::ops::Range;

use super::band_counts::BandCounts;
use super::jit::SpillArea;
use super::layout::{HALO, LINE, MAX_ROWS, SCRATCH_ROWS, Scratch, strand_mask, strand_masks};
use super::logic::{AnyCounts, Conway, FixedCounts, RowKernel};
use super::population::{count_each_band, count_rows};
use super::random::PassDraws;
use super::rule_kernel::RuleKernel;
use super::tile::TileData;
use super::vector::{Extension, HalfWords, InstructionSet, Vector, prefetch};
use crate::engine::circuit::Counting;
use crate::engine::tiles::{Activity, Slot, Task, Walls};

/// The work on one tile in one pass, and its results.
pub(super) struct TileJob<'a> {
    pub task: &'a Task,
    /// The tile's next buffer. The job owns it during the pass, so that threads can share the jobs.
    pub next: TileData,
    /// The result of the change scan, if the pass has one.
    pub activity: Activity,
    /// Present if the pass is both counted and scanned, as only such a pass is ever recounted.
    pub band_counts: Option<Box<BandCounts>>,
    /// The population of the task's rows after each generation, if the pass is counted.
    pub populations: [u64; HALO],
}

/// What all the jobs of one pass share.
pub(super) struct Pass<'a> {
    pub instructions: InstructionSet,
    pub rule_kernel: &'a RuleKernel,
    pub planes: usize,
    pub range: usize,
    /// Whether the pass starts at an odd generation, when two rules alternate.
    pub is_odd: bool,
    /// Present under a random rule, whose passes are one generation long.
    pub draws: Option<&'a PassDraws>,
    /// The current buffer of every tile, by slot.
    pub current: &'a [TileData],
    /// Stands in for a neighbour that does not exist.
    pub empty: &'a TileData,
    /// The generations in the pass.
    pub length: usize,
    pub is_counted: bool,
    /// If the pass ends with a change scan: how near to a side a change must be to wake the tile
    /// there.
    pub scan_margin: Option<usize>,
}

impl Pass<'_> {
    /// Does the jobs on the calling thread.
    pub fn run<const STRANDS: usize>(&self, jobs: &mut [TileJob<'_>]) {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512bw")]
        fn avx512<const STRANDS: usize>(pass: &Pass<'_>, jobs: &mut [TileJob<'_>]) {
            pass.run_on::<std::arch::x86_64::__m512i, STRANDS>(jobs);
        }
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2")]
        fn avx2<const STRANDS: usize>(pass: &Pass<'_>, jobs: &mut [TileJob<'_>]) {
            pass.run_on::<std::arch::x86_64::__m256i, STRANDS>(jobs);
        }
        match self.instructions.0 {
            // SAFETY: `InstructionSet::available` found AVX-512BW before it made this value.
            #[cfg(target_arch = "x86_64")]
            Extension::Avx512 => unsafe { avx512::<STRANDS>(self, jobs) },
            // SAFETY: `InstructionSet::available` found AVX2 before it made this value.
            #[cfg(target_arch = "x86_64")]
            Extension::Avx2 => unsafe { avx2::<STRANDS>(self, jobs) },
            #[cfg(test)]
            Extension::Emulated => self.run_on::<[u64; 8], STRANDS>(jobs),
            Extension::Baseline => self.run_on::<wide::u64x2, STRANDS>(jobs),
        }
    }

    #[inline(always)]
    fn run_on<V: HalfWords, const STRANDS: usize>(&self, mut jobs: &mut [TileJob<'_>]) {
        let (mut first, mut several) = ([Scratch([[0; SCRATCH_ROWS]; STRANDS])], Vec::new());
        // One bit plane uses the scratch on the stack. Several go on the heap, and the one on the
        // stack then holds their union for counting.
        let (planes, mut union): (&mut [_], _) = match self.planes {
            1 => (&mut first, None),
            planes => {
                several.resize(planes, first[0]);
                (&mut several, Some(&mut first[0]))
            }
        };
        let mut spills = SpillArea::default();
        while let Some(job) = jobs.split_off_first_mut() {
            let mut prefetcher = self.prefetcher::<STRANDS>(jobs.first());
            let masks = self
                .is_counted
                .then(|| strand_masks::<STRANDS>(HALO..HALO + job.task.width as usize));
            for rows in job.task.rows() {
                let rows = rows.start as usize..rows.end as usize;
                for (plane, scratch) in planes.iter_mut().enumerate() {
                    self.gather::<V, STRANDS>(job.task, &rows, plane, scratch);
                }
                for generation in 1..=self.length {
                    // Each generation loses `range` rows of halo at both ends, and is written
                    // `range` rows higher. So `margin` rows of halo are left above the first of
                    // `rows`.
                    let margin = (self.length - generation) * self.range;
                    let count = (rows.len() + 2 * margin).min(MAX_ROWS + 2 * HALO);
                    self.generation::<V, STRANDS>(
                        planes,
                        generation - 1,
                        count,
                        &mut prefetcher,
                        &mut spills,
                    );
                    if let Some(draws) = self.draws {
                        let before = self.tile(Some(job.task.slot)).plane(0);
                        draws.apply::<V, STRANDS>(job.task, &rows, before, &mut planes[0]);
                    }
                    if job.task.walls != Walls::default() {
                        let top = rows.start as isize - margin as isize;
                        for scratch in &mut *planes {
                            clear_walls::<V, STRANDS>(job.task, self.range, top, count, scratch);
                        }
                    }
                    if let Some(masks) = &masks {
                        let counted = match &mut union {
                            Some(union) => {
                                union_of_planes(union, planes, margin..margin + rows.len())
                            }
                            None => &planes[0],
                        };
                        count_generation::<V, STRANDS>(
                            job,
                            generation - 1,
                            &rows,
                            counted,
                            margin,
                            masks,
                        );
                    }
                }
                for (plane, scratch) in planes.iter_mut().enumerate() {
                    self.scatter::<V, STRANDS>(job, &rows, plane, scratch);
                }
            }
            if let Some(band_counts) = &mut job.band_counts {
                band_counts.shorten(self.length);
                band_counts.add_to(&mut job.populations[..self.length], job.task.bands);
                // A band may be empty at the end of every pass, and hold cells in between. Keep its
                // tile alive, or these counts would be freed with it.
                job.activity.occupied |= band_counts.ever_occupied() & job.task.bands;
            }
        }
    }

    /// Advances the scratch by generation number `generation` of the pass, which yields `rows`
    /// rows.
    #[inline(always)]
    fn generation<V: Vector, const STRANDS: usize>(
        &self,
        planes: &mut [Scratch<STRANDS>],
        generation: usize,
        rows: usize,
        prefetcher: &mut Prefetcher,
        spills: &mut SpillArea,
    ) {
        match self.rule_kernel {
            RuleKernel::Conway => V::apart(
                #[inline(always)]
                || sweep::<V, STRANDS>(Conway, &mut planes[0], rows, prefetcher),
            ),
            &RuleKernel::Counting(counting) => {
                sweep_counting(counting, &mut planes[0], rows, prefetcher)
            }
            RuleKernel::Compiled(compiled_rules) => {
                // Generated code cannot prefetch as it goes, so do its share beforehand.
                (0..rows * planes.len() / LINE).for_each(|_| prefetcher.fetch_some());
                let compiled_rule = &compiled_rules
                    [(generation + usize::from(self.is_odd)) & (compiled_rules.len() - 1)];
                compiled_rule.run(bytemuck::cast_slice_mut(planes), rows, spills);
            }
        }
    }

    fn tile(&self, slot: Option<Slot>) -> &TileData {
        slot.map_or(self.empty, |slot| &self.current[slot.0 as usize])
    }

    /// Prepares to prefetch what the `next` job needs, if it computes more than half a tile. Jobs
    /// come in reading order, so the tiles that it reads for the first time are those to its east.
    #[inline(always)]
    fn prefetcher<const STRANDS: usize>(&self, next: Option<&TileJob<'_>>) -> Prefetcher {
        let Some(job) = next.filter(|job| job.task.bands.count_ones() > 16) else {
            return Prefetcher::default();
        };
        let [north, level, south] = job.task.around.map(|row| self.tile(row[2]));
        let (north, south) = (north.plane(0), south.plane(0));
        for strand in 0..STRANDS {
            for line in [0, LINE] {
                prefetch(
                    north.strand::<STRANDS>(strand).as_ptr_range().end.wrapping_sub(line + LINE),
                );
                prefetch(south.strand::<STRANDS>(strand).as_ptr().wrapping_add(line));
            }
        }
        Prefetcher {
            source: level.words().as_ptr(),
            target: job.next.words().as_ptr(),
            left: level.words().len(),
        }
    }

    /// Copies one bit plane of `rows` to the top of the scratch, with the halo on all four sides.
    #[inline(always)]
    fn gather<V: Vector, const STRANDS: usize>(
        &self,
        task: &Task,
        rows: &Range<usize>,
        plane: usize,
        scratch: &mut Scratch<STRANDS>,
    ) {
        let (height, north_height) = (task.height as usize, task.north_height as usize);
        let reach = self.length * self.range;
        // The rows to take from the tiles to the north, from this one's row, and from the south.
        let sources = [
            north_height - reach.saturating_sub(rows.start)..north_height,
            rows.start.saturating_sub(reach)..height.min(rows.end + reach),
            0..(rows.end + reach).saturating_sub(height),
        ];
        let mut filled = 0;
        for (slots, source) in task.around.into_iter().zip(sources) {
            if source.is_empty() {
                continue;
            }
            let [west, own, east] = slots.map(|slot| self.tile(slot).plane(plane));
            for (strand, target) in scratch.0.iter_mut().enumerate() {
                // Position p here is p + `west_width` in the west tile, and p - `width` in the east
                // tile. That gives the strand to read and its shift. A stored row is zero outside
                // its own cells, so the three rows can simply be ORed.
                let (in_west, in_east) =
                    (strand + task.west_width as usize, strand as isize - task.width as isize);
                let (down, up) =
                    ((in_west / STRANDS) as u32, -in_east.div_euclid(STRANDS as isize) as u32);
                let west = &west.strand::<STRANDS>(in_west % STRANDS)[source.clone()];
                let east = &east.strand::<STRANDS>(in_east.rem_euclid(STRANDS as isize) as usize)
                    [source.clone()];
                let own = &own.strand::<STRANDS>(strand)[source.clone()];
                let target = &mut target[filled..][..own.len()];
                let mut y = 0;
                while y + V::ROWS <= own.len() {
                    V::load(own, y)
                        .or(V::load(west, y).shift_down(down))
                        .or(V::load(east, y).shift_up(up))
                        .store(target, y);
                    y += V::ROWS;
                }
                for y in y..own.len() {
                    target[y] = own[y] | west[y] >> down | east[y] << up;
                }
            }
            filled += source.len();
        }
    }

    /// Copies one bit plane of the finished `rows`, without the halo, to the tile's next buffer. If
    /// the pass ends with a change scan, this also compares them with the current buffer.
    #[inline(always)]
    fn scatter<V: Vector, const STRANDS: usize>(
        &self,
        job: &mut TileJob<'_>,
        rows: &Range<usize>,
        plane: usize,
        scratch: &mut Scratch<STRANDS>,
    ) {
        let task = job.task;
        let cells = HALO..HALO + task.width as usize;
        let count = rows.len().next_multiple_of(LINE);
        for (strand, source) in scratch.0.iter_mut().enumerate() {
            if count > rows.len() {
                source[rows.len()..count].fill(0);
            }
            let keep = V::splat(strand_mask::<STRANDS>(strand, cells.clone()));
            let target =
                &mut job.next.plane_mut(plane).strand_mut::<STRANDS>(strand)[rows.start..][..count];
            for (target, source) in
                target.chunks_exact_mut(V::ROWS).zip(source.chunks_exact(V::ROWS))
            {
                V::load(source, 0).and(keep).store(target, 0);
            }
        }

        let Some(margin) = self.scan_margin else { return };
        // The strands are ORed together below, so these masks round outward to whole bits.
        let near_west = strand_mask::<STRANDS>(0, 0..cells.start + margin);
        let near_east =
            strand_mask::<STRANDS>(STRANDS - 1, cells.end.saturating_sub(margin)..64 * STRANDS);
        let (before, after) =
            (self.tile(Some(task.slot)).plane(plane).words(), job.next.plane(plane).words());
        let stride = after.len() / STRANDS;
        for top in rows.clone().step_by(task.band as usize) {
            let (mut live, mut changed) = (V::splat(0), V::splat(0));
            for y in (top..(top + task.band as usize).min(rows.start + count)).step_by(V::ROWS) {
                for strand in 0..STRANDS {
                    let now = V::load(after, strand * stride + y);
                    live = live.or(now);
                    changed = changed.or(now.xor(V::load(before, strand * stride + y)));
                }
            }
            let (band, changed) = (top as u32 / task.band, changed.or_of_rows());
            job.activity.occupied |= u32::from(live.or_of_rows() != 0) << band;
            job.activity.changed |= u32::from(changed != 0) << band;
            job.activity.changed_west |= u32::from(changed & near_west != 0) << band;
            job.activity.changed_east |= u32::from(changed & near_east != 0) << band;
        }
    }
}

/// Counts the live cells in `rows` of the job's tile, which start at row `top` of the scratch.
#[inline(always)]
fn count_generation<V: Vector, const STRANDS: usize>(
    job: &mut TileJob<'_>,
    generation: usize,
    rows: &Range<usize>,
    scratch: &Scratch<STRANDS>,
    top: usize,
    masks: &[u64; STRANDS],
) {
    V::apart(
        #[inline(always)]
        || match &mut job.band_counts {
            Some(band_counts) => count_each_band::<V, STRANDS>(
                band_counts.bands(generation, rows),
                scratch,
                top..top + rows.len(),
                masks,
            ),
            None => {
                job.populations[generation] +=
                    count_rows::<V, STRANDS>(scratch, top..top + rows.len(), masks)
            }
        },
    );
}

/// Fills `rows` of `union` with the cells whose state is not 0, and returns it.
#[inline(always)]
fn union_of_planes<'a, const STRANDS: usize>(
    union: &'a mut Scratch<STRANDS>,
    planes: &[Scratch<STRANDS>],
    rows: Range<usize>,
) -> &'a Scratch<STRANDS> {
    for (strand, any) in union.0.iter_mut().enumerate() {
        any[rows.clone()].fill(0);
        for plane in planes {
            for (any, word) in any[rows.clone()].iter_mut().zip(&plane.0[strand][rows.clone()]) {
                *any |= word;
            }
        }
    }
    union
}

/// One generation of a Life-like rule, for processors that have only the baseline instructions.
#[inline(never)]
fn sweep_counting<const STRANDS: usize>(
    counting: Counting,
    scratch: &mut Scratch<STRANDS>,
    rows: usize,
    prefetcher: &mut Prefetcher,
) {
    macro_rules! sweep {
        (known $rule:expr) => {
            sweep!(
                FixedCounts::<
                    { $rule.even as i32 },
                    { $rule.odd as i32 },
                    { $rule.correction as i32 },
                >
            )
        };
        ($logic:expr) => {
            wide::u64x2::apart(
                #[inline(always)]
                || sweep::<wide::u64x2, STRANDS>($logic, scratch, rows, prefetcher),
            )
        };
    }
    match counting {
        Counting::HIGHLIFE => sweep!(known Counting::HIGHLIFE),
        Counting::DAY_AND_NIGHT => sweep!(known Counting::DAY_AND_NIGHT),
        Counting::SEEDS => sweep!(known Counting::SEEDS),
        _ if counting.correction == 0 => sweep!(AnyCounts::<false>(counting)),
        _ => sweep!(AnyCounts::<true>(counting)),
    }
}

/// Advances the scratch by one generation, which yields `rows` rows at its top.
#[inline(always)]
fn sweep<V: Vector, const STRANDS: usize>(
    mut logic: impl RowKernel<V, STRANDS>,
    scratch: &mut Scratch<STRANDS>,
    rows: usize,
    prefetcher: &mut Prefetcher,
) {
    // The `min` lets the compiler drop the loop's bounds checks. The copy of the prefetcher can
    // stay in registers.
    let (rows, mut fetching) = (rows.min(MAX_ROWS + 2 * HALO), *prefetcher);
    let mut y = 0;
    while y < rows {
        logic.step(scratch, y);
        fetching.fetch_some();
        y += V::ROWS;
    }
    *prefetcher = fetching;
}

/// Kills the cells up to `range` beyond the edge of a bounded grid. This is done after every
/// generation, so nothing that grows farther out can affect the grid. The scratch holds `count`
/// rows, of which the first is the tile's row `top`.
#[inline(always)]
fn clear_walls<V: Vector, const STRANDS: usize>(
    task: &Task,
    range: usize,
    top: isize,
    count: usize,
    scratch: &mut Scratch<STRANDS>,
) {
    for (is_wall, first) in
        [(task.walls.north, -(range as isize)), (task.walls.south, task.height as isize)]
    {
        let [first, end] = [first, first + range as isize]
            .map(|row| (row - top).clamp(0, count as isize) as usize);
        for row in (first..end).filter(|_| is_wall) {
            for strand in &mut scratch.0 {
                strand[row] = 0;
            }
        }
    }
    for (is_wall, first) in
        [(task.walls.west, HALO - range), (task.walls.east, HALO + task.width as usize)]
    {
        for position in (first..first + range).filter(|_| is_wall) {
            let keep = V::splat(!(1 << (position / STRANDS)));
            for rows in scratch.0[position % STRANDS][..count.next_multiple_of(LINE)]
                .chunks_exact_mut(V::ROWS)
            {
                V::load(rows, 0).and(keep).store(rows, 0);
            }
        }
    }
}

/// Prefetches the next job's memory, a little at a time during this one. Without it, a grid that
/// is larger than the caches would wait for memory and for arithmetic in turn.
///
/// The pointers are only hints, and are never dereferenced.
#[derive(Clone, Copy, Default)]
struct Prefetcher {
    source: *const u64,
    target: *const u64,
    /// The words still to fetch from each.
    left: usize,
}

impl Prefetcher {
    #[inline(always)]
    fn fetch_some(&mut self) {
        if self.left != 0 {
            // Step by half a cache line, to spread the requests over the whole job.
            self.left -= LINE / 2;
            prefetch(self.source.wrapping_add(self.left));
            prefetch(self.target.wrapping_add(self.left));
        }
    }
}
