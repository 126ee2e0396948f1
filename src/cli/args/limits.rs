//! The arguments that say when a run stops.

use num_bigint::BigUint;

use crate::error::{Error, Result};
use crate::numbers::parse_big_count;
use crate::run::BigLimit;
use crate::simulation::Until;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "When to stop")]
pub(in crate::cli) struct LimitArgs {
    /// Advance N generations, such as 1000, 1e6 or 2^100; 0 keeps the start
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_big_count, conflicts_with = "to", allow_negative_numbers = true)]
    generations: Option<BigUint>,
    /// Advance to generation G
    #[arg(long, value_name = "G", value_parser = parse_big_count, allow_negative_numbers = true)]
    to: Option<BigUint>,
    /// still (empty or unchanging), periodic (also any cycle or spaceship) or settled (also
    /// objects that will never meet); -n or --to is then an upper limit
    #[arg(long, value_name = "CONDITION")]
    pub until: Option<Until>,
}

impl LimitArgs {
    /// The stop condition for a run that must end by itself. A pattern that stops changing would
    /// never exceed `max_population`, so that limit alone implies `--until still`.
    pub fn condition(&self, max_population: Option<u64>) -> Result<Option<Until>> {
        match (self.limit().is_some() || self.until.is_some(), max_population) {
            (true, _) => Ok(self.until),
            (false, Some(_)) => Ok(Some(Until::Still)),
            (false, None) => Err(Error::input(
                "say when to stop: give -n N, --to G or --until still|periodic|settled",
            )),
        }
    }

    pub fn limit(&self) -> Option<BigLimit> {
        let after = self.generations.clone().map(|count| BigLimit::After(count.into()));
        after.or(self.to.clone().map(|last| BigLimit::At(last.into())))
    }
}
