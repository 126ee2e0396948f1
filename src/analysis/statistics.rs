//! Measures a still life, an oscillator or a spaceship, by running one period of it.

use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::identity::{Identity, Kind};
use crate::error::Result;
use crate::life::rule::{Block, BlockTable};
use crate::life::{Cells, Point, Rule};
use crate::objects::{CellList, Encoding, Orientation, apgcode, encode_phase};
use crate::platform::cancel::Canceller;
use crate::simulation::{Outcome, Simulation};

/// The most cells times generations that are measured. A larger pattern gets only its period and speed.
const MOST_WORK: u64 = 50_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
struct StateChange {
    generation: u64,
    state: u8,
}

/// Fills in `identity` for a `simulation` that is in this `cycle`. With the rule's `table`, that
/// includes an apgcode and the range of rules in which it works.
pub(super) fn describe(
    identity: &mut Identity,
    simulation: &mut Simulation,
    cycle: Outcome,
    table: Option<&BlockTable>,
    canceller: &Canceller,
) -> Result<()> {
    let Outcome { period, displacement, .. } = cycle;
    let moves = displacement != Point::default();
    identity.kind = match (moves, period) {
        (true, _) => Kind::Spaceship,
        (false, 1) => Kind::StillLife,
        (false, _) => Kind::Oscillator,
    };
    (identity.period, identity.dx, identity.dy) =
        (Some(period), Some(displacement.x), Some(displacement.y));
    identity.speed = moves.then(|| speed(displacement, period));
    if period.saturating_mul(identity.live) > MOST_WORK {
        return Ok(());
    }

    let is_isotropic = identity.rule.without_marks().is_isotropic();
    let orientations = match table {
        Some(table) => Orientation::symmetries_of(table),
        None => Orientation::all().take(if is_isotropic { 8 } else { 1 }).collect(),
    };
    let first = simulation.cells()?;
    let shape = CellList::from(&first).at_origin();
    let mut changes: FxHashMap<Point, Vec<StateChange>> =
        first.iter().map(|(cell, _)| (cell, Vec::new())).collect();
    let (mut before, mut modulus) = (first, None);
    let (mut best, mut is_used) = (None, [false; 512]);
    for generation in 1..=period {
        if canceller.is_cancelled() {
            return Ok(());
        }
        simulation.step(1)?;
        let now = simulation.cells()?;
        let born = now.iter().filter(|&(cell, state)| before.get(cell) != state);
        let died = before.iter().filter(|&(cell, _)| now.get(cell) == 0).map(|(cell, _)| (cell, 0));
        for (cell, state) in born.chain(died) {
            changes.entry(cell).or_default().push(StateChange { generation, state });
        }
        let is_a_copy = || orientations.iter().any(|&turn| turned(&now, turn) == shape);
        if modulus.is_none() && period % generation == 0 && is_a_copy() {
            modulus = Some(generation);
        }
        if table.is_some() {
            let cells = CellList::from(&now);
            cells.for_each_block(|_, block| is_used[usize::from(block)] = true);
            let encoding = encode_phase(&cells, &orientations);
            best = best.into_iter().chain(encoding).reduce(Encoding::better);
        }
        before = now;
    }

    identity.modulus = modulus;
    identity.heat = Some(changes.values().map(Vec::len).sum::<usize>() as f64 / period as f64);
    if identity.kind == Kind::Oscillator {
        let share = |count: usize| Some(count as f64 / changes.len() as f64);
        identity.volatility = share(changes.values().filter(|cell| !cell.is_empty()).count());
        identity.strict_volatility =
            share(changes.values().filter(|cell| takes_all_of(cell, period)).count());
    }
    if let Some(table) = table {
        identity.set_apgcode(apgcode(best.as_ref(), period, moves, identity.live as usize));
        if is_isotropic {
            [identity.min_rule, identity.max_rule] = rule_range(table, &is_used).map(Some);
        }
    }
    Ok(())
}

fn speed(displacement: Point, period: u64) -> String {
    let [x, y] = [displacement.x, displacement.y].map(i64::unsigned_abs);
    let common = x.gcd(&y).gcd(&period);
    let [far, near, time] = [x.max(y), x.min(y), period].map(|number| number / common);
    let over = if time == 1 { String::new() } else { format!("/{time}") };
    let times = if far == 1 { String::new() } else { far.to_string() };
    match near {
        0 => format!("{times}c{over} orthogonal"),
        _ if near == far => format!("{times}c{over} diagonal"),
        _ => format!("({far},{near})c{over}"),
    }
}

/// `cells` turned or mirrored, and moved so that their box's corner is at the origin.
fn turned(cells: &Cells, turn: Orientation) -> CellList {
    cells.iter().map(|(cell, state)| (turn.of(cell), state)).collect::<CellList>().at_origin()
}

/// Whether a cell that makes these `changes` in one `period` has no shorter period.
fn takes_all_of(changes: &[StateChange], period: u64) -> bool {
    let count = changes.len() as u64;
    let repeats = |laps: u64| {
        let later = &changes[(count / laps) as usize..];
        let shifted = |change: &StateChange| StateChange {
            generation: change.generation + period / laps,
            ..*change
        };
        later.iter().zip(changes).all(|(later, earlier)| *later == shifted(earlier))
    };
    let common = count.gcd(&period);
    count > 0 && !(2..=common).any(|laps| common.is_multiple_of(laps) && repeats(laps))
}

/// The isotropic rules with the fewest and the most transitions that agree with `table` on every
/// 3×3 block that the pattern has.
fn rule_range(table: &BlockTable, is_used: &[bool; 512]) -> [Rule; 2] {
    let is_fixed = |block: Block| {
        block == 0 || Orientation::all().any(|turn| is_used[usize::from(turn.of_block(block))])
    };
    [false, true].map(|otherwise| {
        let lives = |block| if is_fixed(block) { table.lives(block) } else { otherwise };
        Rule::of_blocks(BlockTable::of(lives), 2)
    })
}
