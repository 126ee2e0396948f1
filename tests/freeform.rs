//! Free-form patterns: pictures, matrices, lists and coordinates, as people type and paste them.

use lifewarp::{Cells, Pattern};
use proptest::prelude::*;

use crate::support::strategies::for_all;
use crate::support::{Folder, Ran, in_project};

fn shape(pattern: Pattern) -> Cells {
    Pattern::from(pattern.cells).cells
}

#[track_caller]
fn read(text: &str) -> Pattern {
    text.parse().unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

#[test]
fn the_files_that_release_1_misread_give_their_results() {
    let (folder, cases) = (Folder::new(), in_project("tests/cases/misread"));
    let table = std::fs::read_to_string(cases.join("expected.tsv")).unwrap();
    assert_eq!(table.lines().count(), 13);
    for row in table.lines().skip(1) {
        let [file, generations, population, bbox, other, _] =
            row.split('\t').collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let mut command = folder.command(&format!("run --json -n {generations}"));
        let ran = Ran::from(command.arg(cases.join(file)).output().unwrap());
        if other.contains("refusal") {
            ran.fails(2, &[&format!("{file}:2:")]);
            continue;
        }
        assert!(
            !other.contains("required") || ran.err.contains(&format!("{file}:3:")),
            "{}",
            ran.err
        );
        let report = ran.json();
        let found = format!("{}x{}", report["bbox"]["width"], report["bbox"]["height"]);
        assert_eq!((&*report["population"].to_string(), &*found), (population, bbox), "{file}");
    }
}

#[test]
fn any_two_symbols_in_any_spacing_and_wrapping_are_the_same_picture() {
    let pictures = (3..7usize).prop_flat_map(|width| {
        prop::collection::vec(prop::collection::vec(any::<bool>(), width), 2..6)
    });
    let live = prop::sample::select(vec!["*", "O", "o", "X", "#", "1"]);
    let dead = prop::sample::select(vec![".", "-", "_", "b", "0"]);
    let separator = prop::sample::select(vec!["", " ", "  ", "\t", ",", ", ", ";", "\u{a0}"]);
    let wrapping = prop::sample::select(vec![
        ("", "", "\n", ""),
        ("! A comment\n\n", "    ", "\r\n", "\n\n"),
        ("", "> ", "\n", "\n"),
        ("[code]", "", "\n", "[/code]"),
        ("```text\n", "", "\n", "\n```\n"),
        ("[", "[", "], ", "]]"),
        ("grid = np.array([\n", "  [", "],\n", "]\n], dtype=int)\n"),
    ]);
    for_all(
        4000,
        (pictures, live, dead, separator, wrapping),
        |(mut rows, live, dead, separator, wrapping)| {
            rows[0][0] = true;
            rows[1][1] = false;
            let (before, row_start, between, after) = wrapping;
            let symbol = |&is_live: &bool| if is_live { live } else { dead };
            let typed = |row: &Vec<bool>| {
                row_start.to_owned() + &row.iter().map(symbol).collect::<Vec<_>>().join(separator)
            };
            let text =
                [before, &rows.iter().map(typed).collect::<Vec<_>>().join(between), after].concat();
            let states: Vec<u8> = rows.concat().into_iter().map(u8::from).collect();
            let (found, expected) =
                (read(&text), Pattern::from_slice(&states, rows[0].len()).unwrap());
            assert_eq!((&found.cells, &found.warnings), (&expected.cells, &Vec::new()), "{text:?}");
        },
    );
}

#[test]
fn gliders_as_they_are_pasted_need_no_warning() {
    let glider = Pattern::named("glider").unwrap().cells;
    for text in [
        " #\n  #\n###\n",
        "# Glider\n.#.\n..#\n###\n",
        "#\n# Glider\n#\n.O.\n..O\nOOO\n",
        "#Pretty\n.O.\n..O\nOOO\n",
        "# a,b,c\n0,1,0\n0,0,1\n1,1,1\n",
        " 1\n  1\n111\n",
        ",X,\n,,X\nX,X,X\n",
        "\t1\t\n\t\t1\n1\t1\t1\n",
        "sep=;\n0,0;1,0;0,0\n0,0;0,0;1,0\n1,0;1,0;1,0\n;;\n",
        "\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"\n",
        "0 1 0;\n0 0 1;\n1 1 1;\n",
        "0,1,0,\n\n0,0,1,\n\n1,1,1,\n",
        "010\n\n001\n\n111\n",
        "[[0. 1. 0.]\n [0. 0. 1.]\n [1. 1.\n  1.]]",
        "[[False, True, False], [False, False, True], [True, True, True]]",
        "x = [0 1 0; 0 0 1; 1 1 1];",
        "int grid[3][3] = {\n  {0, 1, 0}, // top\n  {0, 0, 1},\n  {1, 1, 1},\n};",
        "((0,1,0),(0,0,1),(1,1,1))",
        "[0,1,0]\n[0,0,1]\n[1,1,1]",
        "[\".O.\", \"..O\", \"OOO\"]",
        "' * ',\n'  *',\n'***',\n",
        "[['.', 'O', '.'], ['.', '.', 'O'], ['O', 'O', 'O']]",
        "|.|O|.|\n|.|.|O|\n|O|O|O|\n",
        "□■□\n□□■\n■■■\n",
        "1,0\n2,1\n0,2\n1,2\n2,2\n",
        "\"X\";\"Y\"\n11;10\n12;11\n\n10;12\n11;12\n12;12\n",
        "row col\n0 1\n1 2\n2 0\n2 1\n2 2\n",
        "# row,col\n0,1\n1,2\n2,0\n2,1\n2,2\n",
        "# y x\n0 1\n1 2\n2 0\n2 1\n2 2\n",
        "r,c\n0,1\n1,2\n2,0\n2,1\n2,2\n",
        "| |X| |\n| | |X|\n|X|X|X|\n",
        "[0,1,0] [0,0,1] [1,1,1]",
        "[(0, -1), (1, 0), (-1, 1), (0, 1), (1, 1)]",
        ">> x = 3, y = 3\n>> bo$2bo$\n>> 3o!",
        "`bo$2bo$3o!`",
        "[CODE=rle]\nx\u{a0}=\u{a0}3,\u{a0}y\u{a0}=\u{a0}3\nbo$2bo$3o!\n[/CODE]",
        "> #Life 1.06\n> 0 -1\n> 1 0\n> -1 1\n> 0 1\n> 1 1",
        "x = 3, y = 3\nbo$2bo$3o!\nSee also [code]this[/code], for $5!",
    ] {
        let pattern = read(text);
        assert!(pattern.warnings.is_empty(), "{text:?}: {:?}", pattern.warnings);
        assert_eq!(shape(pattern), glider, "{text:?}");
    }
}

#[test]
fn what_had_to_be_guessed_gets_a_warning_with_its_line() {
    for (text, rle, line, words) in [
        ("3 3\n0 1 0\n0 0 1\n1 1 1\n", "bo$2bo$3o!", 1, "their size"),
        ("3\n.O.\n..O\nOOO\n", "bo$2bo$3o!", 1, "their size"),
        ("#####\n# Glider\n#####\n.#.\n..#\n###\n", "bo$2bo$3o!", 1, "as a comment"),
        ("###\n.O.\n..O\nOOO\n", "bo$2bo$3o!", 1, "as a comment"),
        (".O.\n    ..O\n    OOO\n", "bo$2bo$3o!", 2, "passed over"),
        (".O\n  O\nOOO\n", "bo$2bo$3o!", 2, "read as dead cells"),
        (".X.\n..O\nOOO\n", "bo$2bo$3o!", 2, "both 'X' and 'O'"),
        ("01\n001\n111\n", "bo$2bo$3o!", 2, "not as long"),
        ("0 1 0\n0 0 1\n\n1 1 1\n", "bo$2bo$3o!", 3, "were joined"),
        (".O.\n\n..O\n\nOOO\n", "bo2$2bo2$3o!", 2, "every second line"),
        ("  *\n    *\n* * *\n", "2bo$4bo$obobo!", 1, "every second column"),
        ("OO\nOO\n!Name: Blinker\nOOO\n", "2o$2o$3o!", 3, "as one pattern"),
        (".#.\n..#\n### glider\n", "bo$2bo!", 3, "starts like a row"),
        ("##.  # top\n#.#\n.#.\n", "obo$bo!", 1, "starts like a row"),
        ("#.#l\n.##\n.#.\n", "b2o$bo!", 1, "starts like a row"),
        ("!.O.\n!..O\nOOO\n.O.\n", "3o$bo!", 1, "starts like a row"),
        ("#Life 1.06\n1 0\n#N/A 1\n0 2\n", "bo2$o!", 3, "as a comment"),
        ("| |X| |\n|-|:-:|---|\n| | |X|\n|X|X|X|\n", "bo$2bo$3o!", 2, "as a comment"),
        ("0,1\n1,0\n1,1\n", "bo$o$2o!", 1, "put x,y above"),
        ("0,1\n2,1\n0,1\n", "obo!", 1, "the same cell"),
        ("3 2\n1 0\n0 1\n1 1\n", "bo$2o$3bo!", 1, "the size of a matrix"),
        (",0,1\n0,1,0\n1,0,1\n", "2bo$bo$obo!", 1, "if they are labels"),
        ("\t0\t1\n0\tTrue\tFalse\n", "2bo$bo!", 1, "if they are labels"),
        ("Look:\n```\n.O.\n..O\nOOO\n```\n", "bo$2bo$3o!", 1, "outside"),
        ("[code]3o![/code]\n[code]2o$2o![/code]", "3o!", 2, "outside"),
        ("bo$2bo!$3o!", "bo$2bo!", 1, "more cells follow"),
        ("x = 3, y = 1\n3o!\n\n.O.\nOOO\n", "3o!", 4, "more cells follow"),
        ("#Life 1.06\n0 0\n#Life 1.06\n1 0\n", "2o!", 3, "second pattern"),
        ("#Life 1.05\n#P 0 0\n**\n###\n", "2o!", 4, "as a comment"),
    ] {
        let pattern = read(text);
        let is_it =
            |warning: &String| warning.contains(&format!(":{line}: ")) && warning.contains(words);
        assert!(pattern.warnings.iter().any(is_it), "{text:?}: {:?}", pattern.warnings);
        assert_eq!(shape(pattern), shape(read(rle)), "{text:?}");
    }
}

#[test]
fn what_does_not_fit_is_refused_with_its_line() {
    for (text, line, words) in [
        ("XOX\nOXO\n", 1, "either could be the live one"),
        ("x o x\no x o\n", 1, "either could be the live one"),
        (".O.\n###\n", 2, "either could be the live one"),
        (".O.\n-O-\n", 2, "one of them for dead cells"),
        (".0.\n..0\n000\n", 1, "the letter 'O'"),
        (".O. .O.\n..O ..O\n", 1, "found a space"),
        (". * .\n.. *\n", 2, "found '..'"),
        ("#N/A,0,1\n1,1,1\n", 1, "#N/A"),
        ("0 1 0\n#DIV/0! 0 1\n", 2, "#DIV/0!"),
        ("0,1\n#N/A,#N/A\n", 2, "#N/A"),
        ("0\n#REF!\n1\n", 2, "'#'"),
        (".#.\n#.?\n###\n", 2, "found '?'"),
        ("0,1,0\n0,2,1\n", 2, "found '2'"),
        ("Glider\n.O.\n..O\nOOO\n", 1, "found 'G'"),
        ("a,b,c\n0,1,0\n", 1, "found 'a'"),
        ("4 3\n010\n001\n111\n", 1, "rows below it are 3x3"),
        ("\t*\n    *\n***\n", 2, "tabs and spaces"),
        ("x,y\n1,2\n3\n", 3, "two whole coordinates"),
        ("[[0,1],[1,0]", 1, "cut off"),
        ("[[0,1],[1,0]]\n[[1,1]]", 2, "second list"),
        ("[[[0,1]],[[1,0]]]", 1, "third level"),
        ("[ ][X][ ]\n[ ][ ][X]\n", 1, "around each cell"),
        ("(0) (1) (0)\n(0) (0) (1)\n", 1, "around each cell"),
        ("[[0,1],1]", 1, "a row in brackets"),
        ("x = 4, y = 3\nboob\nobbo\nboob!", 2, "'$' after each row"),
        ("x = 3, y = 3\n.*.\n..*\n***\n", 2, "'$' after each row"),
        ("b2o\no2bo\nb2o", 1, "'$' after each row"),
    ] {
        let error = text.parse::<Pattern>().expect_err(text).to_string();
        assert!(
            error.contains(&format!("pattern:{line}:")) && error.contains(words),
            "{text:?}: {error}"
        );
    }
}

#[test]
fn a_picture_keeps_its_layout_past_its_opening_rows() {
    let long = "  .O.\n".repeat(100_000);
    let warnings = read(&format!("{long}O\n")).warnings;
    assert!(warnings[0].contains(":100001: some rows start with more spaces"), "{warnings:?}");
    assert!(
        format!("{long}  -O-").parse::<Pattern>().unwrap_err().to_string().contains(":100001:3:")
    );
    assert_eq!(read(&".O".repeat(1_000_000)).cells.population(), 1_000_000);
}

#[test]
fn what_term_prints_loads_again() {
    let folder = Folder::new();
    for (start, rule) in [
        ("r-pentomino", ""),
        ("diehard --size 30x20", ""),
        ("--soup 0.4 --size 20", "--rule 345/2/4"),
    ] {
        for (chars, last) in [("*.", 0), ("*.", 9), ("#.", 9), ("# ", 9), ("*0", 9), ("10", 130)] {
            let job = format!("{start} {rule} -n {last}");
            let printed = Ran::from(
                folder.command(&format!("term {job} --chars")).arg(chars).output().unwrap(),
            )
            .ok()
            .out;
            let pattern = read(&printed);
            assert_eq!(
                (pattern.generation, pattern.warnings.len()),
                (last, usize::from(last > 0)),
                "{printed}"
            );
            let expected = read(&folder.run(&format!("run {job} -o -")).ok().out);
            assert_eq!(shape(pattern), shape(expected), "{job} in {chars}");
        }
    }
}

#[test]
fn a_spreadsheets_empty_row_is_dead_cells() {
    for text in ["0,1,0\n,,\n1,1,1\n,,\n", "0\t1\t0\n\t\t\n1\t1\t1\n"] {
        let (found, expected) = (read(text), read("bo2$3o!"));
        assert_eq!((found.cells, found.height, found.warnings), (expected.cells, 3, Vec::new()));
    }
}

#[test]
fn a_comment_may_be_indented_with_any_space() {
    let expected = read(".O.\n! note\nOOO\n");
    for space in ['\u{c}', '\u{85}', '\u{a0}', '\u{2003}', '\u{3000}'] {
        for mark in ['!', '#'] {
            let found = read(&format!(".O.\n{space}{mark} note\nOOO\n"));
            assert_eq!(found.cells, expected.cells, "{space:?}");
            assert_eq!(found.comments, expected.comments, "{space:?}");
        }
    }
}

#[test]
fn a_letter_that_term_prints_for_live_cells_is_not_a_dying_state() {
    let folder = Folder::new();
    let printed = |chars: &str| {
        let job = "--soup 0.4 --seed 1 --size 20 --rule /2/3 -n 2";
        read(&folder.run(&format!("term {job} --chars {chars}")).ok().out)
    };
    let expected = printed("*.");
    for chars in ["O.", "X."] {
        let found = printed(chars);
        assert_eq!(found.cells, expected.cells, "{chars}");
        assert!(found.warnings.iter().any(|warning| warning.contains("a capital letter")));
    }

    let states = read("generation = 0:\n*BOX.\n");
    assert_eq!(states.cells, Pattern::from_slice(&[1, 2, 15, 24, 0], 5).unwrap().cells);
    assert!(states.warnings.is_empty(), "{:?}", states.warnings);
}

#[test]
fn term_warns_of_symbols_that_would_be_read_the_other_way_round() {
    let folder = Folder::new();
    for (chars, is_inverted) in
        [(".O", true), ("01", true), (" #", true), ("*0", false), ("# ", false)]
    {
        let printed = folder.command("term glider -n 0 --chars").arg(chars).output().unwrap();
        let said = Ran::from(printed).ok().err;
        assert_eq!(said.contains("will not open as the same pattern"), is_inverted, "{chars}");
    }
}

#[test]
fn a_letter_that_term_may_have_printed_for_dead_cells_gets_a_warning() {
    for (rows, is_doubtful) in
        [("B*B\nBB*", true), ("X*X\nXB*", true), (".*.\n.B*", false), ("* *\n B*", false)]
    {
        let warnings = read(&format!("generation = 0:\n{rows}\n")).warnings;
        let is_warned = warnings.iter().any(|warning| warning.contains("no cell was read as dead"));
        assert_eq!(is_warned, is_doubtful, "{rows}: {warnings:?}");
    }
}
