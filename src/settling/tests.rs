//! What the ash foresees, against what an engine does.

use super::{Effort, Prover};
use crate::life::rule::AlternatingRule;
use crate::{Cells, EngineKind, Pattern, Point, Simulation, Start, Universe};

/// A few ships and still lifes, each turned and placed at random in a square of 48 cells.
fn scene(random: &mut fastrand::Rng) -> Cells {
    let mut cells = Vec::new();
    for _ in 0..random.usize(1..4) {
        let name = random.choice(["glider", "glider", "lwss", "loafer", "block", "blinker"]);
        let (turn, corner) = (random.u8(..8), Point::new(random.i64(0..38), random.i64(0..38)));
        for (cell, state) in Pattern::named(name.unwrap()).unwrap().cells.iter() {
            let (x, y) = if turn & 4 == 0 { (cell.x, cell.y) } else { (cell.y, cell.x) };
            let flipped = |place, bit: u8| if turn & bit == 0 { place } else { 9 - place };
            cells.push((corner.plus(Point::new(flipped(x, 1), flipped(y, 2))), state));
        }
    }
    Cells::new(cells).unwrap()
}

#[test]
fn the_ash_has_the_true_cells_up_to_the_meeting_on_every_grid() {
    const FARTHEST: u64 = 600;
    let mut random = fastrand::Rng::with_seed(1);
    for grid in [
        "T0,0",
        "T48,48",
        "T48,53",
        "T0,48",
        "T48,0",
        "P0,48",
        "P48,48",
        "T48+7,48",
        "T48,48-12",
        "K48*,48",
        "K48,48*+1",
        "C48,48",
        "S48",
    ] {
        let universe: Universe = grid.parse().unwrap();
        let (mut settled, mut meetings) = (0, 0);
        for _ in 0..24 {
            let cells = scene(&mut random);
            let effort =
                Effort::after_a_steady_population(1, random.choice([16, 40, 200]).unwrap());
            let rule_pair = AlternatingRule::new(Default::default(), universe);
            let ash = Prover::new(universe, rule_pair, Default::default()).prove(&cells, 0, effort);
            let Some(ash) = ash else { continue };
            let start = Start::pattern(cells.clone().into()).universe(universe);
            let start = start.at(cells.bbox().unwrap().corner());
            let mut life = Simulation::with_options(&start, &EngineKind::Cpu.into()).unwrap();
            assert_eq!(life.cells().unwrap(), cells);
            let last = ash.meeting().map_or(FARTHEST, |meeting| meeting.min(FARTHEST));
            life.step(last).unwrap();
            assert_eq!(life.cells().unwrap(), ash.cells_at(last), "{grid}: {cells:?}");
            assert_eq!(life.population().unwrap(), ash.population_at(last));
            *(if ash.meeting().is_some() { &mut meetings } else { &mut settled }) += 1;
        }
        assert!(settled > 0 && settled + meetings >= 12, "{grid}: {settled} and {meetings}");
    }
}
