//! `lifewarp search` on lists, small patterns and collisions; its table; and finding objects.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use lifewarp::{
    Cells, EngineKind, Format, Kind, Methuselah, Pattern, Point, SearchOptions, SearchReport,
    SearchRow, SoupSearch, Start, StartSource, Symmetry, identify,
};
use serde_json::{Value, json};

use crate::search::census;
use crate::support::{Folder, Running, after, in_project, wait_until};

fn gliders(count: u32, target: Option<&str>) -> StartSource {
    StartSource::Gliders { count, target: target.map(|code| Box::new(code.parse().unwrap())) }
}

fn searched(source: StartSource, first: u64, soups: Option<u64>) -> SearchReport {
    let mut options = SearchOptions::default();
    options.root = matches!(source, StartSource::Soups).then(|| "table".into());
    (options.source, options.first, options.soups) = (source, first, soups);
    (options.keeps_rows, options.engine) = (true, EngineKind::Cpu.into());
    finished(&options)
}

fn finished(options: &SearchOptions) -> SearchReport {
    let mut search = SoupSearch::new(options).unwrap();
    while search.advance(Duration::from_millis(100)) {}
    search.finish().unwrap()
}

fn rows(source: StartSource) -> Vec<SearchRow> {
    searched(source, 0, None).rows
}

/// The rows of a CSV table that has no quotes, less its header.
fn fields(table: &str) -> Vec<Vec<&str>> {
    assert!(table.starts_with("id,kind,lifespan,population,objects,rle\n"), "{table}");
    table.lines().skip(1).map(|line| line.split(',').collect()).collect()
}

/// Whole RLEs of the soups `list0` onward.
fn soup_list(soups: u64) -> String {
    let soup = |number| Symmetry::default().soup(&format!("list{number}")).to_text(Format::Rle);
    (0..soups).map(|number| soup(number).unwrap()).collect()
}

#[test]
fn each_row_is_what_identify_says() {
    let sources = [
        (StartSource::Soups, 0, 150),
        (StartSource::Cells(6), 0, 524),
        (gliders(2, None), 0, 71),
        (gliders(3, None), 60_000, 100),
        (gliders(3, Some("xp2_7")), 0, 100),
    ];
    for row in
        sources.into_iter().flat_map(|(it, first, count)| searched(it, first, Some(count)).rows)
    {
        let found =
            identify(&Start::pattern(row.rle.parse().unwrap()), &Default::default()).unwrap();
        let itself = found.apgcode.map(|code| BTreeMap::from([(code, 1)]));
        assert_eq!(
            (row.kind, row.lifespan, row.population, Some(row.objects)),
            (found.kind, found.lifespan.or(Some(0)), found.population, found.objects.or(itself)),
            "{}",
            row.rle
        );
    }
}

/// Soups hardly ever leave these: periods that do not divide 120, a ship whose sparks are far apart,
/// and a gun.
#[test]
fn rare_objects_get_their_own_code_and_lifespan() {
    let names = ["burloaferimeter", "snacker", "36p22", "2-engine-cordership", "gosper-gun"];
    let patterns = names.map(|name| Pattern::named(name).unwrap());
    let mut options = SearchOptions::default();
    (options.source, options.keeps_rows) = (StartSource::Patterns(patterns.clone().into()), true);
    options.find = names.map(String::from).into();
    let report = finished(&options);
    assert_eq!((report.matched, report.rows.len()), (5, 5));
    for (row, pattern) in report.rows.into_iter().zip(patterns) {
        let found = identify(&Start::pattern(pattern), &Default::default()).unwrap();
        let lifespan = (found.kind != Kind::Growth).then_some(0);
        let expected = (found.kind, lifespan, BTreeMap::from([(found.apgcode.unwrap(), 1)]));
        assert_eq!((row.kind, row.lifespan, row.objects), expected);
    }
}

#[test]
fn a_puffer_that_takes_long_to_become_regular_is_no_explosion() {
    let rows = rows(StartSource::Patterns([Pattern::named("puffer-train").unwrap()].into()));
    let codes: Vec<_> = rows[0].objects.keys().collect();
    assert!(matches!(codes[..], [code] if code.starts_with("yl")), "{codes:?}");
}

#[test]
fn small_patterns_have_their_known_fates() {
    for (cells, patterns, die_out) in [(5, 94, 39), (6, 524, 175)] {
        let report = searched(StartSource::Cells(cells), 0, None);
        let extinct = report.rows.iter().filter(|row| row.kind == Kind::Extinct).count();
        assert_eq!(
            (report.soups, extinct, report.longest_lived[0].lifespan),
            (patterns, die_out, 1105)
        );
        // Without the table, lifespans are measured only for the few that may be the longest.
        let plain = Folder::new().run(&format!("search --cells {cells} --json")).json();
        assert_eq!(plain["longest_lived"], json!(report.longest_lived));
        for Methuselah { id, .. } in &report.longest_lived {
            assert_eq!(plain["ash"][id], json!(report.rows[id.parse::<usize>().unwrap()].objects));
        }
    }
}

/// The gliders of a collision, apart from the target.
fn gliders_of(rle: &str) -> (Vec<Vec<Point>>, Vec<Point>) {
    let mut left: Vec<Point> =
        rle.parse::<Pattern>().unwrap().cells.iter().map(|it| it.0).collect();
    let (mut gliders, mut rest) = (Vec::new(), Vec::new());
    while let Some(first) = left.pop() {
        let (mut group, mut next) = (vec![first], 0);
        while let Some(&cell) = group.get(next) {
            let touches = |it: &mut Point| (it.x - cell.x).abs().max((it.y - cell.y).abs()) <= 1;
            group.extend(left.extract_if(.., touches));
            next += 1;
        }
        if group.len() == 5 { gliders.push(group) } else { rest.extend(group) }
    }
    (gliders, rest)
}

fn stepped(cells: &[Point], generations: u64) -> Vec<Point> {
    let cells = Cells::new(cells.iter().map(|&cell| (cell, 1))).unwrap();
    let mut life = after(&Start::pattern(cells.into()), EngineKind::Reference, generations);
    life.cells().unwrap().iter().map(|(cell, _)| cell).collect()
}

fn in_order(mut cells: Vec<Point>) -> Vec<Point> {
    cells.sort_by_key(|cell| (cell.y, cell.x));
    cells
}

/// The cells with their corner at the origin, in the least of their eight orientations.
fn standard_form(cells: &[Point]) -> Vec<(i64, i64)> {
    let oriented = |turn: i64| {
        let turned = cells.iter().map(|it| if turn & 4 == 0 { (it.x, it.y) } else { (it.y, it.x) });
        let turned: Vec<_> =
            turned.map(|(x, y)| (x * (1 - (turn & 2)), y * (1 - turn % 2 * 2))).collect();
        let (left, top) =
            turned.iter().fold((i64::MAX, i64::MAX), |a, b| (a.0.min(b.0), a.1.min(b.1)));
        BTreeSet::from_iter(turned.iter().map(|(x, y)| (x - left, y - top))).into_iter().collect()
    };
    (0..8).map(oriented).min().unwrap()
}

#[test]
fn two_gliders_collide_in_the_71_known_ways() {
    let mut counts: BTreeMap<(String, bool), u32> = BTreeMap::new();
    for row in rows(gliders(2, None)) {
        let [one, other] = &gliders_of(&row.rle).0[..] else { panic!("{}", row.rle) };
        let heading = |glider: &Vec<Point>| {
            let (now, later) = (in_order(glider.clone())[0], stepped(glider, 4)[0]);
            (later.x - now.x, later.y - now.y)
        };
        let is_head_on = heading(one) == (-heading(other).0, -heading(other).1);
        let objects = row.objects.iter().map(|(code, count)| format!("{code}:{count}")).collect();
        *counts.entry((objects, is_head_on)).or_default() += 1;
        *counts.entry(("all".into(), is_head_on)).or_default() += 1;
    }
    // Mark Niemiec's counts, at right angles and head-on.
    for (objects, expected) in [
        ("all", [38, 33]),
        ("", [11, 17]),
        ("xs4_33:1", [3, 3]),
        ("xs6_696:4", [3, 2]),
        ("xp2_7:1", [2, 1]),
        ("xq4_153:1", [1, 1]),
        ("xs8_6996:1", [1, 1]),
        ("xs7_178c:1", [1, 0]),
        ("xs5_253:1", [0, 1]),
    ] {
        let count = |is_head_on| counts.get(&(objects.into(), is_head_on)).copied().unwrap_or(0);
        assert_eq!([count(false), count(true)], expected, "{objects}");
    }
    assert_eq!(rows(gliders(1, Some("xs4_33"))).len(), 6);
}

#[test]
fn every_collision_is_distinct_and_comes_from_far_away() {
    const PERIODS: i64 = 30;
    for (count, target, first, soups) in [
        (3, None, 0, 4000),
        (3, None, 100_000, 200),
        (2, Some("xp2_7"), 1100, 600),
        (4, None, 0, 600),
        (9, None, 1 << 40, 100),
        (4, Some("xs6_696"), 0, 200),
    ] {
        let mut seen = BTreeSet::new();
        for (index, row) in
            searched(gliders(count, target), first, Some(soups)).rows.iter().enumerate()
        {
            let (gliders, target) = gliders_of(&row.rle);
            let start = in_order([gliders.concat(), target.clone()].concat());
            assert_eq!(gliders.len(), count as usize, "{}", row.rle);
            // Every start is equally long before its first contact, so equal ones would look alike.
            assert!(seen.insert(standard_form(&start)), "{}", row.rle);
            if soups > 1000 && index % 8 != 0 {
                continue;
            }
            let mut earlier = target;
            for glider in gliders.into_iter().map(in_order) {
                let later = stepped(&glider, 4)[0];
                let (dx, dy) =
                    (PERIODS * (later.x - glider[0].x), PERIODS * (later.y - glider[0].y));
                earlier.extend(glider.iter().map(|cell| Point::new(cell.x - dx, cell.y - dy)));
            }
            assert_eq!(stepped(&earlier, 4 * PERIODS as u64), start, "{}", row.rle);
        }
    }
}

#[test]
fn two_gliders_may_meet_before_their_reaction_hits_the_target() {
    let rows = searched(gliders(2, Some("xs4_33")), 0, Some(3000)).rows;
    let (mut gliders_first, mut target_first) = (0, 0);
    for row in rows.iter().step_by(20) {
        let (gliders, target) = gliders_of(&row.rle);
        // The first contact is in generation 16, and shows in the next.
        let interact = |one: &[Point], other: &[Point]| {
            let apart = in_order([stepped(one, 17), stepped(other, 17)].concat());
            stepped(&[one, other].concat(), 17) != apart
        };
        if gliders.iter().any(|glider| interact(glider, &target)) {
            target_first += 1;
        } else {
            assert!(interact(&gliders[0], &gliders[1]), "{}", row.rle);
            gliders_first += 1;
        }
    }
    assert!(gliders_first > 10 && target_first > 10, "{gliders_first} {target_first}");
}

#[test]
fn a_list_of_soups_has_the_census_of_those_soups() {
    let folder = Folder::new();
    let expected = census(&folder, "--root list --soups 3000");
    let found = folder.run_with_input("search --from - --json", soup_list(3000)).json();
    assert_eq!((&found["soups"], &found["objects"]), (&expected["soups"], &expected["objects"]));
    let longest = found["longest_lived"].to_string().replace("\"id\":\"", "\"id\":\"list");
    assert_eq!(longest, expected["longest_lived"].to_string());
}

const MIXED_LIST: &str = "\
#N R-pentomino
x = 3, y = 3, rule = B3/S23
b2o$2o$
bo!

xq4_153
2o$2o600b3o!
what is this
x = 3, y = 1, rule = B36/S23
3o!
x = 3, y = 1
3o?!
x = 3, y = 1
2o
x = 3, y = 1, rule = LifeHistory
ACE$B!x = 0, y = 0
!
bo$2bo
24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4b
obo$10bo5bo7bo$11bo3bo$12b2o!
xp15_4r4z4r4";

#[test]
fn a_lists_bad_entries_are_reported_and_the_rest_run_in_order() {
    let ran = Folder::new().run_with_input("search --from - --csv -", MIXED_LIST).ok();
    let table = fields(&ran.out);
    let found: Vec<_> = table.iter().map(|row| row[..4].join(" ")).collect();
    let expected = [
        "0 settles 1103 5",
        "1 spaceship 0 5",
        "2 oscillator 0 7",
        "7 oscillator 0 3",
        "8 extinct 0 0",
        "10 growth  36",
        "11 oscillator 0 12",
    ];
    assert_eq!(found, expected);
    assert_eq!(table[2][4..], ["xp2_7:1 xs4_33:1", "2o$2o600b3o!"]);
    let warnings: Vec<_> = ran.err.lines().filter(|line| line.starts_with("warning")).collect();
    let expected = [(8, "what is this"), (9, "B36/S23"), (12, "'?'"), (13, "'!'"), (18, "'!'")];
    assert_eq!(warnings.len(), expected.len(), "{}", ran.err);
    for (warning, (line, word)) in warnings.iter().zip(expected) {
        assert!(warning.contains(&format!("input:{line}:")) && warning.contains(word), "{warning}");
    }
}

#[test]
fn a_noisy_entry_is_not_run_under_its_plain_rule() {
    let list = "3o!\n#C lifewarp: noise=0.01\nx = 3, y = 1, rule = B3/S23\n3o!\n2o$2o!\n";
    for rule in ["", "--rule B3/S23"] {
        let ran =
            Folder::new().run_with_input(&format!("search --from - --csv - {rule}"), list).ok();
        let ids: Vec<_> = fields(&ran.out).iter().map(|row| row[0].to_string()).collect();
        assert_eq!(ids, ["0", "2"]);
        assert!(ran.err.contains("has synchrony or noise"), "{}", ran.err);
    }
}

#[test]
fn what_would_change_an_entry_is_reported_wherever_it_stands() {
    for (list, populations, words) in [
        ("1 3o!\n2o$2o!\n", &["4"][..], ":1: a number is followed by a space"),
        ("2o$2o!\n      2 bo$2bo$3o!\n", &["4"], ":2: a number is followed by a space"),
        (
            "x = 3, y = 1\n#C lifewarp: noise=0.1\n3o!\n2o$2o!",
            &["4"],
            ":1: this pattern has synchrony",
        ),
        ("3o!\n#C lifewarp: noise=0.1\n", &["3"], ":2: this comment sets synchrony"),
        ("#C [[ PASTE 2o$2o! 5 5 ]]\n3o!\n", &["3"], ":1: this LifeViewer script changes cells"),
        ("3o!\n[[ RLE g\nbo$2bo$3o!\nPASTE g 9 9 ]]\n2o$2o!", &["3", "4"], ":2: this LifeViewer"),
        ("3o! [[ ZOOM 4\n2o$2o!\n", &["3"], ":1: this LifeViewer script has no closing"),
        ("[[ ZOOM 4\nTHEME Inverse ]]\n3o!,2o$2o!", &["3", "4"], ""),
    ] {
        let ran = Folder::new().run_with_input("search --from - --csv - --engine cpu", list).ok();
        let found: Vec<_> = fields(&ran.out).iter().map(|row| row[3].to_string()).collect();
        assert_eq!(found, populations, "{list}");
        assert_eq!(
            ran.err.matches("warning").count(),
            usize::from(!words.is_empty()),
            "{}",
            ran.err
        );
        assert!(ran.err.contains(words), "{}", ran.err);
    }
}

#[test]
fn the_object_to_find_may_be_in_a_file() {
    let folder = Folder::new();
    folder.run("convert pond wanted.rle").ok();
    let found = folder.run("search --gliders 2 --find wanted.rle --only --json").json();
    assert_eq!(found["matched"], 2);
}

#[test]
fn a_search_that_is_refused_leaves_its_files_alone() {
    let folder = Folder::new();
    folder.write("empty", "");
    folder.write("torus.rle", "x = 3, y = 1, rule = B3/S23:T9,9\n3o!\n");
    for (source, why) in [
        ("--from empty", "it is empty"),
        ("--from torus.rle", "names a grid"),
        ("--gliders 1 --target kept.rle", "is the target"),
    ] {
        for output in ["-o", "--each", "--csv", "--matches"] {
            folder.write("kept.rle", "2o$2o!");
            folder.run(&format!("search {source} --find block {output} kept.rle")).fails(2, &[why]);
            assert_eq!(folder.text("kept.rle"), "2o$2o!");
        }
    }
}

#[test]
fn patterns_of_which_none_can_run_are_refused() {
    let folder = Folder::new();
    let on_a_torus: Pattern = "x = 3, y = 1, rule = B3/S23:T9,9\n3o!\n".parse().unwrap();
    for (patterns, why) in [(vec![], "it is empty"), (vec![on_a_torus], "names a grid")] {
        folder.write("haul", "earlier");
        folder.write("t.csv", "earlier");
        let mut options = SearchOptions::default();
        options.source = StartSource::Patterns(patterns.into());
        (options.haul, options.csv) = (Some(folder.path("haul")), Some(folder.path("t.csv")));
        let error = SoupSearch::new(&options).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
        assert_eq!([folder.text("haul"), folder.text("t.csv")], ["earlier"; 2]);
    }
}

#[test]
fn a_first_start_past_the_end_is_refused_but_a_finished_search_resumes() {
    for (source, last, why) in [
        ("--from list", 1, "the last pattern is number 1"),
        ("--from bad-end", 1, "that can be run from number 2 on"),
        ("--cells 5", 93, "the last pattern is number 93"),
        ("--gliders 2", 70, "only 71 such collisions"),
    ] {
        let folder = Folder::new();
        folder.write("list", "3o!\n2o$2o!\n");
        folder.write("bad-end", "3o!\n2o$2o!\nwhat is this\n");
        let job = format!("search {source} -o haul --csv t.csv --json");
        let files = || [folder.text("haul"), folder.text("t.csv")];
        let resumable = format!("{job} --first {last} --checkpoint s.json");
        assert_eq!(folder.run(&resumable).json()["soups"], 1, "{source}");
        let saved = files();
        assert_eq!(folder.run(&resumable).json()["soups"], 1, "{source}");
        folder.run(&format!("{job} --first {}", last + 1)).fails(2, &[why]);
        folder.run(&format!("{job} --first 1000 --soups 5")).fails(2, &["begin lower"]);
        assert_eq!(files(), saved, "{source}");
    }
}

#[test]
fn lines_and_rows_can_be_extended_until_a_soup_is_run_without_them() {
    let folder = Folder::new();
    let (job, files) = ("search --root a --checkpoint s.json", ["--each lines", "--csv t.csv"]);
    let both = files.join(" ");
    folder.run(&format!("{job} --soups 10 {both}")).ok();
    folder.run(&format!("{job} --soups 10")).ok();
    folder.run(&format!("{job} --soups 20 {both}")).ok();
    folder.run("search --root a --soups 20 --each whole --csv whole.csv").ok();
    assert_eq!(folder.text("lines"), folder.text("whole"));
    assert_eq!(folder.text("t.csv"), folder.text("whole.csv"));

    folder.run(&format!("{job} --soups 30")).ok();
    for file in files {
        folder.run(&format!("{job} --soups 40 {file}")).fails(2, &["would have a gap"]);
    }
}

#[test]
fn each_row_is_taken_once_and_in_order() {
    let mut options = SearchOptions::default();
    (options.source, options.keeps_rows) = (StartSource::Cells(6), true);
    options.engine = EngineKind::Cpu.into();
    let mut search = SoupSearch::new(&options).unwrap();
    let mut taken = Vec::new();
    while search.advance(Duration::from_millis(1)) {
        taken.extend(search.take_rows());
    }
    taken.extend(search.take_rows());
    let report = search.finish().unwrap();
    assert_eq!((report.soups, report.rows.len()), (524, 0));
    assert_eq!(taken, rows(StartSource::Cells(6)));
}

#[test]
fn a_line_that_was_cut_off_is_never_joined_to_the_next() {
    let folder = Folder::new();
    let ids = |list: String| {
        let ran = folder.run_with_input("search --from - --csv -", list).ok();
        fields(&ran.out).iter().map(|row| format!("{}:{}", row[0], row[3])).collect::<Vec<_>>()
    };
    // This is as long as a line of wrapped RLE.
    let blinkers = "3o5b".repeat(16) + "3o";
    assert_eq!(ids(format!("2o$2o!\n{blinkers}\n3o!3o!\n")), ["0:4", "2:3", "3:3"]);
    assert_eq!(ids(format!("{blinkers}\n{blinkers}\n2o$2o\n")), ["0:51", "1:51", "2:4"]);
    assert_eq!(ids(format!("2o$2o!\n\n{blinkers}\n5b3o!\n")), ["0:4", "1:54"]);
}

#[test]
fn a_list_reads_alike_however_it_was_saved() {
    let folder = Folder::new();
    let results = |bytes: &[u8]| {
        let ran = folder.run_with_input("search --from - --each - --soups 10", bytes).ok();
        (ran.out, ran.err.lines().filter(|it| it.starts_with("warning")).collect::<String>())
    };
    let windows = format!("\u{feff}{}\r\n\u{1a}", MIXED_LIST.replace('\n', " \r\n"));
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(MIXED_LIST.as_bytes()).unwrap();
    for saved in [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        MIXED_LIST.replace('\n', "\r").into_bytes(),
        gzip.finish().unwrap(),
    ] {
        assert_eq!(results(&saved), results(MIXED_LIST.as_bytes()));
    }
}

#[test]
fn a_list_runs_under_its_own_rule_unless_one_is_given() {
    let (folder, list) = (Folder::new(), "A title\nx = 3, y = 3, rule = B3/S\n2o$2o!\n2o$2o!\n");
    let own = folder.run_with_input("search --from - --json", list).json();
    assert_eq!(
        (&own["rule"], &own["soups"], &own["objects"]),
        (&json!("B3/S"), &json!(2), &json!({}))
    );
    let given = folder.run_with_input("search --from - --json --rule Life", list).json();
    assert_eq!(given["objects"], json!({"xs4_33": 2}));
}

#[test]
fn the_gpu_counts_every_source_as_the_cpu_does() {
    let folder = Folder::new();
    let wide = format!("{}!\n", "3o40b3o$bo40b2o3$".repeat(12));
    let tall = format!("{}!\n", "3o5$".repeat(70));
    folder.write(
        "list.rle",
        format!("{}{wide}{tall}{MIXED_LIST}\n{}", soup_list(100), soup_list(300)),
    );
    for (job, most_sent_back) in [
        ("--from list.rle", 6),
        // The ring of uploaded starts is so small that it goes round many times.
        ("--from list.rle --tuning slots=8", 40),
        ("--cells 7 --find beehive --find traffic-light", 0),
        ("--gliders 2", 0),
        ("--gliders 3 --first 200000 --soups 300", 3),
        ("--gliders 6 --first 123456789012 --soups 300", 3),
        ("--gliders 4 --target pulsar --soups 200", 3),
        ("--root test_ --soups 200 --max-population 150", 150),
    ] {
        let results = |engine: &str| {
            let report =
                folder.run(&format!("search {job} --engine {engine} --json --each each")).json();
            let keys = ["soups", "objects", "longest_lived", "unresolved", "matches", "patterns"];
            (keys.map(|key| report[key].clone()), folder.text("each"), report)
        };
        let ((on_the_gpu, lines, report), expected) = (results("gpu"), results("cpu"));
        assert!(on_the_gpu == expected.0 && lines == expected.1, "{job}");
        let sent_back = report["sent_back"].as_u64().unwrap();
        assert!(report["engine"] == "gpu" && sent_back <= most_sent_back, "{job}: {sent_back}");
    }
}

#[test]
fn matches_are_saved_with_the_cleanest_first() {
    let folder = Folder::new();
    let job = "search --gliders 3 --soups 20000 --json";
    // This is the beacon in its other phase.
    let report =
        folder.run(&format!("{job} --find Pond --find xp2_33cc --matches m.rle --each all")).json();
    let is_wanted = |pair: &&str| pair.starts_with("xs8_6996:") || pair.starts_with("xp2_318c:");
    let others = |pairs: &str| -> Option<u64> {
        let (wanted, others): (Vec<_>, Vec<_>) = pairs.split(' ').partition(is_wanted);
        let counts = others.iter().filter_map(|pair| pair.split_once(':')?.1.parse::<u64>().ok());
        (!wanted.is_empty()).then(|| counts.sum())
    };
    let of_lines = |name: &str| -> Vec<u64> {
        folder
            .text(name)
            .lines()
            .filter_map(|line| others(line.split_once('\t').unwrap().1))
            .collect()
    };
    let mut expected = of_lines("all");
    expected.sort_unstable();
    assert!(expected[0] == 0 && expected.len() > 100 && report["matched"] == expected.len());
    assert_eq!(census(&folder, "--from m.rle --each again")["soups"], expected.len());
    assert_eq!(of_lines("again"), expected);
    let first = folder.run("identify m.rle --json").json();
    assert_eq!(first["objects"], report["matches"][0]["objects"]);

    let clean = expected.iter().filter(|&&others| others == 0).count();
    let only =
        folder.run(&format!("{job} --find pond --find beacon --only --max-matches 3")).json();
    assert_eq!(only["matched"], clean);
    assert_eq!(only["matches"].as_array().unwrap()[..], report["matches"].as_array().unwrap()[..3]);
}

#[test]
fn a_constellation_is_found_only_in_its_own_arrangement() {
    let folder = Folder::new();
    // Mark Niemiec's counts of two-glider collisions. Four skewed blocks are no blockade.
    for (name, count) in [("traffic-light", 3), ("honey-farm", 5), ("xs8_rr", 1), ("blockade", 1)] {
        let report = folder.run(&format!("search --gliders 2 --find {name} --only --json")).json();
        assert_eq!(report["matched"], count, "{name}");
    }
    // The second has its blocks too far apart, and the last is too wide for a kernel.
    folder.write("list", "2ob2o9b3o$2ob2o!\n2o2b2o$2o2b2o!\n2o$2o2$2o$2o!\n2ob2o900b3o$2ob2o!\n");
    let ran = folder.run("search --from list --find bi-block --matches m.rle.gz --json");
    assert!(ran.err.contains("match: 2 blocks: pattern 2: lifewarp view"), "{}", ran.err);
    let report = ran.json();
    let ids: Vec<_> = report["matches"].as_array().unwrap().iter().map(|it| &it["id"]).collect();
    assert_eq!(ids, ["2", "0", "3"]);
    assert!(std::fs::read(folder.path("m.rle.gz")).unwrap().starts_with(&[0x1f, 0x8b]));
    assert_eq!(census(&folder, "--from m.rle.gz")["soups"], 3);
}

#[test]
fn every_source_goes_on_from_a_checkpoint_as_if_nothing_had_happened() {
    let folder = Folder::new();
    folder.write("list.rle", format!("{MIXED_LIST}\n{}", soup_list(60)));
    for (index, source) in
        ["--from list.rle", "--cells 6", "--gliders 4", "--root =a,b"].iter().enumerate()
    {
        let run = |name: &str, soups: u64| {
            let files = format!(
                "--checkpoint {name}.json --csv {name}.csv --matches {name}.rle -o {name}.txt"
            );
            let job =
                format!("search {source} --first 2 --soups {soups} --find blinker --json {files}");
            let mut report = folder.run(&job).json();
            report["soups_per_second"].take();
            (report, ["csv", "rle", "txt"].map(|ending| folder.text(&format!("{name}.{ending}"))))
        };
        let name = format!("parts{index}");
        // A spreadsheet saves the table, and a killed search leaves a torn row.
        let [table, ..] = run(&name, 25).1;
        let torn = if source.starts_with("--root") { "\"'=a,b27\",sett" } else { "27,sett" };
        folder.write(
            &format!("{name}.csv"),
            format!("\u{feff}{}{torn}", table.replace('\n', "\r\n")),
        );
        assert_eq!(run(&name, 60), run(&format!("whole{index}"), 60), "{source}");
    }
    assert!(folder.text("whole3.csv").contains("\n\"'=a,b2\","));

    let saved = folder.text("parts0.json");
    let again = "search --from list.rle --first 2 --checkpoint parts0.json";
    folder.run(again).fails(2, &["looks for xp2_7"]);
    folder.write("list.rle", format!("{MIXED_LIST}\n3o!\n{}", soup_list(60)));
    folder.run(&format!("{again} --find blinker")).fails(2, &["another list"]);
    folder.run("search --cells 5 --first 2 --checkpoint parts1.json").fails(2, &["cells-6"]);
    assert_eq!(folder.text("parts0.json"), saved);
}

#[test]
fn stored_checkpoints_of_version_2_still_resume() {
    let folder = Folder::new();
    folder.write("list.rle", MIXED_LIST);
    for (name, job) in [
        ("list.json", "--from list.rle"),
        ("cells.json", "--cells 6"),
        ("triples.json", "--gliders 3 --first 150000 --soups 60"),
        (
            "extras.json",
            "--gliders 4 --target xp2_7 -n 60 --find block --find xs8_rr --max-population 300",
        ),
    ] {
        std::fs::copy(in_project("tests/format-search-2").join(name), folder.path(name)).unwrap();
        let resumed = folder.run(&format!("search {job} --json --checkpoint {name}"));
        assert!(resumed.err.contains("going on from"), "{}", resumed.err);
        let (resumed, fresh) = (resumed.json(), folder.run(&format!("search {job} --json")).json());
        for key in ["soups", "objects", "samples", "longest_lived", "matches", "patterns"] {
            assert_eq!(resumed[key], fresh[key], "{job} {key}");
        }
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs Unix's signals")]
fn a_pipe_is_searched_as_it_comes_and_ctrl_c_does_not_wait_for_it() {
    let folder = Folder::new();
    folder.run_script("mkfifo pipe").ok();
    let mut command =
        folder.command("search --from pipe --checkpoint s.json --checkpoint-every 1ms");
    let mut running = Running::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
    let mut pipe = std::fs::File::create(folder.path("pipe")).unwrap();
    pipe.write_all(b"3o!\n2o$2o!\n").unwrap();
    wait_until("both patterns", || {
        let saved = std::fs::read(folder.path("s.json")).unwrap_or_default();
        serde_json::from_slice::<Value>(&saved).is_ok_and(|it| it["ledger"]["haul"]["soups"] == 2)
    });
    running.signal("INT");
    assert_eq!(running.status(), Some(130));
    let resumed =
        folder.run_with_input("search --from - --checkpoint s.json --json", "3o!\n2o$2o!\n3o!");
    assert_eq!(resumed.json()["objects"], json!({"xp2_7": 2, "xs4_33": 1}));
}

#[test]
fn an_explosive_rule_is_searched_within_a_limit() {
    const LIMIT: u64 = 600;
    let folder = Folder::new();
    folder.run("search --rule B37/S23 --soups 30").fails(2, &["explosive", "--max-population"]);
    let job =
        format!("search --rule B37/S23 --soups 30 --root x --max-population {LIMIT} --csv t.csv");
    let report = folder.run(&format!("{job} --json")).json();
    let table = folder.text("t.csv");
    let mut outgrown = Vec::new();
    for row in fields(&table) {
        let start = Start::pattern(row[5].parse().unwrap()).rule("B37/S23".parse().unwrap());
        let mut life = after(&start, EngineKind::Cpu, 0);
        let rounds = row[2].parse().map_or(1000, |lifespan: u64| lifespan / 120 + 2);
        let mut populations =
            (0..rounds).map(|_| life.step(120).and_then(|_| life.population()).unwrap());
        let passes_it = populations.any(|population| population > LIMIT);
        assert_eq!(row[1] == "unknown", passes_it, "{row:?}");
        outgrown.extend(passes_it.then_some(row[0]));
    }
    assert!((1..30).contains(&outgrown.len()) && report["unresolved"] == json!(outgrown));
}

#[test]
fn the_report_shows_rare_objects_and_how_to_see_them() {
    let folder = Folder::new();
    let objects = census(&folder, "--cells 8")["objects"].as_object().unwrap().len();
    let text = folder.run("search --cells 8").ok().out;
    let is_a_row = |line: &&str| line.trim_start().starts_with(char::is_numeric);
    assert!(objects > 20, "{objects}");
    // The first line and the total are numbers too.
    assert_eq!(text.lines().filter(is_a_row).count(), objects + 2, "{text}");
    let longest = text.lines().find_map(|line| line.strip_prefix("Longest lived: ")).unwrap();
    let found =
        folder.run(&format!("identify --json {}", longest.split('\'').nth(1).unwrap())).json();
    assert!(longest.replace(',', "").starts_with(&format!("{} generations", found["lifespan"])));
}

#[test]
#[cfg_attr(not(feature = "faults"), ignore = "needs the faults feature")]
fn every_source_is_verified() {
    let folder = Folder::new();
    folder.write("list.rle", "bad\n3o$bo!\n");
    for source in ["--from list.rle", "--cells 7 --first 1", "--gliders 4 --soups 9"] {
        let job = format!("search {source} --verify");
        assert!(folder.run(&format!("{job} --json")).json()["verified"].as_u64() > Some(0));
        folder.run(&format!("{job} --tuning miscount")).fails(3, &["the reference says"]);
    }
}

#[test]
fn a_source_or_an_object_that_makes_no_sense_is_refused() {
    let folder = Folder::new();
    folder.write("list.rle", "3o!\n");
    folder.write("prose.txt", "No patterns\nhere.\n");
    for (flags, word) in [
        ("--from missing.rle", "cannot read missing.rle"),
        ("--from prose.txt", "no pattern that can be run"),
        ("--from list.rle --csv list.rle", "would be lost"),
        ("--from list.rle --cells 4", "cannot be used with"),
        ("--cells 4 --symmetry D8_1", "cannot be used with"),
        ("--cells 0", "from 1 to 20"),
        ("--gliders 1", "if it has a target"),
        ("--gliders 2 --rule B3/S", "no gliders"),
        ("--target block", "--gliders"),
        ("--gliders 1 --target glider", "still life or an oscillator"),
        ("--cells 4 --matches m.rle", "--find"),
        ("--cells 4 --find blokc", "block"),
        ("--cells 4 --find acorn", "no still life"),
        ("--cells 4 --find xq4_153y9153", "2 gliders"),
        ("--cells 4 --find block --matches m.mc", ".rle"),
    ] {
        folder.run(&format!("search {flags}")).fails(2, &[word]);
    }
    assert_eq!(folder.text("list.rle"), "3o!\n");
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs the mpi feature")]
fn ranks_share_every_source() {
    let folder = Folder::new();
    folder.write("list.rle", format!("{}{MIXED_LIST}", soup_list(1500)));
    for source in [
        "--from - <list.rle",
        "--cells 7 </dev/null",
        "--gliders 3 --target boat -n 1500 </dev/null",
    ] {
        let results = |launcher: &str| {
            let job = format!("{launcher} $0 search --json --csv t.csv --find boat {source}");
            let report = folder.run_script(&job).json();
            let keys = ["soups", "skipped", "objects", "longest_lived", "matches", "patterns"];
            (keys.map(|key| report[key].clone()), folder.text("t.csv"))
        };
        assert!(results("mpirun -n 3") == results(""), "{source}");
    }
}
