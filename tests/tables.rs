//! HashLife under rule tables: the byte tree, following changes, and handing over to the circuit.

use std::collections::HashMap;

use lifewarp::EngineKind::{Cpu, HashLife, Reference};
use lifewarp::{Cells, Options, Point, Rule, Simulation, Start};
use proptest::prelude::*;

use crate::engines::{assert_same, check};
use crate::families::starts;
use crate::support::strategies::{self, for_all};
use crate::support::{after, noise};

fn table(states: u8, neighbourhood: &str, symmetries: &str, lines: &str) -> Rule {
    let header =
        format!("n_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:{symmetries}");
    format!("@RULE Tried\n@TABLE\n{header}\n{lines}").parse().unwrap()
}

fn on_hashlife(start: &Start, max_memory: Option<u64>) -> Simulation {
    let mut options = Options::from(HashLife);
    options.max_memory = max_memory;
    Simulation::with_options(start, &options).unwrap()
}

fn collections(life: &mut Simulation) -> u64 {
    life.collections_and_shared_items().unwrap().0
}

#[test]
fn steps_of_every_length_are_right_on_every_grid() {
    let steps = prop::collection::vec(prop_oneof![1..8u64, 8..70u64], 1..4);
    for_all(60, (starts(strategies::table(), "TW,H PW,H T0,0", 1), steps), |(start, steps)| {
        check(&start, &[(HashLife, ""), (HashLife, "isa=baseline")], &steps)
    });
}

#[test]
fn cells_are_born_in_empty_space_on_a_finite_grid() {
    let rule =
        table(3, "vonNeumann", "permute", "0,0,0,0,0,1\n1,1,1,1,1,2\n2,2,2,2,2,0\n1,1,1,1,0,0\n");
    for grid in ["T150,70", "P150,70", "T128,128"] {
        let start = noise(rule, 9, 9, 1).universe(grid.parse().unwrap());
        check(&start, &[(HashLife, "")], &[1, 2, 64, 37]);
    }
}

/// Brian's Brain, which is chaotic.
fn brain() -> Rule {
    let any: String = "abcdefgh".chars().map(|name| format!("var {name}={{0,1,2}}\n")).collect();
    let off: String = "ijklmn".chars().map(|name| format!("var {name}={{0,2}}\n")).collect();
    let lines = "0,1,1,i,j,k,l,m,n,1\n1,a,b,c,d,e,f,g,h,2\n2,a,b,c,d,e,f,g,h,0\n";
    table(3, "Moore", "permute", &format!("{any}{off}{lines}"))
}

#[test]
fn collections_of_the_byte_tree_change_no_cell() {
    for grid in ["T100,90", "P100,90", "T0,0"] {
        let start = noise(brain(), 100, 90, 3).universe(grid.parse().unwrap());
        let mut found = on_hashlife(&start, Some(600_000));
        found.step(203).unwrap();
        assert!(collections(&mut found) > 0, "{grid}");
        assert_same(&mut found, &mut after(&start, Cpu, 203));
    }
}

#[test]
fn chaos_goes_on_with_the_circuit_in_the_middle_of_a_step() {
    let start = noise(brain(), 512, 512, 1).universe("T512,512".parse().unwrap());
    // The byte tree alone would fill this memory.
    let mut found = on_hashlife(&start, Some(40 << 20));
    found.step(1024).unwrap();
    assert_eq!(collections(&mut found), 0);
    assert_same(&mut found, &mut after(&start, Cpu, 1024));
}

#[test]
fn a_pattern_too_large_for_the_byte_tree_goes_on_with_the_circuit() {
    let start = noise(brain(), 700, 700, 1).universe("P700,700".parse().unwrap());
    let mut found = on_hashlife(&start, Some(1_500_000));
    found.step(5).unwrap();
    assert_same(&mut found, &mut after(&start, Reference, 5));
}

/// An ant that turns right or left by the colour of its cell, and then gives that the next colour.
/// A cell's state is its colour, plus the number of colours times one more than its ant's heading.
struct Ant {
    /// For each colour, by how many headings the ant turns clockwise.
    turns: &'static [usize],
    neighbourhood: &'static str,
    /// The offsets of the neighbours, in a table's order.
    headings: &'static [(i64, i64)],
}

const SQUARE: [(i64, i64); 4] = [(0, -1), (1, 0), (0, 1), (-1, 0)];
const HEXAGONAL: [(i64, i64); 6] = [(0, -1), (1, 0), (1, 1), (0, 1), (-1, 0), (-1, -1)];
const MOORE: [(i64, i64); 8] =
    [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

impl Ant {
    fn state(&self, colour: usize, heading: usize) -> u8 {
        (colour + self.turns.len() * (1 + heading)) as u8
    }

    fn rule(&self) -> Rule {
        let (colours, ways) = (self.turns.len(), self.headings.len());
        let plain: Vec<String> = (0..colours).map(|colour| colour.to_string()).collect();
        let around: Vec<String> = (0..ways).map(|way| format!("v{way}")).collect();
        let mut lines: String =
            around.iter().map(|name| format!("var {name}={{{}}}\n", plain.join(","))).collect();
        for (colour, heading) in
            (0..colours).flat_map(|colour| (0..ways).map(move |way| (colour, way)))
        {
            let (ant, turned) =
                (self.state(colour, heading), (heading + self.turns[colour]) % ways);
            lines += &format!("{ant},{},{}\n", around.join(","), (colour + 1) % colours);
            let mut with_ant = around.clone();
            with_ant[(turned + ways / 2) % ways] = ant.to_string();
            for entered in 0..colours {
                lines +=
                    &format!("{entered},{},{}\n", with_ant.join(","), self.state(entered, turned));
            }
        }
        table((colours * (1 + ways)) as u8, self.neighbourhood, "none", &lines)
    }

    /// Walks the ant on `cells`, with no rule and no engine.
    fn walk(&self, cells: &Cells, generations: u64) -> Cells {
        let (colours, ways) = (self.turns.len(), self.headings.len());
        let mut states: HashMap<Point, u8> = cells.iter().collect();
        let (mut at, ant) = cells.iter().find(|&(_, state)| usize::from(state) >= colours).unwrap();
        let (mut colour, mut heading) =
            (usize::from(ant) % colours, usize::from(ant) / colours - 1);
        for _ in 0..generations {
            states.insert(at, ((colour + 1) % colours) as u8);
            heading = (heading + self.turns[colour]) % ways;
            at = Point::new(at.x + self.headings[heading].0, at.y + self.headings[heading].1);
            colour = states.get(&at).copied().unwrap_or(0).into();
        }
        states.insert(at, self.state(colour, heading));
        Cells::new(states.into_iter().filter(|&(_, state)| state != 0)).unwrap()
    }

    fn start(&self, at: Point) -> Start {
        let mut cells = Cells::new([(at, self.state(0, 0))]).unwrap();
        cells = self.walk(&cells, 10);
        Start::pattern(cells.into()).rule(self.rule())
    }
}

#[test]
fn a_wandering_ant_is_followed_through_edits_in_little_memory() {
    for ant in [
        Ant { turns: &[1, 3, 1], neighbourhood: "vonNeumann", headings: &SQUARE },
        Ant { turns: &[1, 4, 2], neighbourhood: "hexagonal", headings: &HEXAGONAL },
        Ant { turns: &[3, 6, 1], neighbourhood: "Moore", headings: &MOORE },
    ] {
        let mut life = on_hashlife(&ant.start(Point::new(-1, 30)), Some(16 << 20));
        for generations in [400_000, 70_001, 3, 1000, 100_000] {
            let before = life.cells().unwrap();
            life.step(generations).unwrap();
            assert!(
                life.cells().unwrap() == ant.walk(&before, generations),
                "{}",
                ant.neighbourhood
            );
            // The byte tree alone would fill the memory in the first step.
            assert!(generations < 400_000 || collections(&mut life) == 0, "{}", ant.neighbourhood);
            life.set_cell(Point::new(5000, -3), 1).unwrap();
        }
    }
}

#[test]
fn an_ant_on_a_highway_reaches_any_generation() {
    let ant = Ant { turns: &[1, 3], neighbourhood: "vonNeumann", headings: &SQUARE };
    let mut life = on_hashlife(&ant.start(Point::new(0, 0)), None);
    let early = ant.walk(&life.cells().unwrap(), 104 * 200).population();
    // The highway gains 12 cells in every 104 generations.
    life.leap(&format!("104{:0600}", 104 * 200).parse().unwrap()).unwrap();
    assert_eq!(life.exact_population().unwrap().to_string(), format!("12{early:0600}"));
}
