//! Runs one soup, round by round, until it has been cut into clusters or must be given up.

use super::board::{Board, STRIP_WIDTH, Tile, set_bits};
use super::escape::{HalfPlane, Heading, Projection};
use super::lanes::{Lanes, VectorJob, with_lanes};
use super::segmentation::EnvelopeMap;
use super::window::{ConwayRule, GeneralRule, WindowRule};
use super::{ROUND, ships_can_escape};
use crate::engine::parts::{Circuit, CompiledRule, Counting, Tuning, netlists};
use crate::engine::{InstructionSet, Options};
use crate::error::Result;
use crate::life::{Cells, Point, Rule};
use crate::objects::CellList;
use crate::search::cluster_cache::{ClusterBitmap, PHASES_OF_A_STEP};
use crate::search::source::centred_segments;

/// A soup that lasts longer most likely has a gun, or a period that does not divide a round.
const MAX_GENERATIONS: u32 = 300 * ROUND;

/// A soup with more bands awake is most likely exploding.
const MAX_AWAKE_BANDS: u32 = 1500;

enum WindowCircuit {
    Life,
    Counting(Counting),
    CompiledRule(GeneralRule),
}

pub(in crate::search) struct SoupRunner {
    circuit: WindowCircuit,
    instructions: InstructionSet,
    scratch: Scratch,
}

/// The memory that is reused from one soup to the next.
struct Scratch {
    board: Board,
    envelopes: EnvelopeMap,
    /// The tiles that cover all that the soup has touched.
    tiles: Vec<Tile>,
    ships_can_escape: bool,
    max_population: Option<u64>,
    /// The population of every eighth generation, if that is being recorded.
    populations: Option<Vec<u32>>,
}

/// Counts one cluster. It returns `None` to give up the soup.
type CountCluster<'a> = &'a mut dyn FnMut(ClusterBitmap<'_>) -> Option<()>;

impl SoupRunner {
    /// The rule must have two states, a range of 1 and no B0.
    pub fn new(rule: Rule, max_population: Option<u64>, options: &Options) -> Result<Self> {
        let tuning: Tuning = options.tuning.parse()?;
        let instructions = tuning.instructions.unwrap_or_else(InstructionSet::best);
        let circuit = match Circuit::new(rule.into()) {
            Circuit::Conway => WindowCircuit::Life,
            Circuit::Counting(counting) => WindowCircuit::Counting(counting),
            Circuit::General => {
                let [netlist, _] = netlists(rule.into());
                let compiled_rule = CompiledRule::new(&netlist, GeneralRule::LAYOUT, instructions);
                WindowCircuit::CompiledRule(GeneralRule {
                    compiled_rule,
                    spill_area: Default::default(),
                })
            }
        };
        let ships_can_escape = rule.blocks().is_some_and(ships_can_escape);
        let scratch = Scratch {
            board: Board::new(),
            envelopes: EnvelopeMap::new(),
            tiles: Vec::new(),
            ships_can_escape,
            max_population,
            populations: None,
        };
        Ok(Self { circuit, instructions, scratch })
    }

    /// Runs `soup` to its end, and calls `count` with each cluster.
    ///
    /// That it has settled is only a guess until each cluster is known to repeat alone within the
    /// phases that were seen. `count` must check that, and return `None` for one that does not.
    pub fn run(&mut self, soup: &Cells, count: CountCluster<'_>) -> KernelEnd {
        self.run_to(soup, MAX_GENERATIONS, count)
    }

    /// The population of every eighth generation, from 0 until a round after `soup` has settled.
    /// Ships that have escaped are included. Returns `None` if the kernel gives up.
    pub fn populations(&mut self, soup: &Cells) -> Option<Vec<u32>> {
        self.scratch.populations = Some(vec![soup.population() as u32]);
        let end = self.run(soup, &mut |_| Some(()));
        let mut populations = self.scratch.populations.take()?;
        if self.scratch.board.awake.is_empty() {
            populations.extend([*populations.last()?; ROUND as usize / 8]);
        }
        matches!(end, KernelEnd::SettledBy(_)).then_some(populations)
    }

    /// The state of `soup` at the last multiple of 8 that is no later than generation `latest`.
    pub fn state_by(&mut self, soup: &Cells, latest: u64) -> SoupState {
        let generation = latest.min(MAX_GENERATIONS.into()) / 8 * 8;
        match self.run_to(soup, generation as u32, &mut |_| Some(())) {
            KernelEnd::SettledBy(_) => return SoupState::Settled,
            KernelEnd::GivenUp | KernelEnd::Outgrown => return SoupState::GivenUp,
            KernelEnd::Unsettled => {}
        }
        SoupState::Running { generation, cells: self.cells() }
    }

    /// The cells with which the last run ended, less the ships that had escaped.
    pub fn cells(&mut self) -> CellList {
        let Scratch { board, tiles, .. } = &mut self.scratch;
        board.used.cover(tiles);
        let cells_of = |tile: &Tile| {
            let rows: Vec<u32> =
                (0..STRIP_WIDTH).map(|y| board.even[tile.strip].row(tile.top() + y)).collect();
            CellList::of_rows(&rows)
                .moved(Point::new(tile.left() as i64, tile.top() as i64))
                .to_vec()
        };
        tiles.iter().flat_map(cells_of).collect()
    }

    /// `last` must be a multiple of 8.
    fn run_to(&mut self, soup: &Cells, last: u32, count: CountCluster<'_>) -> KernelEnd {
        let scratch = &mut self.scratch;
        let Some(segments) = centred_segments(soup) else { return KernelEnd::GivenUp };
        scratch.board.load(segments);
        let end = match &mut self.circuit {
            WindowCircuit::Life => with_lanes(
                self.instructions,
                SoupJob { scratch, rule: &mut ConwayRule, last, count },
            ),
            WindowCircuit::Counting(rule) => {
                with_lanes(self.instructions, SoupJob { scratch, rule, last, count })
            }
            WindowCircuit::CompiledRule(rule) => {
                with_lanes(self.instructions, SoupJob { scratch, rule, last, count })
            }
        };
        if end.is_none() {
            self.scratch.envelopes = EnvelopeMap::new();
        }
        end.unwrap_or(KernelEnd::GivenUp)
    }
}

pub(in crate::search) enum SoupState {
    Settled,
    /// Ships that have escaped are left out of `cells`.
    Running {
        generation: u64,
        cells: CellList,
    },
    /// It is too large for this kernel.
    GivenUp,
}

pub(in crate::search) enum KernelEnd {
    /// It had settled by this generation.
    SettledBy(u32),
    /// It was still running in the last generation that was allowed.
    Unsettled,
    /// At the end of a round, its population was above the limit.
    Outgrown,
    /// It is too large or too complex for this kernel.
    GivenUp,
}

/// One run of one soup, which is compiled for each instruction set and each kind of rule.
struct SoupJob<'a, 'b, R> {
    scratch: &'a mut Scratch,
    rule: &'a mut R,
    last: u32,
    count: CountCluster<'b>,
}

impl<R: WindowRule> VectorJob for SoupJob<'_, '_, R> {
    type Output = Option<KernelEnd>;

    #[inline(always)]
    fn run<V: Lanes>(self) -> Option<KernelEnd> {
        let Scratch { board, envelopes, tiles, ships_can_escape, max_population, populations } =
            self.scratch;
        let (mut generation, mut last_hash) = (0, None);
        let counts_cells = max_population.is_some() || populations.is_some();
        // The cells of the ships that have been erased.
        let mut escaped = 0;
        while generation < self.last {
            for _ in 0..ROUND / 8 {
                board.advance::<V>(self.rule)?;
                generation += 8;
                if let Some(populations) = populations {
                    populations.push(escaped + board.population());
                }
                if board.awake.is_empty() {
                    break;
                } else if generation == self.last {
                    return Some(KernelEnd::Unsettled);
                }
            }
            let population = if counts_cells { escaped + board.population() } else { 0 };
            if max_population.is_some_and(|limit| u64::from(population) > limit) {
                return Some(KernelEnd::Outgrown);
            }
            board.used.cover(tiles);
            if tiles.len() > MAX_AWAKE_BANDS as usize / 3 && board.awake.len() > MAX_AWAKE_BANDS {
                return None;
            }
            let projection = Projection::of::<V>(board, tiles);
            let hash = projection.hash;
            if board.awake.is_empty() || last_hash.replace(hash) == Some(hash) {
                let (everywhere, was_tall) = (HalfPlane::EVERYWHERE, board.is_tall);
                let mut has_come_back = envelopes.draw::<V>(board, self.rule, tiles, everywhere);
                // If some period does not divide 4, go on drawing until all the phases are there.
                let mut extra = 0;
                while !has_come_back {
                    if extra == ROUND {
                        return None;
                    }
                    envelopes.draw_ahead::<V>(board, self.rule, tiles);
                    board.advance::<V>(self.rule).filter(|()| board.is_tall == was_tall)?;
                    board.used.cover(tiles);
                    envelopes.draw::<V>(board, self.rule, tiles, everywhere);
                    has_come_back = Projection::of::<V>(board, tiles).hash == hash;
                    extra += 8;
                }
                let phases_seen = PHASES_OF_A_STEP + extra;
                envelopes.take_clusters::<V>(board, tiles, everywhere, phases_seen, self.count)?;
                return Some(KernelEnd::SettledBy(generation + extra));
            } else if !*ships_can_escape {
                continue;
            }
            // The escaped ships in each direction.
            let mut regions = [None; 4];
            for (region, heading) in regions.iter_mut().zip(Heading::ALL) {
                if let Some(leading) = projection.leading_region(heading)
                    && leading.moves_as_one::<V>(board, tiles)
                {
                    *region = Some(leading.envelope_region());
                }
            }
            // Two regions may overlap. Drawing all the envelopes first counts a ship there only
            // once.
            for region in regions.into_iter().flatten() {
                envelopes.draw::<V>(board, self.rule, tiles, region);
            }
            for region in regions.into_iter().flatten() {
                envelopes.take_clusters::<V>(board, tiles, region, PHASES_OF_A_STEP, self.count)?;
            }
            for region in regions.into_iter().flatten() {
                erase::<V>(board, tiles, region);
            }
            if counts_cells {
                escaped = population - board.population();
            }
        }
        Some(KernelEnd::Unsettled)
    }
}

/// Clears the cells in `region`, and wakes the bands that can see them.
#[inline(always)]
fn erase<V: Lanes>(board: &mut Board, tiles: &[Tile], region: HalfPlane) {
    for &tile in tiles.iter().filter(|&&tile| region.touches(tile)) {
        let (mut cells, mut all_erased) =
            (board.even[tile.strip].load::<V>(tile.lane()), V::splat(0));
        for (rows, mask) in cells.iter_mut().zip(region.mask_in::<V>(tile)) {
            let erased = rows.and(mask);
            (*rows, all_erased) = (rows.xor(erased), all_erased.or(erased));
        }
        board.even[tile.strip].store(tile.lane(), cells);
        for lane in set_bits(all_erased.occupied().into()) {
            board.wake_after_edit(tile.strip, 4 * (tile.lane() + lane));
        }
    }
}
