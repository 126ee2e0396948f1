//! `lifewarp merge`: adds up the hauls and checkpoints of several searches.

use std::path::PathBuf;

use super::census::{COMMON_ROWS, census_table, rarer_table};
use crate::cli::ending::Ending;
use crate::cli::output;
use crate::error::{Result, printable};
use crate::numbers::count_with_noun;
use crate::objects::Symmetry;
use crate::search::{MergeReport, merge};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  lifewarp search -n 500 -o a.txt && lifewarp search -n 500 -o b.txt && lifewarp merge a.txt b.txt")]
pub(in crate::cli) struct Args {
    /// Hauls from `lifewarp search -o` or apgsearch, and search checkpoints
    #[arg(required = true, value_name = "HAUL")]
    hauls: Vec<PathBuf>,
    /// Save the sum as a haul; - prints it
    #[arg(short = 'o', long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
}

pub(in crate::cli) fn run(args: &Args) -> Result<Ending> {
    let merged = merge(&args.hauls, args.output.as_deref());
    if merged.as_ref().is_err_and(output::is_closed_pipe) {
        return Ok(Ending::Done);
    }
    let report = merged?;
    let text =
        if args.json { output::as_json(&report)? } else { summary(&report, args.hauls.len()) };
    output::print_report(text, &args.output)?;
    Ok(Ending::Done)
}

fn summary(report: &MergeReport, files: usize) -> String {
    let MergeReport { soups, objects, samples, rule, symmetry, .. } = report;
    let noun = if symmetry.parse::<Symmetry>().is_ok() { "soup" } else { "start" };
    // If the rule cannot be parsed, use B/S in its place, so that only still lifes are named.
    let named_under = rule.parse().or_else(|_| "B/S".parse()).unwrap_or_default();
    let text = format!(
        "{} from {}, in {rule} and {symmetry}.\n\n{}\n{}",
        count_with_noun(*soups, noun),
        count_with_noun(files as u64, "file"),
        census_table(objects, named_under, COMMON_ROWS),
        rarer_table(objects, samples, named_under, noun)
    );
    // The apgcodes and the ids come from the files, and so may hold control characters.
    text.trim_end().lines().map(printable).collect::<Vec<_>>().join("\n")
}
