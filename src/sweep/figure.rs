//! Arranges a sweep's means as a plot.
//!
//! The x axis is the first [`Parameter`] that varies. Each combination of the others that vary gets a
//! curve, and those that do not vary go in the title.

use super::means::GroupMean;
use super::options::{Quantity, SweepOptions};
use super::plan::SweepPlan;
use crate::numbers::{count_with_noun, grouped};
use crate::render::plot::{Axis, Curve, DataPoint, Figure, Panel, shortened, with_times_sign};

/// What a sweep has a list of, apart from the seeds.
#[derive(Clone, Copy, PartialEq)]
enum Parameter {
    Synchrony,
    Noise,
    Soup,
    Size,
    Rule,
}

impl Parameter {
    const ALL: [Self; 5] = [Self::Synchrony, Self::Noise, Self::Soup, Self::Size, Self::Rule];

    /// The group's value, in words for a legend or a title.
    fn describe(self, group: &GroupMean) -> String {
        match self {
            Self::Synchrony => format!("synchrony {}", group.synchrony),
            Self::Noise => format!("noise {}", group.noise),
            Self::Soup => group
                .soup
                .map_or(String::new(), |soup| format!("{}% soups", (soup * 1e14).round() / 1e12)),
            Self::Size => with_times_sign(&group.size()),
            Self::Rule => short_name(&group.rule),
        }
    }

    /// Whether the group has the default value, which a title leaves out.
    fn is_default(self, group: &GroupMean) -> bool {
        match self {
            Self::Synchrony => group.synchrony == 1.0,
            Self::Noise => group.noise == 0.0,
            Self::Soup | Self::Size | Self::Rule => false,
        }
    }
}

pub(super) fn figure(
    groups: &[GroupMean],
    quantity: Quantity,
    options: &SweepOptions,
    plan: &SweepPlan,
) -> Figure {
    let varies = |parameter: &Parameter| {
        groups.iter().any(|group| parameter.describe(group) != parameter.describe(&groups[0]))
    };
    let varying: Vec<Parameter> = Parameter::ALL.into_iter().filter(varies).collect();
    let across = varying.first().copied().unwrap_or(Parameter::Rule);
    let is_square = groups.iter().all(|group| group.width == group.height);
    let mut x = Axis::named(match across {
        Parameter::Synchrony => "Synchrony",
        Parameter::Noise => "Noise",
        Parameter::Soup => "Initial density",
        Parameter::Size if is_square => "Side of the grid",
        Parameter::Size => "Cells in the grid",
        Parameter::Rule => "Rule",
    });

    let mut curves: Vec<Curve> = Vec::new();
    for group in groups {
        let width = f64::from(group.width.unwrap_or(0));
        let position = match across {
            Parameter::Synchrony => group.synchrony,
            Parameter::Noise => group.noise,
            Parameter::Soup => group.soup.unwrap_or(0.0),
            Parameter::Size if is_square => width,
            Parameter::Size => width * f64::from(group.height.unwrap_or(0)),
            Parameter::Rule => {
                x.categories.push(across.describe(group));
                x.categories.len() as f64
            }
        };
        let others = varying.iter().skip(1).rev().map(|parameter| parameter.describe(group));
        let name = others.collect::<Vec<_>>().join(", ");
        let point = DataPoint { x: position, y: group.mean, error: group.standard_error };
        match curves.iter_mut().rfind(|curve| curve.name == name) {
            Some(curve) => curve.points.push(point),
            None => curves.push(Curve { name, points: vec![point] }),
        }
    }
    for curve in &mut curves {
        curve.points.sort_by(|a, b| a.x.total_cmp(&b.x));
    }
    let mut subtitle = method(groups, options, plan);
    let points = curves.iter().flat_map(|curve| &curve.points);
    if let hidden @ 1.. = points.filter(|point| !options.log_axes.can_show(point)).count() {
        subtitle += &format!("; {} at 0 not shown", count_with_noun(hidden as u64, "point"));
    }
    Figure {
        title: title(groups, &varying, options, plan),
        subtitle,
        x,
        panels: vec![Panel { y: Axis::named(quantity.title()), curves }],
        log: options.log_axes,
    }
}

/// The pattern's name, and what all the groups share.
fn title(
    groups: &[GroupMean],
    varying: &[Parameter],
    options: &SweepOptions,
    plan: &SweepPlan,
) -> String {
    let Some(group) = groups.first() else { return "No run has this quantity".into() };
    let universe = plan.block_of(0).setup.universe;
    let mut shared = Vec::new();
    for parameter in Parameter::ALL.into_iter().rev() {
        let is_worth_naming = !varying.contains(&parameter) && !parameter.is_default(group);
        match parameter {
            Parameter::Size if is_worth_naming => {
                shared.push(with_times_sign(&universe.describe()))
            }
            Parameter::Soup => {}
            Parameter::Size => shared.push(universe.topology().to_string()),
            _ if is_worth_naming => shared.push(parameter.describe(group)),
            _ => {}
        }
    }
    let subject = match &options.pattern {
        Some(pattern) => pattern.name.as_deref().map(|name| shortened(name, 36)),
        None if varying.contains(&Parameter::Soup) => Some("Soups".into()),
        None => Some(Parameter::Soup.describe(group)),
    };
    subject.map_or(String::new(), |subject| subject + ": ") + &shared.join(", ")
}

/// How long the runs were, and how many went into each point.
fn method(groups: &[GroupMean], options: &SweepOptions, plan: &SweepPlan) -> String {
    let mut parts = Vec::new();
    parts.extend(options.until.map(|until| format!("until {}", until.name())));
    match (options.average_from, plan.blank_row(0).limit) {
        (Some(from), Some(last)) => {
            parts.push(format!("generations {} to {}", grouped(from + 1), grouped(last)))
        }
        (Some(from), None) => {
            parts.push(format!("from generation {}", grouped(from.saturating_add(1))))
        }
        (None, Some(last)) => parts.push(format!("to generation {}", grouped(last))),
        (None, None) => {}
    }
    let counts = groups.iter().map(|group| group.runs);
    let (fewest, most) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
    if most > 1 {
        let from = if fewest < most { format!("{fewest} to ") } else { String::new() };
        parts.push(format!("mean and standard error of {from}{most} seeds"));
    }
    parts.join("; ")
}

/// A long rule is cut short, and ends in a checksum so that it still differs from others.
fn short_name(rule: &str) -> String {
    match rule.chars().count() {
        ..=24 => rule.into(),
        _ => format!("{rule:.15}…{:08x}", crc32fast::hash(rule.as_bytes())),
    }
}
