//! Golly as a contender, through `bgolly`.

use std::path::Path;
use std::process::Command;

use super::benchmark::{Benchmark, Contender, Measurement, Unit};
use super::files::scratch_folder;
use super::processes::ChildRun;
use super::workload::{DigestCheck, Workload};
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::life::rule::Family;
use crate::life::{Pattern, Rule};

pub(super) const NAME: &str = "QuickLife";

/// The name of Golly's fastest algorithm for a soup under `rule`.
pub(super) fn algorithm(rule: Rule) -> &'static str {
    match rule.family() {
        Family::TwoState(_) => NAME,
        Family::Generations { .. } => "Generations",
        Family::LargerThanLife(_) => "Larger than Life",
        Family::Table(table)
            if ["JvN29", "Nobili32", "Hutton32"].contains(&table.name.as_str()) =>
        {
            "JvN"
        }
        Family::Marked { .. } | Family::Table(_) => "RuleLoader",
    }
}

pub(super) fn is_installed() -> bool {
    Command::new("bgolly").output().is_ok()
}

/// Adds Golly to `benchmark`, or a note if it is not installed.
pub(super) fn add_to(benchmark: &mut Benchmark, name: &str, workload: Workload, unit: Unit) {
    if is_installed() {
        benchmark.add(contender(name, workload, unit));
    } else {
        benchmark.notes.push(format!("left out: {name}, since bgolly is not installed"));
    }
}

/// Measures Golly's time for the workload, less its time to load the pattern. `unit` chooses
/// between seconds and cell updates a second.
pub(super) fn contender(name: &str, workload: Workload, unit: Unit) -> Contender {
    let (name, mut prepared) = (name.to_owned(), None);
    Box::new(move |digests| {
        let folder = match prepared.take() {
            Some(folder) => folder,
            None => {
                let folder = scratch_folder()?;
                prepare(&workload, folder.path(), digests)?;
                folder
            }
        };
        let folder = prepared.insert(folder).path();
        let total = bgolly(folder, workload.rule, workload.generations, &[])?;
        let loading = bgolly(folder, workload.rule, 0, &[])?;
        let seconds = (total - loading).max(1e-4);
        let value = if unit == Unit::Seconds {
            seconds
        } else {
            workload.area() as f64 * workload.generations as f64 / seconds
        };
        Ok(vec![Measurement::new(&name, unit, value)])
    })
}

/// Writes the start into `folder`, and checks Golly's result against ours. Only the shapes are
/// compared, because `bgolly` saves no position.
fn prepare(workload: &Workload, folder: &Path, digests: &mut DigestCheck) -> Result<()> {
    let mut own = Workload { generations: 0, ..*workload }.run(&EngineKind::Cpu.into())?;
    own.save(folder.join("start.rle"))?;
    if let Some(table) = workload.rule.as_table() {
        let path = folder.join(format!("{}.rule", table.name));
        std::fs::write(&path, &table.text).map_err(Error::writing(&path))?;
    }
    own.step(workload.generations)?;
    bgolly(folder, workload.rule, workload.generations, &["-o", "end.rle"])?;
    if Pattern::from(Pattern::open(folder.join("end.rle"))?.cells).cells != own.to_pattern()?.cells
    {
        let arguments = workload.arguments().join(" ");
        return Err(Error::failed(format!(
            "no rate is reported, since Golly's cells differ on `lifewarp run {arguments}`"
        )));
    }
    digests.record(workload, NAME, own.census()?.digest)
}

/// Runs `bgolly` on the start in `folder`, and returns the wall-clock seconds.
fn bgolly(folder: &Path, rule: Rule, generations: u64, more: &[&str]) -> Result<f64> {
    let mut command = Command::new("bgolly");
    command
        .current_dir(folder)
        .args(["-q", "-q", "-s", "./", "-a", algorithm(rule), "-m", &generations.to_string()])
        .args(more)
        .arg("start.rle");
    Ok(ChildRun::run(&mut command)?.seconds)
}
