//! Translating MCell's rules. MCell calls a family of rules a *game*, and each game has its own
//! notation for the `#RULE` line.

use std::fmt::Write;

/// A rule in a form that the rest of lifewarp reads.
pub(super) enum Translation {
    /// A rule string.
    Notation(String),
    /// The text of a `.rule` file.
    Table(String),
    /// LifeHistory, with states that [`history_state`] must renumber.
    ExtendedHistory,
}

/// The games that [`translate`] knows, for a message.
pub(super) const GAMES: &str = "Life, Generations, Larger than Life, Vote for Life, Weighted Life, Rules table, or Cyclic CA of range 1";

/// The "Rules table" rule that MCell's users ran as LifeHistory.
const HISTORY: &str = "1,0,1,0,0,0,1,0,0,0,0,0,0,2,2,1,1,2,2,2,2,2,0,2,2,2,1,2,2,2,2,2";

/// Translates a rule, or returns `None` if the game is unsupported or `rule` is not in its
/// notation.
pub(super) fn translate(game: &str, rule: &str) -> Option<Translation> {
    match rule.strip_prefix(HISTORY) {
        Some("") => return Some(Translation::Notation("LifeHistory".into())),
        Some(rest) if rest.starts_with(',') => return Some(Translation::ExtendedHistory),
        _ => {}
    }
    match game.to_ascii_lowercase().as_str() {
        "" | "life" | "generations" | "larger than life" => {
            Some(Translation::Notation(rule.into()))
        }
        "vote" | "vote for life" => vote(rule),
        "weighted life" => weighted_life(rule),
        "rules table" | "rules tables" => rules_table(rule),
        "cyclic ca" => cyclic(rule),
        _ => None,
    }
}

/// Converts a state of MCell's extended history table to the LifeHistory state.
pub(super) fn history_state(state: u8) -> u8 {
    match state {
        3 => 5,
        5 => 3,
        8 => 4,
        state => state,
    }
}

/// Translates a Vote rule such as `46789`. Each digit is a total of the 3×3 block, including the
/// cell itself, that gives a live cell.
fn vote(rule: &str) -> Option<Translation> {
    let (mut birth, mut survival) = (String::new(), String::new());
    for digit in rule.chars() {
        let total = digit.to_digit(10)?;
        if total < 9 {
            birth.push(digit);
        }
        if total > 0 {
            survival += &(total - 1).to_string();
        }
    }
    Some(Translation::Notation(format!("B{birth}/S{survival}")))
}

/// Translates a Weighted Life rule such as `NW1,NN2,NE1,WW2,ME0,EE2,SW1,SS2,SE1,HI0,RS2,RB3`. It
/// lists the weights of the 3×3 block, the number of states, and each sum for survival or birth.
fn weighted_life(rule: &str) -> Option<Translation> {
    const PLACES: [&str; 9] = ["NW", "NN", "NE", "WW", "ME", "EE", "SW", "SS", "SE"];
    let (mut weights, mut states) = ([0i32; 9], 0);
    let (mut survival, mut birth) = (Vec::new(), Vec::new());
    for field in rule.split(',').map(str::trim).filter(|field| !field.is_empty()) {
        let (key, value) = field.split_at_checked(2)?;
        let value: i32 = value.parse().ok()?;
        match key {
            "HI" => states = value,
            "RS" => survival.push(value),
            "RB" => birth.push(value),
            _ => weights[PLACES.iter().position(|&place| place == key)?] = value,
        }
    }
    // Golly's notation has a sign and seven bits for each weight.
    let mut digits = String::new();
    for weight in weights {
        let magnitude = i8::try_from(weight.unsigned_abs()).ok()?;
        write!(digits, "{:02x}", magnitude as u8 | if weight < 0 { 0x80 } else { 0 }).ok()?;
    }
    // MCell's rules often list sums that cannot be reached, which Golly's notation refuses.
    let highest: i32 = weights.iter().map(|&weight| weight.max(0)).sum();
    let list = |sums: Vec<i32>| {
        let reachable = sums.into_iter().filter(|&sum| sum <= highest);
        reachable.map(|sum| sum.to_string()).collect::<Vec<_>>().join(",")
    };
    let (survival, birth) = (list(survival), list(birth));
    Some(Translation::Notation(format!("R1,C{states},S{survival},B{birth},NW{digits}")))
}

/// Translates a "Rules table" rule: three settings, and then ten numbers for each state, which are
/// its next state when 0 to 9 cells are firing. Trailing zeros may be left out.
///
/// The settings are the neighbourhood (1 for Moore, 2 for von Neumann), whether the cell counts
/// itself, and whether every odd state fires or only state 1.
fn rules_table(rule: &str) -> Option<Translation> {
    let numbers =
        rule.trim_end_matches(',').split(',').map(|number| number.trim().parse::<u8>().ok());
    let numbers: Vec<u8> = numbers.collect::<Option<_>>()?;
    let (&settings, results) = numbers.split_first_chunk()?;
    let [neighbourhood @ (1 | 2), counts_itself @ (0 | 1), odd_states_fire @ (0 | 1)] = settings
    else {
        return None;
    };
    let highest_result = usize::from(*results.iter().max()?);
    let states = results.len().div_ceil(10).max(highest_result + 1).max(2);
    let fires = |state: usize| state == 1 || odd_states_fire == 1 && state % 2 == 1;

    let mut table = TableText::new(states, neighbourhood == 1);
    table.variables("firing", fires);
    table.variables("quiet", |state| !fires(state));
    for state in 0..states {
        let own = usize::from(counts_itself == 1 && fires(state));
        for firing in 0..=table.neighbours {
            let result = results.get(10 * state + firing + own).copied().unwrap_or(0);
            let entry =
                |place| format!("{}{place}", if place < firing { "firing" } else { "quiet" });
            table.transition(state, entry, result.into());
        }
    }
    Some(table.named("MCell-table"))
}

/// Translates a cyclic rule such as `R1/T3/C3/NM`. A cell advances to the next of C states if at
/// least T cells within range R are in that next state. With `/GH` (Greenberg-Hastings) that
/// applies only to state 0, and the other states always advance.
fn cyclic(rule: &str) -> Option<Translation> {
    let parts: Vec<&str> = rule.split('/').collect();
    let number = |letter: char| {
        let found = parts.iter().find_map(|part| part.strip_prefix(letter)?.parse::<u16>().ok());
        found.map(usize::from)
    };
    let (range, threshold, states) = (number('R')?, number('T')?, number('C')?);
    let is_moore = !parts.contains(&"NN");
    if parts.contains(&"GH") {
        let (letter, neighbours) = match is_moore {
            true => ('M', 4 * range * (range + 1)),
            false => ('N', 2 * range * (range + 1)),
        };
        let notation = format!("R{range},C{states},S,B{threshold}-{neighbours},N{letter}");
        return Some(Translation::Notation(notation));
    } else if range != 1 || !(2..=256).contains(&states) {
        return None;
    }
    let mut table = TableText::new(states, is_moore);
    table.variables("any", |_| true);
    for state in (0..states).filter(|_| threshold <= if is_moore { 8 } else { 4 }) {
        let next = (state + 1) % states;
        let entry =
            |place| if place < threshold { next.to_string() } else { format!("any{place}") };
        table.transition(state, entry, next);
    }
    Some(table.named("MCell-cyclic"))
}

/// Builds the text of a `@TABLE` section with `permute` symmetry.
struct TableText {
    states: usize,
    neighbours: usize,
    text: String,
}

impl TableText {
    fn new(states: usize, is_moore: bool) -> Self {
        let (neighbourhood, neighbours) = if is_moore { ("Moore", 8) } else { ("vonNeumann", 4) };
        let text = format!(
            "@TABLE\nn_states:{states}\nneighborhood:{neighbourhood}\nsymmetries:permute\n"
        );
        Self { states, neighbours, text }
    }

    /// Declares `name0`, `name1` and so on, one for each neighbour, with the states that are `wanted`.
    fn variables(&mut self, name: &str, wanted: impl Fn(usize) -> bool) {
        let states = (0..self.states).filter(|&state| wanted(state));
        let list = states.map(|state| state.to_string()).collect::<Vec<_>>().join(",");
        for place in 0..self.neighbours {
            self.text += &format!("var {name}{place}={{{list}}}\n");
        }
    }

    fn transition(&mut self, state: usize, neighbour: impl Fn(usize) -> String, result: usize) {
        let neighbours = (0..self.neighbours).map(neighbour).collect::<Vec<_>>().join(",");
        self.text += &format!("{state},{neighbours},{result}\n");
    }

    /// Finishes the rule file. Its name ends in a checksum, so that different tables have different
    /// names.
    fn named(self, family: &str) -> Translation {
        let checksum = crc32fast::hash(self.text.as_bytes());
        Translation::Table(format!("@RULE {family}-{checksum:08x}\n{}", self.text))
    }
}
