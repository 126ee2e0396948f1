//! What [`identify`](crate::identify) finds, for programs and for people.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::format::checkpoint::as_text;
use crate::life::Rule;
use crate::numbers::{count_with_noun, grouped};
use crate::objects::{common_name, in_words, with_article};

/// The kind of an [`Identity`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// No cell changes.
    StillLife,
    /// The cells come back.
    Oscillator,
    /// The cells come back in another place.
    Spaceship,
    /// It gains as many cells in each period, as guns, puffers and rakes do.
    Growth,
    /// It turns into several objects, or into one that it was not.
    Settles,
    /// It dies out.
    Extinct,
    /// It was none of these by the limit.
    #[default]
    Unknown,
}

/// What a pattern is. Whatever does not apply to its kind is `None`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Identity {
    /// What kind of thing it is.
    pub kind: Kind,
    /// Its least period, or that of its growth, or that of what it settles into if `objects` cannot say.
    pub period: Option<u64>,
    /// How far it moves right in a period.
    pub dx: Option<i64>,
    /// How far it moves down in a period.
    pub dy: Option<i64>,
    /// A spaceship's speed, such as `c/4 diagonal` or `(2,1)c/6`.
    pub speed: Option<String>,
    /// The cells that it gains in a period, on average over the generations that may begin one.
    #[serde(serialize_with = "whole_if_it_is")]
    pub growth: Option<f64>,
    #[serde(skip)]
    pub(super) growth_varies: bool,
    /// The fewest generations to a turned, mirrored or moved copy.
    #[serde(rename = "mod")]
    pub modulus: Option<u64>,
    /// The mean number of cells that change in a generation.
    pub heat: Option<f64>,
    /// The share of an oscillator's cells that ever change.
    pub volatility: Option<f64>,
    /// The share that take its full period to repeat.
    pub strict_volatility: Option<f64>,
    /// Its code on Catagolue.
    pub apgcode: Option<String>,
    /// What people call it, if it has a name.
    pub name: Option<String>,
    /// The isotropic rule with the fewest transitions in which it does the same.
    #[serde(serialize_with = "rule_if_any")]
    pub min_rule: Option<Rule>,
    /// The one with the most.
    #[serde(serialize_with = "rule_if_any")]
    pub max_rule: Option<Rule>,
    /// The generation from which its cells are those of what it leaves. It is `None` for a start past
    /// generation 0 that had settled already.
    pub lifespan: Option<u64>,
    /// How many it leaves of each apgcode.
    pub objects: Option<BTreeMap<String, u64>>,
    /// The generation at which it was given up as [`Kind::Unknown`].
    pub given_up_at: Option<u64>,
    /// The cells of its first generation that are not in state 0.
    pub population: u64,
    /// Those of them that are live. It is less only under a History or Super rule, whose marks are not.
    pub live: u64,
    #[serde(skip)]
    pub(super) first_generation: u64,
    /// The rule that it ran under.
    #[serde(serialize_with = "as_text::serialize")]
    pub rule: Rule,
}

fn rule_if_any<S: Serializer>(rule: &Option<Rule>, serializer: S) -> Result<S::Ok, S::Error> {
    rule.map(|rule| rule.to_string()).serialize(serializer)
}

fn whole_if_it_is<S: Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    match *number {
        Some(number) if number.fract() == 0.0 => serializer.serialize_i64(number as i64),
        number => number.serialize(serializer),
    }
}

/// To two decimals at most.
fn rounded(number: f64) -> String {
    ((number * 100.0).round() / 100.0).to_string()
}

impl Identity {
    pub(super) fn set_apgcode(&mut self, code: String) {
        self.name = common_name(&code, 1, self.rule.without_marks());
        self.apgcode = Some(code);
    }

    /// One sentence, with no full stop.
    pub(crate) fn headline(&self) -> String {
        let [period, lifespan, given_up] =
            [self.period, self.lifespan, self.given_up_at].map(|count| grouped(count.unwrap_or(0)));
        let first = grouped(self.first_generation);
        let what = match self.kind {
            Kind::StillLife => "A still life".into(),
            Kind::Oscillator => format!("An oscillator of period {period}"),
            Kind::Spaceship => format!(
                "A spaceship of speed {} and period {period}",
                self.speed.as_deref().unwrap_or_default()
            ),
            Kind::Growth => format!(
                "It gains {} in population every {}{}",
                rounded(self.growth.unwrap_or(0.0)),
                count_with_noun(self.period.unwrap_or(0), "generation"),
                if self.growth_varies { ", on average" } else { "" }
            ),
            Kind::Settles if self.lifespan.is_none() => {
                format!(
                    "It had already settled by generation {first}, where it starts, so its lifespan is not known"
                )
            }
            Kind::Settles if self.period.is_some() => {
                format!("It settles at generation {lifespan}, with period {period}")
            }
            Kind::Settles => format!("It settles at generation {lifespan}"),
            Kind::Extinct if self.population == 0 => "It is empty".into(),
            Kind::Extinct if self.live == 0 => "It has no live cells".into(),
            Kind::Extinct => format!("It dies out at generation {lifespan}"),
            Kind::Unknown => format!(
                "Unknown: by generation {given_up} it had not been shown to repeat, settle or grow regularly"
            ),
        };
        match &self.name {
            Some(name) => format!("{what}: {}", with_article(name)),
            None => what,
        }
    }

    /// The rest, each with its label.
    pub(crate) fn facts(&self) -> Vec<Fact> {
        let is_periodic = matches!(self.kind, Kind::Oscillator | Kind::Spaceship);
        let objects = self.objects.as_ref().filter(|objects| !objects.is_empty());
        let range = self.min_rule.zip(self.max_rule);
        let population = grouped(self.live)
            + if self.live == self.population { "" } else { " live" }
            + if self.kind == Kind::StillLife { "" } else { " at first" };
        let displacement = self.dx.zip(self.dy).filter(|_| self.speed.is_some());
        let volatility = self.volatility.zip(self.strict_volatility);
        let plain_rule = self.rule.without_marks();
        let facts = [
            ("Objects", objects.map(|objects| in_words(objects, plain_rule).join(", "))),
            ("Population", Some(population)),
            ("Moves", displacement.map(|(x, y)| format!("({x}, {y}) in a period"))),
            ("Mod", self.modulus.filter(|_| is_periodic).map(grouped)),
            ("Heat", self.heat.filter(|_| is_periodic).map(rounded)),
            ("Volatility", volatility.map(|(any, full)| format!("{any:.2}, strictly {full:.2}"))),
            ("apgcode", self.apgcode.clone()),
            ("Rule", Some(self.rule.to_string())),
            ("Works from", range.map(|(min, max)| format!("{min} to {max}"))),
        ];
        facts.into_iter().filter_map(|(label, text)| Some(Fact { label, text: text? })).collect()
    }
}

pub(crate) struct Fact {
    pub label: &'static str,
    pub text: String,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.", self.headline())?;
        self.facts().iter().try_for_each(|Fact { label, text }| write!(f, "\n  {label:<12}{text}"))
    }
}
