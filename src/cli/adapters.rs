//! `lifewarp adapters`: lists the GPUs that wgpu finds.

use super::ending::Ending;
use super::output;
use crate::engine::{self, Adapter};
use crate::error::Result;
use crate::gpu;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifewarp adapters\n  lifewarp adapters --json")]
pub(super) struct Args {
    /// Print the list as JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn as_json(adapter: &Adapter) -> serde_json::Value {
    let Adapter { name, backend, driver, software, largest_side } = adapter;
    serde_json::json!({ "name": name, "backend": backend, "driver": driver, "software": software, "largest_side": largest_side })
}

pub(super) fn run(args: &Args) -> Result<Ending> {
    let adapters = engine::adapters();
    if let Err(none) = gpu::find(None, 0) {
        output::note(super::advice::with_flags(&none));
    } else if let Some(word) = gpu::hidden_gpus_notice() {
        output::note(word);
    }
    if args.json {
        output::print_json(&adapters.iter().map(as_json).collect::<Vec<_>>())?;
        return Ok(Ending::Done);
    }
    for (number, adapter) in adapters.iter().enumerate() {
        let largest = match adapter.largest_side {
            Some(side) => format!("{side}x{side}"),
            None => "unknown, since the driver does not tell its memory".into(),
        };
        output::print(format_args!(
            "{number}: {adapter}\n   driver        {} ({})\n   largest grid  {largest}",
            adapter.driver, adapter.backend
        ))?;
    }
    Ok(Ending::Done)
}
