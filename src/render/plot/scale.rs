//! Fits an axis to its values, and chooses and words its ticks.

use std::ops::RangeInclusive;

use crate::numbers::in_groups;

/// The share of an axis that is left free beyond its outermost values.
const PADDING: f64 = 0.04;

pub(super) struct Tick {
    pub value: f64,
    /// Empty for a minor tick.
    pub label: String,
}

/// The range of one axis.
pub(super) struct Scale {
    is_log: bool,
    /// The values at the two ends, or on a logarithmic axis their logarithms.
    ends: [f64; 2],
    /// Whether all the values are whole numbers, so that no tick should fall between two.
    is_whole: bool,
}

impl Scale {
    /// The range that just holds `values`. With `is_padded` it has a little to spare, but the
    /// padding never takes it below 0. On a logarithmic axis the values must be positive.
    pub fn fitting(values: impl Iterator<Item = f64>, is_log: bool, is_padded: bool) -> Self {
        let (mut low, mut high, mut is_whole) = (f64::INFINITY, f64::NEG_INFINITY, true);
        for value in values {
            is_whole &= value.fract() == 0.0;
            let value = if is_log { value.log10() } else { value };
            (low, high) = (low.min(value), high.max(value));
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        // Values that differ only by rounding count as one.
        let padding = if high - low > 1e-12 * high.abs() {
            if is_padded { PADDING * (high - low) } else { 0.0 }
        } else if is_log {
            0.5
        } else {
            (0.1 * high.abs()).max(if is_whole { 1.0 } else { 0.0 })
        };
        let floor = if !is_log && low >= 0.0 { 0.0 } else { f64::NEG_INFINITY };
        Self { is_log, ends: [(low - padding).max(floor), high + padding], is_whole }
    }

    /// The range for the positions 1 to `count`, with half a place to spare at each end.
    pub fn of_categories(count: usize) -> Self {
        Self { is_log: false, ends: [0.5, count as f64 + 0.5], is_whole: true }
    }

    /// How far along the axis `value` lies, from 0 to 1. A value beyond an end is put at that end.
    pub fn share(&self, value: f64) -> f64 {
        let position = if self.is_log { value.max(f64::MIN_POSITIVE).log10() } else { value };
        ((position - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 1.0)
    }

    /// Ticks at round values, of which about `most` have labels.
    pub fn ticks(&self, most: usize) -> Vec<Tick> {
        let [low, high] = self.ends;
        if !self.is_log {
            return self.even_ticks(low, high, most);
        } else if high - low < 0.9 {
            return self.even_ticks(10f64.powf(low), 10f64.powf(high), most);
        }
        let decades_apart = ((high - low) / most as f64).ceil() as i32;
        let mut ticks = Vec::new();
        for exponent in low.floor() as i32..=high.ceil() as i32 {
            for digit in if decades_apart == 1 { 1..=9 } else { 1..=1 } {
                let value = f64::from(digit) * 10f64.powi(exponent);
                let label = match digit {
                    1 if exponent % decades_apart != 0 => String::new(),
                    1 if low < -4.5 || high > 5.5 => power_of_ten(exponent),
                    1 => number(value, exponent),
                    2 | 5 if high - low < 2.0 => number(value, exponent),
                    _ => String::new(),
                };
                if (low - 1e-9..=high + 1e-9).contains(&value.log10()) {
                    ticks.push(Tick { value, label });
                }
            }
        }
        ticks
    }

    /// Ticks at the multiples of 1, 2 or 5 times a power of ten.
    fn even_ticks(&self, low: f64, high: f64, most: usize) -> Vec<Tick> {
        let least_step = ((high - low) / most as f64).max(if self.is_whole { 1.0 } else { 0.0 });
        let exponent = least_step.log10().floor() as i32;
        let step_of = |(digit, exponent): (u8, i32)| f64::from(digit) * 10f64.powi(exponent);
        let chosen = [(1, exponent), (2, exponent), (5, exponent)]
            .into_iter()
            .find(|&step| step_of(step) >= least_step * (1.0 - 1e-9))
            .unwrap_or((1, exponent + 1));
        let step = step_of(chosen);
        let multiples: RangeInclusive<i64> =
            (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let tick = |value: f64| Tick { value, label: number(value, chosen.1) };
        multiples.map(|multiple| tick(multiple as f64 * step)).collect()
    }
}

/// Writes `value`, whose last significant digit has the place 10^`place`.
fn number(value: f64, place: i32) -> String {
    let magnitude = (value.abs().log10() + 1e-9).floor() as i32;
    if value == 0.0 {
        "0".into()
    } else if !(-5..10).contains(&magnitude) {
        let decimals = (magnitude - place).max(0) as usize;
        format!("{:.decimals$}×{}", value / 10f64.powi(magnitude), power_of_ten(magnitude))
    } else if place >= 0 && value > 0.0 {
        in_groups(&(value.round() as u64))
    } else {
        format!("{value:.*}", (-place).max(0) as usize)
    }
}

/// What follows a `^` in a tick's label is drawn raised.
fn power_of_ten(exponent: i32) -> String {
    format!("10^{exponent}").replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_values_within_the_data() {
        for (values, is_log, expected) in [
            (&[0.9, 0.92][..], false, "0.900 0.905 0.910 0.915 0.920"),
            (&[0.0, 5206.0], false, "0 1,000 2,000 3,000 4,000 5,000"),
            (&[5.0, 6.0], false, "5 6"),
            (&[5.0, 5.0], false, "4 5 6"),
            (&[0.0, 0.0], false, "0 1"),
            (&[], false, "0 1"),
            (&[0.0, 3e20], false, "0 1×10^20 2×10^20 3×10^20"),
            (&[1.0, 5000.0], true, "1 10 100 1,000"),
            (&[0.01, 0.3], true, "0.01 0.02 0.05 0.1 0.2"),
            (&[1e-6, 1e-3], true, "10^−6 10^−5 10^−4 10^−3"),
            (&[1.0, 1e18], true, "10^0 10^4 10^8 10^12 10^16"),
            (&[30.0, 70.0], true, "30 40 50 60 70"),
        ] {
            let ticks = Scale::fitting(values.iter().copied(), is_log, true).ticks(6);
            let labels = ticks.into_iter().map(|tick| tick.label).filter(|label| !label.is_empty());
            assert_eq!(labels.collect::<Vec<_>>().join(" "), expected, "{values:?}");
        }
    }
}
