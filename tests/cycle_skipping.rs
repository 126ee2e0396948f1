//! Skipping the periods of a cycle. Without that, none of these runs would end.

use lifewarp::EngineKind::{Cpu, Gpu, Reference};
use lifewarp::{Cells, Point, Start};

use crate::support::{Folder, after, scene, size};

const FAR: u64 = 840_000_000_000_000;

fn moved(cells: &Cells, x: i64, y: i64) -> Cells {
    Cells::new(cells.iter().map(|(cell, state)| (Point::new(cell.x + x, cell.y + y), state)))
        .unwrap()
}

#[test]
fn oscillators_and_ships_arrive_in_the_right_phase_and_place() {
    let way = FAR as i64;
    let starts = [
        (scene(&[("pulsar", 0, 0), ("pentadecathlon", 40, 0), ("diehard", 0, 90)]), (0, 0)),
        (scene(&[("glider", 0, 0), ("glider", 9, 0)]), (way / 4, way / 4)),
        (scene(&[("loafer", 0, 0)]), (-way / 7, 0)),
        (scene(&[("glider", 0, 0)]).size(size(30, 14)), (0, 0)),
    ];
    for (start, (x, y)) in starts {
        let near = after(&start, Reference, 137).cells().unwrap();
        for engine in [Cpu, Gpu] {
            let mut life = after(&start, engine, FAR + 137);
            assert_eq!((life.generation(), life.cells().unwrap()), (FAR + 137, moved(&near, x, y)));
        }
    }
}

#[test]
fn a_long_lap_of_a_torus_is_skipped() {
    let start = scene(&[("glider", 0, 0)]).size(size(101, 99));
    let lap = 4 * 101 * 99;
    let near = after(&start, Cpu, FAR % lap).cells().unwrap();
    assert_eq!(after(&start, Cpu, FAR).cells().unwrap(), near);
}

#[test]
fn an_edit_ends_a_proven_cycle() {
    let mut life = after(&scene(&[("glider", 0, 0)]), Cpu, FAR);
    let ahead = FAR as i64 / 4 + 1000;
    let block = after(&scene(&[("block", ahead, ahead)]), Cpu, 0).cells().unwrap();
    life.set_cells(block.bbox().unwrap(), &block).unwrap();
    life.step(200_000).unwrap();
    let mut stepped = after(&scene(&[("glider", 0, 0), ("block", 1000, 1000)]), Cpu, 100_000);
    stepped.step(100_000).unwrap();
    assert_eq!(life.cells().unwrap(), moved(&stepped.cells().unwrap(), ahead - 1000, ahead - 1000));
}

#[test]
fn a_steady_population_does_not_prove_a_cycle() {
    let start: Start = scene(&[("glider", 0, 0), ("block", -50, 0)]);
    let bbox = after(&start, Cpu, 400_000).census().unwrap().bbox.unwrap();
    assert_eq!((bbox.x, bbox.width), (-50, 100_053));
}

#[test]
fn the_command_skips_between_rows_and_under_verify() {
    let folder = Folder::new();
    let report = folder.report("pulsar -n 3e15 --stats rows.csv --every 1e15 --verify");
    assert_eq!(report["digest"], folder.report("pulsar -n 0")["digest"]);
    assert_eq!(
        folder.text("rows.csv"),
        "generation,population\n0,48\n1000000000000000,56\n2000000000000000,72\n3000000000000000,48\n"
    );
    assert_eq!(folder.report("pulsar -n 1e15 --until still")["population"], 56);
    folder.run("run lwss -n 1e19 --engine cpu").fails(2, &["leave the plane"]);
    assert_eq!(folder.report("lwss -n 1e19")["population"], 9);
}
