//! `lifewarp rules`.

use super::args::RuleFolderArgs;
use super::ending::Ending;
use super::output;
use crate::error::{Result, printable};
use crate::format::rules::{BUILT_IN, installed};
use crate::life::rule::NAMED;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifewarp rules")]
pub(super) struct Args {
    #[command(flatten)]
    folders: RuleFolderArgs,
}

const MARKED: [(&str, &str); 2] = [
    ("LifeHistory", "Life in 7 states; History may follow any two-state rule"),
    ("LifeSuper", "the same in 26 states"),
];

pub(super) fn run(args: &Args) -> Result<Ending> {
    args.folders.add()?;
    let built_in =
        NAMED.iter().copied().chain(MARKED).chain(BUILT_IN.map(|table| (table.name, table.about)));
    let mut lines: Vec<String> =
        built_in.map(|(name, about)| format!("{name:<20}{about}")).collect();
    for (folder, names) in installed() {
        lines.push(format!("\nIn {}:", printable(&folder.to_string_lossy())));
        lines.extend(names.iter().map(|name| printable(name)));
    }
    output::print(lines.join("\n"))?;
    Ok(Ending::Done)
}
