//! [`Start`], the builder with which a caller describes a first generation.

mod resolving;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Result;
use crate::format::checkpoint::{Checkpoint, is_checkpoint};
use crate::format::{self, ReadOptions};
use crate::life::rule::{B0Mode, Randomness};
use crate::life::{Pattern, Point, Rule, Size, Topology, Universe};

/// A description of the first generation. What is set here overrides what a pattern's file says, one
/// property at a time.
///
/// ```
/// use lifewarp::{Pattern, Point, Size, Start, Topology};
///
/// let start = Start::pattern(Pattern::named("glider")?)
///     .size(Size::new(7, 9)?)
///     .topology(Topology::Bounded)
///     .at(Point::new(0, 0));
/// # Ok::<(), lifewarp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Start {
    content: Content,
    size: Option<Size>,
    topology: Option<Topology>,
    universe: Option<Universe>,
    rule: Option<Rule>,
    b0: Option<B0Mode>,
    synchrony: Option<f64>,
    noise: Option<f64>,
    seed: Option<u64>,
    at: Option<Point>,
    /// The file that the content was read from.
    file: Option<PathBuf>,
    /// The memory cap under which that file was read.
    max_memory: Option<u64>,
    warnings: Vec<String>,
}

#[derive(Clone, Debug)]
enum Content {
    Pattern(Arc<Pattern>),
    Soup { probability: f64, seed: u64 },
    Offsets(Vec<u64>),
    Checkpoint(Arc<Checkpoint>),
}

impl Content {
    /// The reader's warnings, and any about running the pattern under the `given` rule.
    fn warnings(&self, given: Option<Rule>) -> Vec<String> {
        let Self::Pattern(pattern) = self else { return Vec::new() };
        let about_the_rule = given.and_then(|rule| pattern.warning_under(rule));
        pattern.warnings.iter().cloned().chain(about_the_rule).collect()
    }
}

impl Start {
    fn new(content: Content) -> Self {
        Self {
            warnings: content.warnings(None),
            content,
            size: None,
            topology: None,
            universe: None,
            rule: None,
            b0: None,
            synchrony: None,
            noise: None,
            seed: None,
            at: None,
            file: None,
            max_memory: None,
        }
    }

    /// A pattern. It lies on the infinite plane unless it, or this start, has a size.
    pub fn pattern(pattern: Pattern) -> Self {
        Self::new(Content::Pattern(Arc::new(pattern)))
    }

    /// A pattern file or a checkpoint. Unlike [`Pattern::open`], it reads a checkpoint in pieces,
    /// with no second copy of the grid, unless that is to be moved or resized.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_capped(path.as_ref(), None)
    }

    /// Like [`Self::open`], but a file whose cells could not run in `max_memory` bytes is refused before they
    /// take that much. See [`Options::max_memory`](crate::Options::max_memory).
    pub fn open_within(path: impl AsRef<Path>, max_memory: u64) -> Result<Self> {
        Self::open_capped(path.as_ref(), Some(max_memory))
    }

    pub(crate) fn open_capped(path: &Path, max_memory: Option<u64>) -> Result<Self> {
        let start = match is_checkpoint(path) {
            true => Self::new(Content::Checkpoint(Arc::new(Checkpoint::open(path)?))),
            false => Self::pattern(format::open(path, ReadOptions::for_a_start(max_memory))?),
        };
        Ok(Self { max_memory, ..start.read_from(Some(path)) })
    }

    /// What was assumed or left out, in reading the pattern or in fitting it to [`Self::rule`].
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub(crate) fn read_from(self, file: Option<&Path>) -> Self {
        Self { file: file.map(Path::to_owned), ..self }
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// Each cell is live with this probability. A cell depends only on the probability, the seed
    /// and its own coordinates. The default size is 1024×1024.
    pub fn soup(probability: f64, seed: u64) -> Self {
        Self::new(Content::Soup { probability, seed })
    }

    /// The same grid and rule, with this soup.
    pub(crate) fn with_soup(&self, probability: f64, seed: u64) -> Self {
        Self { content: Content::Soup { probability, seed }, ..self.clone() }
    }

    /// Live cells by row-major offset, 0 at the top left. It needs a size.
    pub fn offsets(offsets: impl IntoIterator<Item = u64>) -> Self {
        Self::new(Content::Offsets(offsets.into_iter().collect()))
    }

    /// The size of a finite grid, or a soup's extent on the infinite plane.
    #[must_use]
    pub fn size(self, size: Size) -> Self {
        Self { size: Some(size), ..self }
    }

    /// The default is a torus where there is a size, and the infinite plane otherwise.
    #[must_use]
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology: Some(topology), ..self }
    }

    /// The topology and the size together, shifts and twists included.
    #[must_use]
    pub fn universe(self, universe: Universe) -> Self {
        Self { universe: Some(universe), ..self }
    }

    /// The default is the pattern's rule, or else B3/S23.
    ///
    /// A History or Super pattern loses the marks that `rule` lacks. Its odd states stay live.
    #[must_use]
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), warnings: self.content.warnings(Some(rule)), ..self }
    }

    /// How a rule with B0 runs on a finite grid. It does nothing under other rules.
    ///
    /// The default is relative for a pattern that names such a rule itself, as in Golly. A
    /// checkpoint keeps its own mode, and every other start is literal.
    #[must_use]
    pub fn b0(self, mode: B0Mode) -> Self {
        Self { b0: Some(mode), ..self }
    }

    /// In each generation, each cell follows the rule with this probability, and otherwise stays as it
    /// is. The rule must have two states and a range of 1. The default is the pattern's, or else 1.
    ///
    /// ```
    /// use lifewarp::{Simulation, Size, Start};
    ///
    /// let start = Start::soup(0.5, 7).size(Size::new(128, 128)?).synchrony(0.5);
    /// let mut life = Simulation::new(&start)?;
    /// life.step(1000)?;
    /// assert!(life.population()? > 128 * 128 / 3);
    /// # Ok::<(), lifewarp::Error>(())
    /// ```
    #[must_use]
    pub fn synchrony(self, probability: f64) -> Self {
        Self { synchrony: Some(probability), ..self }
    }

    /// At the end of each generation, each cell flips with this probability. It needs a finite grid,
    /// and a rule of two states and a range of 1. The default is the pattern's, or else 0.
    #[must_use]
    pub fn noise(self, probability: f64) -> Self {
        Self { noise: Some(probability), ..self }
    }

    /// Seeds the synchrony and the noise. The default is the soup's seed or the pattern's, or else 0.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    /// The synchrony, the noise and their seed. Each is the first that is found in this start's own
    /// settings, its rule, and its content.
    pub(crate) fn randomness(&self) -> Result<Randomness> {
        let (in_file, soup_seed) = match &self.content {
            Content::Pattern(pattern) => (pattern.rule.and_then(Rule::randomness), None),
            Content::Checkpoint(checkpoint) => (checkpoint.header.rule.randomness(), None),
            Content::Soup { seed, .. } => (None, Some(*seed)),
            Content::Offsets(_) => (None, None),
        };
        let in_rule = self.rule.and_then(Rule::randomness).unwrap_or_default();
        let found = in_rule.filled_in_from(in_file.unwrap_or_default());
        Randomness::new(
            self.synchrony.unwrap_or(found.synchrony()),
            self.noise.unwrap_or(found.noise()),
            self.seed.or(soup_seed).unwrap_or(found.seed()),
        )
    }

    /// A copy with literal B0, unless a mode has been set.
    pub(crate) fn literal_by_default(&self) -> Self {
        self.clone().b0(self.b0.unwrap_or(B0Mode::Literal))
    }

    /// Where the pattern's top-left corner goes. The default is the position in its file; without
    /// one, or with a size given here, it is centred on a finite grid and at (0, 0) on the plane.
    #[must_use]
    pub fn at(self, corner: Point) -> Self {
        Self { at: Some(corner), ..self }
    }
}
