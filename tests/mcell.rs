//! MCell's files: their games, boards and states.

use lifewarp::EngineKind::Reference;
use lifewarp::{Cells, Error, Pattern, Start};

use crate::support::{Folder, after};

const SOUP: &str = "#L .2A.AB.A$A.3A.B$2.A.2AB$3AB.2A$.B.A.3A\n";
const HISTORY: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

#[track_caller]
fn read(tags: &str) -> Pattern {
    format!("#MCell 4.20\n{tags}").parse().unwrap_or_else(|error| panic!("{tags}: {error}"))
}

fn rle(text: &str) -> Cells {
    format!("x = 1, y = 1\n{text}").parse::<Pattern>().unwrap().cells
}

#[test]
fn a_file_has_its_rule_board_states_and_comments() {
    let pattern = read(
        "#GAME Generations\n#RULE 345/2/30\n#BOARD 40x30\n#WRAP 1\n#D A note\nAnd prose.\n#L 2.A2B$\n#L aA1\n#L 0.C\n",
    );
    assert_eq!(pattern.rule.unwrap().to_string(), "345/2/30");
    assert_eq!(pattern.universe.unwrap().to_string(), "T40,30");
    assert_eq!(pattern.cells, rle("2.A2B$pA10.C!"));
    assert_eq!(pattern.comments, ["A note", "And prose."]);
}

#[test]
fn a_board_has_walls_unless_it_wraps() {
    for (tags, grid) in [
        ("#BOARD 10x12", Some("P10,12")),
        ("#WRAP 0\n#BOARD 10 x 12", Some("P10,12")),
        ("#BOARD 20x0\n#WRAP 1", Some("T20,0")),
        ("#BOARD 0x0\n#WRAP 1", None),
        ("#WRAP 1", None),
    ] {
        let universe = read(&format!("{tags}\n#L 3A")).universe;
        assert_eq!(universe.map(|grid| grid.to_string()).as_deref(), grid, "{tags}");
    }
    let folder = Folder::new();
    folder.write("bad.mcl", "#MCell 4.20\n#BOARD large\n#L 3A\n");
    folder.run("run bad.mcl -n 1").fails(2, &["bad.mcl:2", "a size"]);
    assert_eq!(folder.report("bad.mcl --size 20 -n 1")["population"], 3);
}

#[test]
fn states_are_read_as_golly_reads_them() {
    for (tags, cells) in [
        (String::new(), "9o!"),
        ("#GAME Generations\n#RULE /2/4".into(), "ABC6A!"),
        ("#GOLLY WireWorld".into(), "ABC6A!"),
        (format!("#GAME Rules table\n#RULE {HISTORY}"), "ABCDEF3A!"),
        (format!("#GAME Rules table\n#RULE {HISTORY},\n#RULE 0,4"), "ABEDCFADA!"),
    ] {
        assert_eq!(read(&format!("{tags}\n#L ABCDEFGHI")).cells, rle(cells), "{tags}");
    }
}

#[test]
fn each_game_runs_as_the_same_rule_in_another_notation() {
    let wires = "1,0,0,0,0,0,0,0,0,0,0,0,0,2,2,2,2,2,2,2,2,2,0,3,3,3,3,3,3,3,3,3,\n#RULE 0,3,1,1,3,3,3,3,3,3";
    let wired = "#L BA9C$2.C7.C$2.9C";
    for (game, rule, other, cells) in [
        ("Vote for Life", "46789", "Anneal", SOUP),
        (
            "Weighted Life",
            "NW1,NN2,NE1,WW1,ME0,EE1,SW1,SS1,SE1,HI0,RS2,RS3,RS40,RB3",
            "Career",
            SOUP,
        ),
        (
            "Weighted Life",
            "NW3,NN3,NE2,WW3,ME-5,EE3,SW2,SS3,SE2,HI3,RS3,RS4,RS7,RB4,RB5,RB8",
            "Weighted Brain",
            SOUP,
        ),
        ("Rules table", wires, "WireWorld", wired),
        ("Rules table", "2,1,0,0,1,0,1,0,0,0,0,0,0,0,1,1", "01/13V", "#L 2A$.A.A"),
        ("Cyclic CA", "R1/T2/C3/NM/GH", "/2345678/3", SOUP),
    ] {
        let run = |tags: String| {
            let start = Start::pattern(read(&format!("{tags}\n{cells}")));
            after(&start, Reference, 2).cells().unwrap()
        };
        let found = run(format!("#GAME {game}\n#RULE {rule}"));
        assert!(!found.is_empty(), "{rule}");
        assert_eq!(found, run(format!("#GOLLY {other}")), "{rule}");
    }
    // Each cell advances if it touches one in the next state.
    let cyclic = read("#GAME Cyclic CA\n#RULE R1/T1/C3/NN\n#L AB");
    let later = after(&Start::pattern(cyclic), Reference, 1).to_pattern().unwrap();
    assert_eq!(later.cells, rle(".A$AB$.A!"));
}

#[test]
fn what_cannot_be_run_or_read_is_refused_with_its_line() {
    let margolus = "#MCell 4.20\n#GAME Margolus\n#RULE MS,D0;8;4;3\n#L 3A";
    assert!(margolus.parse::<Pattern>().unwrap_err().to_string().contains("'Margolus'"));
    let with_golly: Pattern = margolus.replace("#L", "#GOLLY /2/40\n#L").parse().unwrap();
    assert_eq!(with_golly.rule.unwrap().states(), 40);
    for cells in ["#L 3A$\n#L 2Z", "#L 3A$\n2.A$3A"] {
        let outcome = format!("#MCell 4.20\n{cells}").parse::<Pattern>();
        assert!(matches!(outcome, Err(Error::Syntax { line: 3, .. })), "{cells}");
    }
}
