//! `lifewarp rules`: lists the named rules, or describes one rule's states.

use super::args::RuleFolderArgs;
use super::ending::Ending;
use super::output;
use crate::error::{Result, printable};
use crate::format::rules::{BUILT_IN, installed};
use crate::life::Rule;
use crate::life::rule::{NAMED, aliases, simplified};
use crate::render::Theme;
use crate::render::palette::Palette;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifewarp rules\n  lifewarp rules WireWorld")]
pub(super) struct Args {
    /// Describe this rule, or this rule file, and its states instead
    rule: Option<String>,
    #[command(flatten)]
    folders: RuleFolderArgs,
}

/// The built-in rules with history states, as names and descriptions.
const HISTORY_RULES: [(&str, &str); 2] = [
    ("LifeHistory", "Life in 7 states; History may follow any two-state rule"),
    ("LifeSuper", "the same in 26 states"),
];

pub(super) fn run(args: &Args) -> Result<Ending> {
    let finder = args.folders.finder(None)?;
    let lines = match &args.rule {
        Some(name) => description(finder.argument(name)?.rule.unwrap_or_default()),
        None => list(),
    };
    output::print(lines.join("\n")).map(|()| Ending::Done)
}

fn list() -> Vec<String> {
    let tables = BUILT_IN.map(|table| (table.name, table.about));
    let built_in = NAMED.iter().copied().chain(HISTORY_RULES).chain(tables);
    let mut lines: Vec<String> =
        built_in.map(|(name, about)| format!("{name:<20}{about}")).collect();
    lines.push("\nOther names, unless a rule file has the same one:".into());
    for (alias, notation) in aliases() {
        if NAMED.iter().all(|(name, _)| simplified(name) != simplified(alias)) {
            lines.push(format!("{alias:<19} {notation}"));
        }
    }
    for (folder, names) in installed() {
        lines.push(format!("\nIn {}:", printable(&folder.to_string_lossy())));
        lines.extend(names.iter().map(|name| printable(name)));
    }
    lines
}

fn description(rule: Rule) -> Vec<String> {
    let palette = Palette::for_rule(Theme::default(), rule);
    let shape = if rule.is_hexagonal() { ", on hexagons" } else { "" };
    let mut lines =
        vec![format!("{rule}: {} states, range {}{shape}", rule.states(), rule.range())];
    for state in (0..=u8::MAX).take(rule.states().into()) {
        let [red, green, blue] = palette.state(state, rule);
        let name = rule.name_of_state(state).unwrap_or_default();
        let line = format!("{state:>3}  #{red:02x}{green:02x}{blue:02x}  {name}");
        lines.push(line.trim_end().to_owned());
    }
    lines
}
