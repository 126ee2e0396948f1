//! The library's documented interface, where `examples/` does not already compile it, and the
//! behaviour of its constants, parsers and errors.

use std::collections::HashSet;
use std::path::PathBuf;
use std::str::FromStr;

use lifewarp::{
    Canceller, Count, EngineKind, Error, Notice, Options, Pattern, Point, Rect, Result, Rule, Run,
    Simulation, Size, Start, Theme, Topology, Universe, Until,
};

/// The compiler checks these. Each is named or described in `docs/library.md`.
#[test]
fn documented_names_keep_their_signatures() {
    let _: fn(PathBuf, u64) -> Result<Start> = Start::open_within;
    let _: fn(PathBuf) -> Result<Pattern> = Pattern::open;
    let _: fn(&Pattern, PathBuf) -> Result<Vec<String>> = Pattern::save;
    let _: fn(&mut Simulation, u64) -> Result<()> = Simulation::step;
    let _: fn(&Simulation) -> u64 = Simulation::generation;
    let _: fn(&mut Simulation) -> Result<u64> = Simulation::population;
    let _: fn(&Simulation) -> Count = Simulation::exact_generation;
    let _: fn(&mut Run) -> Vec<Notice> = Run::take_notices;
    let _: fn(&Run) -> Canceller = Run::canceller;
    let _ = |canceller: Canceller| std::thread::spawn(move || canceller.cancel());
    let _: fn(Error) -> Box<dyn std::error::Error + Send + Sync> = |error| Box::new(error);
}

#[test]
fn coordinates_and_sizes_keep_their_limits() -> Result<()> {
    assert_eq!((Point::LIMIT, Size::LONGEST_SIDE), (1i64 << 60, 2_000_000_000u32));
    assert_eq!(Rect::EVERYWHERE, Universe::INFINITE.rect());
    let size = Size::new(3, 2)?;
    assert_eq!((size.width(), size.height(), size.area()), (3, 2, 6));
    assert_eq!(size.rect(), Rect::new(0, 0, 3, 2));
    Ok(())
}

#[test]
fn the_values_of_flags_parse_as_the_library_types() -> Result<()> {
    assert_eq!(parsed::<Theme>("dark light")?, [Theme::Dark, Theme::Light]);
    assert_eq!(
        parsed::<Until>("still periodic settled")?,
        [Until::Still, Until::Periodic, Until::Settled]
    );
    use EngineKind::{Auto, Cpu, Gpu, GpuCell, Reference};
    assert_eq!(
        parsed::<EngineKind>("auto gpu gpu-cell cpu reference")?,
        [Auto, Gpu, GpuCell, Cpu, Reference]
    );
    use Topology::{Bounded, CrossSurface, Infinite, Klein, Sphere, Torus};
    assert_eq!(
        parsed::<Topology>("torus bounded infinite klein cross-surface sphere")?,
        [Torus, Bounded, Infinite, Klein, CrossSurface, Sphere]
    );
    let spellings: HashSet<Rule> = parsed("Life 23/3 b3s23")?.into_iter().collect();
    assert_eq!(spellings, HashSet::from([Rule::default()]));
    Ok(())
}

fn parsed<T: FromStr<Err = Error>>(words: &str) -> Result<Vec<T>> {
    words.split(' ').map(str::parse).collect()
}

#[test]
fn each_failure_has_the_right_kind() {
    let glider = || Start::pattern(Pattern::named("glider").unwrap());
    let square = |side| Size::new(side, side).unwrap();
    let mut nowhere = Options::from(EngineKind::Gpu);
    nowhere.adapter = Some("no such card".into());
    let refusal = |start: Start| Simulation::new(&start).unwrap_err();
    assert!(matches!(refusal(glider().size(square(2))), Error::Input(_)));
    assert!(matches!(refusal(glider().topology(Topology::Torus)), Error::Input(_)));
    assert!(matches!(refusal(Start::soup(0.5, 0).size(square(2_000_000_000))), Error::TooLarge(_)));
    assert!(matches!(Simulation::with_options(&glider(), &nowhere), Err(Error::NoAdapter(_))));
    assert!(matches!("x = 1, y = 1\n?".parse::<Pattern>(), Err(Error::Syntax { line: 2, .. })));
    assert!(matches!(Pattern::open("no/such.rle"), Err(Error::Read { .. })));
    assert!(matches!(Pattern::default().save("no/such.rle"), Err(Error::Write { .. })));
}
