//! Arrays and pictures as starts and as outputs, and `convert`'s transformations.

use crate::support::Folder;

fn npy(descr: &str, is_fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{descr}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\x00\x76\x00", format!("{header:117}\n").as_bytes(), data].concat()
}

fn rle(folder: &Folder, arguments: &str) -> String {
    folder.run(&format!("convert {arguments}")).ok().out.lines().last().unwrap().into()
}

#[test]
fn a_grid_comes_back_whole_from_every_kind_of_array() {
    let folder = Folder::new();
    for (rule, files) in [("B3/S23", "a.npy a.csv a.pbm"), ("345/2/14", "a.npy a.csv")] {
        let outputs = files.replace("a.", "-o a.");
        let saved =
            folder.report(&format!("--soup 0.3 --size 37x11 --rule {rule} -n 12 {outputs}"));
        for file in files.split(' ') {
            let opened = folder.report(&format!("{file} --rule {rule} --topology torus -n 0"));
            assert_eq!(
                [&opened["digest"], &opened["grid"]],
                [&saved["digest"], &saved["grid"]],
                "{file}"
            );
        }
    }
    folder.run("run --soup 0.3 --rule 345/2/4 -n 1 -o a.pbm").fails(2, &["two states"]);
    folder.run("run glider --size 300000 -n 1 -o a.npy").fails(2, &["2^34"]);
    folder.report("glider -n 0 -o g.csv -o g.npy -o g.pbm");
    assert_eq!(folder.text("g.csv"), "0,1,0\n0,0,1\n1,1,1\n");
    assert_eq!(folder.bytes("g.pbm"), b"P4\n3 3\n\x40\x20\xe0");
    assert!(folder.bytes("g.npy").ends_with(&[b'\n', 0, 1, 0, 0, 0, 1, 1, 1, 1]));
}

#[test]
fn arrays_of_any_type_and_order_load() {
    let (folder, by_rows, by_columns) = (Folder::new(), [1u8, 1, 0, 0, 0, 1], [1u8, 0, 1, 0, 0, 1]);
    for file in [
        npy("|b1", false, "(2, 3)", &by_rows),
        npy("|i1", true, "(2, 3)", &by_columns),
        npy(
            ">u2",
            false,
            "(2, 3)",
            by_rows.map(|cell| u16::from(cell).to_be_bytes()).as_flattened(),
        ),
        npy(
            "<i8",
            true,
            "(2, 3)",
            by_columns.map(|cell| i64::from(cell).to_le_bytes()).as_flattened(),
        ),
        npy(
            "<f8",
            false,
            "(2, 3)",
            by_rows.map(|cell| f64::from(cell).to_le_bytes()).as_flattened(),
        ),
        b"P1\r\n# a comment\r\n3 2\r\n1 1 0\r\n001".into(),
    ] {
        folder.write("array", file);
        assert_eq!(rle(&folder, "array -"), "2o$2bo!");
    }
}

#[test]
fn rows_of_states_may_have_any_separator() {
    let folder = Folder::new();
    for separator in [",", "; ", "\t", " "] {
        folder.write("rows.csv", "0,2,1\r\n3,0,0\r\n".replace(',', separator));
        assert_eq!(rle(&folder, "rows.csv - --rule 345/2/4"), ".BA$C!");
    }
}

#[test]
fn an_array_that_is_no_grid_of_states_is_refused() {
    let folder = Folder::new();
    for (file, words) in [
        (npy("|i1", false, "(1, 2)", &[0, 0xff]), "[0, 1] is -1"),
        (npy("<u2", false, "(1, 1)", &[0, 1]), "is 256"),
        (npy("<f4", false, "(1, 1)", &0.5f32.to_le_bytes()), "is 0.5"),
        (npy("|u1", false, "(1, 1)", &[2]), "state"),
        (npy("|u1", false, "(2,)", &[0, 1]), "dimensions"),
        (npy("|O", false, "(1, 1)", &[0]), "its type"),
        (npy("|u1", false, "(2, 2)", &[1]), "cut off"),
        (npy("|u1", false, "(99999999, 99999999)", &[1]), "too many"),
        (npy("|u1", false, "(99999999999999, 99999999999999)", &[1]), "header"),
        (b"P1 2 1 1 2".into(), "0 or 1"),
        (b"P1 2 1 1 0 1".into(), "more than"),
    ] {
        folder.write("array", file);
        folder.run("run array -n 0").fails(2, &[words]);
    }
}

#[test]
fn ink_says_which_pixels_of_a_png_are_live() {
    let folder = Folder::new();
    folder.report("glider --size 8 --at 0,0 -n 0 -o g.png --scale 1 --theme light");
    assert_eq!(rle(&folder, "g.png - --ink dark"), "bo$2bo$3o!");
    assert_eq!(folder.report("g.png --ink bright -n 0")["population"], 59);
    folder.run("run glider --ink dark -n 0").fails(2, &["--ink"]);
}

#[test]
fn one_run_feeds_another() {
    let folder = Folder::new();
    let piped = folder.run("run --soup 0.4 --size 30x20 -n 7 -o -").ok().out;
    let later = folder.run_with_input("run - -n 5 --json", piped).json();
    assert_eq!(later["digest"], folder.report("--soup 0.4 --size 30x20 -n 12")["digest"]);
}

#[test]
fn convert_applies_its_transformations_in_the_order_given() {
    let folder = Folder::new();
    for (changes, expected) in [
        ("--rotate 90", "o$o$2o!"),
        ("--rotate 180", "3o$o!"),
        ("--rotate 270", "2o$bo$bo!"),
        ("--flip x", "o$3o!"),
        ("--flip y --crop 1,0,2,2", "2o$bo!"),
        ("--crop 1,0,2,2 --flip y", "2o$bo!"),
        ("--flip x --crop 1,0,2,2", "2o!"),
        ("--add block@-3,0 --add o!@0,3", "2o3bo$2ob3o2$3bo!"),
        ("--add o!@4,0 --flip x", "obo$2b3o!"),
    ] {
        assert_eq!(rle(&folder, &format!("2bo$3o! - {changes}")), expected, "{changes}");
    }
    folder.report("glider --size 9x5 --at 0,0 -n 0 -o torus.rle");
    folder.run("convert torus.rle turned.rle --rotate 90").ok();
    let turned = folder.report("turned.rle -n 0");
    assert_eq!(
        serde_json::json!([turned["width"], turned["height"], turned["bbox"]["x"]]),
        serde_json::json!([5, 9, 2])
    );
    folder.run("convert torus.rle - --add block@8,0").fails(2, &["outside"]);
    folder.run("convert glider - --rotate 45").fails(2, &["90"]);
}

#[test]
fn an_array_that_loses_its_shape_gets_a_warning() {
    let folder = Folder::new();
    folder.report("glider --size 12x8 -n 0 -o a.npy");
    assert!(folder.run("run a.npy -n 1 -o b.npy").ok().err.contains("keeps its shape"));
    assert_eq!(folder.run("run a.npy -n 1 -o b.npy --topology torus").ok().err, "");
}
