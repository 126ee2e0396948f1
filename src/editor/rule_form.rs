//! The contents of the rule dialog, and what it says about the rule that has been typed.

use super::document::Document;
use crate::error::Result;
use crate::format::rules::{BUILT_IN, Finder, RuleSpec};
use crate::life::rule::{B0Mode, Counts, Family, NAMED, aliases, split_suffix};
use crate::life::{Rule, Topology, Universe};

const USUAL_SIZE: &str = "512x512";

#[derive(Clone, PartialEq)]
pub(crate) struct RuleForm {
    pub rule: String,
    pub topology: Topology,
    pub size: String,
    /// Whether to cut off cells that do not fit the new grid.
    pub crops: bool,
    pub b0: B0Mode,
}

/// What the dialog shows beside a form. Only the editor can work it out, because a rule may have to
/// be read from a file.
#[derive(Clone)]
pub(crate) struct RulePreview {
    /// The form that this is about. The user may have typed more since.
    pub form: RuleForm,
    /// The rule in words, or an empty string if the text is no rule.
    pub explanation: String,
    /// `None` unless only the number of live neighbours matters to the rule.
    pub boxes: Option<CountBoxes>,
    /// The size of the torus that will be used, if the rule cannot run on the infinite plane.
    pub torus: Option<String>,
    pub has_b0_choice: bool,
    pub drops_marks: bool,
}

/// The tick boxes for birth and survival.
#[derive(Clone)]
pub(crate) struct CountBoxes {
    pub counts: Counts,
    /// What follows the counts in the rule's text: a number of states, `History`, or a grid.
    suffix: String,
}

impl CountBoxes {
    fn of(rule: Rule, grid: Option<&str>) -> Option<Self> {
        let counts = rule.blocks()?.counts()?;
        let family = match rule.family() {
            Family::Generations { states, .. } => format!("/{states}"),
            Family::Marked { marks, .. } => marks.to_string(),
            _ => String::new(),
        };
        Some(Self {
            counts,
            suffix: family + &grid.map_or(String::new(), |grid| format!(":{grid}")),
        })
    }

    /// The rule that the boxes stand for, such as `B36/S23`.
    pub fn text(&self) -> String {
        let [birth, survival] =
            [self.counts.birth, self.counts.survival].map(|set| digits(set).concat());
        format!("B{birth}/S{survival}{}", self.suffix)
    }
}

/// The neighbour counts in `set`, in which bit `n` stands for `n` neighbours.
fn digits(set: u16) -> Vec<String> {
    (0..=8).filter(|count| set >> count & 1 == 1).map(|count: u8| count.to_string()).collect()
}

/// Rules that have names, each with its notation or a few words about it. The best known are first.
pub(crate) fn named_rules() -> impl Iterator<Item = (&'static str, &'static str)> {
    let tables = BUILT_IN.iter().map(|table| (table.name, table.about));
    let is_listed = |name: &str| NAMED.iter().any(|(known, _)| known.eq_ignore_ascii_case(name));
    NAMED.iter().copied().chain(tables).chain(aliases().filter(move |(name, _)| !is_listed(name)))
}

impl RuleForm {
    pub fn new(document: &Document) -> Self {
        let usual = if document.universe().channel.is_some() { "" } else { USUAL_SIZE };
        Self {
            rule: document.rule().to_string(),
            topology: document.universe().topology(),
            size: document.universe().size().map_or(usual.into(), |size| size.to_string()),
            crops: false,
            b0: document.b0(),
        }
    }

    fn spec(&self, own: Rule) -> Result<RuleSpec> {
        match split_suffix(&self.rule) {
            // The current rule's table may have come from the pattern file, where no search would
            // find it.
            (name, grid) if name == own.to_string() => {
                Ok(RuleSpec { rule: Some(own), universe: grid.map(str::parse).transpose()? })
            }
            _ => Finder::default().spec(&self.rule),
        }
    }

    /// The grid that the fields below the rule describe.
    fn universe(&self, old: Universe) -> Result<Universe> {
        match (self.topology, old.finite) {
            (Topology::Infinite, _) => Ok(Universe::INFINITE),
            // Keep any shift or twist of the edges, which the form cannot show.
            (topology, Some(grid)) if topology == old.topology() => {
                Universe::joined(self.size.parse()?, grid.edges)
            }
            (topology, _) if topology == old.topology() && self.size.trim().is_empty() => Ok(old),
            (topology, _) => Universe::new(topology, self.size.parse()?),
        }
    }

    /// The size of the torus to use in place of `universe`, if `rule` cannot run in endless space.
    fn torus_for(&self, rule: Rule, universe: Universe) -> Option<&str> {
        let size = if self.size.trim().is_empty() { USUAL_SIZE } else { &self.size };
        (universe.size().is_none() && !rule.runs_on_infinite_plane()).then_some(size)
    }

    /// The rule and the grid as they were typed. A grid in the rule's suffix overrides the fields.
    fn typed(&self, document: &Document) -> Result<(Rule, Universe)> {
        let spec = self.spec(document.rule())?;
        let universe = spec.universe.map_or_else(|| self.universe(document.universe()), Ok)?;
        let own = document.rule();
        Ok((spec.rule.map_or(own, |rule| rule.keeping_randomness_of(own)), universe))
    }

    /// The rule and the grid that accepting the form would give.
    pub(super) fn choice(&self, document: &Document) -> Result<(Rule, Universe)> {
        let (rule, mut universe) = self.typed(document)?;
        if let Some(size) = self.torus_for(rule, universe) {
            universe = Universe::new(Topology::Torus, size.parse()?)?;
        }
        Ok((rule.with_b0(self.b0, universe), universe))
    }

    pub(super) fn preview(self, document: &Document) -> RulePreview {
        let typed = self.typed(document).ok();
        let rule = typed.map(|(rule, _)| rule).or_else(|| self.spec(document.rule()).ok()?.rule);
        let torus = typed.and_then(|(rule, universe)| self.torus_for(rule, universe));
        RulePreview {
            explanation: rule.map(explain).unwrap_or_default(),
            boxes: rule.and_then(|rule| CountBoxes::of(rule, split_suffix(&self.rule).1)),
            torus: torus.map(str::to_owned),
            has_b0_choice: typed.is_some_and(|(rule, universe)| rule.has_a_b0_choice_on(universe)),
            drops_marks: rule.is_some_and(|rule| document.rule().states_under(rule).is_some()),
            form: self,
        }
    }
}

/// Says in a few sentences how cells live and die under `rule`.
fn explain(rule: Rule) -> String {
    let states = rule.states();
    let basis = match (rule.family(), rule.blocks().and_then(|table| table.counts())) {
        (_, Some(counts)) => explain_counts(counts),
        (Family::Table(_), _) => {
            return format!(
                "A cell has one of {states} states. A table gives its next state, from its own and those of its neighbours."
            );
        }
        (Family::LargerThanLife(_), _) => format!(
            "Birth and survival depend on how many cells are live in a neighbourhood of range {}.",
            rule.range()
        ),
        _ if rule.is_hexagonal() => {
            "Cells are hexagons, and birth and survival depend on their six neighbours.".into()
        }
        _ => "Birth and survival depend on which of a cell's neighbours are live, and not only on how many."
            .into(),
    };
    match rule.family() {
        Family::Marked { .. } => {
            format!("{basis} The other states are marks, which show where cells have been.")
        }
        _ if states > 2 => format!(
            "{basis} A cell that does not survive takes {} generations to die, and nothing is born there meanwhile.",
            states - 1
        ),
        _ => basis,
    }
}

fn explain_counts(Counts { birth, survival }: Counts) -> String {
    let listed = |set: u16| match &digits(set)[..] {
        [] => None,
        [only] => Some(only.clone()),
        [first @ .., last] => Some(format!("{} or {last}", first.join(", "))),
    };
    let born = match listed(birth) {
        Some(counts) => format!("a dead cell is born if {counts} of its 8 neighbours are live"),
        None => "no cell is ever born".into(),
    };
    let survives = match listed(survival) {
        Some(counts) => format!("a live cell survives if {counts} are live, and otherwise dies"),
        None => "no live cell survives".into(),
    };
    let [birth, survival] = [birth, survival].map(|set| digits(set).concat());
    format!("B{birth} means that {born}. S{survival} means that {survives}.")
}
