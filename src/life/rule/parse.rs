//! Parsing rule strings.
//!
//! A `History` or `Super` suffix is removed first, and a well-known name is replaced by its rule
//! string. The start of what remains selects the notation: MAP, Larger than Life, Wolfram's `W`, or
//! birth and survival counts, which cover Life-like, Hensel and Generations rules.

use base64::Engine as _;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::block::{Block, BlockTable, CENTRE, Neighbourhood};
use super::family::{Family, Rule};
use super::hensel;
use super::larger::LargerThanLife;
use super::marks::HistoryStates;
use super::names::notation_of;
use super::random_rule::split_lifeviewer_suffix;
use crate::error::{Error, Result, quoted};

/// Splits `B3/S23:T30,20` into the rule and its grid suffix, if it has one.
pub(crate) fn split_suffix(text: &str) -> (&str, Option<&str>) {
    // A colon between two numbers is part of a name, as in `9:43 at Knight`.
    let is_in_a_name = |at: usize| {
        text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
            && text[..at].trim().parse::<u8>().is_ok()
    };
    let colon = text.match_indices(':').map(|(at, _)| at).find(|&at| !is_in_a_name(at));
    let (rule, suffix) = colon.map_or((text, ""), |at| (&text[..at], &text[at + 1..]));
    (rule.trim(), Some(suffix.trim()).filter(|suffix| !suffix.is_empty()))
}

impl Rule {
    /// Parses a rule string or a well-known name. It does not look for aliases or rule files.
    pub(crate) fn from_notation(text: &str) -> Result<Self> {
        let text = text.trim();
        parse(text).map_err(|problem| {
            let shown = quoted(text);
            Error::input(match text.contains(':') {
                true => format!("{shown} has a grid suffix, which is not part of a rule here: give the grid separately"),
                false => format!("the rule {shown} is not understood: {problem}. Rules look like {}", examples(text)),
            })
        })
    }

    /// Whether `text`, which failed to parse, looks more like a mistyped rule string than like the
    /// name of a rule file. This decides which error the user sees.
    pub(crate) fn resembles_notation(text: &str) -> bool {
        let lower = text.to_ascii_lowercase();
        let unmarked = lower.trim_end_matches("history").trim_end_matches("super");
        let counts = unmarked.strip_prefix(['b', 's', 'g', 'w']).unwrap_or(unmarked);
        let is_counts = counts.starts_with(|c: char| c.is_ascii_digit())
            && counts.chars().all(|c| c.is_ascii_digit() || "bshv_- aceijknqrtwyz".contains(c));
        let is_map = text.starts_with("MAP") && text.len() > 20;
        // A '/' may also belong to a path, whose parts start with words rather than with counts.
        let is_word = |part: &str| part.chars().take_while(|c| c.is_alphabetic()).count() > 2;
        let has_parts = text.contains('/') && !text.split('/').any(is_word);
        text.is_empty() || text.contains([',', ':']) || is_counts || is_map || has_parts
    }

    /// Adds the History or Super states to this two-state rule.
    pub(super) fn with_marks(self, marks: HistoryStates) -> Result<Self, String> {
        match *self.family() {
            Family::TwoState(table) => Ok(Self::intern(Family::Marked { table, marks })),
            _ => Err(format!("{marks} is added only to a two-state rule on the 3x3 block")),
        }
    }
}

/// Valid rule strings to show in an error, of the kind that `text` seems to be.
fn examples(text: &str) -> &'static str {
    match text.contains(',') {
        true => "R5,C0,M1,S34..58,B34..45,NM or R2,C2,S5,7-9,B6,8-10",
        false => "B3/S23, B2-a/S12 or 345/2/4",
    }
}

/// Strips `suffix` from `text`, ignoring case.
pub(super) fn without_suffix<'a>(text: &'a str, suffix: &str) -> Option<&'a str> {
    let (base, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(base)
}

fn parse(text: &str) -> Result<Rule, String> {
    for marks in [HistoryStates::History, HistoryStates::Super] {
        let Some(base) = without_suffix(text, &marks.to_string()) else { continue };
        return match parse_unmarked(base) {
            // Under History and Super, a hexagonal MAP lists its cells as it does under Generations.
            Ok(rule) if base.starts_with("MAP") => rule.in_other_map_order().with_marks(marks),
            Ok(rule) => rule.with_marks(marks),
            // The base64 digits of a MAP may end in "History" or "Super" by chance.
            Err(problem) => parse_unmarked(text).or(Err(problem)),
        };
    }
    parse_unmarked(text)
}

fn parse_unmarked(text: &str) -> Result<Rule, String> {
    let compact: String = notation_of(text).unwrap_or(text).split_whitespace().collect();
    if let Some(map) = compact.strip_prefix("MAP") {
        parse_map(map)
    } else if LargerThanLife::is_meant_by(&compact) {
        let (larger, randomness) = split_lifeviewer_suffix(&compact)?;
        let rule = Rule::intern(Family::LargerThanLife(LargerThanLife::parse(&larger)?));
        rule.with_randomness(randomness).map_err(|error| error.to_string())
    } else if let Some(number) = compact.strip_prefix(['W', 'w']) {
        parse_wolfram(number)
    } else {
        parse_counts(&compact.to_ascii_lowercase())
    }
}

/// Parses the number of a one-dimensional rule such as `W110`. Live cells never die, so each row of
/// the plane becomes the next generation of the row above.
fn parse_wolfram(number: &str) -> Result<Rule, String> {
    let number = number.parse::<u8>().ok().filter(|number| number % 2 == 0);
    let number = number.ok_or("W is followed by an even number from 0 to 254")?;
    let table = BlockTable::new(Neighbourhood::Above, |block| {
        block & CENTRE != 0 || number >> (block >> 6) & 1 == 1
    });
    Ok(Rule::of_blocks(table, 2))
}

fn parse_states(text: &str) -> Result<u16, String> {
    let states = text.parse().ok().filter(|states| (2..=256).contains(states));
    states.ok_or_else(|| format!("the number of states must be 2 to 256, not {}", quoted(text)))
}

/// Parses what follows `MAP`: one bit for each block in base64, and perhaps `/` and a number of
/// states.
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
        let order: Vec<Block> = neighbourhood.map_order().collect();
        let Some((digits, rest)) = text.split_at_checked(order.len().div_ceil(6)) else { continue };
        let states = match rest.trim_start_matches('=') {
            "" => 2,
            rest if rest.starts_with('/') => parse_states(&rest[1..])?,
            _ => break,
        };
        let bytes = BASE64.decode(digits).map_err(|_| "what follows MAP is not base64")?;
        let listed = |block| {
            order.binary_search(&block).is_ok_and(|index| bytes[index / 8] << (index % 8) >= 0x80)
        };
        let table = BlockTable::new(neighbourhood, listed);
        return Ok(Rule::of_blocks(table, states).in_other_map_order());
    }
    Err("MAP is followed by 86 base64 digits, or 22 for hexagons, or 6 for von Neumann".into())
}

/// The birth, survival and state-count parts of a rule string, without their letters.
#[derive(Default)]
struct Parts<'a> {
    birth: Option<&'a str>,
    survival: Option<&'a str>,
    states: Option<&'a str>,
}

impl<'a> Parts<'a> {
    /// Splits `b3/s23`, `b3s23`, `23/3`, `g4b2s345` and the like. Parts with no letter are taken in
    /// the traditional order: survival, birth, states.
    fn split(text: &'a str) -> Result<Self, String> {
        let mut parts = Self::default();
        let mut unlabelled = Vec::new();
        for (index, section) in text.split(['/', '_']).enumerate() {
            if index == 2 && section.is_empty() {
                return Err("the number of states is missing after the second '/'".into());
            }
            // 'c' is also a Hensel letter, so it labels the states only at a section's start.
            let labels = section.match_indices(['b', 's', 'g']).map(|(at, _)| at);
            let mut start = 0;
            for end in labels.filter(|&at| at > 0).chain([section.len()]) {
                let piece = &section[start..end];
                start = end;
                let slot = match piece.chars().next() {
                    Some('b') => &mut parts.birth,
                    Some('s') => &mut parts.survival,
                    Some('g' | 'c') => &mut parts.states,
                    _ => {
                        unlabelled.push(piece);
                        continue;
                    }
                };
                if slot.replace(&piece[1..]).is_some() {
                    return Err(format!("it has '{}' twice", piece[..1].to_uppercase()));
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

/// Parses a rule in birth and survival notation. `text` must be in lower case.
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
    Ok(Rule::of_blocks(table, states))
}

/// A neighbour count with its Hensel letters, such as `2ak`, or `2-a` for all arrangements but `a`.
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
    let max_count = neighbourhood.mask().count_ones();
    let mut conditions: Vec<Condition> = Vec::new();
    for symbol in text.chars() {
        let shown = quoted(&symbol.to_string());
        match (symbol.to_digit(10), conditions.last_mut()) {
            (Some(count), _) if count > max_count => {
                return Err(format!("a cell has {max_count} neighbours, not {count}"));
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
            (None, Some(last)) => return Err(format!("{shown} cannot follow {}", last.count)),
            (None, None) => return Err(format!("{shown} stands where a count should")),
        }
    }
    Ok(conditions)
}
