//! The arguments that say when a run stops.

use crate::error::{Error, Result};
use crate::numbers::{grouped, parse_count};
use crate::simulation::{Until, generation_after};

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
    pub fn has_last(&self) -> bool {
        self.generations.or(self.to).is_some()
    }

    /// The last generation of a job that begins at `first`, if it has one.
    pub fn last(&self, first: u64) -> Result<Option<u64>> {
        match (self.generations, self.to) {
            (Some(count), _) => generation_after(first, count).map(Some),
            (_, Some(last)) if last < first => Err(Error::input(format!(
                "--to {last} lies before the pattern's own generation, {}, and Life cannot run backwards: give a later one, or use -n",
                grouped(first)
            ))),
            (_, last) => Ok(last),
        }
    }
}
