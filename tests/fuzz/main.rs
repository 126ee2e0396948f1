//! Fuzzes the parser that `LIFEWARP_PARSER` names. `scripts/check-systems fuzz` builds and runs it.
//!
//! It works in the current folder, and first puts the parser's samples in the folder `corpus` there.

#![no_main]

#[path = "../parsers/checks.rs"]
mod checks;

use std::path::Path;
use std::sync::LazyLock;

use checks::{PARSERS, Parser};

static PARSER: LazyLock<&Parser> = LazyLock::new(|| {
    let name = std::env::var("LIFEWARP_PARSER").unwrap();
    PARSERS.iter().find(|parser| parser.name == name).expect("the name of a parser")
});

fn write_samples() {
    std::fs::create_dir_all("corpus").unwrap();
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    for (number, sample) in PARSER.samples(&tests).iter().enumerate() {
        std::fs::write(format!("corpus/sample-{number}"), sample).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(init: write_samples(), |bytes: &[u8]| {
    (PARSER.check)(bytes, Path::new("."));
});
