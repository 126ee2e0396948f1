//! What may never change: soups, digests, random bits and old checkpoints.

use lifewarp::{EngineKind, Pattern, Point, Rect, Start, Topology};

use crate::support::{Folder, after, in_project, size};

/// `mix`, written afresh from `docs/commands.md`.
fn mix(mut v: [u32; 4]) -> [u32; 4] {
    for _ in 0..4 {
        v[0] = v[0].wrapping_add(0x9e37_79b9);
        for (sum, term, turned, bits) in [(0, 1, 3, 16), (2, 3, 1, 12), (0, 1, 3, 8), (2, 3, 1, 7)]
        {
            v[sum] = v[sum].wrapping_add(v[term]);
            v[turned] = (v[turned] ^ v[sum]).rotate_left(bits);
        }
    }
    v
}

fn hash(salt: u64, y: i64, brick: i64, value: u32) -> [u32; 4] {
    let key = mix([y as u32, (y >> 32) as u32, salt as u32, (salt >> 32) as u32]);
    mix([key[0] ^ value, key[1] ^ brick as u32, key[2] ^ (brick >> 32) as u32, key[3]])
}

#[test]
fn soups_and_digests_follow_the_manual_on_cpu_and_gpu() {
    let (seed, probability, width, height) = (0x1234_5678_9abc_def0, 0.26, 100, 9);
    let number = |x: i64, y: i64| {
        (0..8)
            .flat_map(|draw| hash(seed, y, x / 32, draw))
            .fold(0, |high, word| high << 1 | word >> (x % 32) & 1)
    };
    let is_live =
        |x, y| x < width && f64::from(number(x, y)) < (probability * 2f64.powi(32)).round();
    let mut digest = [0u32; 4];
    for (y, brick) in (0..height).flat_map(|y| (0..4).map(move |brick| (y, brick))) {
        let bits = (0..32).map(|bit| u32::from(is_live(32 * brick + bit, y)) << bit).sum();
        let hashed = if bits == 0 { [0; 4] } else { hash(0x6c69_6665 << 32, y, brick, bits) };
        digest = [0, 1, 2, 3].map(|lane| digest[lane].wrapping_add(hashed[lane]));
    }
    let expected: Vec<u8> =
        (0..height).flat_map(|y| (0..width).map(move |x| u8::from(is_live(x, y)))).collect();

    let extent = size(width as u64, height as u64);
    for engine in [EngineKind::Reference, EngineKind::Cpu, EngineKind::Gpu, EngineKind::GpuCell] {
        let mut life = after(&Start::soup(probability, seed).size(extent), engine, 0);
        assert_eq!(life.to_vec(extent.rect()).unwrap(), expected, "{engine}");
        assert_eq!(
            life.census().unwrap().digest.to_string(),
            digest.map(|lane| format!("{lane:08x}")).concat(),
            "{engine}"
        );
    }
    let larger = Start::soup(probability, seed).size(size(3000, 2000)).topology(Topology::Infinite);
    assert_eq!(after(&larger, EngineKind::Gpu, 0).to_vec(extent.rect()).unwrap(), expected);
}

/// Whether a cell ends in the state that the rule does not give it, written afresh from `docs/noise.md`.
fn deviates(seed: u64, generation: u64, [x, y]: [i64; 2], probability: f64) -> bool {
    let row = hash(seed, generation as i64, y.rem_euclid(1 << 32), 8);
    let column = hash(seed, generation as i64, x.div_euclid(32).rem_euclid(1 << 32), 9);
    let mut v = [0, 1, 2, 3].map(|lane| row[lane] ^ column[lane]);
    let draw = |_| {
        for (sum, term, turned, bits) in
            [(0, 1, 3, 16), (2, 3, 1, 12), (0, 1, 3, 8), (2, 3, 1, 7)].repeat(2)
        {
            v[sum] = v[sum].wrapping_add(v[term]);
            v[turned] = (v[turned] ^ v[sum]).rotate_left(bits);
        }
        v
    };
    let first_one = (0..16).flat_map(draw).position(|word| word >> x.rem_euclid(32) & 1 == 1);
    first_one.is_some_and(|index| (probability * 2f64.powi(index as i32 + 1)).floor() % 2.0 == 1.0)
}

#[test]
fn random_bits_follow_the_manual_on_every_engine() {
    let (seed, generation, synchrony) = (0x1234_5678_9abc_def0, (1 << 40) + 5, 0.7);
    for (corner, noise) in [(Point::new(0, 0), 0.1), (Point::new(-(1 << 45) - 50, -4), 0.0)] {
        let frame = Rect::new(corner.x, corner.y, 100, 9);
        let mut soup = after(&Start::soup(0.4, 0).size(size(100, 9)), EngineKind::Reference, 0);
        let now = soup.to_vec(size(100, 9).rect()).unwrap();
        let mut pattern = Pattern::from_slice(&now, 100).unwrap();
        pattern.generation = generation;
        let plain = Start::pattern(pattern).at(corner);
        let plain = if noise > 0.0 { plain.size(size(100, 9)) } else { plain };
        let mut expected = after(&plain, EngineKind::Reference, 1).to_vec(frame).unwrap();
        for (index, by_rule) in (0..).zip(&mut expected) {
            let if_changing = synchrony * noise + (1.0 - synchrony) * (1.0 - noise);
            let probability = if *by_rule == now[index as usize] { noise } else { if_changing };
            let cell = [corner.x + index % 100, corner.y + index / 100];
            *by_rule ^= u8::from(deviates(seed, generation, cell, probability));
        }
        let start = plain.synchrony(synchrony).noise(noise).seed(seed);
        for engine in [EngineKind::Reference, EngineKind::Cpu, EngineKind::Gpu] {
            assert_eq!(after(&start, engine, 1).to_vec(frame).unwrap(), expected, "{engine}");
        }
    }
}

#[test]
fn digests_are_those_of_the_first_release() {
    let folder = Folder::new();
    for (job, digest) in [
        ("acorn -n 5206", "6fdb1e8a97d731f5f82dc1abb45a52fa"),
        ("--soup 0.5 --size 1000x700 -n 77", "fa53c503093a82bfa050ff7459145618"),
        (
            "--soup 0.3 --seed 9 --size 50x40 --rule 345/2/4 -n 20",
            "464e4e1a9fd802e5a46f16a3f3eb267d",
        ),
    ] {
        assert_eq!(folder.report(job)["digest"], digest, "{job}");
    }
}

#[test]
fn checkpoints_of_format_1_still_open_and_resume() {
    let folder = Folder::new();
    for (file, job) in [
        ("soup.lwc", "--soup 0.3 --seed 9 --size 50x40 --rule 345/2/4"),
        ("gun.lwc", "gosper-gun --at -40,-7"),
    ] {
        std::fs::copy(in_project("tests/format-1").join(file), folder.path(file)).unwrap();
        let opened = folder.report(&format!("{file} -n 0"));
        assert_eq!(
            (&opened["generation"], &opened["digest"]),
            (&100.into(), &folder.report(&format!("{job} -n 100"))["digest"])
        );
        let resumed = folder.run(&format!("run {job} -n 150 --checkpoint {file} --json"));
        assert!(resumed.err.contains("going on from generation 100"), "{}", resumed.err);
        assert_eq!(resumed.json()["digest"], folder.report(&format!("{job} -n 150"))["digest"]);
    }
}

/// Release 2 saved this at generation 1,500, with samples of the population that count the marks.
#[test]
fn a_history_checkpoint_of_release_2_resumes_to_the_lifespan_of_its_live_cells() {
    let folder = Folder::new();
    std::fs::copy(in_project("tests/format-1/history.lwc"), folder.path("job.lwc")).unwrap();
    let job = "r-pentomino --rule LifeHistory --until settled -n 3000";
    let resumed = folder.run(&format!("run {job} --checkpoint job.lwc --json"));
    assert!(resumed.err.contains("going on from generation 1,500"), "{}", resumed.err);
    let (resumed, unbroken) = (resumed.json(), folder.report(job));
    assert_eq!(resumed["outcome"]["since"], 1103);
    assert_eq!(resumed["digest"], unbroken["digest"]);
}

#[test]
fn noisy_checkpoints_and_patterns_go_on_with_the_same_random_bits() {
    const DIGEST: &str = "0498042ece23c2372c94895ba78379dc";
    let folder = Folder::new();
    for file in ["noise.lwc", "noise.rle"] {
        std::fs::copy(in_project("tests/format-5").join(file), folder.path(file)).unwrap();
        assert_eq!(folder.report(&format!("{file} --to 150"))["digest"], DIGEST, "{file}");
    }
    let job = "--soup 0.4 --size 50x40 --seed 9 --synchrony 0.8 --noise 0.01 --average-from 50";
    let resumed = folder.run(&format!("run {job} -n 150 --checkpoint noise.lwc --json"));
    assert!(resumed.err.contains("going on from generation 100"), "{}", resumed.err);
    let report = resumed.json();
    assert_eq!(report["digest"], DIGEST);
    assert_eq!(report["mean_density"], 0.301655);
}

#[test]
fn statistics_of_release_1_resume() {
    let folder = Folder::new();
    for file in ["acorn.lwc", "acorn.csv"] {
        std::fs::copy(in_project("tests/format-1").join(file), folder.path(file)).unwrap();
    }
    folder.report("acorn -n 70 --every 10 --checkpoint acorn.lwc --stats acorn.csv");
    assert_eq!(
        folder.text("acorn.csv"),
        folder.run("run acorn -n 70 --every 10 --stats -").ok().out
    );
}

/// Release 1 read the MAP of `hex-map-order.rle` in another order than Golly, and saved this under it.
#[test]
fn a_checkpoint_of_format_1_keeps_the_hexagonal_rule_that_it_ran_under() {
    let folder = Folder::new();
    for file in ["format-1/hexagons.lwc", "cases/misread/hex-map-order.rle"] {
        let from = in_project("tests").join(file);
        std::fs::copy(&from, folder.path("").join(from.file_name().unwrap())).unwrap();
    }
    folder.report("hexagons.lwc -n 2 -o later.lwc -o later.rle");
    for file in ["later.lwc", "later.rle"] {
        assert_eq!(
            folder.report(&format!("{file} --to 8"))["digest"],
            "66a39d552205698bc9152ab1d855eb11"
        );
    }
    folder
        .run("run hex-map-order.rle --size 32 -n 8 --checkpoint hexagons.lwc")
        .fails(2, &["another job"]);
}

#[test]
fn a_checkpoint_with_a_table_and_one_of_a_search_still_resume() {
    let folder = Folder::new();
    for (from, name) in [("format-1", "table.lwc"), ("format-search-1", "pin.json")] {
        std::fs::copy(in_project("tests").join(from).join(name), folder.path(name)).unwrap();
    }
    assert_eq!(
        folder.report("table.lwc --to 23")["digest"],
        folder.report("wireworld-diode -n 23")["digest"]
    );
    let search = "search --root pin_ --soups 60 --json";
    let resumed = folder.run(&format!("{search} --checkpoint pin.json"));
    assert!(resumed.err.contains("40"), "{}", resumed.err);
    assert_eq!(resumed.json()["objects"], folder.run(search).json()["objects"]);
}
