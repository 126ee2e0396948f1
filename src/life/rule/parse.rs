//! Rule strings, in every spelling that people use.

use std::str::FromStr;

use base64::Engine as _;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::block::{Block, BlockTable, CENTRE, Neighbourhood};
use super::{Rule, hensel};
use crate::error::{Error, Result, quoted};
use crate::life::Universe;

/// Well-known rules. A name is matched on its letters and digits alone, in any case.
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
];

const OTHER_NAMES: &[(&str, &str)] = &[
    ("Conway", "B3/S23"),
    ("Conway's Life", "B3/S23"),
    ("Game of Life", "B3/S23"),
    ("Day and Night", "B3678/S34678"),
    ("Move", "B368/S245"),
];

/// A rule string as a whole: `B3/S23:T30,20`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RuleSpec {
    /// A suffix may stand alone.
    pub rule: Option<Rule>,
    pub universe: Option<Universe>,
}

/// Parts a rule string into the rule and its grid suffix.
pub(crate) fn split_suffix(text: &str) -> (&str, Option<&str>) {
    let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
    (rule.trim(), Some(suffix.trim()).filter(|suffix| !suffix.is_empty()))
}

/// The rule that `LifeHistory`, `B36/S23History` and the like add markings to.
pub(crate) fn without_history(text: &str) -> Option<&str> {
    base_of(text, "History")
}

fn base_of<'a>(text: &'a str, family: &str) -> Option<&'a str> {
    let (base, suffix) = text.split_at_checked(text.len().checked_sub(family.len())?)?;
    let is_plain = || base.parse::<Rule>().is_ok_and(|rule| rule.states() == 2);
    // Each suffix costs a level of recursion, and no plain rule is this long.
    (suffix.eq_ignore_ascii_case(family) && base.len() < 200 && is_plain()).then_some(base)
}

impl FromStr for RuleSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (rule, suffix) = split_suffix(text);
        let rule = if rule.is_empty() && suffix.is_some() { None } else { Some(rule.parse()?) };
        Ok(Self { rule, universe: suffix.map(str::parse).transpose()? })
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let named =
            NAMED.iter().chain(OTHER_NAMES).find(|(name, _)| simplified(name) == simplified(text));
        let compact: String = named.map_or(text, |(_, rule)| rule).split_whitespace().collect();
        let parsed = match compact.strip_prefix("MAP") {
            Some(map) => parse_map(map),
            None => parse_counts(&compact.to_ascii_lowercase()),
        };
        parsed.map_err(|problem| Error::input(explain(text, &problem)))
    }
}

fn simplified(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase()
}

/// Names the family of a rule that is not supported, or else passes `problem` on.
fn explain(text: &str, problem: &str) -> String {
    let shown = quoted(text);
    let starts_like = |letter: char| {
        text.strip_prefix([letter, letter.to_ascii_lowercase()])
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let is_notation = text.contains('/')
        || text.starts_with("MAP")
        || ['B', 'S', 'G'].into_iter().any(starts_like)
        || text.chars().all(|c| c.is_ascii_digit());
    let marked = ["History", "Super", "Investigator"]
        .into_iter()
        .find_map(|family| Some((family, base_of(text, family)?)));
    if let Some((family, base)) = marked {
        format!(
            "{shown} is of the {family} family, whose markings are not supported: give {} itself, or run this one in Golly",
            quoted(base)
        )
    } else if (starts_like('R') && text.contains(',')) || text.matches(',').count() == 4 {
        format!(
            "{shown} is a Larger than Life rule, which is not supported: lifewarp runs rules on the 3x3 neighbourhood, so run this one in Golly"
        )
    } else if text.contains(':') {
        format!(
            "{shown} has a grid suffix, which is not part of a rule here: give the grid separately"
        )
    } else if is_notation {
        format!(
            "the rule {shown} is not understood: {problem}. Rules look like B3/S23, B2-a/S12 or 345/2/4"
        )
    } else {
        let close = NAMED.iter().map(|(name, _)| name).find(|name| {
            strsim::damerau_levenshtein(&simplified(name), &simplified(text)) <= 1 + name.len() / 8
        });
        let hint = close.map_or(String::new(), |name| format!(" (did you mean {name}?)"));
        format!(
            "{shown} is no rule that lifewarp knows{hint}: write one like B3/S23. Golly's rule tables (.rule files) are not supported, so run those in Golly"
        )
    }
}

fn parse_states(text: &str) -> Result<u16, String> {
    text.parse()
        .ok()
        .filter(|states| (2..=256).contains(states))
        .ok_or_else(|| format!("the number of states must be 2 to 256, not {}", quoted(text)))
}

fn parse_map(text: &str) -> Result<Rule, String> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_padding_mode(DecodePaddingMode::Indifferent)
            .with_decode_allow_trailing_bits(true),
    );
    // '/' is a base64 digit too, so only the length tells where the states begin.
    for neighbourhood in [Neighbourhood::Moore, Neighbourhood::Hexagonal, Neighbourhood::VonNeumann]
    {
        let Some((digits, rest)) =
            text.split_at_checked(neighbourhood.map_order().count().div_ceil(6))
        else {
            continue;
        };
        let states = match rest.trim_start_matches('=') {
            "" => 2,
            rest if rest.starts_with('/') => parse_states(&rest[1..])?,
            _ => break,
        };
        let bytes = BASE64.decode(digits).map_err(|_| "what follows MAP is not base64")?;
        let order: Vec<Block> = neighbourhood.map_order().collect();
        let listed = |block| {
            order.binary_search(&block).is_ok_and(|index| bytes[index / 8] << (index % 8) >= 0x80)
        };
        return Ok(
            Rule::of_table(BlockTable::new(neighbourhood, listed), states).in_other_map_order()
        );
    }
    Err("MAP is followed by 86 base64 digits, or 22 for hexagons, or 6 for von Neumann".into())
}

/// The three parts of a rule, whatever their order was.
#[derive(Default)]
struct Parts<'a> {
    birth: Option<&'a str>,
    survival: Option<&'a str>,
    states: Option<&'a str>,
}

impl<'a> Parts<'a> {
    fn split(text: &'a str) -> Result<Self, String> {
        let mut parts = Self::default();
        let mut unlabelled = Vec::new();
        for (index, section) in text.split(['/', '_']).enumerate() {
            // 'c' is also a Hensel letter, so it labels the states only at a section's start.
            let mut rest = section;
            loop {
                let end = rest
                    .char_indices()
                    .skip(1)
                    .find(|(_, c)| "bsg".contains(*c))
                    .map_or(rest.len(), |(at, _)| at);
                let (piece, later) = rest.split_at(end);
                let slot = match piece.chars().next() {
                    Some('b') => Some(&mut parts.birth),
                    Some('s') => Some(&mut parts.survival),
                    Some('g' | 'c') => Some(&mut parts.states),
                    _ if index == 2 && piece.is_empty() => {
                        return Err("the number of states is missing after the second '/'".into());
                    }
                    _ => None,
                };
                match slot.map(|slot| slot.replace(&piece[1..])) {
                    Some(Some(_)) => {
                        return Err(format!("it has '{}' twice", piece[..1].to_uppercase()));
                    }
                    Some(None) => {}
                    None => unlabelled.push(piece),
                }
                rest = later;
                if rest.is_empty() {
                    break;
                }
            }
        }
        if unlabelled == [text] {
            return Err("it needs a 'B' or a '/' to tell birth from survival".into());
        }
        let mut unlabelled = unlabelled.into_iter();
        for slot in [&mut parts.survival, &mut parts.birth, &mut parts.states] {
            *slot = slot.or_else(|| unlabelled.next());
        }
        match unlabelled.next() {
            Some(_) => Err("it has too many parts".into()),
            None => Ok(parts),
        }
    }
}

fn parse_counts(text: &str) -> Result<Rule, String> {
    let neighbourhood = match text.matches(['h', 'v']).collect::<Vec<_>>()[..] {
        [] => Neighbourhood::Moore,
        ["h"] => Neighbourhood::Hexagonal,
        ["v"] => Neighbourhood::VonNeumann,
        _ => return Err("it names more than one neighbourhood".into()),
    };
    let text = text.replace(['h', 'v'], "");
    let parts = Parts::split(&text)?;
    let birth = parse_conditions(parts.birth.unwrap_or(""), neighbourhood)?;
    let survival = parse_conditions(parts.survival.unwrap_or(""), neighbourhood)?;
    let states = parts.states.map_or(Ok(2), parse_states)?;
    let table = BlockTable::new(neighbourhood, |block| {
        let conditions = if block & CENTRE == 0 { &birth } else { &survival };
        conditions.iter().any(|condition| condition.matches(block))
    });
    Ok(Rule::of_table(table, states))
}

/// One digit and its letters: `2-a`.
struct Condition {
    count: u32,
    excluding: bool,
    letters: String,
}

impl Condition {
    fn matches(&self, block: Block) -> bool {
        let named = || hensel::letter(block).is_some_and(|letter| self.letters.contains(letter));
        (block & !CENTRE).count_ones() == self.count
            && (self.letters.is_empty() || named() != self.excluding)
    }
}

fn parse_conditions(text: &str, neighbourhood: Neighbourhood) -> Result<Vec<Condition>, String> {
    let most = neighbourhood.mask().count_ones();
    let mut conditions: Vec<Condition> = Vec::new();
    for symbol in text.chars() {
        match (symbol.to_digit(10), conditions.last_mut()) {
            (Some(count), _) if count > most => {
                return Err(format!("a cell has {most} neighbours, not {count}"));
            }
            (Some(count), _) => {
                conditions.push(Condition { count, excluding: false, letters: String::new() })
            }
            (None, Some(_)) if neighbourhood != Neighbourhood::Moore => {
                return Err("letters after a count are not supported with H or V".into());
            }
            (None, Some(last)) if symbol == '-' && last.letters.is_empty() && !last.excluding => {
                last.excluding = true
            }
            (None, Some(last)) if hensel::letters(last.count).any(|letter| letter == symbol) => {
                last.letters.push(symbol)
            }
            (None, Some(last)) => {
                return Err(format!(
                    "{} cannot follow {}",
                    quoted(&symbol.to_string()),
                    last.count
                ));
            }
            (None, None) => {
                return Err(format!("{} stands where a count should", quoted(&symbol.to_string())));
            }
        }
    }
    Ok(conditions)
}
