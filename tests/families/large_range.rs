//! Larger than Life by running sums, against the reference: every shape of neighbourhood, where
//! tiles meet, round a torus and at walls.

use lifewarp::EngineKind::{Cpu, Reference};
use lifewarp::{Pattern, Point, Rect, Rule, Start};

use crate::engines::{assert_same, check};
use crate::support::strategies::{self, for_all};
use crate::support::{Folder, noise, simulation, size};

const SHAPES: &str = "MNC2BD+X*#HA3LG";

/// Where four tiles meet on the infinite plane, up to range 64.
const TILE_CORNER: i64 = 256;

/// A rule whose births and survivals are many narrow ranges of sums, so that a wrong sum shows. They
/// begin at 1, which makes even the farthest neighbours matter.
fn sensitive_rule(range: u32, shape: char, states: u32) -> Rule {
    let with = |sums: &str| format!("R{range},C{states},S{sums},B{sums},N{shape}").parse::<Rule>();
    let allowed = (1..22).map(|bit| 1u32 << bit).take_while(|sum| with(&sum.to_string()).is_ok());
    let most = allowed.last().unwrap();
    let width = most.div_ceil(128);
    let firsts = (1..=most - width).step_by(2 * width as usize);
    let sums: Vec<String> = firsts.map(|first| format!("{first}-{}", first + width - 1)).collect();
    with(&sums.join(",")).unwrap()
}

#[test]
fn every_shape_is_right_across_tiles_round_a_torus_and_at_walls() {
    // A side of 530 has two tiles, of which the last borrows cells from the first.
    let grids = [("T", 530, 72), ("P", 530, 20), ("T", 72, 530), ("P", 10, 530)];
    for (number, shape) in SHAPES.chars().enumerate() {
        for (turn, (letter, width, height)) in grids.into_iter().enumerate() {
            let range = [5, 8, 17][(number + turn) % 3];
            let rule = sensitive_rule(range, shape, [2, 2, 3, 2, 6][(number + turn) % 5]);
            let least = 4 * u64::from(range);
            let (width, height) = (width.max(least), height.max(least));
            let universe = format!("{letter}{width},{height}").parse().unwrap();
            let start = noise(rule, width, height, 1).universe(universe);
            check(
                &start,
                &[(Cpu, "sums=always"), (Cpu, "sums=always,isa=baseline"), (Cpu, "sums=never")],
                &[2],
            );
        }
    }
}

#[test]
fn every_shape_is_right_as_it_spreads_over_the_corner_of_four_tiles() {
    for shape in SHAPES.chars() {
        let corner = Point::new(TILE_CORNER - 13, TILE_CORNER - 30);
        check(&noise(sensitive_rule(18, shape, 2), 21, 21, 2).at(corner), &[(Cpu, "")], &[1, 1]);
    }
}

#[test]
fn sums_of_over_sixteen_bits_are_right() {
    for (range, shape) in [(128, 'M'), (182, 'N')] {
        let start = Start::soup(0.97, 3).size(size(370, 366)).rule(sensitive_rule(range, shape, 2));
        check(&start, &[(Cpu, "")], &[1]);
    }
}

#[test]
fn no_birth_beside_a_full_box_is_missed() {
    let places = (-40..8i64, -40..8i64, 1..40u64, 1..40u64);
    for_all(40, (strategies::larger(5..=10), places), |(rule, (x, y, width, height))| {
        let full = Pattern::from_slice(&vec![1; (width * height) as usize], width as usize);
        let corner = Point::new(TILE_CORNER + x, TILE_CORNER + y);
        let start = Start::pattern(full.unwrap()).rule(rule.parse().unwrap()).at(corner);
        check(&start, &[(Cpu, "sums=always")], &[1, 2]);
    });
}

/// Under Bosco's rule this leaves still lifes, oscillators and ships, so bands sleep and wake.
fn boscos_soup() -> Start {
    Start::soup(0.5, 7).size(size(530, 90)).rule("Bosco".parse().unwrap())
}

#[test]
fn a_long_run_with_edits_is_right() {
    let mut pair = [Cpu, Reference].map(|engine| simulation(&boscos_soup(), engine, "sums=always"));
    for (generations, x) in [(90, 500), (1, 30), (70, 380), (64, 0)] {
        for life in &mut pair {
            life.step(generations).unwrap();
            life.set_cells(Rect::new(x, 20, 25, 31), &Default::default()).unwrap();
            life.set_cell(Point::new(x + 9, 88), 1).unwrap();
        }
        let [found, expected] = &mut pair;
        assert_eq!(found.population().unwrap(), expected.population().unwrap());
        assert_same(found, expected);
    }
    assert!(pair[0].population().unwrap() > 20);
}

#[test]
fn every_generation_is_counted() {
    let folder = Folder::new();
    let [found, expected] = ["cpu", "reference"].map(|engine| {
        let soup =
            "--soup 0.5 --size 40x700 --rule R6,C3,M1,S80..169,B86..169,NM --tuning sums=always";
        folder.run(&format!("run {soup} -n 120 --engine {engine} --stats {engine}.csv")).ok();
        folder.text(&format!("{engine}.csv"))
    });
    assert_eq!(expected.lines().count(), 122);
    assert_eq!(found, expected);
}
