//! Seeded random inputs for the property tests.

use std::fmt::Debug;

use base64::Engine;
use lifewarp::{Cells, Point};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Tries `cases` inputs, the same each time. `LIFEWARP_SEED` picks others.
pub fn for_all<T: Debug>(cases: u32, inputs: impl Strategy<Value = T>, test: impl Fn(T)) {
    let seed = std::env::var("LIFEWARP_SEED").map_or(1970, |seed| seed.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 24,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&inputs, |input| {
        test(input);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// How many combinations of features to try. `LIFEWARP_CROSSINGS` asks for more.
pub fn crossings() -> u32 {
    std::env::var("LIFEWARP_CROSSINGS").map_or(30, |cases| cases.parse().unwrap())
}

/// Copies of `sample` with one to three edits. Each replaces up to two bytes by one of `insertions`.
pub fn damaged(
    sample: Vec<u8>,
    insertions: impl Strategy<Value = Vec<u8>>,
) -> impl Strategy<Value = Vec<u8>> {
    let edit = (0..sample.len(), 0..3usize, insertions);
    prop::collection::vec(edit, 1..4).prop_map(move |edits| {
        let mut bytes = sample.clone();
        for (at, removed, inserted) in edits {
            let range = at.min(bytes.len())..(at + removed).min(bytes.len());
            bytes.splice(range, inserted);
        }
        bytes
    })
}

/// The signals that end a job: from a kill, a user, a closed terminal and a batch system.
pub fn signals() -> impl Strategy<Value = &'static str> {
    prop::sample::select(vec!["KILL", "KILL", "INT", "TERM", "HUP", "USR1"])
}

fn digits(most: u8) -> impl Strategy<Value = String> {
    proptest::sample::subsequence((0..=most).collect::<Vec<_>>(), 0..=usize::from(most))
        .prop_map(|counts| counts.iter().map(u8::to_string).collect())
}

pub fn life_like() -> impl Strategy<Value = String> {
    (digits(8), digits(8)).prop_map(|(birth, survival)| format!("B{birth}/S{survival}"))
}

pub fn hensel() -> impl Strategy<Value = String> {
    let half = || "(1[ce])?(2-?[ace][ikn])?(3-?[acei][jknqry])?(4-?[aceijk][nqrtwyz])?(5-?[acei][jknqry])?(6-?[ace][ikn])?(7[ce])?8?";
    (half(), half()).prop_map(|(birth, survival)| format!("B{birth}/S{survival}"))
}

pub fn map() -> impl Strategy<Value = String> {
    prop::collection::vec(any::<u8>(), 64).prop_map(|table| {
        format!("MAP{}", base64::engine::general_purpose::STANDARD_NO_PAD.encode(table))
    })
}

/// Each family of two states.
pub fn families() -> [BoxedStrategy<String>; 5] {
    let other = |most, letter| {
        (digits(most), digits(most))
            .prop_map(move |(birth, survival)| format!("B{birth}/S{survival}{letter}"))
            .boxed()
    };
    [life_like().boxed(), other(4, 'V'), other(6, 'H'), hensel().boxed(), map().boxed()]
}

pub fn generations() -> impl Strategy<Value = String> {
    (digits(8), digits(8), prop_oneof![3..8, 8..=256])
        .prop_map(|(survival, birth, states)| format!("{survival}/{birth}/{states}"))
}

/// A side near a multiple of a word, a texel or a tile, or any other.
pub fn side() -> impl Strategy<Value = u64> {
    let near =
        (prop::sample::select(vec![32u64, 64, 96, 128, 224, 256, 480, 960, 992, 1024]), 0..5u64);
    prop_oneof![1..20u64, near.prop_map(|(edge, by)| edge + by - 2), 1..1100u64]
}

/// A few clusters, up to `reach` from the origin.
pub fn clusters(reach: i64, states: u8) -> impl Strategy<Value = Cells> {
    let cluster = (
        -reach..=reach,
        -reach..=reach,
        prop::collection::vec((0..40i64, 0..12i64, 1..=states), 1..150),
    );
    prop::collection::vec(cluster, 1..4).prop_map(|clusters| {
        let placed = clusters.iter().flat_map(|(left, top, cells)| {
            cells.iter().map(move |&(x, y, state)| (Point::new(left + x, top + y), state))
        });
        Cells::new(placed).unwrap()
    })
}

/// Larger than Life and HROT, with limits at which a soup is likely to live for a while.
pub fn larger(ranges: std::ops::RangeInclusive<u32>) -> impl Strategy<Value = String> {
    let letters = prop::sample::select("MMMNC2BD+X*#HA3LG@W".chars().collect::<Vec<_>>());
    let states = prop_oneof![3 => Just(2), 1 => 3..9u32];
    (ranges, letters, states, any::<u64>()).prop_map(|(range, letter, states, seed)| {
        let (mut random, cells) = (fastrand::Rng::with_seed(seed), (2 * range + 1).pow(2));
        let mut digits = |count: u32| (0..count).map(|_| random.digit(16)).collect::<String>();
        let neighbourhood = match letter {
            '@' => format!("@{}", digits(cells / 4)),
            'W' if seed % 2 == 0 => format!("W{},0{}", digits(cells), digits(states - 1)),
            'W' => format!("W{}", digits(cells)),
            letter => letter.to_string(),
        };
        let parses = |most: &u32| {
            format!("R{range},C{states},S{most},B,N{neighbourhood}")
                .parse::<lifewarp::Rule>()
                .is_ok()
        };
        let mut most = 0;
        (0..22)
            .rev()
            .for_each(|bit| most += Some(most + (1 << bit)).filter(parses).map_or(0, |_| 1 << bit));
        let mut sum =
            |part: u32| random.u32(most * part / 8..=most * (part + 1) / 8).clamp(1, most.max(1));
        let (birth, survival) =
            (format!("{}-{}", sum(1), sum(3)), format!("{},{}-{}", sum(0), sum(1), sum(4)));
        format!("R{range},C{states},S{survival},B{birth},N{neighbourhood}")
    })
}

/// A `.rule` file whose table uses variables, bound and free, under any symmetry. Empty space stays empty.
pub fn table() -> impl Strategy<Value = String> {
    let kinds = prop::sample::select(vec![
        ("vonNeumann", 4, "none permute rotate4 rotate4reflect reflect_horizontal"),
        ("Moore", 8, "none rotate4 rotate4reflect reflect_horizontal rotate8 rotate8reflect"),
        ("hexagonal", 6, "none permute rotate2 rotate3 rotate6 rotate6reflect"),
        ("oneDimensional", 2, "none permute reflect"),
    ]);
    (kinds, 2..7u8, any::<u64>()).prop_map(|((name, neighbours, symmetries), states, seed)| {
        let mut random = fastrand::Rng::with_seed(seed);
        let symmetry = random.choice(symmetries.split(' ').collect::<Vec<_>>()).unwrap();
        let mut text = format!(
            "@RULE Tried\n@TABLE\nn_states:{states}\nneighborhood:{name}\nsymmetries:{symmetry}\n"
        );
        let names = ["b", "a", "Z", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9"];
        for name in names {
            let (first, mut values) = (random.u8(..states), (0..states).collect::<Vec<_>>());
            values.retain(|&value| value == first || random.u8(..5) > 0);
            random.shuffle(&mut values);
            text += &format!(
                "var {name}={{{}}}\n",
                values.iter().map(u8::to_string).collect::<Vec<_>>().join(",")
            );
        }
        text += &format!("{}0\n", "0,".repeat(neighbours + 1));
        for _ in 0..random.usize(1..14) {
            let word = |place: usize| match random.u8(..8) {
                0 | 1 => random.u8(..states).to_string(),
                2 | 3 => names[random.usize(..3)].to_string(),
                _ => names[3 + place].to_string(),
            };
            let inputs: Vec<String> = (0..=neighbours).map(word).collect();
            let result = if random.bool() {
                random.choice(&inputs).unwrap().clone()
            } else {
                random.u8(..states).to_string()
            };
            text += &format!("{},{result}\n", inputs.join(","));
        }
        text
    })
}

/// The rules of range 1 and more than two states.
pub fn many_states() -> BoxedStrategy<String> {
    let marked = (
        prop_oneof![life_like(), hensel(), Just("B2/S34H".into())],
        prop_oneof![Just("History"), Just("Super")],
    );
    let named = prop::sample::select(vec!["WireWorld", "Langtons-Ant"]);
    prop_oneof![
        2 => generations(),
        2 => marked.prop_map(|(rule, marks)| rule + marks),
        1 => named.prop_map(String::from),
        4 => table(),
    ]
    .boxed()
}
