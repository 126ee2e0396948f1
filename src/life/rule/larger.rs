//! Larger than Life and HROT (higher-range outer-totalistic) rules, with their notations.
//!
//! A cell's next state depends on a weighted sum over a wide neighbourhood. In
//! `R5,C0,M1,S34..58,B34..45,NM`, R is the range, C the number of states, M whether the middle cell
//! counts, S and B the sums for survival and birth, and N the shape of the neighbourhood.

use std::fmt;
use std::ops::RangeInclusive;

use super::neighbourhood::WeightedNeighbourhood;
use crate::error::quoted;
use crate::platform::os;

const MAX_RANGE: u32 = 500;

/// A set of neighbourhood sums, as sorted ranges that do not overlap.
pub(crate) type Sums = Vec<RangeInclusive<i32>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Notation {
    /// One range each for survival and birth, as older programs expect:
    /// `R5,C0,M1,S34..58,B34..45,NM`.
    Limits { counts_the_middle: bool },
    /// HROT's lists of sums: `R2,C2,S5,7-9,B6,8-10`.
    Lists,
}

/// A Larger than Life rule. With more than two states, cells decay as under a Generations rule.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct LargerThanLife {
    pub neighbourhood: WeightedNeighbourhood,
    pub states: u16,
    /// The sums that give birth, and below them those for survival. Both are sums of
    /// [`WeightedNeighbourhood::weight`]. Under `M1` the middle is left out, and `survival` is lowered to match.
    pub birth: Sums,
    pub survival: Sums,
    notation: Notation,
    total_weight: i32,
}

impl LargerThanLife {
    /// The value of a cell in this state, which is multiplied by the weight of its position. Unless
    /// the rule lists state weights, state 1 counts as 1 and the others as 0.
    pub fn worth(&self, state: u8) -> i32 {
        self.neighbourhood
            .state_weights
            .get(usize::from(state))
            .map_or(i32::from(state == 1), |&weight| weight.into())
    }

    /// The neighbourhood sum when every cell is in this state.
    pub fn sum_of_all(&self, state: u8) -> i32 {
        self.total_weight * self.worth(state)
    }

    /// Whether a cell with this neighbourhood sum is born or survives.
    pub fn lives(&self, is_live: bool, sum: i32) -> bool {
        (if is_live { &self.survival } else { &self.birth }).iter().any(|sums| sums.contains(&sum))
    }

    /// The two-state rule that inverts every cell `before` applying this one, `after` it, or both.
    pub(super) fn complemented(&self, before: bool, after: bool) -> Self {
        let both = self.sum_of_all(0).saturating_add(self.sum_of_all(1));
        let changed = |own: &Sums, other: &Sums| {
            let mirrored = |sums: &RangeInclusive<i32>| {
                both.saturating_sub(*sums.end())..=both.saturating_sub(*sums.start())
            };
            let sums =
                if before { other.iter().rev().map(mirrored).collect() } else { own.clone() };
            if after { complement(&sums) } else { sums }
        };
        let (birth, survival) =
            (changed(&self.birth, &self.survival), changed(&self.survival, &self.birth));
        Self { birth, survival, notation: Notation::Lists, ..self.clone() }
    }

    /// Whether `text` looks like this notation, valid or not. It must have no spaces.
    pub(super) fn is_meant_by(text: &str) -> bool {
        let rest = text.strip_prefix(['R', 'r']).unwrap_or(text);
        rest.starts_with(|c: char| c.is_ascii_digit()) && text.contains(',') && !text.contains('/')
    }

    /// Parses either notation, or Kellie Evans's five numbers such as `5,34,45,34,58`.
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        os::leave_out_of_small_wasm!(Err("only the full WebAssembly build has it".into()));
        if !text.starts_with(['R', 'r']) {
            let [range, birth, last_birth, survival, last_survival] =
                text.split(',').collect::<Vec<_>>()[..]
            else {
                return Err("without letters it takes five numbers: the range, then the limits of birth and of survival".into());
            };
            return Self::parse(&format!(
                "R{range},C0,M1,S{survival}..{last_survival},B{birth}..{last_birth},NM"
            ));
        }
        let (counts, neighbourhood) =
            text.split_once(",N").or(text.split_once(",n")).unwrap_or((text, "M"));
        let fields = Fields::split(counts)?;
        let range = fields.number('R', 1..=MAX_RANGE, "the range")?.ok_or("it has no range")?;
        let states =
            fields.number('C', 0..=256, "the number of states")?.unwrap_or(2).max(2) as u16;
        let middle = fields.number('M', 0..=1, "M")?;
        let neighbourhood = WeightedNeighbourhood::parse(neighbourhood, range, states)?;
        let boxes = neighbourhood.boxes();
        let total = |sign: fn(i32) -> i32| {
            boxes.iter().map(|part| sign(part.weight) * part.rect.area() as i32).sum::<i32>()
        };
        let total_weight = total(|weight| weight);
        let counted = i32::from(middle == Some(1) && !neighbourhood.lists_weights());
        let max_state_weight =
            neighbourhood.state_weights.iter().max().map_or(1, |&weight| i32::from(weight));
        // Golly allows the sums to go one higher for the middle cell, even when that is not
        // counted.
        let max_sum = match neighbourhood.lists_weights() {
            true => total(i32::abs).saturating_mul(max_state_weight),
            false => total_weight + 1,
        };
        let (birth, survival) = (fields.sums('B', max_sum)?, fields.sums('S', max_sum)?);
        let notation = match middle.filter(|_| birth.len() == 1 && survival.len() == 1) {
            Some(_) => Notation::Limits { counts_the_middle: counted == 1 },
            None => Notation::Lists,
        };
        let min_sum = if notation == Notation::Lists { 0 } else { -1 };
        let without_middle = |sums: RangeInclusive<i32>| {
            (sums.start() - counted).max(min_sum)..=sums.end() - counted
        };
        let survival =
            survival.into_iter().map(without_middle).filter(|sums| !sums.is_empty()).collect();
        Ok(Self { neighbourhood, states, birth, survival, notation, total_weight })
    }
}

/// The complement of a set of sums.
fn complement(sums: &Sums) -> Sums {
    let starts = [i32::MIN].into_iter().chain(sums.iter().map(|sums| sums.end().saturating_add(1)));
    let ends = sums.iter().map(|sums| sums.start().saturating_sub(1)).chain([i32::MAX]);
    starts.zip(ends).map(|(start, end)| start..=end).filter(|sums| !sums.is_empty()).collect()
}

/// The comma-separated parts of a rule string, each with its letter. A part that continues a list
/// of sums gets the list's letter.
struct Fields<'a>(Vec<(char, &'a str)>);

impl<'a> Fields<'a> {
    fn split(text: &'a str) -> Result<Self, String> {
        let mut fields: Vec<(char, &str)> = Vec::new();
        for part in text.split(',').filter(|part| !part.is_empty()) {
            let letter = part.chars().next().unwrap_or_default().to_ascii_uppercase();
            let shown = quoted(part);
            fields.push(match (letter, fields.last()) {
                _ if fields.iter().any(|&(earlier, _)| earlier == letter) => {
                    return Err(format!("it has '{letter}' twice"));
                }
                ('R' | 'C' | 'M' | 'S' | 'B', _) => (letter, &part[1..]),
                ('0'..='9', Some(&(list @ ('S' | 'B'), _))) => (list, part),
                _ => return Err(format!("{shown} is none of its parts R, C, M, S, B and N")),
            });
        }
        Ok(Self(fields))
    }

    /// The text of each part that has this letter.
    fn after(&self, letter: char) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(own, _)| *own == letter).map(|&(_, text)| text)
    }

    /// The number after `letter`, or `None` if there is no such part. `what` names it in an error.
    fn number(
        &self,
        letter: char,
        allowed: RangeInclusive<u32>,
        what: &str,
    ) -> Result<Option<u32>, String> {
        let Some(text) = self.after(letter).next() else { return Ok(None) };
        let (first, last) = (allowed.start(), allowed.end());
        match text.parse() {
            Ok(number) if allowed.contains(&number) => Ok(Some(number)),
            _ => Err(format!("{what} must be {first} to {last}, not {}", quoted(text))),
        }
    }

    /// The sums listed after `letter`, sorted and merged. None may exceed `max_sum`.
    fn sums(&self, letter: char, max_sum: i32) -> Result<Sums, String> {
        self.after(letter).next().ok_or_else(|| format!("it has no '{letter}'"))?;
        let mut listed = Sums::new();
        for text in self.after(letter).filter(|text| !text.is_empty()) {
            let (first, last) =
                text.split_once("..").or(text.split_once('-')).unwrap_or((text, text));
            match (first.parse(), last.parse()) {
                (Ok(first @ 0..), Ok(last)) if first <= last && last <= max_sum => {
                    listed.push(first..=last)
                }
                _ => {
                    return Err(format!(
                        "{} after {letter} is no count or rising pair of counts from 0 to {max_sum}",
                        quoted(text)
                    ));
                }
            }
        }
        listed.sort_by_key(|sums| *sums.start());
        listed.dedup_by(|later, earlier| {
            let touches = later.start() - 1 <= *earlier.end();
            if touches {
                *earlier = *earlier.start()..=*later.end().max(earlier.end());
            }
            touches
        });
        Ok(listed)
    }
}

impl fmt::Display for LargerThanLife {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { neighbourhood, states, birth, survival, .. } = self;
        write!(f, "R{},", neighbourhood.range)?;
        if let Notation::Limits { counts_the_middle } = self.notation {
            let (states, middle) =
                (if *states == 2 { 0 } else { *states }, i32::from(counts_the_middle));
            let limits = |sums: &Sums, more: i32| {
                format!("{}..{}", sums[0].start() + more, sums[0].end() + more)
            };
            let (survival, birth) = (limits(survival, middle), limits(birth, 0));
            return write!(f, "C{states},M{middle},S{survival},B{birth},{neighbourhood}");
        }
        let item = |sums: &RangeInclusive<i32>| match (sums.start(), sums.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        };
        let list = |sums: &Sums| sums.iter().map(item).collect::<Vec<_>>().join(",");
        write!(f, "C{states},S{},B{}", list(survival), list(birth))?;
        if neighbourhood.is_default() { Ok(()) } else { write!(f, ",{neighbourhood}") }
    }
}
