//! `lifewarp identify`, against what is published of well-known patterns.

use lifewarp::{Cells, EngineKind, Kind, Pattern, Point, Start, Symmetry, identify};
use serde_json::{Value, json};

use crate::support::{Folder, after, scene, size};

#[track_caller]
fn is_identified(start: &str, expected: &Value) {
    let found = Folder::new().run(&format!("identify --json {start}")).json();
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(found.get(key), Some(value), "{key} of {start}");
    }
}

#[test]
fn things_that_repeat_get_their_figures() {
    for (start, expected) in [
        (
            "block",
            json!({"kind": "still-life", "period": 1, "apgcode": "xs4_33", "heat": 0.0,
            "min_rule": "B/S3a", "lifespan": null, "speed": null, "volatility": null}),
        ),
        (
            "blinker",
            json!({"kind": "oscillator", "period": 2, "mod": 1, "heat": 4.0, "volatility": 0.8,
            "strict_volatility": 0.8, "apgcode": "xp2_7", "min_rule": "B3i/S2i"}),
        ),
        (
            "pentadecathlon",
            json!({"period": 15, "mod": 15, "heat": 22.4, "apgcode": "xp15_4r4z4r4"}),
        ),
        ("mold", json!({"period": 4, "mod": 2, "heat": 7.0, "apgcode": "xp4_37bkic"})),
        (
            "glider",
            json!({"kind": "spaceship", "period": 4, "mod": 2, "dx": 1, "dy": 1, "heat": 4.0,
            "speed": "c/4 diagonal", "apgcode": "xq4_153", "min_rule": "B3aijn/S2ae3jnr"}),
        ),
        ("glider --size 20", json!({"kind": "spaceship", "period": 4, "apgcode": "xq4_153"})),
        ("lwss", json!({"speed": "c/2 orthogonal", "heat": 11.0, "apgcode": "xq4_6frc"})),
        ("loafer", json!({"speed": "c/7 orthogonal", "mod": 7, "apgcode": "xq7_3nw17862z6952"})),
        ("brain-ship", json!({"kind": "spaceship", "speed": "c orthogonal", "apgcode": null})),
        ("bosco", json!({"kind": "oscillator", "period": 166, "min_rule": null})),
    ] {
        is_identified(start, &expected);
    }
}

#[test]
fn a_pattern_does_the_same_at_both_ends_of_its_range_of_rules() {
    for name in ["beehive", "toad", "pulsar", "glider", "copperhead"] {
        let start = Start::pattern(Pattern::named(name).unwrap());
        let found = identify(&start, &Default::default()).unwrap();
        let cells = |start: &Start| after(start, EngineKind::Reference, 23).cells().unwrap();
        for rule in [found.min_rule.unwrap(), found.max_rule.unwrap()] {
            assert_ne!(rule, found.rule);
            assert_eq!(cells(&start.clone().rule(rule)), cells(&start), "{name} under {rule}");
        }
    }
}

#[test]
fn a_code_opens_as_the_object_that_has_it() {
    for name in ["eater", "galaxy", "queen-bee-shuttle", "hwss", "copperhead"] {
        let code = Folder::new().run(&format!("identify --json {name}")).json()["apgcode"].take();
        is_identified(code.as_str().unwrap(), &json!({"apgcode": code}));
    }
}

#[test]
fn growth_has_a_period_and_a_gain() {
    is_identified("gosper-gun", &json!({"kind": "growth", "period": 30, "growth": 5}));
    is_identified("simkin-gun", &json!({"kind": "growth", "period": 120, "growth": 5}));
    is_identified("switch-engine", &json!({"kind": "growth", "period": 144, "growth": 16}));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Golly's collection")]
fn a_sawtooth_is_not_taken_for_growth_in_gollys_own_patterns() {
    let sawtooth = "/usr/share/golly/Patterns/Life/Miscellaneous/sawtooth6b.rle";
    is_identified(&format!("{sawtooth} -n 20000"), &json!({"kind": "unknown"}));
}

#[test]
fn a_methuselah_has_a_lifespan_and_objects() {
    let objects = json!({"xs4_33": 8, "xq4_153": 6, "xs6_696": 4, "xp2_7": 4, "xs5_253": 1,
        "xs7_2596": 1, "xs6_356": 1});
    is_identified("r-pentomino", &json!({"kind": "settles", "lifespan": 1103, "objects": objects}));
    is_identified(
        "2o$o! --rule B3/S23:K9*,9",
        &json!({"kind": "settles", "period": 1, "objects": null}),
    );
    is_identified("diehard", &json!({"kind": "extinct", "lifespan": 130, "objects": {}}));
    is_identified("2o$o!", &json!({"kind": "settles", "lifespan": 1, "objects": {"xs4_33": 1}}));
    is_identified(
        "acorn -n 1000",
        &json!({"kind": "unknown", "given_up_at": 1000, "objects": null}),
    );
    assert!(Folder::new().run("identify r-pentomino").ok().out.contains("8 blocks, 6 gliders"));
}

#[test]
fn a_glider_that_is_still_on_its_way_to_a_block_has_not_settled() {
    let objects = |offset: i64| {
        let start = scene(&[("glider", 0, 0), ("block", 3000 + offset, 3000)]);
        let found = identify(&start, &Default::default()).unwrap();
        (found.lifespan.unwrap() > 11_000, found.objects.unwrap().contains_key("xq4_153"))
    };
    assert_eq!([objects(0), objects(40)], [(true, false), (false, true)]);
}

#[test]
fn a_finite_grid_is_counted_across_its_pieces_and_its_edges() {
    // A block that is about to form, then blinkers and beehives along every seam.
    let mut cells = vec![(300, 300), (301, 300), (300, 301)];
    for (along, across) in
        (0..6).flat_map(|step| [(20 + 10 * step, 509 + step), (20 + 10 * step, 597 + step)])
    {
        cells.extend([0, 1, 2].map(|down| (along, (across + down) % 600)));
        let beehive = [(1, 0), (2, 0), (0, 1), (3, 1), (1, 2), (2, 2)];
        cells.extend(beehive.map(|(x, y)| ((across + x) % 600, along + y)));
    }
    let cells = Cells::new(cells.into_iter().map(|(x, y)| (Point::new(x, y), 1))).unwrap();
    let start = Start::pattern(cells.into()).size(size(600, 600)).at(Point::new(0, 0));
    let found = identify(&start, &Default::default()).unwrap();
    assert_eq!((found.kind, found.lifespan), (Kind::Settles, Some(1)));
    assert_eq!(json!(found.objects), json!({"xs4_33": 1, "xp2_7": 12, "xs6_696": 12}));
}

#[test]
fn a_shuttle_is_one_object_wherever_a_seam_cuts_it() {
    for x in (488..514).step_by(2) {
        let cells =
            after(&scene(&[("queen-bee-shuttle", x, 40)]), EngineKind::Cpu, x as u64).cells();
        let dying = (Point::new(5, 5), 1);
        let cells = Cells::new(cells.unwrap().iter().chain([dying])).unwrap();
        let start = Start::pattern(cells.into()).size(size(700, 100)).at(Point::new(5, 5));
        let objects = identify(&start, &Default::default()).unwrap().objects.unwrap();
        let found: Vec<_> = objects.iter().map(|(code, &count)| (&code[..4], count)).collect();
        assert_eq!(found, [("xp30", 1)], "at {x}");
    }
}

#[test]
fn a_soups_id_is_a_start() {
    let folder = Folder::new();
    let soup = Start::pattern("D8_1".parse::<Symmetry>().unwrap().soup("k_7"));
    let digest = after(&soup, EngineKind::Cpu, 5).census().unwrap().digest.to_string();
    assert_eq!(folder.report("--soup-id k_7 --symmetry d8_1 -n 5")["digest"], digest);
    folder.run("run glider --symmetry C1 -n 1").fails(2, &["--soup-id"]);
    folder.run("run --soup-id k_7 --symmetry D8 -n 1").fails(2, &["D8_1", "D8_4"]);
}

#[test]
fn many_kinds_of_object_are_cut_short_in_words_and_whole_in_json() {
    let (folder, job) = (Folder::new(), "identify --soup 0.4 --size 2048");
    let kinds = folder.run(&format!("{job} --json")).json()["objects"].as_object().unwrap().len();
    assert!(folder.run(job).ok().out.contains(&format!("and {} more kind", kinds - 24)));
}

#[test]
fn a_cycle_that_has_closed_by_the_limit_is_found() {
    is_identified("block -n 1", &json!({"kind": "still-life", "apgcode": "xs4_33"}));
    is_identified("glider -n 4", &json!({"kind": "spaceship", "period": 4}));
    is_identified("glider -n 3", &json!({"kind": "unknown"}));
    is_identified("pulsar -n 100", &json!({"kind": "oscillator", "period": 3}));
    is_identified(
        "2o$o! -n 5",
        &json!({"kind": "settles", "lifespan": 1, "objects": {"xs4_33": 1}}),
    );
}

#[test]
fn cells_that_are_a_still_life_only_with_their_mirror_images_have_no_apgcode() {
    for start in ["bo17bo$o17$19bo$o17bo! --rule B3/S23:C20,20", "o18bo19$o18bo! --rule B3/S23:S20"]
    {
        is_identified(start, &json!({"kind": "still-life", "apgcode": null}));
    }
    for grid in ["C20,20", "S20", "K20*,20"] {
        is_identified(&format!("boat --rule B3/S23:{grid}"), &json!({"apgcode": "xs5_253"}));
    }
}
