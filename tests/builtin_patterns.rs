//! Runs every built-in pattern, and checks it against what the library says of it.

use std::collections::{BTreeMap, BTreeSet};

use lifewarp::{
    Category, Cells, Identity, Kind, LibraryEntry, Pattern, Point, Rule, Simulation, Start,
    identify,
};

/// The patterns that open by name, but are not listed.
const UNLISTED: [&str; 6] = [
    "star-wars-cross",
    "b0-ship",
    "b0-oscillator",
    "hex-blinker",
    "history-blinker",
    "super-blinker",
];

/// By this generation, everything that grows regularly has begun to.
const WARM_UP: u64 = 12_000;

type CellSet = BTreeSet<(i64, i64)>;

fn entries() -> Vec<LibraryEntry> {
    let unlisted = UNLISTED.map(|name| LibraryEntry::find(name).unwrap());
    LibraryEntry::all().into_iter().chain(unlisted).collect()
}

fn start_of(entry: LibraryEntry) -> Start {
    Start::pattern(entry.pattern().unwrap())
}

fn start_from(cells: &CellSet, rule: Rule) -> Start {
    let cells = Cells::new(cells.iter().map(|&(x, y)| (Point::new(x, y), 1))).unwrap();
    Start::pattern(cells.into()).rule(rule)
}

fn identity(start: &Start) -> Identity {
    identify(start, &Default::default()).unwrap()
}

fn after(start: &Start, generations: u64) -> Simulation {
    let mut life = Simulation::new(start).unwrap();
    life.step(generations).unwrap();
    life
}

fn cells_of(life: &mut Simulation) -> CellSet {
    life.cells().unwrap().iter().map(|(cell, _)| (cell.x, cell.y)).collect()
}

/// The population at `first`, and then after each of `count` periods.
fn populations(start: &Start, first: u64, period: u64, count: usize) -> Vec<i64> {
    let mut life = after(start, first);
    let mut count_and_step = |_| {
        let population = life.population().unwrap() as i64;
        life.step(period).unwrap();
        population
    };
    (0..=count).map(&mut count_and_step).collect()
}

fn differences(numbers: &[i64]) -> Vec<i64> {
    numbers.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

fn moved(cells: &CellSet, dx: i64, dy: i64) -> CellSet {
    cells.iter().map(|&(x, y)| (x + dx, y + dy)).collect()
}

/// `cells`, moved so that the first of them is at (0, 0).
fn shape(cells: &CellSet) -> CellSet {
    let &(x, y) = cells.first().unwrap();
    moved(cells, -x, -y)
}

/// The groups of cells that are too far from each other to share a neighbour.
fn clusters(mut cells: CellSet) -> Vec<CellSet> {
    let mut clusters = Vec::new();
    while let Some(first) = cells.pop_first() {
        let (mut cluster, mut unvisited) = (CellSet::new(), vec![first]);
        while let Some((x, y)) = unvisited.pop() {
            cluster.insert((x, y));
            let near = (-2..=2).flat_map(|dx| (-2..=2).map(move |dy| (x + dx, y + dy)));
            unvisited.extend(near.filter(|cell| cells.remove(cell)));
        }
        clusters.push(cluster);
    }
    clusters
}

/// A glider's cells, and how far it moves right and down in one period.
type Glider = (CellSet, (i64, i64));

/// The gliders among `cells`, and then all the other cells.
fn gliders_and_rest(cells: CellSet) -> (Vec<Glider>, CellSet) {
    let (mut gliders, mut rest) = (Vec::new(), CellSet::new());
    for cluster in clusters(cells) {
        let found = (cluster.len() == 5).then(|| identity(&start_from(&cluster, Rule::default())));
        match found.filter(|found| found.kind == Kind::Spaceship) {
            Some(glider) => gliders.push((cluster, (glider.dx.unwrap(), glider.dy.unwrap()))),
            None => rest.extend(cluster),
        }
    }
    (gliders, rest)
}

/// The numbers that are written with digits in `text`, except within names such as B29.
fn numbers_in(text: &str) -> Vec<u64> {
    let words = text.split([' ', '-', '/']).map(|word| word.replace([',', '.', ':'], ""));
    words.filter_map(|word| word.parse().ok()).collect()
}

/// A behaviour in the library's words, for something that repeats, settles or dies.
fn in_words(found: &Identity) -> String {
    let (period, lifespan) = (found.period.unwrap_or(0), found.lifespan.unwrap_or(0));
    match found.kind {
        Kind::StillLife => format!("still life, {} cells", found.population),
        Kind::Oscillator => format!("oscillator, period {period}"),
        Kind::Spaceship => format!("spaceship, {}, period {period}", found.speed.as_ref().unwrap()),
        Kind::Settles => format!("settles at {lifespan}"),
        Kind::Extinct => format!("dies out at {lifespan}"),
        other => format!("{other:?}"),
    }
}

/// Checks a behaviour such as "oscillator, period 3". Returns the numbers that were measured.
fn check_identity(entry: LibraryEntry) -> Vec<u64> {
    let (name, start) = (entry.name(), start_of(entry));
    let found = identity(&start);
    assert_eq!(in_words(&found).replace(',', ""), entry.behaviour().replace(',', ""), "{name}");
    if let Some(code) = entry.apgcode() {
        assert_eq!(found.apgcode.as_deref(), Some(code), "{name}");
        assert_eq!(LibraryEntry::find(&found.name.unwrap()), Some(entry));
    }
    let counts = match found.lifespan.filter(|_| found.kind == Kind::Settles) {
        Some(lifespan) => populations(&start, lifespan, 1, 0),
        None => populations(&start, 0, 1, found.period.unwrap_or(0) as usize),
    };
    let extremes = [counts.iter().min(), counts.iter().max()].map(|count| *count.unwrap() as u64);
    let steps = [found.dx, found.dy].into_iter().flatten().map(i64::unsigned_abs);
    extremes.into_iter().chain(steps).chain(found.modulus).collect()
}

/// Checks a behaviour such as "gun, period 30: 1 glider" or "puffer, c/2 orthogonal, period 8: 3 cells".
fn check_output(entry: LibraryEntry) {
    let (name, start, behaviour) = (entry.name(), start_of(entry), entry.behaviour());
    let (kind, output) = behaviour.split_once(": ").unwrap();
    let period = *numbers_in(kind).last().unwrap();
    // In four periods, gliders and blinkers come back to the same phase.
    let mut life = after(&start, WARM_UP);
    let before = cells_of(&mut life);
    life.step(4 * period).unwrap();
    let later = cells_of(&mut life);

    // Seen from the engine, all is as it was, except for what it left as it started.
    let distance = match kind.split(", ").nth(1).unwrap().split(['/', ' ']).collect::<Vec<_>>()[..]
    {
        ["period", _] => 0,
        ["c", _] => 4 * period as i64,
        ["c", generations, _] => 4 * period as i64 / generations.parse::<i64>().unwrap(),
        _ => panic!("{name} has an unknown speed"),
    };
    let ways = match kind.contains("diagonal") {
        true => [(1, 1), (1, -1), (-1, 1), (-1, -1)],
        false => [(1, 0), (-1, 0), (0, 1), (0, -1)],
    };
    let same =
        ways.map(|(x, y)| moved(&before, x * distance, y * distance).intersection(&later).count());
    assert!(same.iter().any(|same| 10 * same >= 8 * before.len()), "{name}: {same:?}");

    if output.ends_with(" cells") {
        let gains = differences(&populations(&start, WARM_UP, period, 4));
        return assert_eq!(gains, [numbers_in(output)[0] as i64; 4], "{name}");
    }
    let mut gained_shapes: BTreeMap<CellSet, i64> = BTreeMap::new();
    for (cells, sign) in [(later, 1), (before, -1)] {
        for cluster in clusters(cells) {
            *gained_shapes.entry(shape(&cluster)).or_default() += sign;
        }
    }
    let mut gained: BTreeMap<String, i64> = BTreeMap::new();
    for (cells, count) in gained_shapes.iter().filter(|(_, count)| **count != 0) {
        let found = identity(&start_from(cells, entry.rule().unwrap()));
        assert_eq!(found.kind == Kind::Spaceship, !kind.starts_with("puffer"), "{name}");
        *gained.entry(found.name.expect(&name)).or_default() += count;
    }
    let phrase = |(object, count): (&String, &i64)| {
        format!("{} {object}{}", *count as f64 / 4.0, if *count == 4 { "" } else { "s" })
    };
    assert_eq!(gained.iter().map(phrase).collect::<Vec<_>>().join(", "), output, "{name}");
}

/// Checks "breeder: a gun of period 30 every 60 generations".
fn check_breeder(entry: LibraryEntry) {
    let [gun_period, period] = numbers_in(&entry.behaviour())[..] else { panic!("{entry:?}") };
    let gains = differences(&populations(&start_of(entry), 3000, period, 21));
    // Each period has one more gun than the last, and a glider has five cells.
    assert_eq!(differences(&gains), [(5 * period / gun_period) as i64; 20], "{}", entry.name());
}

/// Checks "reflector: turns a glider by 90 degrees", or "turns 1 glider in 3 by 90 degrees".
fn check_reflector(entry: LibraryEntry) {
    let (name, start) = (entry.name(), start_of(entry));
    let (count, angle) = match numbers_in(&entry.behaviour())[..] {
        [angle] => (1, angle),
        [1, count, angle] => (count, angle),
        _ => panic!("{entry:?}"),
    };
    let (arriving, reflector) = gliders_and_rest(cells_of(&mut after(&start, 0)));
    // This is a multiple of every reflector's period.
    let (leaving, left) = gliders_and_rest(cells_of(&mut after(&start, 30 * 46)));
    assert_eq!((arriving.len() as u64, leaving.len(), left), (count, 1, reflector), "{name}");
    for (_, (dx, dy)) in arriving {
        let (new_dx, new_dy) = leaving[0].1;
        assert_eq!(90 * (u64::from(dx != new_dx) + u64::from(dy != new_dy)), angle, "{name}");
    }
}

/// Checks "synthesis: 3 gliders make lwss".
fn check_synthesis(entry: LibraryEntry) {
    let (name, start, behaviour) = (entry.name(), start_of(entry), entry.behaviour());
    let cells = cells_of(&mut after(&start, 0));
    let (gliders, rest) = gliders_and_rest(cells.clone());
    assert_eq!((gliders.len() as u64, rest.len()), (numbers_in(&behaviour)[0], 0), "{name}");

    // The gliders can have come from far away without meeting.
    let back = |(glider, (dx, dy)): &(CellSet, (i64, i64))| moved(glider, -200 * dx, -200 * dy);
    let far_away = start_from(&gliders.iter().flat_map(back).collect(), Rule::default());
    assert_eq!(shape(&cells_of(&mut after(&far_away, 800))), shape(&cells), "{name}");

    let wanted = LibraryEntry::find(behaviour.rsplit(' ').next().unwrap()).unwrap();
    let made = cells_of(&mut after(&start, 1200));
    if wanted.apgcode().is_some() {
        let found = identity(&start_from(&made, Rule::default()));
        return assert_eq!(found.apgcode.as_deref(), wanted.apgcode(), "{name}");
    }
    // A gun has no apgcode, so it is compared cell by cell, without the gliders that it has fired.
    let made = shape(&gliders_and_rest(made).1);
    let phase = |age| shape(&gliders_and_rest(cells_of(&mut after(&start_of(wanted), age))).1);
    assert!((0..30).any(|age| phase(age) == made), "{name}");
}

/// Checks "replicator: 2 copies after 12 generations".
fn check_replicator(entry: LibraryEntry) {
    let [copies, generations] = numbers_in(&entry.behaviour())[..] else { panic!("{entry:?}") };
    let original = shape(&cells_of(&mut after(&start_of(entry), 0)));
    let mut left = cells_of(&mut after(&start_of(entry), generations));
    assert_eq!(left.len(), copies as usize * original.len(), "{}", entry.name());
    while let Some(&(x, y)) = left.first() {
        assert!(moved(&original, x, y).iter().all(|cell| left.remove(cell)), "{}", entry.name());
    }
}

/// Checks the entry's behaviour, and that its description has no number that was not measured.
fn check(entry: LibraryEntry) {
    let (name, start, behaviour) = (entry.name(), start_of(entry), entry.behaviour());
    let mut known = numbers_in(&behaviour);
    match behaviour.split([' ', ',', ':']).next().unwrap() {
        "still" | "oscillator" | "spaceship" | "settles" | "dies" => {
            known.extend(check_identity(entry));
        }
        "gun" | "puffer" | "rake" => check_output(entry),
        "breeder" => check_breeder(entry),
        "reflector" => check_reflector(entry),
        "synthesis" => check_synthesis(entry),
        "replicator" => check_replicator(entry),
        _ if behaviour == "adds a row in each generation" => {
            assert_eq!(after(&start, 99).census().unwrap().bbox.unwrap().height, 100, "{name}");
        }
        _ if behaviour == "spreads over the plane" => {
            // Growth along a line would only double the population in twice the time.
            let counts = populations(&start, 256, 256, 1);
            assert!(counts[0] > 1000 && counts[1] > 3 * counts[0], "{name}: {counts:?}");
        }
        "adds" => {
            let gains = differences(&populations(&start, WARM_UP, *known.get(1).unwrap_or(&1), 4));
            assert_eq!(gains, [known[0] as i64; 4], "{name}");
        }
        _ => panic!("{name} is said to do something new: {behaviour}"),
    }
    known.push(entry.pattern().unwrap().cells.population());
    for number in numbers_in(&entry.description()) {
        let is_a_year = entry.description().contains(&format!(" {number}")) && number > 1968;
        assert!(known.contains(&number) || is_a_year, "{name}: {number} is not in {known:?}");
    }
}

#[test]
fn each_named_object_is_what_the_library_says() {
    let objects: Vec<_> = entries().into_iter().filter(|entry| entry.apgcode().is_some()).collect();
    assert!(objects.len() >= 755);
    objects.into_iter().for_each(check);
}

#[test]
fn each_other_pattern_does_what_the_library_says() {
    let others = entries().into_iter().filter(|entry| entry.apgcode().is_none());
    // Every failure is printed, not only the first.
    let fails = |&entry: &LibraryEntry| std::panic::catch_unwind(|| check(entry)).is_err();
    assert_eq!(others.filter(fails).map(|entry| entry.name()).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_entry_is_complete_and_is_found_by_its_name_and_its_title() {
    let rows = include_str!("../src/format/builtin/patterns.tsv").lines();
    let rows = rows.chain(include_str!("../src/format/builtin/objects.tsv").lines());
    assert_eq!(entries().len(), rows.filter(|row| !row.starts_with('#')).count());
    for entry in entries() {
        let (name, category) = (entry.name(), entry.category());
        assert!(
            name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-')),
            "{name}"
        );
        assert_eq!(LibraryEntry::find(&name), Some(entry));
        assert_eq!(LibraryEntry::find(&entry.title()), Some(entry));
        assert!(entry.description().len() > 20 && entry.description().ends_with('.'), "{name}");
        assert_eq!(entry.rule().unwrap() != Rule::default(), category == Category::OtherRule);
        let has_its_behaviour = match category {
            Category::OtherRule | Category::Methuselah | Category::Reflector => true,
            _ => entry.behaviour().starts_with(&category.name().replace('-', " ")),
        };
        assert!(has_its_behaviour, "{name}");
    }
    assert_eq!(LibraryEntry::featured().len(), 18);
    for category in Category::ALL {
        assert!(LibraryEntry::all().iter().any(|entry| entry.category() == category));
    }
}

#[test]
fn the_patterns_of_release_2_keep_their_names_and_their_cells() {
    for row in include_str!("release-2-patterns.tsv").lines().filter(|row| !row.starts_with('#')) {
        let (name, digest) = row.split_once('\t').unwrap();
        let start = Start::pattern(Pattern::named(name).unwrap());
        assert_eq!(after(&start, 5).census().unwrap().digest.to_string(), digest, "{name}");
    }
}
