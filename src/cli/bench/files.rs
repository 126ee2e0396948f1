//! The contender that saves a soup as RLE and loads it again.

use std::time::Instant;

use tempfile::TempDir;

use super::benchmark::{Contender, Measurement, Unit};
use super::workload::Workload;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::simulation::{Simulation, Start};

pub(super) fn scratch_folder() -> Result<TempDir> {
    tempfile::tempdir().map_err(Error::writing(&std::env::temp_dir()))
}

pub(super) fn save_and_load(workload: Workload) -> Contender {
    Box::new(move |digests| {
        let folder = scratch_folder()?;
        let path = folder.path().join("soup.rle");
        let mut simulation = workload.run(&EngineKind::Cpu.into())?;
        digests.record(&workload, "the soup", simulation.census()?.digest)?;

        let started = Instant::now();
        simulation.save(&path)?;
        let saving = started.elapsed();
        let mut loaded = Simulation::with_options(&Start::open(&path)?, &EngineKind::Cpu.into())?;
        let loading = started.elapsed() - saving;

        digests.record(&workload, "its file", loaded.census()?.digest)?;
        let bytes = path.metadata().map_err(Error::reading(&path))?.len() as f64;
        let reading = |name, time: std::time::Duration| {
            Measurement::new(name, Unit::BytesPerSecond, bytes / time.as_secs_f64())
        };
        Ok(vec![reading("save", saving), reading("load", loading)])
    })
}
