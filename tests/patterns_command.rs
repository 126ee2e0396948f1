//! `lifewarp patterns`, on the library and on folders and archives of files.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::Folder;

fn found(folder: &Folder, arguments: &str) -> Vec<Value> {
    folder.run(&format!("patterns --json {arguments}")).json().as_array().unwrap().clone()
}

fn names(folder: &Folder, arguments: &str) -> Vec<String> {
    let name = |entry: &Value| entry["name"].as_str().unwrap().replace('\\', "/");
    found(folder, arguments).iter().map(name).collect()
}

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn the_library_is_searched_by_name_kind_period_discoverer_and_rule() {
    let folder = Folder::new();
    for (words, first) in [
        ("glider", "glider"),
        ("GOSPER gun", "gosper-gun"),
        ("guns", "gosper-gun"),
        ("kok's", "galaxy"),
        ("period 177", "104p177"),
        ("c/7 diagonal", "lobster"),
        ("trevorrow", "rabbits"),
        ("xp15_4r4z4r4", "pentadecathlon"),
        ("b0-ship", "b0-ship"),
    ] {
        assert_eq!(names(&folder, words)[0], first, "{words}");
    }
    let period_3 = found(&folder, "p3 --category oscillator");
    assert!(period_3.len() > 40);
    assert!(period_3.iter().all(|entry| entry["behaviour"] == "oscillator, period 3"));
    assert!(found(&folder, "wireworld").iter().all(|entry| entry["rule"] == "WireWorld"));

    let all = names(&folder, "");
    assert!(all.len() > 800 && !all.contains(&"history-blinker".into()));
    let listing = folder.run("patterns").ok().out;
    assert!(listing.lines().map(|line| line.split(' ').next().unwrap()).eq(&all));
    assert!(folder.run("patterns acorn").ok().out.contains("Found by Charles Corderman."));
    let miss = folder.run("patterns pulsra").ok();
    assert!(miss.out.is_empty() && miss.err.contains("did you mean pulsar?"));
    assert!(names(&folder, "pulsra").is_empty());
}

#[test]
fn the_named_objects_are_starts_and_identify_knows_them() {
    let folder = Folder::new();
    for typed in ["37P10.1", "37p10-1"] {
        assert_eq!(folder.run(&format!("identify --json {typed}")).json()["name"], "37P10.1");
    }
    assert!(folder.run("identify sir-robin").ok().out.contains(": Sir Robin."));
    assert!(folder.run("identify xs10_69ar").ok().out.contains(": the loop."));
    folder.run("convert loop loop.rle").ok();
    let cells = folder.text("loop.rle").lines().last().unwrap().replace('!', "9$");
    folder.write("two.rle", format!("{cells}{cells}bo$2bo$3o!"));
    assert!(folder.run("identify two.rle").ok().out.contains("2 copies of loop, 1 glider"));
    folder.run("run ./glider -n 1").fails(2, &["./glider"]);
}

const GLIDER: &str = "#N Little glider\n#O A. Finder\n#C It flies, [[ ZOOM 8\n#C GPS 5 ]] slowly.\n\
                      #C https://example.org/glider\nx = 3, y = 3, rule = B36/S23\nbo$2bo$3o!\n";

#[test]
fn a_folder_and_an_archive_of_it_give_titles_and_descriptions_from_comments() {
    let folder = Folder::new();
    let text = "\u{feff}!Name: Clignotant à trois\r\n!It blinks.\r\nOOO\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, &[u8]); 7] = [
        ("Ships/little.rle", GLIDER.as_bytes()),
        ("blinker.cells", &utf16),
        ("cut.rle", b"#C Only half\x1b[2J is here.\nx = 3, y = 3, rule = Gone\nb%"),
        ("own.rle", b"x = 2, y = 1, rule = Own\n2A!"),
        ("Own.rule", b"@RULE Own\n@TABLE\nn_states:2\nneighborhood:Moore\nsymmetries:none\n"),
        ("notes.txt", b"OOO"),
        ("Ships/._little.rle", b"\0\0"),
    ];
    std::fs::create_dir_all(folder.path("all/Ships")).unwrap();
    files.iter().for_each(|(name, content)| folder.write(&format!("all/{name}"), content));
    folder.write("all.zip", zip(&files));

    for root in ["all", "all.zip"] {
        let in_root = |name: &str| format!("{root}/{name}");
        let all = ["blinker.cells", "cut.rle", "own.rle", "Ships/little.rle"].map(in_root);
        assert_eq!(names(&folder, &format!("--in {root}")), all);
        let mut entries = found(&folder, &format!("--in {root}"));
        entries[3]["name"].take();
        assert_eq!(
            entries[3],
            json!({"name": null, "title": "Little glider", "category": "Ships", "rule": "B36/S23",
                   "description": "It flies, slowly.", "discoverer": "A. Finder"})
        );
        assert_eq!(entries[0]["title"], "Clignotant à trois");
        assert_eq!(
            (&entries[1]["title"], &entries[1]["rule"]),
            (&json!("cut.rle"), &json!("Gone"))
        );
        assert!(!folder.run(&format!("patterns --in {root}")).ok().out.contains('\x1b'));
        for (words, index) in [("slowly finder", 3), ("ships", 3), ("À TROIS", 0), ("half", 1)] {
            assert_eq!(names(&folder, &format!("{words} --in {root}")), [all[index].clone()]);
        }
        for (index, population) in [(0, 3), (2, 2), (3, 5)] {
            assert_eq!(folder.report(&format!("{} -n 4", all[index]))["population"], population);
        }
    }
    assert_eq!(
        names(&folder, "little --in ."),
        ["./all/Ships/little.rle", "./all.zip/Ships/little.rle"]
    );
    folder.run("run all.zip/absent.rle -n 1").fails(2, &["all.zip", "no file called 'absent.rle'"]);
}

#[test]
fn what_is_no_collection_is_refused_by_name() {
    let folder = Folder::new();
    folder.write("one.rle", GLIDER);
    folder.write("cut.zip", &zip(&[("one.rle", GLIDER.as_bytes())])[..40]);
    folder.run("patterns --in absent").fails(2, &["absent"]);
    folder.run("patterns --in one.rle").fails(2, &["one.rle", "neither a folder nor"]);
    folder.run("patterns --in cut.zip").fails(2, &["cut.zip", "cannot be unpacked"]);
    assert_eq!(names(&folder, "--in ."), ["./one.rle"]);
}

#[test]
fn a_name_in_an_archive_never_leads_out_of_it() {
    let folder = Folder::new();
    folder.write(
        "odd.zip",
        zip(&[("../up.rle", b"3o!"), ("/root.rle", b"2o$2o!"), ("a\\b.rle", b"o!")]),
    );
    let all = names(&folder, "--in odd.zip");
    assert_eq!(all, ["odd.zip/up.rle", "odd.zip/root.rle", "odd.zip/a/b.rle"]);
    for (name, population) in all.iter().zip([3, 4, 1]) {
        assert_eq!(folder.report(&format!("{name} -n 0"))["population"], population);
    }
}
