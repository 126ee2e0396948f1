//! The English names of objects: those of the commonest are here, and the library has the others.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::classifier::ObjectCounts;
use crate::format::builtin::LibraryEntry;
use crate::life::Rule;
use crate::numbers::{count_with_noun, grouped};

/// The commonest objects, by apgcode. A plural that takes more than an s follows a `|`.
#[rustfmt::skip]
const COMMON: [(&str, &str); 48] = [
    ("xs4_33", "block"), ("xs6_696", "beehive"), ("xs7_2596", "loaf|loaves"), ("xs5_253", "boat"),
    ("xs6_356", "ship"), ("xs4_252", "tub"), ("xs8_6996", "pond"), ("xs7_25ac", "long boat"),
    ("xs12_g8o653z11", "ship-tie"), ("xs6_25a4", "barge"), ("xs14_g88m952z121", "half-bakery|half-bakeries"),
    ("xs8_69ic", "mango|mangoes"), ("xs7_178c", "eater"), ("xs8_25ak8", "long barge"),
    ("xs6_39c", "aircraft carrier"), ("xs14_69bqic", "paperclip"), ("xs10_g8o652z01", "boat-tie"),
    ("xs9_31ego", "integral sign"), ("xs8_35ac", "long ship"), ("xs14_g88b96z123", "big S|big Ss"),
    ("xs8_3pm", "shillelagh"), ("xs16_g88m996z1221", "bi-pond"), ("xs6_bd", "snake"), ("xs9_4aar", "hat"),
    ("xs9_178ko", "trans-boat with tail|trans-boats with tails"), ("xs11_g8o652z11", "boat-ship-tie"),
    ("xs18_rhe0ehr", "dead spark coil"), ("xs10_35ako", "very long ship"), ("xs9_25ako", "very long boat"),
    ("xs8_312ko", "canoe"), ("xs8_178k8", "tub with tail|tubs with tails"), ("xs7_3lo", "long snake"),
    ("xp2_7", "blinker"), ("xp2_7e", "toad"), ("xp2_318c", "beacon"), ("xp2_2a54", "clock"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"), ("xp15_4r4z4r4", "pentadecathlon"),
    ("xp8_gk2gb3z11", "figure eight"), ("xp2_31ago", "bipole"), ("xp2_0g0k053z32", "quadpole"),
    ("xp2_rhewehr", "spark coil"),
    ("xq4_153", "glider"), ("xq4_6frc", "lightweight spaceship"), ("xq4_27dee6", "middleweight spaceship"),
    ("xq4_27deee6", "heavyweight spaceship"),
    ("yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "block-laying switch engine"),
    ("yl384_1_59_7aeb1999980c43b4945fb7fcdb023326", "glider-producing switch engine"),
];

/// The library's names, by apgcode.
static IN_LIBRARY: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    LibraryEntry::objects().filter_map(|entry| Some((entry.apgcode()?, entry.phrase()))).collect()
});

/// The name of the object with this apgcode, if it has one, in the plural unless `count` is 1.
pub(crate) fn common_name(code: &str, count: u64, rule: Rule) -> Option<String> {
    // Under another rule, the same cells may do something else that has the same period.
    let counts_neighbours = rule.blocks().is_some_and(|table| table.counts().is_some());
    let name_applies = rule == Rule::default()
        || code.starts_with("xs")
        || counts_neighbours && ["xp2_7", "xq4_153"].contains(&code);
    if !name_applies {
        return None;
    }
    let Some((_, name)) = COMMON.iter().find(|(known, _)| *known == code) else {
        // Names such as "block on table" and "eater 2" have no plural that reads well.
        let copies = if count == 1 { "" } else { "copies of " };
        return IN_LIBRARY.get(code).map(|name| format!("{copies}{name}"));
    };
    Some(match (name.split_once('|'), count) {
        (Some((one, _)), 1) => one.into(),
        (Some((_, several)), _) => several.into(),
        (None, 1) => (*name).into(),
        (None, _) => format!("{name}s"),
    })
}

/// The apgcode of the object of Life that has this name. Case, spaces and hyphens do not matter.
pub(crate) fn apgcode_named(name: &str) -> Option<&'static str> {
    let entry = LibraryEntry::find(name)?;
    // The switch engines have codes only for what they grow into, which the library does not hold.
    let has_its_title = |(_, own): &&(&str, &str)| own.eq_ignore_ascii_case(entry.phrase());
    entry.apgcode().or_else(|| COMMON.iter().find(has_its_title).map(|&(code, _)| code))
}

/// A phrase such as `8 blocks` for each kind of object, the commonest first. After 24 kinds, one
/// last phrase says how many more there are.
pub(crate) fn in_words(objects: &ObjectCounts, rule: Rule) -> Vec<String> {
    const MAX_KINDS: usize = 24;
    let mut objects: Vec<_> = objects.iter().collect();
    objects.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let phrase = |(code, &count): (&String, &u64)| {
        format!("{} {}", grouped(count), common_name(code, count, rule).unwrap_or(code.clone()))
    };
    let more = objects.len().saturating_sub(MAX_KINDS) as u64;
    let rest = (more > 0).then(|| format!("and {}", count_with_noun(more, "more kind")));
    objects.into_iter().take(MAX_KINDS).map(phrase).chain(rest).collect()
}

/// `name` with "the" before it, unless it is a proper name such as "Kok's galaxy" or "34P13".
pub(crate) fn with_article(name: &str) -> String {
    if name.starts_with(char::is_lowercase) { format!("the {name}") } else { name.into() }
}

/// Whether a search should announce this object. That is anything but a small still life, or one of
/// the commonest ships and oscillators of period 2 or 3.
pub(crate) fn is_rare(code: &str) -> bool {
    const LARGE_STILL_LIFE: u64 = 30;
    let cells: Option<u64> =
        code.strip_prefix("xs").and_then(|rest| rest.split('_').next()?.parse().ok());
    let is_common = ["xp2_", "xp3_", "xq4_"].iter().any(|kind| code.starts_with(kind))
        && COMMON.iter().any(|(known, _)| *known == code);
    match cells {
        Some(cells) => cells >= LARGE_STILL_LIFE,
        None => !is_common,
    }
}

#[test]
fn each_name_that_is_printed_leads_back_to_its_code() {
    let in_library = LibraryEntry::objects().filter_map(|entry| entry.apgcode());
    for code in COMMON.iter().map(|&(code, _)| code).chain(in_library) {
        let name = common_name(code, 1, Rule::default()).unwrap();
        assert_eq!(apgcode_named(&name), Some(code), "{name}");
    }
}
