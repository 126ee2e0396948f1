//! [`Reader`], the state that the parsers of all text formats share.
//!
//! A parser takes characters from `reader.text` and adds cells in one of two ways: in reading order
//! with [`Reader::push`], or in any order with [`Reader::list`] and then [`Reader::place_listed`].
//! [`Reader::finish`] looks up the rule and returns the pattern.

use std::io::Read;
use std::str::FromStr;

use super::rules::{self, Finder};
use super::scanner::{Location, Scanner};
use super::viewer_script::warning_about_cells;
use super::writer::RANDOMNESS_LABEL;
use crate::error::{Error, Result, printable, quoted};
use crate::generation::Generation;
use crate::hint::Message;
use crate::life::rule::split_suffix;
use crate::life::{CellRun, Cells, Pattern, Point, Rule, Universe};
use crate::numbers::parse_big_count;
use crate::platform::memory_budget::MemoryBudget;

/// The caller's settings for reading a pattern.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ReadOptions {
    /// A rule that the user gave in place of the file's, which then need not be understood.
    /// `is_grid_given` does the same for the grid.
    pub given_rule: Option<Rule>,
    pub is_grid_given: bool,
    /// The memory limit in bytes, for the pattern and the engine together.
    pub max_memory: Option<u64>,
    /// Whether a large quadtree is returned in `Pattern::tree` instead of being expanded into
    /// cells.
    pub keeps_trees: bool,
    /// Which pixels of a PNG are live. By default that is guessed from the colours.
    pub ink: Option<LivePixels>,
}

/// Which of a picture's pixels are live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LivePixels {
    Dark,
    Bright,
}

impl FromStr for LivePixels {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.to_ascii_lowercase().as_str() {
            "dark" => Ok(Self::Dark),
            "bright" | "light" => Ok(Self::Bright),
            _ => Err("choose dark or bright"),
        }
    }
}

impl ReadOptions {
    pub fn within(max_memory: Option<u64>) -> Self {
        Self { max_memory, ..Self::default() }
    }

    /// The options for a pattern that will start a simulation, which accepts a quadtree.
    pub fn for_a_start(max_memory: Option<u64>) -> Self {
        Self { keeps_trees: true, ..Self::within(max_memory) }
    }
}

/// A file with more comments than this is refused.
const MAX_COMMENT_BYTES: usize = 32 << 20;

pub(super) struct Reader<'a> {
    pub text: Scanner<'a>,
    pub pattern: Pattern,
    name: &'a str,
    pub options: ReadOptions,
    finder: Finder<'a>,
    /// The rule that the file names. It is looked up only at the end, since its table may follow
    /// the cells.
    named_rule: Option<NamedRule>,
    trailing_rule: Option<Rule>,
    /// A rule file that follows the cells, but whose name differs from the rule in the header.
    misnamed_rule: Option<NamedRule>,
    comment_bytes: usize,
    budget: MemoryBudget,
    /// The cells given to [`Self::list`], not yet sorted.
    listed: Vec<(Point, u8)>,
}

/// What a file says about its pattern, apart from the cells.
#[derive(Default)]
pub(super) struct Heading {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
    /// The rule as it is written, whether or not it is known.
    pub rule: Option<String>,
}

struct NamedRule {
    name: String,
    place: Location,
}

impl<'a> Reader<'a> {
    pub fn new(
        input: &'a mut dyn Read,
        name: &'a str,
        options: ReadOptions,
        finder: Finder<'a>,
    ) -> Result<Self> {
        let text = Scanner::new(input).map_err(Error::reading(name.as_ref()))?;
        Ok(Self::of_scanner(text, name, options, finder))
    }

    pub fn of_scanner(
        text: Scanner<'a>,
        name: &'a str,
        options: ReadOptions,
        finder: Finder<'a>,
    ) -> Self {
        Self {
            text,
            pattern: Pattern::default(),
            name,
            options,
            finder,
            named_rule: None,
            trailing_rule: None,
            misnamed_rule: None,
            comment_bytes: 0,
            budget: MemoryBudget::new(options.max_memory),
            listed: Vec::new(),
        }
    }

    /// Returns the pattern, given the parser's `outcome`. A failure of the stream itself is
    /// reported in preference to a parse error, which it probably caused.
    pub fn finish(mut self, outcome: Result<()>) -> Result<Pattern> {
        if outcome.is_ok() {
            self.text.drain();
        }
        self.text.check(self.name)?;
        outcome?;
        self.resolve_rule()?;
        if let Some(warning) = warning_about_cells(&self.pattern.comments) {
            self.warn(&warning);
        }
        self.resolve_randomness().map_err(|why| Error::input(format!("{}: {why}", self.name)))?;
        if let Some(bbox) = self.pattern.cells.bbox() {
            let placed = bbox.moved(self.pattern.position.unwrap_or_default());
            placed.checked().map_err(|error| Error::input(format!("{}: {error}", self.name)))?;
        }
        Ok(self.pattern)
    }

    /// Returns what has been read of the pattern's comments, without looking up its rule.
    pub fn into_heading(self) -> Heading {
        let Pattern { name, author, comments, rule, .. } = self.pattern;
        let rule = self.named_rule.map(|named| named.name).or(rule.map(|rule| rule.to_string()));
        Heading { name, author, comments, rule }
    }

    pub fn error_at(&self, place: Location, problem: impl Into<Message>) -> Error {
        let Location { line, column } = place;
        Error::Syntax { file: self.name.into(), line, column, problem: problem.into() }
    }

    /// An error at `place`, of the form "found '`text`', expected `what`".
    pub fn unexpected(&self, place: Location, text: &str, what: &str) -> Error {
        self.error_at(place, format!("found {}, expected {what}", quoted(text)))
    }

    /// An error at the current position.
    pub fn error(&mut self, problem: impl Into<Message>) -> Error {
        let place = self.text.place();
        self.error_at(place, problem)
    }

    /// An error at the current position, of the form "found X, expected `what`".
    pub fn expected(&mut self, what: &str) -> Error {
        let found = self.text.found();
        self.error(format!("found {found}, expected {what}"))
    }

    pub fn warn(&mut self, warning: &str) {
        let warning = format!("{}: {warning}", self.name);
        if !self.pattern.warnings.contains(&warning) {
            self.pattern.warnings.push(warning);
        }
    }

    /// Adds a warning with its line number, unless the same warning was given for an earlier line.
    pub fn warn_at(&mut self, place: Location, warning: &str) {
        if !self.pattern.warnings.iter().any(|earlier| earlier.ends_with(warning)) {
            self.pattern.warnings.push(format!("{}:{}: {warning}", self.name, place.line));
        }
    }

    /// Reads an integer within ±[`Point::LIMIT`]. `what` names it in an error.
    pub fn integer(&mut self, what: &str) -> Result<i64> {
        self.text.skip_blanks();
        let place = self.text.place();
        let digits =
            self.text.take_while(|byte| byte.is_ascii_digit() || byte == b'-' || byte == b'+');
        if digits.is_empty() {
            return Err(self.expected(what));
        }
        let number =
            digits.parse().ok().filter(|number| (-Point::LIMIT..=Point::LIMIT).contains(number));
        number.ok_or_else(|| self.unexpected(place, &digits, &format!("{what} within ±2^60")))
    }

    /// Skips blanks, and returns whether the line or the text ends there.
    pub fn is_at_line_end(&mut self) -> bool {
        matches!(self.text.skip_blanks(), None | Some(b'\n'))
    }

    /// Consumes the end of the line, and fails if anything but blanks comes first.
    pub fn end_line(&mut self) -> Result<()> {
        if !self.is_at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.text.line();
        Ok(())
    }

    pub fn comment(&mut self, text: &str) {
        self.comment_bytes += text.len() + size_of::<String>();
        if self.comment_bytes <= MAX_COMMENT_BYTES {
            let text = text.strip_prefix(' ').unwrap_or(text);
            self.pattern.comments.push(printable(text.trim_end()));
        } else {
            self.text.give_up("has too many comments to keep, with next to no live cells among them: take them out of the file".into());
        }
    }

    /// Adds a comment, unless it starts with `Name:` or `Author:`, in which case it sets that
    /// field.
    pub fn labelled_comment(&mut self, text: &str) {
        match text.trim_start().split_once(':') {
            Some(("Name", name)) => self.set_name(name),
            Some(("Author", author)) => self.set_author(author),
            _ => self.comment(text),
        }
    }

    /// Sets the pattern's name. A second name becomes a comment.
    pub fn set_name(&mut self, name: &str) {
        if self.pattern.name.is_some() {
            self.comment(name);
        } else if !name.trim().is_empty() {
            self.pattern.name = Some(printable(name.trim()));
        }
    }

    /// Sets the pattern's author. A second author becomes a comment.
    pub fn set_author(&mut self, author: &str) {
        if self.pattern.author.is_some() {
            self.comment(author);
        } else if !author.trim().is_empty() {
            self.pattern.author = Some(printable(author.trim()));
        }
    }

    pub fn set_generation(&mut self, text: &str, place: Location) -> Result<()> {
        let generation = parse_big_count(&text.trim().replace(',', ""))
            .map_err(|_| self.unexpected(place, text, "a generation from 0 to 2^2048"))?;
        (self.pattern.generation, self.pattern.beyond) = Generation::from(generation).to_stored();
        Ok(())
    }

    /// Sets the rule and the grid from a rule string that was found at `place`.
    pub fn set_rule(&mut self, text: &str, place: Location) -> Result<()> {
        let (name, suffix) = split_suffix(text);
        if !name.is_empty() {
            self.pattern.rule = Rule::from_notation(name).ok();
            self.named_rule = Some(NamedRule { name: name.into(), place });
        }
        match suffix.map(Universe::from_str).transpose() {
            Ok(universe) => self.pattern.universe = universe,
            Err(_) if self.options.is_grid_given => {}
            Err(error) => return Err(self.error_at(place, error.to_string())),
        }
        Ok(())
    }

    /// Reads the rest of the text as a `.rule` file. `heading` is its first line, already read from
    /// `place`.
    pub fn trailing_rule(&mut self, heading: String, place: Location) -> Result<()> {
        let text = heading + "\n" + &self.text.rest(rules::MAX_FILE_BYTES);
        self.embedded_rule(&text, place)
    }

    /// Handles the text of a `.rule` file that is embedded in the pattern file at `place`.
    pub fn embedded_rule(&mut self, text: &str, place: Location) -> Result<()> {
        let declared = rules::declared_name(text).unwrap_or_default();
        let wanted = self.named_rule.as_ref().map(|named| named.name.as_str());
        if wanted.is_some_and(|wanted| !wanted.eq_ignore_ascii_case(declared)) {
            self.misnamed_rule = Some(NamedRule { name: declared.into(), place });
        } else if self.options.given_rule.is_some() {
            return Ok(());
        } else if rules::has_table(text)
            || wanted.is_some_and(|name| self.finder.rule(name).is_err())
        {
            self.trailing_rule = Some(rules::read(text, self.name, place.line as i64)?);
            return Ok(());
        }
        // The text defines another rule, or only gives colours, so it is kept as comments.
        text.lines().for_each(|line| self.comment(line));
        Ok(())
    }

    /// Sets the pattern's rule: the embedded table if there is one, and otherwise the result of
    /// looking up the rule's name. Later calls do nothing.
    pub fn resolve_rule(&mut self) -> Result<()> {
        let (named, misnamed) = (self.named_rule.take(), self.misnamed_rule.take());
        if let Some(rule) = self.trailing_rule.take() {
            self.pattern.rule = Some(rule);
        } else if let Some(NamedRule { name, place }) = named {
            self.pattern.rule = match (self.finder.rule(&name), &misnamed) {
                (Ok(rule), _) => Some(rule),
                _ if self.options.given_rule.is_some() => None,
                (Err(Error::Input(_)), Some(other)) => {
                    let problem = format!(
                        "this rule is misnamed: it is called {}, but the pattern names {}, and no rule file has that name",
                        quoted(&other.name),
                        quoted(&name)
                    );
                    return Err(self.error_at(other.place, problem));
                }
                (Err(Error::Input(problem)), None) => return Err(self.error_at(place, problem)),
                (Err(error), _) => return Err(error),
            };
        }
        if let Some(NamedRule { place, .. }) = misnamed {
            let warning =
                "this rule is not the one that the pattern names, and was read as comments";
            self.warn_at(place, warning);
        }
        Ok(())
    }

    /// Moves the synchrony, the noise and the seed from their comments into the pattern's rule.
    fn resolve_randomness(&mut self) -> Result<()> {
        let Pattern { rule, comments, .. } = &mut self.pattern;
        if self.options.given_rule.is_some() {
            // LifeViewer's `,P` is a part of the rule string, and is replaced with it.
            *rule = rule.map(Rule::deterministic);
        }
        let settings: Vec<_> =
            comments.iter().filter_map(|comment| randomness_in(comment)).collect();
        if !settings.is_empty() {
            *rule = Some(rule.unwrap_or_default().with_randomness(settings.join(" ").parse()?)?);
        }
        comments.retain(|comment| randomness_in(comment).is_none());
        Ok(())
    }

    /// Fails if there is too little memory to hold `bytes` of cells and then run them.
    pub fn check_memory(&mut self, bytes: u128) -> Result<()> {
        self.budget.check(bytes).map_err(|why| {
            let Location { line, column } = self.text.place();
            Error::too_large(format!("{}:{line}:{column}: {why}", self.name))
        })
    }

    /// Appends a run of equal cells, which must come after all earlier cells in reading order.
    pub fn push(&mut self, start: Point, length: u64, state: u8) -> Result<()> {
        if state != 0 {
            let bits_per_cell = if state > 1 { 8 } else { self.pattern.cells.depth() as u128 };
            let more_bytes = u128::from(length) * bits_per_cell / 8;
            self.check_memory(u128::from(self.pattern.cells.bytes()) + more_bytes)?;
            self.text.runs += 1;
            self.pattern.cells.push_run(CellRun { start, length, state });
        }
        Ok(())
    }

    /// Adds a live cell, in any order. Call [`Self::place_listed`] after the last one.
    pub fn list(&mut self, cell: Point) -> Result<()> {
        self.check_memory(size_of_val(&*self.listed) as u128)?;
        self.text.runs += 1;
        self.listed.push((cell, 1));
        Ok(())
    }

    pub fn has_listed(&self) -> bool {
        !self.listed.is_empty()
    }

    /// Makes the listed cells the pattern's cells, at the coordinates that they were given.
    pub fn place_listed(&mut self) {
        self.pattern.cells = Cells::from_unsorted(std::mem::take(&mut self.listed));
        self.keep_coordinates();
    }

    /// Makes the cells relative to their bounding box, whose corner becomes the pattern's position.
    /// This is for formats that give absolute coordinates.
    pub fn keep_coordinates(&mut self) {
        let Pattern { cells, width, height, position, .. } =
            std::mem::take(&mut self.pattern.cells).into();
        self.pattern =
            Pattern { cells, width, height, position, ..std::mem::take(&mut self.pattern) };
    }
}

/// The settings in a comment such as `lifewarp: noise=0.01`. Someone who edits it may add spaces or
/// capitals. Mistyped settings, such as `nosie=0.01` or `noise: 0.01`, are returned too, so that
/// parsing them gives an error.
pub(super) fn randomness_in(comment: &str) -> Option<String> {
    let comment = comment.to_ascii_lowercase();
    let (_, settings) =
        comment.split_once(':').filter(|(label, _)| label.trim() == RANDOMNESS_LABEL)?;
    let settings = settings.split('=').map(str::trim).collect::<Vec<_>>().join("=");
    let (name, rest) = settings.split_at(settings.find(|c: char| !c.is_ascii_alphabetic())?);
    let has_number =
        rest.trim_start_matches([':', ' ', '.']).starts_with(|c: char| c.is_ascii_digit());
    let is_setting = rest.starts_with('=') || matches!(name, "synchrony" | "noise") && has_number;
    is_setting.then_some(settings)
}
