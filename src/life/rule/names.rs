//! The names of well-known rules, such as HighLife.

/// Names and their rule strings. Unlike those in `aliases.tsv`, these take precedence over a rule
/// file of the same name.
pub(crate) const NAMED: &[(&str, &str)] = &[
    ("Life", "B3/S23"),
    ("HighLife", "B36/S23"),
    ("Day & Night", "B3678/S34678"),
    ("Seeds", "B2/S"),
    ("Life without Death", "B3/S012345678"),
    ("Diamoeba", "B35678/S5678"),
    ("2x2", "B36/S125"),
    ("34 Life", "B34/S34"),
    ("Morley", "B368/S245"),
    ("Maze", "B3/S12345"),
    ("Mazectric", "B3/S1234"),
    ("Replicator", "B1357/S1357"),
    ("Anneal", "B4678/S35678"),
    ("Coral", "B3/S45678"),
    ("DryLife", "B37/S23"),
    ("Pedestrian Life", "B38/S23"),
    ("Serviettes", "B234/S"),
    ("LongLife", "B345/S5"),
    ("AntiLife", "B0123478/S01234678"),
    ("Just Friends", "B2-a/S12"),
    ("tlife", "B3/S2-i34q"),
    ("Brian's Brain", "/2/3"),
    ("Star Wars", "345/2/4"),
    ("Bosco", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Majority", "R4,C0,M1,S41..81,B41..81,NM"),
    ("Waffle", "R7,C0,M1,S100..200,B75..170,NM"),
    ("Globe", "R8,C0,M0,S163..223,B74..252,NM"),
];

/// Other names for rules in [`NAMED`], which are accepted but not listed.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("Day and Night", "B3678/S34678"),
    ("Bosco's Rule", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Bugs", "R5,C0,M1,S34..58,B34..45,NM"),
    ("Move", "B368/S245"),
];

/// Normalises a name for comparison, by dropping case, spaces and punctuation. A hyphen is dropped
/// only between words, because `Conway--` and `Conway++` are different rules from `Conway`.
pub(crate) fn simplified(name: &str) -> String {
    let symbols: Vec<char> = name.trim().chars().collect();
    let is_in_words = |symbol: &char| symbol.is_alphanumeric() || symbol.is_whitespace();
    let mut simplified = String::new();
    for (index, &symbol) in symbols.iter().enumerate() {
        let joins_words = symbol == '-'
            && symbols[..index].last().is_some_and(is_in_words)
            && symbols.get(index + 1).is_some_and(is_in_words);
        if !joins_words && !symbol.is_whitespace() && !"'’\"_&.".contains(symbol) {
            simplified.push(symbol.to_ascii_lowercase());
        }
    }
    simplified
}

/// The rule string for a well-known name.
pub(super) fn notation_of(name: &str) -> Option<&'static str> {
    let name = simplified(name);
    let found = NAMED.iter().chain(OTHER_NAMES).find(|(known, _)| simplified(known) == name);
    found.map(|&(_, rule)| rule)
}
