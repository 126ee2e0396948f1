//! The arguments that describe the first generation.

use std::path::{Path, PathBuf};

use super::rule::{RuleArgs, overridden_by};
use crate::cli::output;
use crate::engine::Options;
use crate::error::{Error, Result, quoted};
use crate::format::rules::RuleSpec;
use crate::format::{self, LivePixels, ReadOptions, builtin};
use crate::life::{Pattern, Point, Size, Topology};
use crate::objects::Symmetry;
use crate::simulation::Start;

#[derive(clap::Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "The first generation")]
pub(in crate::cli) struct StartArgs {
    /// A file, - for standard input, a built-in name (see `lifewarp patterns`), an apgcode or RLE
    #[arg(group = "content")]
    pattern: Option<PathBuf>,

    /// A random start, in which each cell is live with probability P, such as 0.5 or 50%
    #[arg(long, value_name = "P", group = "content", value_parser = parse_probability, allow_negative_numbers = true)]
    soup: Option<f64>,

    /// Which soup, and which random bits for --synchrony and --noise [default: the pattern's, or 0]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<u64>,

    /// The soup that `lifewarp search` and Catagolue call ID
    #[arg(long, value_name = "ID", group = "content")]
    soup_id: Option<String>,

    /// That soup's symmetry, such as D8_1 [default: C1]
    #[arg(long, value_name = "S")]
    symmetry: Option<Symmetry>,

    /// Live cells by row-major offset, 0 at the top left; needs --size
    #[arg(long, value_name = "A,B,…", group = "content", allow_hyphen_values = true)]
    offsets: Option<String>,

    /// A finite grid: WxH, or N for a square [default for a soup: 1024]
    #[arg(long, value_name = "WxH", allow_hyphen_values = true)]
    size: Option<Size>,

    /// torus, bounded, infinite, klein, cross-surface or sphere [default: torus where there is a size, else infinite]
    #[arg(long)]
    topology: Option<Topology>,

    #[command(flatten)]
    rule: RuleArgs,

    /// In each generation a cell follows the rule with probability S, and otherwise stays as it is [default: the pattern's, or 1]
    #[arg(long, value_name = "S", value_parser = parse_probability, allow_negative_numbers = true)]
    synchrony: Option<f64>,

    /// After that, a cell flips with probability P; needs a finite grid [default: the pattern's, or 0]
    #[arg(long, value_name = "P", value_parser = parse_probability, allow_negative_numbers = true)]
    noise: Option<f64>,

    /// Where the pattern's top-left corner goes [default: centred, or 0,0 on the infinite plane]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true)]
    at: Option<Point>,

    /// Which pixels of a .png are live: dark or bright [default: the rarer]
    #[arg(long, value_name = "WHICH", requires = "pattern")]
    ink: Option<LivePixels>,
}

#[derive(Clone, Copy)]
pub(in crate::cli) struct SoupParams {
    pub probability: f64,
    pub seed: u64,
}

impl StartArgs {
    /// The first generation. It is an error if no cells were given.
    pub fn start(&self, engine: &Options) -> Result<Start> {
        let start = self.start_or_empty(engine)?;
        if !self.has_cells() {
            return Err(Error::input(
                "there is nothing to start from: give a pattern's file or name (glider), --soup 0.5 or --offsets",
            ));
        }
        Ok(start)
    }

    /// Whether a pattern, a soup or offsets were given.
    pub fn has_cells(&self) -> bool {
        self.pattern.is_some()
            || self.soup.is_some()
            || self.soup_id.is_some()
            || self.offsets.is_some()
    }

    /// Opens the pattern in `file` under these flags. A grid on the command line usually centres
    /// the pattern, but here it keeps its saved position if that fits the grid.
    pub fn start_in_place(&self, file: &Path, engine: &Options) -> Result<Start> {
        let mut args = Self { pattern: Some(file.to_owned()), ..self.clone() };
        // A literal B0 run is saved as Golly would hold it, which may be inverted. So when the same
        // command is given again, the file must still be read as Golly reads it.
        if args.rule.b0.is_some()
            && Start::open_capped(file, engine.max_memory)?
                .resolve()
                .is_ok_and(|saved| saved.rule.is_set_relative())
        {
            args.rule.b0 = None;
        }
        let start = args.start(engine)?;
        let spec = self.rule.spec(Some(file))?;
        if self.at.is_some() || (self.size.is_none() && spec.universe.is_none()) {
            return Ok(start);
        }
        let max_memory = engine.max_memory;
        let options = ReadOptions { is_grid_given: true, max_memory, ..overridden_by(spec) };
        let Some(position) = format::open(file, options)?.position else { return Ok(start) };
        // A file counts positions from the middle of its grid, as Golly does.
        let middle = start.resolve()?.universe.golly_origin();
        let in_place = start.clone().at(position.checked()?.plus(middle));
        Ok(if in_place.resolve().is_ok() { in_place } else { start })
    }

    /// The pattern's path, if the pattern is a file.
    pub fn file(&self) -> Option<&Path> {
        self.pattern.as_deref().filter(|path| path.is_file())
    }

    /// The probability and the seed, if the start is a random soup.
    pub fn soup(&self) -> Option<SoupParams> {
        self.soup.map(|probability| SoupParams { probability, seed: self.seed.unwrap_or(0) })
    }

    /// The pattern as it was typed, if no other flag of this group was given.
    #[cfg(feature = "window")]
    pub fn bare_pattern(&self) -> Option<&Path> {
        let bare = Self { pattern: self.pattern.clone(), ..Self::default() };
        self.pattern.as_deref().filter(|_| *self == bare)
    }

    /// The first generation, or an empty grid to draw on if no cells were given.
    pub fn start_or_empty(&self, engine: &Options) -> Result<Start> {
        if self.symmetry.is_some() && self.soup_id.is_none() {
            return Err(Error::input(
                "--symmetry is that of a --soup-id, but there is none: add one, or drop --symmetry",
            ));
        }
        let spec = self.rule.spec(self.file())?;
        let mut start = match (&self.pattern, self.soup, &self.soup_id, &self.offsets) {
            (Some(name), ..) => self.open(name, spec, engine.max_memory)?,
            (_, Some(probability), ..) => Start::soup(probability, self.seed.unwrap_or(0)),
            (.., Some(id), _) => Start::pattern(self.symmetry.unwrap_or_default().soup(id)),
            (.., Some(offsets)) => Start::offsets(parse_offsets(offsets)?),
            _ => Start::pattern(Pattern::default()),
        };
        if let Some(size) = self.size {
            start = start.size(size);
        }
        if let Some(topology) = self.topology {
            start = start.topology(topology);
        }
        if let Some(rule) = spec.rule {
            start = start.rule(rule);
        }
        if let Some(mode) = self.rule.b0 {
            start = start.b0(mode);
        }
        if let Some(universe) = spec.universe {
            start = start.universe(universe);
        }
        if let Some(corner) = self.at {
            start = start.at(corner);
        }
        self.with_randomness(start.read_from(self.file()))
    }

    fn with_randomness(&self, mut start: Start) -> Result<Start> {
        if let Some(synchrony) = self.synchrony {
            start = start.synchrony(synchrony);
        }
        if let Some(noise) = self.noise {
            start = start.noise(noise);
        }
        let Some(seed) = self.seed else { return Ok(start) };
        let has_a_flag_to_seed = self.soup.or(self.synchrony).or(self.noise).is_some();
        if !has_a_flag_to_seed && !start.randomness()?.has_effect() {
            return Err(Error::input(
                "--seed chooses a soup, but there is no --soup, and no --synchrony or --noise to seed: add one, or drop --seed",
            ));
        }
        Ok(start.seed(seed))
    }

    fn open(&self, name: &Path, spec: RuleSpec, max_memory: Option<u64>) -> Result<Start> {
        if format::checkpoint::is_checkpoint(name) {
            return Start::open_capped(name, max_memory);
        }
        let mut options = ReadOptions { max_memory, ink: self.ink, ..overridden_by(spec) };
        options.is_grid_given |= self.size.is_some() || self.topology == Some(Topology::Infinite);
        read_pattern(name, options).map(Start::pattern)
    }
}

/// Reads the pattern that an argument names, and prints its warnings. In order, the argument is
/// tried as `-` for standard input, a file, an apgcode, RLE, plaintext rows and a built-in name.
pub(in crate::cli) fn read_pattern(name: &Path, options: ReadOptions) -> Result<Pattern> {
    let text = name.to_string_lossy();
    let pattern = if text == "-" {
        format::read(&mut std::io::stdin(), "standard input", options)?
    } else if name.exists() && !(name.is_dir() && builtin::find(&text).is_some()) {
        format::open(name, options)?
    } else if format::is_apgcode(&text) {
        format::read(&mut text.as_bytes(), "the apgcode", options)?
    } else if is_inline_rle(&text) {
        // RLE has no other use for a backslash, so a literal `\n` can stand for a newline.
        format::read(&mut text.replace("\\n", "\n").as_bytes(), "the typed RLE", options)?
    } else if let Some(rows) = inline_plaintext(&text) {
        format::read(&mut rows.as_bytes(), "the typed picture", options)?
    } else if text.contains(['/', '\\', '.']) && builtin::find(&text).is_none() {
        format::open(name, options)?
    } else {
        Pattern::named(&text)?
    };
    if options.ink.is_some() && !pattern.is_an_array {
        return Err(Error::input(
            "--ink says which pixels of a .png are live, but the pattern is none: drop it",
        ));
    }
    pattern.warnings.iter().for_each(output::warn);
    if let Some(warning) = options.given_rule.and_then(|rule| pattern.warning_under(rule)) {
        output::warn(warning);
    }
    Ok(pattern)
}

fn is_inline_rle(text: &str) -> bool {
    let is_body =
        text.chars().all(|c| c.is_ascii_digit() || "bo$".contains(c)) && text.contains('$');
    text.trim_end().ends_with('!') || is_body || format::is_rle_header(text)
}

/// Returns `text` as a plaintext file if it has several lines, or is rows such as `.O./..O/OOO`.
fn inline_plaintext(text: &str) -> Option<String> {
    let is_drawn_with = |dead: char, live: char| {
        text.contains(live) && text.chars().all(|c| [dead, live, '/'].contains(&c))
    };
    // Other symbols are likelier to be a mistyped path, so they must fill a rectangle.
    let width = text.find('/').unwrap_or(0);
    let is_rectangle = width > 1 && text.split('/').all(|row| row.len() == width);
    let has_slashes = text.contains('/') && is_drawn_with('.', 'O')
        || is_rectangle
            && (is_drawn_with('.', 'o') || is_drawn_with('.', '*') || is_drawn_with('0', '1'));
    (has_slashes || text.trim().contains('\n'))
        .then(|| text.replace('/', if has_slashes { "\n" } else { "/" }))
}

pub(in crate::cli) fn parse_probability(text: &str) -> Result<f64, String> {
    // Parse 35% as 35e-2, which gives exactly the same `f64` as 0.35. Dividing by 100 might not.
    let number = text.trim().strip_suffix('%').map(|percent| format!("{}e-2", percent.trim_end()));
    match number.as_deref().unwrap_or(text.trim()).parse::<f64>() {
        Ok(probability) if number.is_none() && (2.0..=100.0).contains(&probability) => {
            Err(format!("a probability lies between 0 and 1: did you mean {probability}%?"))
        }
        Ok(probability) => Ok(probability),
        Err(_) => Err("give a probability such as 0.5 or 50%".into()),
    }
}

/// Parses whole numbers separated by commas or spaces.
pub(in crate::cli) fn parse_offsets(text: &str) -> Result<Vec<u64>> {
    let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    let refusal = |word: &str| {
        let word = quoted(word);
        Error::input(format!("{word} is no offset: give whole numbers from 0, as in 6,11,12,16"))
    };
    words.map(|word| word.parse().map_err(|_| refusal(word))).collect()
}
