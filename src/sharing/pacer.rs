//! Decides when a GPU that works beside the cores should rest.
//!
//! The GPU works in *turns*. After each it pauses briefly, which shows how fast the cores are alone.
//! If the job was slower during the turn, the GPU rests. Turns and rests grow longer while the
//! answer stays the same, so the measuring costs little, and one wrong answer is soon put right.

use std::time::Duration;

const TURNS: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(30)];
const RESTS: [Duration; 2] = [Duration::from_secs(4), Duration::from_secs(60)];
/// Rates that differ by less than this share may differ only by chance.
const NOISE: f64 = 0.1;

pub(super) struct Pacer {
    /// How long the next turn is.
    pub turn: Duration,
    next_rest: Duration,
}

impl Default for Pacer {
    fn default() -> Self {
        Self { turn: TURNS[0], next_rest: RESTS[0] }
    }
}

impl Pacer {
    /// How long the cores are timed alone.
    pub const PAUSE: Duration = Duration::from_millis(100);

    /// Whether the GPU did so large a share of a turn's work that it clearly helps, with no need to
    /// time the cores alone.
    pub fn is_clear_gain(by_gpu: u64, by_cores: u64) -> bool {
        by_gpu / 4 > by_cores
    }

    /// Takes the job's rates in a turn and in the pause after it. Returns how long the GPU should
    /// rest, if at all.
    pub fn rest_after(&mut self, together: f64, alone: f64) -> Option<Duration> {
        if together >= (1.0 - NOISE) * alone {
            *self = Self { turn: (2 * self.turn).min(TURNS[1]), ..Self::default() };
            return None;
        }
        let rest = self.next_rest;
        *self = Self { next_rest: (2 * rest).min(RESTS[1]), ..Self::default() };
        Some(rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A job's mean rate over its first `seconds`, where the cores alone make 1.
    fn mean_rate(together: f64, seconds: f64) -> f64 {
        let (mut pacer, mut time, mut work) = (Pacer::default(), 0.0, 0.0);
        while time < seconds {
            let turn = pacer.turn.as_secs_f64();
            let alone = Pacer::PAUSE + pacer.rest_after(together, 1.0).unwrap_or_default();
            time += turn + alone.as_secs_f64();
            work += turn * together + alone.as_secs_f64();
        }
        work / time
    }

    #[test]
    fn a_harmful_gpu_costs_little_and_a_helpful_one_gives_nearly_all_it_has() {
        assert!(mean_rate(0.1, 1.0) > 0.94 && mean_rate(0.1, 600.0) > 0.99);
        assert!(mean_rate(2.0, 5.0) > 1.9 && mean_rate(2.0, 600.0) > 1.99);
    }
}
