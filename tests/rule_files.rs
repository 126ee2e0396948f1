//! `.rule` files, and the files that carry rules: MCell, zip archives, RLE and checkpoints.

use std::io::{Cursor, Write};

use lifewarp::EngineKind::{Auto, Cpu, HashLife, Reference};
use lifewarp::{Pattern, Rule, Start};
use proptest::prelude::*;

use crate::engines::assert_same;
use crate::support::strategies::{self, for_all};
use crate::support::{Folder, after, in_project, noise};

/// A cell in state 1 moves east, and leaves state 2 behind.
const SNAIL: &str = "@RULE Snail
Some words about it.
@TABLE
n_states:3
neighborhood:vonNeumann
symmetries:none
var a={0,1,2}
var b={a}
var c={a}
var d={a}
0,a,b,c,1,1 # the head
1,a,b,c,d,2
@COLORS
0 250 250 250
1 200 0 0 red
@NAMES
2 slime
";
const PATTERN: &str = "x = 1, y = 1, rule = Snail\nA!\n";
const MCELL: &str = "#MCell 4.20\n#GAME Generations\n#RULE 345/2/30\n#BOARD 40x30\n#WRAP 1\n#D A note\n#L 2.A2B$\n#L aA1\n#L 0.C\n";

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[track_caller]
fn assert_crawls(folder: &Folder, job: &str) {
    let report = folder.report(&format!("{job} --to 9"));
    assert_eq!((&report["rule"], &report["population"]), (&"Snail".into(), &10.into()), "{job}");
}

#[test]
fn a_rule_is_found_in_each_place_that_is_promised() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("kept")).unwrap();
    folder.write("kept/Snail.rule", SNAIL);
    folder.write("kept/start.rle", PATTERN);
    folder.write("start.rle", PATTERN);
    folder.write("trailing.rle", format!("{PATTERN}\nSome prose.\n{SNAIL}"));
    folder.write(
        "both.zip",
        zip(&[
            ("__MACOSX/._a.rle", b"junk"),
            ("a.rle", PATTERN.as_bytes()),
            ("run.lua", b"-- x"),
            ("rules/Snail.rule", SNAIL.as_bytes()),
        ]),
    );
    for job in [
        "kept/start.rle",
        "start.rle --rules kept",
        "o! --rules kept --rule snail",
        "o! --rule kept/Snail.rule",
        "trailing.rle",
        "both.zip",
    ] {
        assert_crawls(&folder, job);
    }
    assert!(
        folder
            .command("run start.rle -n 1")
            .env("LIFEWARP_RULES", "kept")
            .output()
            .unwrap()
            .status
            .success()
    );
    folder.run_with_input("run - -n 1", folder.bytes("both.zip")).ok();
    folder
        .run("run start.rle -n 1 --rules .")
        .fails(2, &["start.rle:1:", "no Snail.rule in .", "--rules"]);
    folder.run("run o! -n 1 --rules kept --rule Snale").fails(2, &["in kept"]);
    folder.run("run o! -n 1 --rules kept --rule Snails").fails(2, &["did you mean Snail?"]);
    folder.run("run o! -n 1 --rules nowhere").fails(2, &["nowhere"]);
    assert!(folder.run("rules --rules kept").ok().out.contains("In kept:\nSnail\n"));
    assert!(folder.run("rules Snail --rules kept").ok().out.contains("#c80000\n  2  #"));
    assert!(folder.run("rules Snail --rules kept").ok().out.ends_with("slime\n"));
}

#[test]
fn a_name_in_a_file_never_leads_out_of_the_folders() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("inner")).unwrap();
    folder.write("Snail.rule", SNAIL);
    let whole = folder.path("Snail").display().to_string();
    for name in ["../Snail", "..\\Snail", "../Snail.rule", &whole] {
        folder.write("inner/start.rle", PATTERN.replace("Snail", name));
        folder.run("run inner/start.rle -n 1").fails(2, &["start.rle:1:"]);
    }
}

#[test]
fn saved_files_and_checkpoints_need_no_rule_file() {
    let folder = Folder::new();
    folder.write("start.rle", format!("{PATTERN}{SNAIL}"));
    for name in ["saved.rle", "saved.rle.gz", "saved.mc", "saved.lwc"] {
        folder.report(&format!("start.rle -n 4 -o {name}"));
        assert_crawls(&folder, name);
    }
    // Golly refuses a macrocell file that has anything but nodes and comments.
    assert!(
        folder
            .text("saved.mc")
            .lines()
            .skip(1)
            .all(|line| line.starts_with(|c: char| c == '#' || c.is_ascii_digit()))
    );
    folder.report("wireworld-clock -n 1 -o known.rle");
    assert!(!folder.text("known.rle").contains("@RULE"));
}

#[test]
fn a_checkpoint_resumes_under_new_colours_but_not_under_another_table() {
    let (folder, job) = (Folder::new(), "run start.rle --checkpoint job.lwc");
    folder.write("start.rle", PATTERN);
    folder.write("Snail.rule", SNAIL);
    folder.run(&format!("{job} -n 4")).ok();
    folder.write("Snail.rule", SNAIL.replace("200 0 0", "0 0 200"));
    assert!(folder.run(&format!("{job} -n 6")).ok().err.contains("generation 4"));
    folder.write("Snail.rule", SNAIL.replace("d,2", "d,0"));
    folder.run(&format!("{job} -n 8")).fails(2, &["job.lwc"]);
}

#[test]
fn many_states_survive_every_format_that_holds_them() {
    // What can be saved under B0 is tested in `b0.rs`.
    let rules = strategies::many_states().prop_filter("no B0", |text| {
        let empty = Start::offsets([]).universe("P50,37".parse().unwrap());
        after(&empty.rule(text.parse().unwrap()), Cpu, 0).b0().is_none()
    });
    for_all(12, rules, |text| {
        let (folder, start) = (
            Folder::new(),
            noise(text.parse().unwrap(), 50, 37, 0).universe("P50,37".parse().unwrap()),
        );
        for (name, engine) in [("a.rle", Cpu), ("a.mc", Cpu), ("a.lwc", Cpu), ("b.mc", HashLife)] {
            let mut saved = after(&start, engine, 2);
            saved.save(folder.path(name)).unwrap();
            let mut opened =
                after(&Start::open(folder.path(name)).unwrap().rule(saved.rule()), engine, 0);
            assert_same(&mut opened, &mut saved);
        }
    });
}

#[test]
fn a_huge_pattern_of_many_states_stays_a_quadtree() {
    let folder = Folder::new();
    // These counts are too large for a parser of JSON.
    let population = |job: &str| {
        let report = folder.run(&format!("run --json {job}")).ok().out;
        report.split(',').find(|field| field.contains("population")).unwrap().to_owned()
    };
    for name in ["half.mc", "half.lwc"] {
        population(&format!("langtons-ant -n 2^70 -o {name}"));
        assert_eq!(population(&format!("{name} -n 2^70")), population("langtons-ant -n 2^71"));
    }
    folder.run("run half.mc -n 1 --rule Life").fails(2, &["only states 0 to 1"]);
}

#[test]
fn a_bad_table_gives_its_file_and_line() {
    let tree = "@RULE Snail\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n";
    tree.parse::<Rule>().unwrap();
    let named_last = SNAIL.replace("@RULE Snail", "") + "@RULE Snail";
    assert!(named_last.parse::<Rule>().unwrap_err().to_string().contains("begins with @RULE"));
    for (text, line, words) in [
        (SNAIL.replace("n_states:3", "n_states:300"), 4, "2 to 256"),
        (SNAIL.replace("vonNeumann", "Margolus"), 5, "'Margolus'"),
        (SNAIL.replace("none", "rotate8"), 6, "rotate4"),
        (SNAIL.replace("{0,1,2}", "{0,1,3}"), 7, "below 3"),
        (SNAIL.replace("c,1,1", "e,1,1"), 11, "'e'"),
        (SNAIL.replace("c,1,1", "1,1"), 11, "5 entries"),
        (SNAIL.replace("c,1,1", "c,1,d"), 11, "result"),
        (SNAIL.replace("@TABLE", "@TABEL"), 1, "neither"),
        (format!("@RULE Snail\n{}\n{SNAIL}", "\u{1}".repeat(3 << 20)), 1, "4 MiB"),
        (tree.replace("1 0 1", "0 0 0"), 6, "1 or more"),
        (tree.replace("3 1 1", "3 1 2"), 8, "earlier node"),
        (tree.replace("4 2 2", "4 2 1"), 9, "depth"),
        (tree.replace("5 3 3\n", ""), 9, "ends after 4"),
    ] {
        let folder = Folder::new();
        folder.write("Snail.rule", &text);
        folder.write("start.rle", PATTERN);
        folder.write("trailing.rle", format!("{PATTERN}{text}"));
        folder.run("run start.rle -n 1").fails(2, &[&format!("Snail.rule:{line}:"), words]);
        folder
            .run("run trailing.rle -n 1")
            .fails(2, &[&format!("trailing.rle:{}:", line + 2), words]);
    }
}

#[test]
fn a_short_table_with_many_states_runs_on_every_engine_that_takes_tables() {
    let crowd = Start::open(in_project("tests/cases/files/many-states.rle")).unwrap();
    let rule = after(&crowd, Reference, 0).rule();
    let start = noise(rule, 70, 50, 1).universe("T70,50".parse().unwrap());
    for engine in [Auto, Cpu, HashLife] {
        assert_same(&mut after(&start, engine, 19), &mut after(&start, Reference, 19));
    }

    // A cell with three pairs of equal neighbours takes the state of the pair that is tried first.
    let all = (0..256).map(|state| state.to_string()).collect::<Vec<_>>().join(",");
    let pairs = format!(
        "x = 3, y = 3, rule = Pairs\nyOXC$X.yO$.C!\n@RULE Pairs\n@TABLE\nn_states:256\nneighborhood:Moore\nsymmetries:permute\nvar a={{{all}}}\nvar b={{a}}\nvar c={{a}}\n0,a,a,b,b,c,c,0,0,b\n"
    );
    let mut life = after(&Start::pattern(pairs.parse().unwrap()), Auto, 1);
    assert_eq!(life.cells().unwrap().get(lifewarp::Point::new(1, 1)), 24);
}

#[test]
fn tables_are_read_as_people_write_them() {
    let folder = Folder::new();
    folder.write("start.rle", PATTERN);
    for (from, to) in [
        ("{0,1,2}", "{0,1,2]"),
        ("var b={a}", "var b = [a];"),
        ("# the head", "the head: it moves"),
        ("0,a,b,c,1,1", "0,{0,1,2},b,c,1,1"),
        ("0,a,b,c,1,1", "000011 the head"),
        ("symmetries:none\n", "symmetries:permute\n0,0,0,0,1,1\nSymmetries: None\n"),
    ] {
        folder.write("Snail.rule", SNAIL.replace(from, to));
        assert_crawls(&folder, "start.rle");
    }
}

#[test]
fn table_and_tree_files_are_found_by_name_by_path_and_in_a_zip() {
    let table = &SNAIL[SNAIL.find("n_states").unwrap()..SNAIL.find("@COLORS").unwrap()];
    let tree = "num_states=3\nnum_neighbors=4\nnum_nodes=8\n1 0 2 2\n1 1 2 2\n2 0 0 0\n2 1 1 1\n3 2 2 2\n3 3 3 3\n4 4 5 4\n5 6 6 6\n";
    for (file, text) in [("Snail.table", table), ("Snail.tree", tree)] {
        let folder = Folder::new();
        std::fs::create_dir(folder.path("kept")).unwrap();
        folder.write(&format!("kept/{file}"), text);
        folder.write("kept/Snail.colors", "# Its head\ncolor = 1 200 0 0\n");
        folder.write("kept/start.rle", PATTERN);
        folder.write("a.zip", zip(&[("a.rle", PATTERN.as_bytes()), (file, text.as_bytes())]));
        folder.report("kept/start.rle -n 2 -o saved.rle -o saved.lwc");
        let by_path = format!("o! --rule kept/{file}");
        for job in
            ["kept/start.rle", &by_path, "o! --rule kept/Snail", "a.zip", "saved.rle", "saved.lwc"]
        {
            assert_crawls(&folder, job);
        }
        assert!(folder.run("rules Snail --rules kept").ok().out.contains("#c80000"));
        folder.write(&format!("kept/{file}"), text.replacen('3', "300", 1));
        folder.run("run kept/start.rle -n 1").fails(2, &[&format!("{file}:1:"), "2 to 256"]);
    }
}

#[test]
fn a_rule_file_wins_over_an_alias_and_no_saved_file_changes_its_rule() {
    for name in ["Faders", "Conway++", "History", "r2b7t9s6t11"] {
        let (folder, elsewhere) = (Folder::new(), Folder::new());
        folder.write("start.rle", PATTERN.replace("Snail", name));
        let alias = folder.report("start.rle -n 0 -o alias.rle -o alias.lwc");
        folder.write(&format!("{name}.rule"), SNAIL.replace("Snail", name));
        for job in ["start.rle".into(), format!("o! --rule {name}")] {
            let report = folder.report(&format!("{job} -n 9 -o own.rle -o own.mc -o own.lwc"));
            assert_eq!((&report["rule"], &report["population"]), (&name.into(), &10.into()));
        }
        for file in ["alias.rle", "alias.lwc"] {
            assert_eq!(folder.report(&format!("{file} -n 0"))["rule"], alias["rule"], "{name}");
        }
        for file in ["own.rle", "own.mc", "own.lwc"] {
            elsewhere.write(file, folder.bytes(file));
            assert_eq!(elsewhere.report(&format!("{file} -n 5"))["population"], 15, "{name}");
        }
    }
}

#[test]
fn a_missing_or_misnamed_rule_file_is_reported_as_that() {
    let folder = Folder::new();
    for name in ["Snail", "B3S23-emulated", "2D-turmite", "MAPle", "W30x3", "Lifes"] {
        folder.write("start.rle", PATTERN.replace("Snail", name));
        folder.run("run start.rle -n 1").fails(2, &["is missing", &format!("no {name}.rule in")]);
    }
    for file in ["Snail.rule.txt", "Snail.txt", "Snail (1).rule", "Slug.rule"] {
        let folder = Folder::new();
        folder.write("start.rle", PATTERN);
        folder.write(file, SNAIL);
        folder.run("run start.rle -n 1").fails(2, &[file, "misnamed", "rename it Snail.rule"]);
    }
    folder.write("start.rle", format!("{PATTERN}{}", SNAIL.replace("Snail", "Slug")));
    folder.run("run start.rle -n 1").fails(2, &["start.rle:3:", "misnamed", "'Slug'"]);
}

#[test]
fn a_rule_file_that_is_too_long_is_refused() {
    let long = format!("{SNAIL}{}", "# padding\n".repeat(500_000));
    assert!(long.parse::<Rule>().unwrap_err().to_string().contains("4 MiB"));
}

#[test]
fn an_archive_with_no_sole_pattern_or_too_much_in_it_is_refused_and_leaves_nothing() {
    let (folder, glider) = (Folder::new(), &b"bo$2bo$3o!"[..]);
    let mut bomb = zip(&[("big.rle", glider)]);
    // Its size, as the directory at the end has it.
    let entry = bomb.windows(4).rposition(|magic| magic == b"PK\x01\x02").unwrap();
    bomb[entry + 24..entry + 28].copy_from_slice(&(1u32 << 30).to_le_bytes());
    for (archive, words) in [
        (zip(&[("a.rle", glider), ("b.mc", glider)]), "'a.rle', 'b.mc'"),
        (zip(&[("a.lua", b"os.exit()")]), "no pattern"),
        (zip(&[("[Content_Types].xml", b"")]), "CSV"),
        (zip(&[]), "empty"),
        (zip(&[("a.rle", glider)])[..60].to_vec(), "cannot be unpacked"),
        (bomb, "256 MiB"),
    ] {
        folder.write("a.zip", archive);
        folder.run("run a.zip -n 1").fails(2, &["a.zip", words]);
    }
    folder.write("a.zip", zip(&[("../../a.rle", glider)]));
    assert_eq!(folder.report("a.zip -n 1")["population"], 5);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn no_damage_to_a_file_with_a_rule_makes_a_reader_panic() {
    let tree = "x=1,y=1,rule=T\no!\n@RULE T\n@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n@COLORS\n1 2 3 4 5 6\n";
    let samples = [
        format!("{PATTERN}{SNAIL}").into_bytes(),
        tree.into(),
        MCELL.into(),
        zip(&[("a.rle", PATTERN.as_bytes()), ("Snail.rule", SNAIL.as_bytes())]),
        b"x=1,y=1,rule=R1,C3,M1,S2..3,B3..3,NW1a3421305,012:T9,0\nAB!".into(),
    ];
    let symbols = prop_oneof![4 => prop::sample::select(&b"0123456789,{}=:@#$.\n -aAjX"[..]), 1 => any::<u8>()];
    let insertions = (0..2usize, symbols).prop_map(|(count, symbol)| vec![symbol; count]);
    for sample in samples {
        for_all(1500, strategies::damaged(sample, insertions.clone()), |bytes| {
            if let Ok(pattern) = Pattern::read(&bytes[..]) {
                let text = pattern.to_text(lifewarp::Format::Rle).unwrap();
                assert_eq!(text.parse::<Pattern>().unwrap().cells, pattern.cells);
            }
        });
    }
}

#[test]
fn a_given_grid_goes_with_a_rule_file() {
    let folder = Folder::new();
    folder.write("Snail.RULE", SNAIL);
    assert!(folder.run("rules Snail.RULE").ok().out.contains("slime"));
    let report = folder.report("glider --rule Snail.RULE:T20,30 -n 1");
    assert_eq!((&report["rule"], &report["grid"]), (&"Snail".into(), &"T20,30".into()));
}

#[test]
fn saving_warns_where_golly_would_not_do_the_same() {
    for (job, warning) in [
        ("b0-ship --size 20 -o a.rle", None),
        ("b0-ship -o a.rle", None),
        ("glider --rule B013/S24 -o a.mc", Some("not open in Golly")),
        ("bosco -o a.mc", Some("not open in Golly")),
        ("bosco -o a.rle", None),
    ] {
        let said = Folder::new().run(&format!("run {job} -n 2 --engine cpu")).ok().err;
        assert!(warning.map_or(said.is_empty(), |words| said.contains(words)), "{job}: {said}");
    }
}

#[test]
fn only_a_colon_before_a_grid_splits_a_rule() {
    let snail: Rule = SNAIL.parse().unwrap();
    assert_eq!(Rule::parse_with_grid(SNAIL).unwrap(), (Some(snail), None));
    let grid: lifewarp::Universe = "T30,20".parse().unwrap();
    assert_eq!(Rule::parse_with_grid(":T30,20").unwrap(), (None, Some(grid)));
    for text in [r"C:\missing\Snail.rule", r"C:\missing\Snail.rule:T30,20"] {
        let error = Rule::parse_with_grid(text).unwrap_err().to_string();
        assert!(error.contains("Snail.rule") && error.contains("C:"), "{error}");
    }
}
