//! Rules and grids as people spell them.

use lifewarp::{Rule, Universe};
use proptest::prelude::*;

use crate::support::strategies::{self, for_all};

#[test]
fn every_spelling_prints_in_one_form() {
    let conway_map =
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA";
    let spellings: [(&str, &[&str]); 7] = [
        ("B3/S23", &["b3s23", "S23/B3", "23/3", "Life", "b3/s32", " B3/S23 ", conway_map]),
        ("B2/S", &["/2", "B2", "Seeds", "b2s"]),
        ("B3678/S34678", &["Day & Night", "34678/3678"]),
        ("B2/S34H", &["b2/s34h", "34/2H"]),
        ("B13/S012V", &["012/13v"]),
        ("B2-a/S12", &["B2cekin/S12", "b2-as12"]),
        ("345/2/4", &["B2/S345/4", "B2/S345/C4", "g4b2s345"]),
    ];
    for (canonical, others) in spellings {
        for text in others.iter().chain([&canonical]) {
            assert_eq!(text.parse::<Rule>().unwrap().to_string(), canonical, "{text}");
        }
    }
}

#[test]
fn what_is_printed_parses_to_the_same_rule() {
    for family in strategies::families().into_iter().chain([strategies::generations().boxed()]) {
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
    ] {
        assert_eq!(text.parse::<Universe>().unwrap().to_string(), printed);
    }
    assert_eq!("T0,0".parse::<Universe>().unwrap(), Universe::INFINITE);
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (text, name) in [
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
        ("WireWorld", "rule tables"),
        ("B9/S23", "9"),
        ("B2z/S", "z"),
    ] {
        let message = text.parse::<Rule>().unwrap_err().to_string();
        assert!(message.contains(name), "{message}");
    }
    assert!(
        "T0,20".parse::<Universe>().unwrap_err().to_string().contains("endless in one direction")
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
}
