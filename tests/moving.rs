//! `auto` changing its engine in mid-run. The tuning `hardware` lets a software adapter stand in.

use lifewarp::EngineKind::{Auto, Cpu, Gpu};
use lifewarp::{Options, Simulation, Start, Topology};

use crate::support::{after, size};

/// A few cells that fill the plane at the speed of light.
fn explosion() -> Start {
    Start::soup(0.5, 1)
        .size(size(20, 20))
        .topology(Topology::Infinite)
        .rule("B2/S".parse().unwrap())
}

fn automatic(change: impl FnOnce(&mut Options)) -> Simulation {
    let mut options = Options::from(Auto);
    options.tuning = "hardware".into();
    change(&mut options);
    Simulation::with_options(&explosion(), &options).unwrap()
}

fn step_while_on(life: &mut Simulation, engine: lifewarp::EngineKind) {
    assert_eq!(life.engine(), engine);
    while life.engine() == engine {
        assert!(life.generation() < 5000, "it never left {engine}");
        life.step(32).unwrap();
    }
}

fn assert_right(life: &mut Simulation) {
    life.step(16).unwrap();
    assert_eq!(
        life.census().unwrap(),
        after(&explosion(), Cpu, life.generation()).census().unwrap()
    );
}

#[test]
fn a_growing_pattern_moves_to_the_gpu_with_every_cell() {
    let mut life = automatic(|_| {});
    step_while_on(&mut life, Cpu);
    assert!(life.engine() == Gpu && life.adapter().is_some());
    assert_right(&mut life);
}

#[test]
fn it_stays_on_the_cpu_if_the_job_is_nearly_over_or_the_gpu_too_small() {
    let mut nearly_over = automatic(|options| options.expected_generations = Some(2600));
    // Room for the CPU's small tiles, but not for the GPU's large ones.
    let mut cramped = automatic(|options| {
        options.tuning += ",tile-rows=2048";
        options.max_memory = Some(7 << 20);
    });
    for life in [&mut nearly_over, &mut cramped] {
        // Steps this short keep it off a tree.
        (0..75).for_each(|_| life.step(32).unwrap());
        assert_eq!(life.engine(), Cpu);
        assert_right(life);
    }
}

#[test]
fn a_pattern_that_outgrows_the_gpu_goes_on_on_the_cpu() {
    let mut options = Options::from(Auto);
    (options.tuning, options.max_memory) = ("hardware,tile-rows=2048".into(), Some(3 << 20));
    // Just large enough to start on the GPU. Its neighbouring tiles do not fit there.
    let start = Start::soup(0.5, 1).size(size(1500, 1500)).topology(Topology::Infinite);
    let mut life = Simulation::with_options(&start, &options).unwrap();
    assert_eq!(life.engine(), Gpu);
    life.step(64).unwrap();
    assert_eq!(life.engine(), Cpu);
    assert_eq!(life.census().unwrap(), after(&start, Cpu, 64).census().unwrap());
}
