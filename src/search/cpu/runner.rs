//! From a soup to its clusters.

use super::board::{Pane, STRIP_WIDTH, SoupBoard, set_bits};
use super::escape::{Beyond, Heading, Silhouette};
use super::lanes::{LaneWork, Lanes, with_lanes};
use super::segmentation::Traces;
use super::window::{LifeInWindows, RoutineInWindows, WindowRule};
use super::{ROUND, ships_can_escape};
use crate::engine::parts::{Circuit, Counting, Routine, Tuning, netlists};
use crate::engine::{InstructionSet, Options};
use crate::error::Result;
use crate::life::{Point, Rule};
use crate::objects::{CellList, SoupRows};
use crate::search::cluster_cache::Outline;

/// A soup that lasts longer is most likely a gun, or has a period that does not divide a round.
const OLDEST: u32 = 300 * ROUND;

/// In bands. With more awake, it is most likely exploding.
const MOST_AWAKE: u32 = 1500;

enum WindowCircuit {
    Life,
    Counting(Counting),
    Routine(RoutineInWindows),
}

pub(in crate::search) struct SoupRunner {
    circuit: WindowCircuit,
    instructions: InstructionSet,
    bench: SoupBench,
}

struct SoupBench {
    board: SoupBoard,
    traces: Traces,
    panes: Vec<Pane>,
    ships_can_escape: bool,
}

type Count<'a> = &'a mut dyn FnMut(Outline<'_>) -> Option<()>;

impl SoupRunner {
    /// The rule has two states, a range of 1 and no B0.
    pub fn new(rule: Rule, options: &Options) -> Result<Self> {
        let tuning: Tuning = options.tuning.parse()?;
        let instructions = tuning.instructions.unwrap_or_else(InstructionSet::best);
        let circuit = match Circuit::new(rule.into()) {
            Circuit::Conway => WindowCircuit::Life,
            Circuit::Counting(counting) => WindowCircuit::Counting(counting),
            Circuit::Wired => {
                let [netlist, _] = netlists(rule.into());
                let routine = Routine::new(&netlist, RoutineInWindows::ARRANGEMENT, instructions);
                WindowCircuit::Routine(RoutineInWindows { routine, room: Default::default() })
            }
        };
        let ships_can_escape = rule.blocks().is_some_and(ships_can_escape);
        let bench = SoupBench {
            board: SoupBoard::new(),
            traces: Traces::new(),
            panes: Vec::new(),
            ships_can_escape,
        };
        Ok(Self { circuit, instructions, bench })
    }

    /// Gives `count` each cluster, and then a generation by which the soup had settled. That holds
    /// only if each cluster repeats alone within five generations: if not, `count` must give `None`.
    pub fn run(&mut self, soup: &SoupRows, count: Count<'_>) -> Option<u32> {
        self.run_to(soup, OLDEST, count).settled_by()
    }

    /// How the soup stands at generation `latest`, or up to seven generations before.
    pub fn state_by(&mut self, soup: &SoupRows, latest: u64) -> SoupState {
        let generation = latest.min(OLDEST.into()) / 8 * 8;
        match self.run_to(soup, generation as u32, &mut |_| Some(())) {
            Fortune::SettledBy(_) => return SoupState::Settled,
            Fortune::GivenUp => return SoupState::GivenUp,
            Fortune::Unsettled => {}
        }
        let SoupBench { board, panes, .. } = &mut self.bench;
        board.used.cover(panes);
        let cells_of = |pane: &Pane| {
            let rows: Vec<u32> =
                (0..STRIP_WIDTH).map(|y| board.even[pane.strip].row(pane.top() + y)).collect();
            CellList::of_rows(&rows)
                .moved(Point::new(pane.left() as i64, pane.top() as i64))
                .to_vec()
        };
        SoupState::Running { generation, cells: panes.iter().flat_map(cells_of).collect() }
    }

    fn run_to(&mut self, soup: &SoupRows, last: u32, count: Count<'_>) -> Fortune {
        let bench = &mut self.bench;
        bench.board.plant(soup);
        let fortune = match &mut self.circuit {
            WindowCircuit::Life => {
                with_lanes(self.instructions, Trip { bench, rule: &mut LifeInWindows, last, count })
            }
            WindowCircuit::Counting(rule) => {
                with_lanes(self.instructions, Trip { bench, rule, last, count })
            }
            WindowCircuit::Routine(rule) => {
                with_lanes(self.instructions, Trip { bench, rule, last, count })
            }
        };
        fortune.unwrap_or(Fortune::GivenUp)
    }
}

pub(in crate::search) enum SoupState {
    Settled,
    /// Ships that have escaped are left out of `cells`.
    Running {
        generation: u64,
        cells: CellList,
    },
    /// It is too large for this engine.
    GivenUp,
}

enum Fortune {
    SettledBy(u32),
    Unsettled,
    GivenUp,
}

impl Fortune {
    fn settled_by(self) -> Option<u32> {
        if let Self::SettledBy(generation) = self { Some(generation) } else { None }
    }
}

struct Trip<'a, 'b, R> {
    bench: &'a mut SoupBench,
    rule: &'a mut R,
    last: u32,
    count: Count<'b>,
}

impl<R: WindowRule> LaneWork for Trip<'_, '_, R> {
    type Output = Option<Fortune>;

    #[inline(always)]
    fn run<V: Lanes>(self) -> Option<Fortune> {
        let SoupBench { board, traces, panes, ships_can_escape } = self.bench;
        let (mut generation, mut last_hash) = (0, None);
        while generation < self.last {
            for _ in 0..ROUND / 8 {
                board.advance::<V>(self.rule)?;
                generation += 8;
                if board.awake.is_empty() {
                    break;
                } else if generation == self.last {
                    return Some(Fortune::Unsettled);
                }
            }
            board.used.cover(panes);
            if panes.len() > MOST_AWAKE as usize / 3 && board.awake.len() > MOST_AWAKE {
                return None;
            }
            let silhouette = Silhouette::of::<V>(board, panes);
            let is_settled = board.awake.is_empty()
                || last_hash.replace(silhouette.hash) == Some(silhouette.hash);
            let mut parts = [None; 4];
            if is_settled {
                parts[0] = Some(Beyond::EVERYWHERE);
            } else if *ships_can_escape {
                for (part, heading) in parts.iter_mut().zip(Heading::ALL) {
                    if let Some(vanguard) = silhouette.vanguard(heading)
                        && vanguard.is_a_flotilla::<V>(board, panes)
                    {
                        *part = Some(vanguard.with_trails());
                    }
                }
            }
            // A ship may lie in two parts, so all are drawn before any is taken.
            for part in parts.into_iter().flatten() {
                traces.draw::<V>(board, self.rule, panes, part);
            }
            for part in parts.into_iter().flatten() {
                traces.take_clusters::<V>(board, panes, part, self.count)?;
            }
            if is_settled {
                return Some(Fortune::SettledBy(generation));
            }
            for part in parts.into_iter().flatten() {
                erase::<V>(board, panes, part);
            }
        }
        Some(Fortune::Unsettled)
    }
}

#[inline(always)]
fn erase<V: Lanes>(board: &mut SoupBoard, panes: &[Pane], part: Beyond) {
    for &pane in panes.iter().filter(|&&pane| part.touches(pane)) {
        let (mut cells, mut all_gone) =
            (board.even[pane.strip].load::<V>(pane.lane()), V::splat(0));
        for (rows, mask) in cells.iter_mut().zip(part.in_pane::<V>(pane)) {
            let gone = rows.and(mask);
            (*rows, all_gone) = (rows.xor(gone), all_gone.or(gone));
        }
        board.even[pane.strip].store(pane.lane(), cells);
        for lane in set_bits(all_gone.occupied().into()) {
            board.note_edit(pane.strip, 4 * (pane.lane() + lane));
        }
    }
}
