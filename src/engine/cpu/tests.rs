//! Checks the kernel in every instruction set that this processor has, and in emulated AVX-512.

use crate::{EngineKind, Options, Simulation, Size, Start, Topology};

#[test]
fn every_instruction_set_agrees_with_the_reference() {
    for rule in
        ["B3/S23", "HighLife", "Day & Night", "Seeds", "B36/S125", "B0138/S0248", "B2-a/S12"]
    {
        for (width, height, topology) in
            [(1001, 301, Topology::Torus), (515, 263, Topology::Bounded), (37, 5, Topology::Torus)]
        {
            let start = Start::soup(0.4, 7)
                .size(Size::new(width, height).unwrap())
                .topology(topology)
                .rule(rule.parse().unwrap());
            let run = |options: Options| {
                let mut life = Simulation::with_options(&start, &options).unwrap();
                life.step(43).unwrap();
                (life.cells().unwrap(), life.census().unwrap())
            };
            let expected = run(EngineKind::Reference.into());
            for set in super::InstructionSet::available() {
                let options =
                    Options { tuning: format!("isa={}", set.name()), ..EngineKind::Cpu.into() };
                assert!(
                    run(options) == expected,
                    "{rule} on a {width}x{height} {topology} with {}",
                    set.name()
                );
            }
        }
    }
}
