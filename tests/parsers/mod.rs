//! Gives each parser damaged copies of valid inputs. `scripts/check-systems fuzz` makes the same
//! checks for much longer, guided by coverage.

mod checks;

use proptest::prelude::*;

use crate::support::strategies::{damaged, for_all};
use crate::support::{Folder, in_project};

#[test]
fn every_parser_accepts_its_samples_and_survives_damage_to_them() {
    let folder = Folder::new();
    let insertions = prop::sample::select(vec![
        &b""[..],
        b"0",
        b"9",
        b"-",
        b".",
        b",",
        b" ",
        b"\n",
        b"\"",
        b"\xff",
        "é".as_bytes(),
        b"e308",
        b"18446744073709551615",
    ]);
    let insertions = insertions.prop_map(|bytes: &[u8]| bytes.to_vec());
    for parser in &checks::PARSERS {
        let check = |bytes: &[u8]| (parser.check)(bytes, &folder.path(""));
        for sample in parser.samples(&in_project("tests")) {
            assert!(check(&sample), "{}: {}", parser.name, String::from_utf8_lossy(&sample));
            for_all(150, damaged(sample, insertions.clone()), |bytes| {
                check(&bytes);
            });
        }
    }
}
