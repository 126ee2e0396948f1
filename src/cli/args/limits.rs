//! The arguments that say when a run stops.

use crate::numbers::parse_count;
use crate::run::Limit;
use crate::simulation::Until;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "When to stop")]
pub(in crate::cli) struct LimitArgs {
    /// Advance N generations; 0 keeps the start
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_count, conflicts_with = "to", allow_negative_numbers = true)]
    generations: Option<u64>,
    /// Advance to generation G
    #[arg(long, value_name = "G", value_parser = parse_count, allow_negative_numbers = true)]
    to: Option<u64>,
    /// still (empty or unchanging), periodic (also any cycle or spaceship) or settled (also a
    /// periodic population); -n or --to is then an upper limit
    #[arg(long, value_name = "CONDITION")]
    pub until: Option<Until>,
}

impl LimitArgs {
    pub fn limit(&self) -> Option<Limit> {
        self.generations.map(Limit::After).or(self.to.map(Limit::At))
    }
}
