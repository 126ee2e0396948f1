//! A program written against release 1, which must compile and pass in every later release.
//!
//! It names each public item of that release with its exact type. Nothing here may be changed to
//! suit the library.

use std::collections::HashSet;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::num::NonZeroUsize;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;
use std::str::FromStr;

use lifewarp::{
    Adapter, Animation, Cells, Census, Digest, EngineKind, Error, Fate, Format, Grid, Options,
    Outcome, Pattern, PictureOptions, Point, Rect, Result, Rule, Scale, Simulation, Size, Start,
    Theme, Topology, Universe, Until,
};

/// Compiles only if each type has these bounds.
macro_rules! implement {
    ([$($bounds:tt)+] for $($type:ty),+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$type>();)+
    }};
}

// Evaluated by the compiler, so these must stay `const`.
const CORNER: Point = Point::new(Point::LIMIT - 1, 0);
const SQUARE: Rect = Rect::new(-1, -1, 3, 3);
const fn measures(size: Size) -> (u32, u32, u64, Rect) {
    (size.width(), size.height(), size.area(), size.rect())
}

#[test]
fn types_keep_their_traits_and_functions_their_signatures() {
    implement!([Copy + Debug + Eq + Hash]
        for Point, Size, Rect, Rule, Universe, Topology, Digest, EngineKind);
    implement!([Copy + Debug + Eq] for Census, Format, Scale, Theme, Fate, Outcome, Until);
    implement!([Clone + Debug + Eq] for Cells, Pattern, Grid, Adapter);
    implement!([Clone + Debug] for Options, Start);
    implement!([Copy + Debug] for PictureOptions);
    implement!([Default]
        for Point, Rule, Universe, Digest, EngineKind, Census, Theme, Cells, Pattern, Options, PictureOptions);
    implement!([Display]
        for Point, Size, Rule, Universe, Topology, Digest, EngineKind, Outcome, Adapter);
    implement!([FromStr<Err = Error>]
        for Point, Size, Rect, Rule, Universe, Topology, EngineKind, Scale, Theme, Until, Pattern);
    implement!([Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static]
        for Point, Size, Rect, Rule, Universe, Topology, Digest, EngineKind, Census, Format, Scale,
            Theme, Fate, Outcome, Until, Cells, Pattern, Grid, Adapter, Options, Start,
            PictureOptions, Animation);
    implement!([Debug + Send + Unpin + 'static] for Simulation, Animation);
    implement!([std::error::Error + Send + Sync + 'static] for Error);
    implement!([From<Cells>] for Pattern);
    implement!([From<EngineKind>] for Options);

    let _: fn() -> Vec<Adapter> = lifewarp::adapters;
    let _: fn(u64, u64) -> Result<Size> = Size::new;
    let _: fn(Rect, Point) -> bool = Rect::contains;
    let _: fn(&Rule) -> u16 = Rule::states;
    let _: fn(Topology, Size) -> Result<Universe> = Universe::new;
    let _: fn(Universe) -> Topology = Universe::topology;
    let _: fn(Universe) -> Option<Size> = Universe::size;
    let _: fn(Universe) -> Rect = Universe::rect;

    let _: fn(Vec<(Point, u8)>) -> Result<Cells> = Cells::new;
    let _: fn(&Cells) -> bool = Cells::is_empty;
    let _: fn(&Cells, Point) -> u8 = Cells::get;
    let _: fn(&Cells) -> Vec<(Point, u8)> = |cells| cells.iter().collect();
    let _: fn(&Cells) -> Census = Cells::census;
    let _: fn(&Cells) -> u64 = Cells::population;
    let _: fn(&Cells) -> Option<Rect> = Cells::bbox;
    let _: fn(&Cells, Rect) -> Cells = Cells::cropped;

    let _: fn(usize, usize) -> Result<Grid> = Grid::new;
    let _: [fn(&Grid) -> usize; 2] = [Grid::rows, Grid::cols];
    let _: fn(&Grid, usize, usize) -> u8 = Grid::get_current;
    let _: fn(&mut Grid, usize, usize, u8) = Grid::set_next;
    let _: fn(&mut Grid) = Grid::flip;

    let _: fn(&[u8], usize) -> Result<Pattern> = Pattern::from_slice;
    let _: fn(PathBuf) -> Result<Pattern> = Pattern::open;
    let _: fn(std::fs::File) -> Result<Pattern> = Pattern::read;
    let _: fn(&str) -> Result<Pattern> = Pattern::named;
    let _: fn(&Pattern, PathBuf) -> Result<Vec<String>> = Pattern::save;
    let _: fn(&Pattern, Format) -> Result<String> = Pattern::to_text;

    let _: fn(Pattern) -> Start = Start::pattern;
    let _: fn(PathBuf) -> Result<Start> = Start::open;
    let _: fn(f64, u64) -> Start = Start::soup;
    let _: fn(Vec<u64>) -> Start = Start::offsets;
    let _: fn(Start, Size) -> Start = Start::size;
    let _: fn(Start, Topology) -> Start = Start::topology;
    let _: fn(Start, Universe) -> Start = Start::universe;
    let _: fn(Start, Rule) -> Start = Start::rule;
    let _: fn(Start, Point) -> Start = Start::at;

    let _: fn(&Start) -> Result<Simulation> = Simulation::new;
    let _: fn(&Start, &Options) -> Result<Simulation> = Simulation::with_options;
    let _: fn(&mut Simulation, u64) -> Result<()> = Simulation::step;
    let _: fn(&Simulation) -> u64 = Simulation::generation;
    let _: fn(&Simulation) -> Rule = Simulation::rule;
    let _: fn(&Simulation) -> Universe = Simulation::universe;
    let _: fn(&Simulation) -> EngineKind = Simulation::engine;
    let _: fn(&Simulation) -> Option<&Adapter> = Simulation::adapter;
    let _: fn(&mut Simulation) -> Result<u64> = Simulation::population;
    let _: fn(&mut Simulation) -> Result<Census> = Simulation::census;
    let _: fn(&mut Simulation) -> Result<Cells> = Simulation::cells;
    let _: fn(&mut Simulation, Rect) -> Result<Cells> = Simulation::cells_in;
    let _: fn(&mut Simulation, Rect) -> Result<Vec<u8>> = Simulation::to_vec;
    let _: fn(&mut Simulation, Rect, &Cells) -> Result<()> = Simulation::set_cells;
    let _: fn(&mut Simulation, Point, u8) -> Result<()> = Simulation::set_cell;
    let _: fn(&mut Simulation) -> Result<Pattern> = Simulation::to_pattern;
    let _: fn(&mut Simulation, PathBuf) -> Result<Vec<String>> = Simulation::save;
    let _: fn(&mut Simulation, PathBuf, &PictureOptions) -> Result<()> = Simulation::save_picture;
    let _: fn(&mut Simulation, Until, Option<u64>) -> Result<Option<Outcome>> =
        Simulation::run_until;

    let _: fn(PathBuf, &PictureOptions) -> Result<Animation> = Animation::new;
    let _: fn(&mut Animation, &mut Simulation) -> Result<()> = Animation::add_frame;
    let _: fn(Animation) -> Result<()> = Animation::finish;
}

#[test]
fn fields_constants_and_variants_keep_their_names_and_types() -> Result<()> {
    let Point { x, y }: Point = CORNER;
    let _: [i64; 2] = [x, y];
    let Rect { x, y, width, height } = SQUARE;
    let _: ([i64; 2], [u64; 2]) = ([x, y], [width, height]);
    assert_eq!((Point::LIMIT, Size::LONGEST_SIDE), (1i64 << 60, 2_000_000_000u32));
    assert_eq!(Rect::EVERYWHERE, Universe::INFINITE.rect());
    assert_eq!(measures(Size::new(3, 2)?), (3, 2, 6, Rect::new(0, 0, 3, 2)));

    let _ = |census: Census| -> (u64, Option<Rect>, Digest) {
        (census.population, census.bbox, census.digest)
    };
    let _ = |end: Outcome| -> (Fate, u64, u64, Point) {
        (end.fate, end.since, end.period, end.displacement)
    };
    let _ = |gpu: Adapter| -> ([String; 3], bool, Option<u32>) {
        ([gpu.name, gpu.backend, gpu.driver], gpu.software, gpu.largest_side)
    };
    let _ = |look: PictureOptions| -> (Option<Scale>, Option<Rect>, Theme) {
        (look.scale, look.region, look.theme)
    };
    let how = Options::default();
    let _: (EngineKind, Option<String>, Option<NonZeroUsize>) =
        (how.engine, how.adapter, how.threads);
    let _: [Option<u64>; 2] = [how.max_memory, how.expected_generations];
    let file = Pattern::default();
    let _: (Cells, [u64; 3]) = (file.cells, [file.width, file.height, file.generation]);
    let _: (Option<Point>, Option<Rule>, Option<Universe>) =
        (file.position, file.rule, file.universe);
    let _: [Option<String>; 2] = [file.name, file.author];
    let _: [Vec<String>; 2] = [file.comments, file.warnings];

    let _ = [Format::Rle, Format::Plaintext, Format::Life106, Format::Macrocell];
    let _ = [Fate::Extinct, Fate::Still, Fate::Periodic, Fate::Spaceship, Fate::Settled];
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
fn failures_keep_their_variants() {
    let _: [fn(String) -> Error; 6] = [
        Error::Input,
        Error::TooLarge,
        Error::OutOfMemory,
        Error::NoAdapter,
        Error::Device,
        Error::Failed,
    ];
    let _ = |error: Error| match error {
        Error::Syntax { file, line, column, problem, .. } => {
            let _: ([String; 2], [u64; 2]) = ([file, problem], [line, column]);
        }
        Error::Read { path, source, .. } | Error::Write { path, source, .. } => {
            let _: (PathBuf, std::io::Error) = (path, source);
        }
        Error::Mismatch { generation, cell, found, expected, .. } => {
            let _: (u64, Point, [u8; 2]) = (generation, cell, [found, expected]);
        }
        _ => {}
    };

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
