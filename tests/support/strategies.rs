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
