//! The state of the sliders for synchrony and noise.

use std::time::Duration;

use crate::platform::clock::Instant;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub(crate) enum Probability {
    Synchrony,
    Noise,
}

/// What one slider shows.
#[derive(Clone)]
pub(crate) struct ProbabilityStatus {
    pub value: f64,
    /// Why the slider is disabled, if the rule or the grid cannot have this setting.
    pub refusal: Option<String>,
}

/// A value that a slider has sent, and that the document has not been given yet.
#[derive(Default)]
pub(super) struct PendingProbability {
    pub latest: Option<(Probability, f64)>,
    pub not_before: Option<Instant>,
}

impl PendingProbability {
    /// The time until the value should be applied, or `None` if there is none.
    pub fn due_in(&self) -> Option<Duration> {
        let wait = self.not_before.map(|time| time.saturating_duration_since(Instant::now()));
        self.latest.map(|_| wait.unwrap_or_default())
    }
}
