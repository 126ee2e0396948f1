//! Checks a run against the reference engine, which is simple and slow.
//!
//! If the job is small enough, the reference runs all of it alongside, and every cell is compared.
//! Otherwise the run is sampled with probes. A probe copies a small square of cells, advances it on
//! the reference, and is compared when the run reaches the same generation. Only the square's core
//! is compared: the cells that nothing outside the square can have influenced in that time.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use crate::engine::{EngineKind, Region};
use crate::error::{Error, Result};
use crate::format::Source;
use crate::life::rule::Family;
use crate::life::{CellDraws, Cells, Draws, Point, Rect, Rule, Size, Topology, Universe};
use crate::platform::clock::Instant;
use crate::simulation::{InitialCells, ResolvedStart, Simulation};

/// The most cell updates that the reference may spend on the whole job, which is about ten seconds.
const FULL_BUDGET: u128 = 4_000_000_000;
/// The generations between full comparisons, and those that a probe advances. It is divided by the
/// rule's range and rounded up to the engine's stride.
const MIN_DEPTH: u64 = 64;
/// The same for a random rule, whose probes are slower, and whose passes are one generation long.
const RANDOM_DEPTH: u64 = 8;
/// How far a probe's core reaches from its middle. A probe of fewer generations reaches further.
const RADIUS: u64 = 64;
const RANDOM_PROBES: usize = 6;
/// The most probes placed where the engine's buffers meet.
const MAX_SEAMS: usize = 8;
/// A run of known length is sampled at least this many times.
const SAMPLES: u64 = 6;
/// The longest time between samples.
const MAX_WAIT: Duration = Duration::from_secs(30);

/// What a verification covered.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// Whether every cell was compared, from the first generation to the last.
    pub complete: bool,
    /// The share of the cells that one comparison covered, on average.
    pub cell_share: f64,
    /// The share of the generations that the reference ran too.
    pub generation_share: f64,
    /// How many times cells were compared.
    pub comparisons: u64,
}

pub(super) struct Verifier {
    depth: u64,
    first: u64,
    last: Option<u64>,
    /// The reference's own run of the whole job, while that is affordable.
    reference: Option<Simulation>,
    /// The probes that are waiting for the run to reach their generation.
    probes: Vec<Probe>,
    next: u64,
    sampled_at: Instant,
    generations_covered: u64,
    /// The sum of each comparison's share of the cells, weighted by its generations.
    share_sum: f64,
    comparisons: u64,
}

struct Probe {
    /// The cells to compare. On a torus this may reach past the edges.
    core: Rect,
    expected: Cells,
    depth: u64,
}

impl Verifier {
    /// `last` is the generation at which the run will end, if that is known.
    pub fn new(simulation: &mut Simulation, last: Option<u64>) -> Result<Self> {
        let start = simulation.start();
        let cells = start.universe.size().map_or(start.workload().active_cells, Size::area);
        let generations =
            last.map_or(MIN_DEPTH * SAMPLES, |last| last - simulation.generation()).max(1);
        let (range, budget) =
            (u64::from(start.rule.range()), FULL_BUDGET / reference_cost(start.rule));
        let is_affordable = u128::from(cells) * u128::from(generations) <= budget
            && cells <= 1 << 28
            && simulation.generation() < u64::MAX;
        let depth = if start.rule.is_random() { RANDOM_DEPTH } else { (MIN_DEPTH / range).max(1) };
        let mut reference = None;
        if is_affordable {
            let start = simulation.replayable_from_here()?;
            reference = Some(Simulation::from_resolved(start, &EngineKind::Reference.into())?);
        }
        let first = simulation.generation();
        Ok(Self {
            depth: depth.next_multiple_of(simulation.stride()),
            first,
            last,
            reference,
            probes: Vec::new(),
            next: first,
            sampled_at: Instant::now(),
            generations_covered: 0,
            share_sum: 0.0,
            comparisons: 0,
        })
    }

    /// Makes the last comparison, wherever the run stopped.
    pub fn finish(mut self, simulation: &mut Simulation) -> Result<Coverage> {
        self.compare_everything(simulation)?;
        let complete = self.reference.is_some();
        let generations = simulation.now().to_f64() - self.first as f64;
        let share =
            |part: f64, whole: f64| if complete { 1.0 } else { (part / whole.max(1.0)).min(1.0) };
        Ok(Coverage {
            complete,
            cell_share: share(self.share_sum, self.generations_covered as f64),
            generation_share: share(self.generations_covered as f64, generations),
            comparisons: self.comparisons,
        })
    }

    fn compare_everything(&mut self, simulation: &mut Simulation) -> Result<()> {
        // The reference cannot follow past the last generation that 64 bits count.
        self.reference.take_if(|_| simulation.now().to_u64().is_none());
        let Some(reference) = &mut self.reference else { return Ok(()) };
        if simulation.generation() < reference.generation() {
            // The run went back to where its cycle first closed.
            reference.rewind(simulation.start())?;
        }
        let behind = simulation.generation().saturating_sub(reference.generation());
        reference.step(behind)?;
        let expected = reference.cells()?;
        compare(simulation.generation(), &simulation.cells()?, &expected, |cell| cell)?;
        // The census is computed by different code from the cells, so check it too.
        if simulation.census()? != expected.census() {
            return Err(Error::device(format!(
                "at generation {} the cells are right, but their population, bounding box or digest is wrong",
                simulation.generation()
            )));
        }
        self.record(behind, 1.0);
        Ok(())
    }

    fn record(&mut self, generations: u64, cell_share: f64) {
        self.generations_covered += generations;
        self.share_sum += cell_share * generations as f64;
        self.comparisons += 1;
    }

    /// Compares the run with each waiting probe, and adds them to the coverage.
    fn close_probes(&mut self, simulation: &mut Simulation) -> Result<()> {
        let universe = simulation.universe();
        let probes = std::mem::take(&mut self.probes);
        let mut compared = std::collections::HashSet::new();
        for Probe { core, expected, .. } in &probes {
            let real = |cell| universe.resolve(cell).unwrap_or(cell);
            compare(simulation.generation(), &read_unrolled(simulation, *core)?, expected, real)?;
            compared.extend(core.points().map(real));
        }
        let area = match universe.size() {
            Some(size) => size.area() as f64,
            None => simulation.occupied_area(),
        };
        self.record(probes[0].depth, (compared.len() as f64 / area).min(1.0));
        self.sampled_at = Instant::now();
        Ok(())
    }

    /// The generation at which to open the next probes. The last ones are timed to close as the run
    /// ends.
    fn next_sample(&self, now: u64, depth: u64) -> u64 {
        let interval =
            self.last.map_or((now - self.first) / 2, |last| (last - self.first) / SAMPLES);
        let next = now.saturating_add(interval / self.depth * self.depth);
        match self.last.map(|last| last.saturating_sub(depth)) {
            Some(final_sample) if next.saturating_add(depth) > final_sample => {
                final_sample.max(now)
            }
            _ => next,
        }
    }

    /// The generation, `now` or later, at which [`Self::visit`] must next be called.
    pub fn due(&mut self, now: u64) -> u64 {
        if self.reference.is_none()
            && self.probes.is_empty()
            && self.sampled_at.elapsed() > MAX_WAIT
        {
            self.next = now;
        }
        self.next
    }

    /// Makes the comparison that is due, and prepares the next.
    pub fn visit(&mut self, simulation: &mut Simulation) -> Result<()> {
        let now = simulation.generation();
        self.compare_everything(simulation)?;
        self.reference.take_if(|reference| {
            reference.work().updates > FULL_BUDGET / reference_cost(reference.rule())
                && self.last != Some(now)
        });
        if self.reference.is_some() {
            self.next = now.saturating_add(self.depth);
            return Ok(());
        }

        // The cells past a twisted edge are known for only one generation.
        let full_depth = if simulation.universe().is_twisted() { 1 } else { self.depth };
        if !self.probes.is_empty() {
            self.close_probes(simulation)?;
            self.next = self.next_sample(now, full_depth);
            if self.next > now {
                return Ok(());
            }
        }
        let depth = full_depth.min(self.last.unwrap_or(u64::MAX) - now);
        self.next = now.saturating_add(depth.max(1));
        if depth > 0 {
            for middle in sample_points(simulation)? {
                self.probes.push(open_probe(simulation, middle, depth)?);
            }
        }
        Ok(())
    }
}

/// The reference's cost for one cell under `rule`, relative to its cost under Life.
fn reference_cost(rule: Rule) -> u128 {
    match rule.family() {
        Family::TwoState(_) if rule.is_random() => 4,
        Family::TwoState(_) | Family::Generations { .. } => 1,
        _ => 4 + 2 * u128::from(rule.range()),
    }
}

/// Where to put probes: the corners and edges, the joins between the engine's buffers, and some
/// random places.
fn sample_points(simulation: &mut Simulation) -> Result<Vec<Point>> {
    let whole = match simulation.universe().size() {
        Some(size) => size.rect(),
        None => simulation.bbox()?.unwrap_or(Rect::new(0, 0, 1, 1)),
    };
    let mut random = fastrand::Rng::with_seed(simulation.generation());
    let (left, top, right, bottom) = (whole.x, whole.y, whole.right() - 1, whole.bottom() - 1);
    let corners = [(left, top), (right, top), (left, bottom), (right, bottom)];
    let mut points = corners.map(|(x, y)| Point::new(x, y)).to_vec();
    // The middles of the edges test a twist or a wall away from any corner.
    points.extend([Point::new(whole.middle().x, top), Point::new(left, whole.middle().y)]);
    if let Some(tree) = simulation.tree() {
        points.extend(
            (0..RANDOM_PROBES + MAX_SEAMS)
                .filter_map(|_| tree.node_store.random_occupied_point(tree.root, &mut random)),
        );
        points.retain(|point| point.checked().is_ok());
        return Ok(if points.is_empty() { vec![Point::default()] } else { points });
    }
    let regions = simulation.occupied();
    let between_banks = regions.windows(2).filter(|pair| pair[0].bank != pair[1].bank);
    let seams = between_banks
        .map(|pair| &pair[1])
        .chain(regions.get(regions.len() / 2))
        .chain(regions.last());
    points.extend(random.choose_multiple(seams.map(|region| region.rect.corner()), MAX_SEAMS));
    for _ in 0..RANDOM_PROBES {
        if let Some(Region { rect, .. }) = random.choice(&regions) {
            points.push(Point::new(random.i64(rect.columns()), random.i64(rect.rows())));
        }
    }
    Ok(points)
}

/// Copies the cells around `middle`, and advances them `depth` generations on the reference.
fn open_probe(simulation: &mut Simulation, middle: Point, depth: u64) -> Result<Probe> {
    let universe = simulation.universe();
    let (rule, is_bounded) = (simulation.start().rule, universe.topology() == Topology::Bounded);
    let mut core = Rect::cell(middle).grown(RADIUS + MIN_DEPTH.saturating_sub(depth));
    if is_bounded || universe.is_twisted() {
        core = core.intersection(universe.rect()).unwrap_or(core);
    }
    let seen = core.grown(depth * u64::from(rule.range()));
    // Keep the corner even, since on a triangular grid parity decides which way a cell points.
    let seen = Rect::spanning(seen.x & !1..seen.right(), seen.y & !1..seen.bottom());
    // Clip the probe to a bounded grid, so that both have the same dead edge.
    let bounds = if is_bounded { universe.rect() } else { Rect::EVERYWHERE };
    let probe = seen.intersection(bounds).unwrap_or(core);
    // A probe of an infinite grid must be infinite too, since B0 is always relative there.
    let (alone, origin) = match universe.size() {
        Some(_) => {
            let size = Size::new(probe.width, probe.height)?;
            (Universe::new(Topology::Bounded, size)?, probe.corner())
        }
        None => (if is_bounded { universe } else { Universe::INFINITE }, Point::default()),
    };
    let start = ResolvedStart {
        universe: alone,
        rule: rule.deterministic(),
        generation: (simulation.generation() % 2).into(),
        cells: InitialCells::list(read_unrolled(simulation, probe)?.moved(origin.negated())),
        notes: Default::default(),
    };
    let mut reference = Simulation::from_resolved(start, &EngineKind::Reference.into())?;
    if let Some(randomness) = rule.randomness() {
        let draws = Draws::new(randomness).after(simulation.generation());
        // The draws go by a cell's place on the run's own grid.
        let real = |cell: Point| universe.resolve(cell.plus(origin)).unwrap_or(cell);
        for age in 0..depth {
            step_with_draws(&mut reference, probe.moved(origin.negated()), draws.after(age), real)?;
        }
    } else {
        reference.step(depth)?;
    }
    Ok(Probe { core, expected: reference.cells()?.moved(origin).cropped(core), depth })
}

/// Advances a probe by one generation of its deterministic rule, and applies `draws` to the cells of
/// `rect`. `real` maps a cell of the probe to the one that it stands for.
fn step_with_draws(
    probe: &mut Simulation,
    rect: Rect,
    draws: Draws,
    real: impl Fn(Point) -> Point,
) -> Result<()> {
    let before = probe.to_vec(rect)?;
    probe.step(1)?;
    let (mut states, mut draws) = (probe.to_vec(rect)?, CellDraws::new(draws));
    for ((cell, now), state) in rect.points().zip(before).zip(&mut states) {
        *state = draws.next_state(real(cell), now, *state);
    }
    probe.set_cells(rect, &Cells::from_states(rect, &states))
}

/// Reads the cells of `rect`, following the topology wherever it reaches past the grid's edges.
fn read_unrolled(simulation: &mut Simulation, rect: Rect) -> Result<Cells> {
    const BLOCK: i64 = 256;
    let universe = simulation.universe();
    if universe.rect().covers(rect) {
        return simulation.cells_in(rect);
    }
    let mut blocks: HashMap<Point, Vec<u8>> = HashMap::new();
    let mut states = Vec::new();
    for cell in rect.points() {
        let Some(Point { x, y }) = universe.resolve(cell) else {
            states.push(0);
            continue;
        };
        let corner = Point::new(x & -BLOCK, y & -BLOCK);
        let square = Rect::new(corner.x, corner.y, BLOCK as u64, BLOCK as u64);
        let block = match blocks.entry(corner) {
            Entry::Occupied(block) => block.into_mut(),
            Entry::Vacant(slot) => slot.insert(simulation.to_vec(square)?),
        };
        states.push(block[((y - corner.y) * BLOCK + x - corner.x) as usize]);
    }
    Ok(Cells::from_states(rect, &states))
}

/// Fails at the first cell that differs. `real` maps that cell to its place on the grid.
fn compare(
    generation: u64,
    found: &Cells,
    expected: &Cells,
    real: impl Fn(Point) -> Point,
) -> Result<()> {
    let Some(cell) = found.first_difference(expected) else { return Ok(()) };
    let (found, expected) = (found.get(cell), expected.get(cell));
    Err(Error::Mismatch { generation, cell: real(cell), found, expected })
}
