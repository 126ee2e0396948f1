//! What each parser must do with any input at all: never panic, and if it accepts the input, give
//! something that can be written and read back. `tests/fuzz` includes this file too.

use std::path::{Path, PathBuf};
use std::time::Duration;

use lifewarp::{
    EngineKind, Format, Limit, Pattern, Rule, Size, Sweep, SweepOptions, fuzzing, merge,
};

pub struct Parser {
    pub name: &'static str,
    /// Tries some bytes, with a folder for any files. Returns whether they were accepted.
    pub check: fn(&[u8], &Path) -> bool,
    /// Valid inputs, from which the damaged ones are made.
    texts: &'static [&'static str],
    /// More of them, as files under `tests/`.
    files: &'static [&'static str],
}

impl Parser {
    pub fn samples(&self, tests: &Path) -> Vec<Vec<u8>> {
        let files = self.files.iter().map(|file| std::fs::read(tests.join(file)).unwrap());
        self.texts.iter().map(|text| text.as_bytes().to_vec()).chain(files).collect()
    }
}

pub const PARSERS: [Parser; 8] = [
    Parser {
        name: "pattern",
        check: pattern,
        texts: &[
            "#N Glider\nx = 3, y = 3, rule = R1,C2,S2-3,B3,P100,90,10\nbo$2bo$3o! A comment.\n#C More.",
            "#C lifewarp: synchrony=0.9 noise=0.001 seed=7\nx = 3, y = 1, rule = B3/S23:T8,8\n3o!",
            "#MCell 4.20\n#GAME Cyclic CA\n#RULE R1/T1/C3/NN\n#L AB",
            "#MCell 4.20\n#GAME Vote for Life\n#RULE 46789\n#BOARD 20x20\n#WRAP 1\n#L 3A$.A",
            "#MCell 4.20\n#GAME Weighted Life\n#RULE NW1,NN2,NE1,WW1,ME0,EE1,SW1,SS1,SE1,HI0,RS2,RB3\n#L 3A",
            "#MCell 4.20\n#GAME Rules table\n#RULE 2,1,0,0,1,0,1,0,0,0,0,0,0,0,1,1\n#L 2A$.A.A",
        ],
        files: &[
            "cases/files/dblife.txt",
            "cases/files/comments-above-m2.txt",
            "cases/files/colour-on-black.png",
            "cases/files/colour-on-white.png",
            "cases/files/history-marks.rle",
            "cases/files/b0-on-a-torus.rle",
            "cases/files/mcell-history.mcl",
        ],
    },
    Parser {
        name: "heading",
        check: heading,
        texts: &["#N A glider\n#O Someone\n#C It moves. [[ ZOOM 4 ]]\nx = 3, y = 3\nbo$2bo$3o!"],
        files: &[],
    },
    Parser {
        name: "rule",
        check: rule,
        texts: &[
            "Day & Night",
            "r5b34t45s33t57",
            "g4b2s345",
            "B456/S34L",
            "B2/S34HHistory",
            "JvN29",
        ],
        files: &[],
    },
    Parser {
        name: "rule-file",
        check: rule_file,
        texts: &[
            "num_states=2\nnum_neighbors=4\nnum_nodes=5\n1 0 1\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n\0color 1 2 3 4\ngradient 0 0 0 9 9 9\n",
        ],
        files: &["cases/files/Embers.table"],
    },
    Parser {
        name: "list",
        check: list,
        texts: &[
            "b2o$2o$bo!\nxq4_153\n\n#N Two\nx = 3, y = 1, rule = B3/S23\n3o!\r\nx = 2, y = 2\n2o$\n2o!",
        ],
        files: &[],
    },
    Parser {
        name: "script",
        check: script,
        texts: &[
            "[[ AUTOSTART ZOOM 8 X 3 Y -2 GPS 20 STEP 2 T 10 Z -4 LINEAR ALL \"Hello\" PAUSE 2 T 100 AUTOFIT LOOP 200 ]]",
            "[[ THEME Fire COLOR ALIVE 255 0 0 GRID GRIDMAJOR 5 TRACKLOOP 4 1/4 -1/4 STOP 50 ]]\n[[ LABELSIZE 9 LABELT 0 9 1 LABEL 1 2 8 \"Here\" POI X 1 ]]",
        ],
        files: &[],
    },
    Parser {
        name: "haul",
        check: haul,
        texts: &[
            "@VERSION v5\n@ROOT a\n@RULE b3s23\n@SYMMETRY C1\n@NUM_SOUPS 20\n@NUM_OBJECTS 12\n@RANGE 5 20 a\n@MAX_POPULATION 900\n@NUM_UNRESOLVED 1\n\n@CENSUS TABLE\nxs4_33 7\nxp2_7 5\n\n@SAMPLE_SOUPIDS\nxs4_33 5 6\nxp2_7 9\n",
        ],
        files: &[],
    },
    Parser { name: "sweep", check: sweep, texts: &[], files: &["format-sweep-3/noise.csv"] },
];

fn written(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn assert_reads_back(pattern: &Pattern) {
    if let Ok(text) = pattern.to_text(Format::Rle) {
        assert_eq!(text.parse::<Pattern>().unwrap().cells, pattern.cells, "{text}");
    }
}

fn pattern(bytes: &[u8], _: &Path) -> bool {
    fuzzing::pattern(bytes).inspect(assert_reads_back).is_ok()
}

fn heading(bytes: &[u8], folder: &Path) -> bool {
    let path = written(folder, "file.rle", bytes);
    fuzzing::file_has_words(&path, &String::from_utf8_lossy(bytes));
    fuzzing::file_has_words(&path, "glider")
}

fn rule(bytes: &[u8], _: &Path) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let Ok(rule) = text.parse::<Rule>() else { return false };
    // The name of a table does not hold its transitions.
    if !text.contains("@RULE") {
        assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
    }
    true
}

/// The bytes after the first zero are the rule's colours.
fn rule_file(bytes: &[u8], folder: &Path) -> bool {
    let mut parts = bytes.splitn(2, |&byte| byte == 0);
    let transitions = parts.next().unwrap_or_default();
    written(folder, "Tried.colors", parts.next().unwrap_or_default());
    let name = if transitions.starts_with(b"num_") { "Tried.tree" } else { "Tried.table" };
    Rule::parse_with_grid(&written(folder, name, transitions).to_string_lossy()).is_ok()
}

fn list(bytes: &[u8], _: &Path) -> bool {
    let patterns = fuzzing::list(bytes).unwrap_or_default();
    patterns.iter().for_each(assert_reads_back);
    !patterns.is_empty()
}

fn script(bytes: &[u8], _: &Path) -> bool {
    let cameras = fuzzing::script(&String::from_utf8_lossy(bytes));
    for [x, y, zoom] in &cameras {
        assert!(x.is_finite() && y.is_finite() && zoom.is_finite() && *zoom > 0.0, "{cameras:?}");
    }
    !cameras.is_empty()
}

fn haul(bytes: &[u8], folder: &Path) -> bool {
    let sum = folder.join("sum.txt");
    let Ok(first) = merge(&[written(folder, "haul.txt", bytes)], Some(&sum)) else { return false };
    let again = merge(&[sum], None).unwrap();
    assert_eq!((again.soups, again.objects), (first.soups, first.objects));
    true
}

/// A file that is refused must be left as it was.
fn sweep(bytes: &[u8], folder: &Path) -> bool {
    let path = written(folder, "sweep.csv", bytes);
    let mut options = SweepOptions::default();
    (options.soups, options.seeds) = (vec![0.4], vec![0..=1]);
    (options.synchronies, options.noises) = (vec![0.8, 1.0], vec![0.0, 0.01]);
    (options.limit, options.average_from) = (Some(Limit::After(60)), Some(30));
    options.sizes = vec![Size::new(20, 20).unwrap()];
    (options.engine, options.csv) = (EngineKind::Cpu.into(), Some(path.clone()));
    let Ok(mut sweep) = Sweep::new(&options) else {
        assert_eq!(std::fs::read(path).unwrap(), bytes);
        return false;
    };
    while sweep.advance(Duration::from_secs(1)) {}
    assert_eq!(sweep.finish().unwrap().runs, 8);
    true
}
