//! The built-in patterns against what `lifewarp patterns` says of them.

use lifewarp::{Fate, Pattern, Simulation, Start, Until};

use crate::support::Folder;

#[test]
fn each_built_in_pattern_does_what_it_is_known_for() {
    let listing = Folder::new().run("patterns").ok().out;
    assert!(listing.lines().count() >= 25);
    for line in listing.lines() {
        let (name, behaviour) = (line.split(' ').next().unwrap(), &line[47..]);
        let words = behaviour.trim_end_matches(char::is_numeric);
        let number = || behaviour[words.len()..].parse::<u64>().unwrap();
        let mut life = Simulation::new(&Start::pattern(Pattern::named(name).unwrap())).unwrap();
        let mut fate = |until| {
            let end = life.run_until(until, Some(30_000)).unwrap().expect(name);
            (end.fate, end.since, end.period)
        };
        match words.split([' ', ',']).next().unwrap() {
            "still" => assert_eq!(fate(Until::Periodic), (Fate::Still, 0, 1), "{name}"),
            "oscillator" => {
                assert_eq!(fate(Until::Periodic), (Fate::Periodic, 0, number()), "{name}")
            }
            "spaceship" => {
                assert_eq!(fate(Until::Periodic), (Fate::Spaceship, 0, number()), "{name}")
            }
            "dies" => assert_eq!(fate(Until::Periodic), (Fate::Extinct, number(), 1), "{name}"),
            "settles" => assert_eq!(fate(Until::Settled).1, number(), "{name}"),
            "glider" => assert_eq!(gains(&mut life, number()), [5; 3], "{name}"),
            // The switch engine lays eight blocks in each period.
            "grows" => assert_eq!(gains(&mut life, 288), [32; 3], "{name}"),
            "adds" => {
                let cells: u64 = behaviour.split(' ').nth(1).unwrap().parse().unwrap();
                life.step(12_000).unwrap();
                assert_eq!(gains(&mut life, number()), [cells; 3], "{name}")
            }
            "unfolds" => {
                life.step(99).unwrap();
                assert_eq!(life.census().unwrap().bbox.unwrap().height, 100, "{name}")
            }
            _ => panic!("{name} is said to do something new: {behaviour}"),
        }
    }
}

fn gains(life: &mut Simulation, period: u64) -> [u64; 3] {
    life.step(10 * period).unwrap();
    [(); 3].map(|()| {
        let before = life.population().unwrap();
        life.step(period).unwrap();
        life.population().unwrap() - before
    })
}
