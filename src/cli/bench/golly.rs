//! Golly as a contender, through `bgolly`.

use std::path::Path;
use std::process::Command;

use super::files::scratch_folder;
use super::ledger::{Exercise, Ledger};
use super::processes::ChildRun;
use super::trial::{Contender, Reading, Unit};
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
        Family::Larger(_) => "Larger than Life",
        Family::Marked { .. } | Family::Table(_) => "RuleLoader",
    }
}

pub(super) fn is_installed() -> bool {
    Command::new("bgolly").output().is_ok()
}

/// Measures Golly's time for the workload, less its time to load the pattern. `unit` chooses
/// between seconds and cell updates a second.
pub(super) fn contender(name: &str, exercise: Exercise, unit: Unit) -> Contender {
    let (name, mut prepared) = (name.to_owned(), None);
    Box::new(move |ledger| {
        let folder = match prepared.take() {
            Some(folder) => folder,
            None => {
                let folder = scratch_folder()?;
                prepare(&exercise, folder.path(), ledger)?;
                folder
            }
        };
        let folder = prepared.insert(folder).path();
        let total = bgolly(folder, exercise.rule, exercise.generations, &[])?;
        let loading = bgolly(folder, exercise.rule, 0, &[])?;
        let seconds = (total - loading).max(1e-4);
        let value = if unit == Unit::Seconds {
            seconds
        } else {
            exercise.area() as f64 * exercise.generations as f64 / seconds
        };
        Ok(vec![Reading::new(&name, unit, value)])
    })
}

/// Writes the start into `folder`, and checks Golly's result against ours. Only the shapes are
/// compared, because `bgolly` saves no position.
fn prepare(exercise: &Exercise, folder: &Path, ledger: &mut Ledger) -> Result<()> {
    let mut own = Exercise { generations: 0, ..*exercise }.run(&EngineKind::Cpu.into())?;
    own.save(folder.join("start.rle"))?;
    if let Some(table) = exercise.rule.as_table() {
        let path = folder.join(format!("{}.rule", table.name));
        std::fs::write(&path, &table.text).map_err(Error::writing(&path))?;
    }
    own.step(exercise.generations)?;
    bgolly(folder, exercise.rule, exercise.generations, &["-o", "end.rle"])?;
    if Pattern::from(Pattern::open(folder.join("end.rle"))?.cells).cells != own.to_pattern()?.cells
    {
        let arguments = exercise.arguments().join(" ");
        return Err(Error::Failed(format!(
            "no rate is reported, since Golly's cells differ on `lifewarp run {arguments}`"
        )));
    }
    ledger.enter(exercise, NAME, own.census()?.digest.to_string())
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
