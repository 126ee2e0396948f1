//! Carries out what the sliders for synchrony and noise ask for.
//!
//! Moving one is an edit, which takes effect at the current generation and can be undone. Each such
//! edit loads the cells into a new engine, so a drag makes only a few of them a second, with
//! whatever value is the latest.

use std::time::Duration;

use super::document::Document;
use super::probabilities::{Probability, ProbabilityStatus};
use super::workspace::Workspace;
use crate::error::Result;
use crate::life::Rule;
use crate::life::rule::Randomness;
use crate::platform::clock::Instant;
use crate::simulation::check_rule;

/// The shortest time between two edits of one drag.
const MIN_INTERVAL: Duration = Duration::from_millis(100);

/// The document's rule with one probability replaced. It is an error if that cannot run on its grid.
fn rule_with(document: &Document, which: Probability, value: f64) -> Result<Rule> {
    let now = document.randomness();
    let rule = document.rule().with_randomness(match which {
        Probability::Synchrony => Randomness::new(value, now.noise(), now.seed())?,
        Probability::Noise => Randomness::new(now.synchrony(), value, now.seed())?,
    })?;
    check_rule(&rule, document.universe()).map(|()| rule)
}

impl Workspace {
    pub(super) fn set_probability(
        &mut self,
        which: Probability,
        value: f64,
        begins_drag: bool,
    ) -> Result<()> {
        if begins_drag || self.pending_probability.latest.is_some_and(|(other, _)| other != which) {
            self.apply_pending_probability()?;
        }
        self.document.check_not_seeking()?;
        rule_with(&self.document, which, value)?;
        if begins_drag {
            self.document.mark();
        }
        self.pending_probability.latest = Some((which, value));
        Ok(())
    }

    pub(super) fn apply_pending_probability(&mut self) -> Result<()> {
        let Some((which, value)) = self.pending_probability.latest.take() else { return Ok(()) };
        let started = Instant::now();
        self.document.change_randomness(rule_with(&self.document, which, value)?)?;
        // Leave most of the time to running and drawing, however large the grid is.
        let pause = MIN_INTERVAL.max(3 * started.elapsed());
        self.pending_probability.not_before = Some(Instant::now() + pause);
        Ok(())
    }

    pub(super) fn probability_status(&self, which: Probability) -> ProbabilityStatus {
        let value = match (self.pending_probability.latest, which) {
            (Some((pending, value)), _) if pending == which => value,
            (_, Probability::Synchrony) => self.document.randomness().synchrony(),
            (_, Probability::Noise) => self.document.randomness().noise(),
        };
        // A rule or grid that refuses one random value refuses them all, so testing 0.5 is enough.
        let refusal = rule_with(&self.document, which, 0.5).err().map(|error| error.to_string());
        ProbabilityStatus { value, refusal }
    }
}
