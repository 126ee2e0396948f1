//! Reading and writing pattern files, the good and the bad.

use std::io::Write;

use lifewarp::{Cells, EngineKind, Format, Pattern, Point, Simulation, Start};
use proptest::prelude::*;

use crate::support::strategies::{clusters, for_all};
use crate::support::{Folder, after};

fn placed(pattern: Pattern) -> Cells {
    after(&Start::pattern(pattern), EngineKind::Cpu, 0).cells().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

const GLIDERS: [&str; 28] = [
    "x = 3, y = 3, rule = B3/S23\r\nbo$2bo$3o!\r\n",
    "\n\n  x=0,y=0,rule=23/3\rbo$2bo$\r3o! and then some text",
    "x = 1, y = 1 bo$2bo$3o!",
    "bob$2b\no$\n3\no",
    "#N Glider\n#r 23/3\nx = 3, y = 3\nbx$2by$3o!",
    "x = 3, y = 3, rule = LifeHistory\n.A$2.A$3A!",
    "!Name: Glider\n.O\n..O\nOOO",
    " *\n  *\n***\n",
    "0*0\n00*\n***\n",
    "0;1;0\n0;0;1\n1;1;1\n",
    "010\n001\n111\n",
    "#Life 1.05\n#R 23/3\n#P 5 5\n.*\n\n..*\n#P 5 7\n***\n",
    "#Life 1.06\n-1 1\n0 -1\n1 1\n1 0\n0 1\n",
    "[M2] (golly 3.3)\n#R B3/S23\n.*$..*$***$\n4 0 0 0 1\n",
    "#N Glider\n!Saved as a tree, for $5.\nHere it is:\n[M2]\n.*$..*$***$\n4 0 0 0 1\n",
    "#C Above the format's name\n#Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "! A comment\n#Life 1.05\n.*\n..*\n***\n",
    "#D A comment\n#MCell 4.20\n#L .A$2.C$3B\n",
    "#MCLife 2.0\n#RULE 23/3\n#L .A$..A$AAA\n",
    "! A glider\n5k10h@!\n.O\n..O\nOOO\n",
    "! A glider\n11.O\n! Its second row\n12.O\n10.3O",
    "!\n2k@!\n.*\n2.*\n3*\n\n",
    "xq4_456",
    "3 3\n. # .\n. . #\n# # #\n",
    "g = [[0, 1, 0], ['0', 0, 1.0],\n [1, 1, 1]]",
    "> [code]x,y\n> 1,0\n> 2,1\n> 0,2\n> 1,2\n> 2,2[/code]",
    "```\n[\".O.\", \"..O\", \"OOO\"]\n```",
    "generation = 3:\n.*.\n..*\n***\n",
];

#[test]
fn a_glider_is_read_from_every_format_and_encoding() {
    let glider = Pattern::named("glider").unwrap().cells;
    for text in GLIDERS {
        let utf16: Vec<u8> =
            [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
        for bytes in
            [text.into(), format!("\u{feff}{text}").into_bytes(), gzip(text.as_bytes()), utf16]
        {
            let pattern =
                Pattern::read(&bytes[..]).unwrap_or_else(|error| panic!("{text:?}: {error}"));
            assert_eq!(Pattern::from(pattern.cells).cells, glider, "{text:?}");
        }
    }
}

#[test]
fn what_is_written_is_read_back() {
    for (format, reach) in [
        (Format::Rle, 1 << 50),
        (Format::Rle, 60),
        (Format::Macrocell, 1 << 50),
        (Format::Macrocell, 60),
        (Format::Life106, 1 << 50),
        (Format::Plaintext, 200),
    ] {
        for_all(60, clusters(reach, 1), |cells| {
            let pattern = Pattern::from(cells.clone());
            let read: Pattern = pattern.to_text(format).unwrap().parse().unwrap();
            assert_eq!(
                placed(read),
                if format == Format::Plaintext { pattern.cells } else { cells }
            );
        });
    }
}

#[test]
fn states_and_notes_survive_in_rle_and_macrocell() {
    for_all(
        40,
        (clusters(100, 255), any::<u64>(), "[a-zé<&]{1,20}"),
        |(cells, generation, text)| {
            let mut pattern = Pattern::from(cells);
            (pattern.rule, pattern.universe) =
                (Some("2/3/256".parse().unwrap()), Some("K400*,300".parse().unwrap()));
            (pattern.name, pattern.author, pattern.comments, pattern.generation) =
                (Some(text.clone()), Some(text.clone()), vec![text; 2], generation);
            let as_run =
                |pattern| Simulation::new(&Start::pattern(pattern)).unwrap().to_pattern().unwrap();
            for format in [Format::Rle, Format::Macrocell] {
                assert_eq!(
                    as_run(pattern.to_text(format).unwrap().parse().unwrap()),
                    as_run(pattern.clone())
                );
            }
            assert!(pattern.to_text(Format::Rle).unwrap().lines().all(|line| line.len() <= 70));
        },
    );
}

#[test]
fn mutated_files_give_a_pattern_or_a_printable_error() {
    let snippets = prop::sample::select(vec![
        "99999999999",
        "-",
        "\n",
        "$",
        "#P ",
        "\u{1b}",
        "4 ",
        "é",
        "1152921504606846976",
        "z",
        "yO",
        ":",
        "",
    ]);
    let edits = prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, snippets), 1..4);
    for_all(6000, (prop::sample::select(GLIDERS.to_vec()), edits), |(text, edits)| {
        let mut bytes = text.as_bytes().to_vec();
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
        }
        // Some take gigabytes, so the first copy is dropped before the second is read.
        let rewritten = Pattern::read(&bytes[..])
            .and_then(|pattern| Ok((pattern.to_text(Format::Rle)?, pattern.cells.population())));
        match rewritten {
            Ok((text, population)) => {
                assert_eq!(text.parse::<Pattern>().unwrap().cells.population(), population)
            }
            Err(error) => assert!(!error.to_string().contains(char::is_control), "{error}"),
        }
    });
}

#[test]
fn bad_files_are_refused_with_the_cause() {
    let folder = Folder::new();
    let exploding: String =
        (4..31).map(|level| format!("{level} {0} {0} {0} {0}\n", level - 3)).collect();
    let glider = gzip(GLIDERS[0].as_bytes());
    let files: [(Vec<u8>, &[&str]); 14] = [
        ("x = 3, y = 1\n2o?!".into(), &["bad:2:3", "found '?'", "expected"]),
        ("x = 1, y = 1\n99999999999999999999o!".into(), &["count"]),
        ("x = 1, y = 1\n1000000000000o!".into(), &["125 GB"]),
        (format!("[M2]\n{}\n{exploding}", "********$".repeat(8)).into(), &["live cells need"]),
        ("[M2]\n4 2 0 0 0\n**$\n".into(), &["bad:2:3", "node 2"]),
        (gzip(&vec![b' '; 200 << 20]), &["no live cells"]),
        (glider[..glider.len() - 4].to_vec(), &["cut off"]),
        ("[M2]\n**$\n4 1 0 0 1\n*$\n".into(), &["bad:5:1", "cut off"]),
        ("! dblife\n3O\n2.2\n".into(), &["bad:3:4", "'O'"]),
        ("n_states:2\n0,1,0,0,0,1\n".into(), &["rule table"]),
        (Vec::new(), &["empty"]),
        (b"\x89PNG\r\n\x1a\n".into(), &["picture"]),
        ("<!DOCTYPE html>\n<html>".into(), &["HTML"]),
        ("#MCell 4.20\n#GAME Margolus\n#L 3A\n".into(), &["Margolus"]),
    ];
    for (bytes, words) in files {
        folder.write("bad", bytes);
        folder.run("run bad -n 1 --engine cpu").fails(2, words);
    }
}

#[test]
fn a_header_is_never_a_reason_to_refuse_and_a_missing_end_is_a_warning() {
    let ran = Folder::new()
        .run_with_input("run - -n 4 --json", "x = 999999999999999, y = 999999999999999\nbo$2bo$3o");
    assert!(ran.err.contains("may be cut off"));
    assert_eq!(ran.json()["population"], 5);
}

#[test]
fn convert_keeps_what_it_can_and_warns_of_the_rest() {
    let folder = Folder::new();
    let original = "#CXRLE Pos=-3,4 Gen=12\n#N A name\n#O An author\n#C A comment\nx = 3, y = 3, rule = B36/S23:T30,20\nbo$2bo$3o!\n";
    assert_eq!(folder.run_with_input("convert - a.mc.gz", original).ok().err, "");
    assert_eq!(folder.run("convert a.mc.gz -").ok().out, original);
    let warnings = folder.run("convert a.mc.gz b.cells").ok().err;
    assert!(warnings.contains("B36/S23") && warnings.contains("30x20 torus"), "{warnings}");
    assert!(folder.text("b.cells").contains("A name"));
    assert!(
        folder
            .run_with_input("convert - wide.rle", "o5000000000bo!")
            .ok()
            .err
            .contains("too wide for Golly")
    );
    assert_eq!(folder.report("wide.rle -n 0")["bbox"]["width"], 5_000_000_002u64);
}

#[test]
fn text_after_the_cells_survives_conversion_and_saving() {
    let folder = Folder::new();
    folder.write(
        "a.rle",
        "#C Before\nx = 3, y = 3\nbo$2bo$3o! A glider.\n\n#C [[ ZOOM 8 ]]\n#O Guy\n#r 23/36\n  [[ STOP 9 ]]\n\n\u{1a}",
    );
    let comments = ["Before", "A glider.", "", "[[ ZOOM 8 ]]", "#r 23/36", " [[ STOP 9 ]]"];
    folder.run("run a.rle -n 4 -o run.rle -o run.mc -o run.lwc").ok();
    for file in ["b.mc", "b.cells", "a.rle"] {
        assert_eq!(folder.run(&format!("convert a.rle {file}")).ok().err, "");
    }
    for file in ["a.rle", "b.mc", "b.cells", "run.rle", "run.mc", "run.lwc"] {
        let pattern = Pattern::open(folder.path(file)).unwrap();
        assert_eq!(pattern.comments, comments, "{file}");
        assert_eq!(pattern.author.as_deref(), Some("Guy"), "{file}");
        assert_eq!(pattern.rule.unwrap_or_default().to_string(), "B3/S23", "{file}");
    }
}

#[test]
fn a_second_pattern_and_long_comments_are_not_lost() {
    let two: Pattern = "3o!\n#N Block\nx = 2, y = 2\n2o$2o!".parse().unwrap();
    assert_eq!((two.cells.population(), &two.name), (3, &None));
    assert_eq!(two.comments, ["#N Block", "x = 2, y = 2", "2o$2o!"]);

    let (folder, line) = (Folder::new(), "\"word\" ".repeat(300_000));
    folder.write("long.rle", format!("#C {line}\n3o!\n{}", format!("{line}\n").repeat(6)));
    folder.run("run long.rle -n 0 -o long.lwc").ok();
    assert!(Pattern::open(folder.path("long.lwc")).unwrap().comments == [line.trim_end(); 7]);
}

#[test]
fn a_failed_save_leaves_the_old_file_whole() {
    let folder = Folder::new();
    folder.write("old.cells", "OO\n");
    folder
        .run_with_input("convert - old.cells", "x = 2, y = 1, rule = 345/2/4\nAB!")
        .fails(2, &["two states"]);
    assert_eq!(folder.text("old.cells"), "OO\n");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn text_from_a_file_stays_text() {
    let folder = Folder::new();
    folder.write("named.rle", "#N <script>\u{1b}[2J&\nx = 3, y = 1\n3o!");
    folder.run("run named.rle -n 3 --plot plot.svg").ok();
    let (svg, printed) = (folder.text("plot.svg"), folder.run("convert named.rle -").ok().out);
    assert!(
        svg.contains("&lt;script&gt;")
            && !svg.contains("<script")
            && !svg.contains('\u{1b}')
            && !printed.contains('\u{1b}')
    );
}

#[test]
fn a_macrocell_root_of_any_level_is_centred_as_in_golly() {
    let mut file = String::from("[M2]\n#R /2/3\n1 2 0 0 1\n");
    for level in 1..=9 {
        let pattern: Pattern = file.parse().unwrap();
        let (half, last) = (1 << (level - 1), (1 << level) - 1);
        assert_eq!(pattern.position, Some(Point::new(-half, 1 - half)));
        let diagonal = (0..=last).map(|at| (Point::new(at, at), 2 - at as u8 % 2));
        assert!(pattern.cells.iter().eq(diagonal), "level {level}");
        file += &format!("{} {level} 0 0 {level}\n", level + 1);
    }
}
