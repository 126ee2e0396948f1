//! The arguments that choose an engine.

use std::num::NonZeroUsize;

use super::amounts::parse_bytes;
use crate::engine::{EngineKind, Options};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "The engine")]
pub(in crate::cli) struct EngineArgs {
    /// auto, gpu, gpu-cell, cpu, hashlife or reference [default: auto]
    #[arg(long)]
    pub engine: Option<EngineKind>,

    /// Which GPU: its number in `lifewarp adapters`, or part of its name
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,

    /// How many threads the cpu and hashlife engines use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads, allow_negative_numbers = true)]
    threads: Option<NonZeroUsize>,

    /// The most memory that the cells may take, such as 500M or 8G [default: what is free]
    #[arg(long, value_name = "BYTES", value_parser = parse_bytes)]
    max_memory: Option<u64>,

    #[arg(long, hide = true, default_value = "")]
    tuning: String,
}

impl EngineArgs {
    pub fn options(&self) -> Options {
        Options {
            adapter: self.adapter.clone(),
            threads: self.threads,
            max_memory: self.max_memory,
            tuning: self.tuning.clone(),
            ..self.engine.unwrap_or_default().into()
        }
    }
}

pub(in crate::cli) fn parse_threads(text: &str) -> Result<NonZeroUsize, &'static str> {
    let threads = text.parse::<NonZeroUsize>().ok().filter(|threads| threads.get() <= 4096);
    threads.ok_or("give a number of threads from 1 to 4096")
}
