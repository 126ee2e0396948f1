//! Rules and grids as people spell them.

use lifewarp::{Rule, Universe};
use proptest::prelude::*;

use crate::support::in_project;
use crate::support::strategies::{self, for_all};

#[test]
fn every_spelling_prints_in_one_form() {
    let conway_map =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
    let spellings: [(&str, &[&str]); 20] = [
        ("B3/S23", &["b3s23", "S23/B3", "23/3", "Life", "b3/s32", " B3/S23 ", conway_map]),
        ("B2/S", &["/2", "B2", "Seeds", "b2s"]),
        ("B3678/S34678", &["Day & Night", "34678/3678"]),
        ("B2/S34H", &["b2/s34h", "34/2H"]),
        ("B13/S012V", &["012/13v"]),
        ("B2-a/S12", &["B2cekin/S12", "b2-as12"]),
        ("345/2/4", &["B2/S345/4", "B2/S345/C4", "g4b2s345"]),
        (
            "R5,C0,M1,S34..58,B34..45,NM",
            &["5,34,45,34,58", "Bosco's rule", "r5, c2, m1, s34..58, b34..45, nm"],
        ),
        ("R2,C2,S5,7-9,B6,8-10", &["R2,C0,S7,5,8-9,B8..10,6,NM"]),
        ("R1,C3,S,B2,N@d2H", &["R1,C3,S,B2,N@D2h"]),
        ("LifeHistory", &["B3/S23History", "lifehistory", "History"]),
        ("B36/S23Super", &["HighLifeSuper", "23/36super"]),
        ("W30", &["w30", "Wolfram 30"]),
        ("B3/S023History", &["DotLifeHistory"]),
        ("B3/S234c", &["Conway++", "conway ++"]),
        ("R2,C4,M1,S6..11,B7..9,NM", &["g4r2b7t9s6t11"]),
        ("R1,C2,S3-4,B4-6,10,NL", &["B456X/S34L", "b456xs34l", "34/456XL"]),
        ("R1,C3,S1,B2,N@58L", &["B2/S1/C3LE"]),
        ("R1,C0,M1,S3..6,B4..5,NG", &[]),
        ("WireWorld", &["wireworld", "Wire World"]),
    ];
    for (canonical, others) in spellings {
        for text in others.iter().chain([&canonical]) {
            assert_eq!(text.parse::<Rule>().unwrap().to_string(), canonical, "{text}");
        }
    }
}

#[test]
fn every_alias_gives_its_rule_in_any_case_that_is_not_ambiguous() {
    let table = std::fs::read_to_string(in_project("src/life/rule/aliases.tsv")).unwrap();
    let rows: Vec<_> = table.lines().filter_map(|row| row.split_once('\t')).collect();
    assert_eq!(rows.len(), 587);
    // An installed Golly has rule files for these, which win. Globe is the same rule in another form.
    let elsewhere = ["Banks-I", "Banks-III", "Caterpillars", "Globe"];
    for &(name, notation) in rows.iter().filter(|(name, _)| !elsewhere.contains(name)) {
        let rule: Rule = notation.parse().unwrap();
        assert_eq!(name.parse::<Rule>().unwrap(), rule, "{name}");
        match name.to_uppercase().parse::<Rule>() {
            Ok(found) => assert_eq!(found, rule, "{name}"),
            Err(error) => {
                assert!(["BOATLIFE", "OLIFE"].contains(&&*name.to_uppercase()), "{error}");
                assert!(error.to_string().contains("different rules"));
            }
        }
    }
    let in_a_file: lifewarp::Pattern =
        "x = 1, y = 1, rule = 9:43 at Knight:T9,9\no!".parse().unwrap();
    assert_eq!(
        (in_a_file.rule, in_a_file.universe),
        ("237/34578/4".parse().ok(), "T9,9".parse().ok())
    );
    assert_eq!("Bugs".parse::<Rule>().unwrap(), "Bosco".parse().unwrap());
    assert_eq!("Majority".parse::<Rule>().unwrap().to_string(), "R4,C0,M1,S41..81,B41..81,NM");
    for unknown in ["Conway+", "Life-", "HighLife*", "WireWorld++", "Lifeα"] {
        assert!(unknown.parse::<Rule>().is_err(), "{unknown}");
    }
}

#[test]
fn what_is_printed_parses_to_the_same_rule() {
    for family in strategies::families()
        .into_iter()
        .chain([strategies::generations().boxed(), strategies::larger(1..=3).boxed()])
    {
        for_all(200, family, |text| {
            let rule: Rule = text.parse().unwrap();
            assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule);
        });
    }
}

#[test]
fn grids_print_as_golly_writes_them() {
    for (text, printed) in [
        ("t10", "T10,10"),
        ("P30,20", "P30,20"),
        ("T30+5,20", "T30+5,20"),
        ("k30*+1,20", "K30*+1,20"),
        ("C30,20", "C30,20"),
        ("S30", "S30"),
        ("t0,20", "T0,20"),
        ("P30,0", "P30,0"),
    ] {
        assert_eq!(text.parse::<Universe>().unwrap().to_string(), printed);
    }
    assert_eq!("T0,0".parse::<Universe>().unwrap(), Universe::INFINITE);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (text, name) in [
        ("B3/S23Investigator", "Investigator"),
        ("345/2/4History", "two-state"),
        ("R501,C2,S1,B1", "1 to 500"),
        ("R400,C2,S1,B1,NB", "pieces"),
        ("R2,C2,S26,B1", "0 to 25"),
        ("R2,C2,S1,B1,N@ff", "6 digits"),
        ("W31", "even"),
        ("B9/S23", "9"),
        ("B2z/S", "z"),
    ] {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
    assert!(
        "K0,20".parse::<Universe>().unwrap_err().to_string().contains("endless in one direction")
    );
}

#[test]
fn no_text_makes_a_parser_panic() {
    for_all(5000, "(MAP)?[BSbsgGcCHVTKP0-9/:,*+aceik é-]{0,14}", |text| {
        text.parse::<Rule>()
            .into_iter()
            .for_each(|rule| assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule));
        text.parse::<Universe>()
            .into_iter()
            .for_each(|grid| assert_eq!(grid.to_string().parse::<Universe>().unwrap(), grid));
    });
    let larger = "R[0-3],(C[0-3],)?(M[01],)?S([0-9]{1,2}(-|\\.\\.|,))*[0-9]?,B[0-9]?(\\.\\.9)?(,N[MLG@Wé]([0-9a-f]{2}|[0-9a-f]{9})?(,[0-9]{2})?[HL]?)?";
    for_all(5000, larger, |text| {
        text.parse::<Rule>()
            .into_iter()
            .for_each(|rule| assert_eq!(rule.to_string().parse::<Rule>().unwrap(), rule));
    });
}
