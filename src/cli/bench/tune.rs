//! Races the forms of the GPU's step kernel, and caches the fastest.
//!
//! Each form is first timed alone, and reported at once, so a race that is cut short still shows
//! something. The fastest few then take turns for several rounds, which decides the winner.

use super::benchmark::{Benchmark, Contender, Figure, Results};
use super::engines::rate;
use super::workload::{DigestCheck, Workload};
use crate::engine::{self, Options};
use crate::error::Result;
use crate::simulation::ResolvedStart;

const FINALISTS: usize = 4;

pub(super) struct Race {
    pub workload: Workload,
    /// These must select the `gpu` engine.
    pub options: Options,
    pub rounds: usize,
    /// Whether to time only the few forms that a run tries by itself.
    pub is_short: bool,
    /// Whether later runs take the winner.
    pub caches_winner: bool,
}

impl Race {
    /// A contender that runs one form. Tiles do not sleep, so every rule does all the work.
    fn contender(&self, form: &str) -> Contender {
        let tuning = format!("{},{form},tune=never,sleepless", self.options.tuning);
        rate(form, self.workload, Options { tuning, ..self.options.clone() })
    }

    pub fn run(&self, mut report: impl FnMut(Results) -> Result<()>) -> Result<()> {
        let ResolvedStart { universe, rule, .. } = self.workload.start()?.resolve()?;
        let candidates = engine::candidates(universe, rule, &self.options)?;
        let forms = if self.is_short { candidates.shortlist() } else { candidates.all() };
        let job = format!("a {} under {rule}", universe.describe());

        let (mut digests, mut rates) = (DigestCheck::default(), Vec::new());
        for (index, &form) in forms.iter().enumerate() {
            let title = format!("The kernel's forms on {job}, once each, from the first guess");
            let mut results = Results { title, figures: Vec::new(), notes: Vec::new() };
            match self.contender(&form.to_string())(&mut digests) {
                Ok(measurements) => {
                    digests.confirm()?;
                    for measured in measurements {
                        rates.push((form, measured.value));
                        let values = vec![measured.value];
                        results.figures.push(Figure::of(
                            measured.name,
                            measured.unit,
                            values,
                            None,
                        ));
                    }
                }
                // A real run skips an alternative form that fails. But it starts with the first
                // form, so a failure of that one is an error.
                Err(why) if index > 0 => results.notes.push(format!("REJECTED {form}: {why}")),
                Err(why) => return Err(why),
            }
            report(results)?;
        }

        rates.sort_by(|a, b| b.1.total_cmp(&a.1));
        rates.truncate(FINALISTS);
        let mut benchmark = Benchmark::new(format!("The fastest forms on {job}"));
        for (form, _) in &rates {
            benchmark.add(self.contender(&form.to_string()));
        }
        let mut results = benchmark.run(self.rounds, false)?;
        let fastest = results.figures.iter().max_by(|a, b| a.median.total_cmp(&b.median));
        if let Some(fastest) = fastest
            && let Some(&winner) = forms.iter().find(|form| form.to_string() == fastest.name)
        {
            let status = match self.caches_winner.then(|| candidates.remember(winner)) {
                Some(Ok(path)) => format!("is remembered in {}", path.display()),
                Some(Err(why)) => format!("cannot be remembered: {why}"),
                None => "is not remembered, since only a full run on a real GPU counts".into(),
            };
            let row = candidates.table_row(winner, fastest.median);
            results.notes.push(format!("the fastest, {winner}, {status}"));
            results.notes.push(format!("its row for measured.tsv: {row}"));
        }
        report(results)
    }
}
