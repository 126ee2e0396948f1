//! Times every form of the GPU's kernel, and has the fastest remembered.

use super::engines::rate;
use super::ledger::Exercise;
use super::trial::{Results, Trial};
use crate::engine::{self, Options};
use crate::error::Result;

/// `options` name the `gpu` engine. With `is_kept`, later runs take the winner.
pub(super) fn run(
    exercise: Exercise,
    options: &Options,
    rounds: usize,
    is_kept: bool,
) -> Result<Results> {
    let setup = exercise.start()?.resolve()?;
    let candidates = engine::candidates(setup.universe, setup.rule, options)?;
    let forms = candidates.all();
    let mut trial = Trial::new(format!(
        "The kernel's forms on a {} under {}",
        setup.universe.describe(),
        setup.rule
    ));
    for form in &forms {
        let tuning = format!("{},{form},tune=never", options.tuning);
        trial.enter(rate(&form.to_string(), exercise, Options { tuning, ..options.clone() }));
    }
    let mut results = trial.run(rounds, false)?;
    let fastest = results.figures.iter().max_by(|a, b| a.median.total_cmp(&b.median));
    if let Some(&winner) =
        fastest.and_then(|figure| forms.iter().find(|form| form.to_string() == figure.name))
    {
        let fate = match is_kept.then(|| candidates.remember(winner)) {
            Some(Ok(path)) => format!("is remembered in {}", path.display()),
            Some(Err(why)) => format!("cannot be remembered: {why}"),
            None => "is not remembered, since only a full run on a real GPU counts".into(),
        };
        results.notes.push(format!("the fastest, {winner}, {fate}"));
    }
    Ok(results)
}
