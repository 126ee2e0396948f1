//! Finds periods and growth in a series of populations, one for each generation, and gives
//! Catagolue's codes for patterns that grow.

/// A population that has been periodic for a while. Generations count from the start of the series.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct PopulationPeriod {
    pub period: u64,
    pub since: u64,
}

impl PopulationPeriod {
    /// The shortest series in which [`Self::at_end_of`] can find this `period`.
    pub const fn generations_to_show(period: u64) -> u64 {
        3 * period + 96
    }

    /// The least period with which `populations` end, if it has held for two periods and 96
    /// generations more. That does not prove that the pattern is periodic.
    pub fn at_end_of(populations: &[u64]) -> Option<Self> {
        (1..=populations.len() / 3).find_map(|period| {
            let pairs = populations.iter().rev().zip(populations.iter().rev().skip(period));
            let matching = pairs.take_while(|(now, before)| now == before).count();
            let since = (populations.len() - period - matching) as u64;
            let is_shown = (matching + period) as u64 >= Self::generations_to_show(period as u64);
            is_shown.then_some(Self { period: period as u64, since })
        })
    }
}

/// A population that gains the same number of cells from each period to the next, as a gun's does.
pub(crate) struct LinearGrowth {
    pub period: u64,
    /// For each generation of a period, how much larger the population is one period later.
    gains: Vec<i64>,
    /// The populations of the last two periods.
    sample: Vec<u64>,
}

impl LinearGrowth {
    /// Finds the least period whose gains have repeated for three periods, and for at least the
    /// last `evidence` generations. Returns `None` if there is none, or if the population does not
    /// grow.
    pub fn at_end_of(populations: &[u64], evidence: u64) -> Option<Self> {
        let last = populations.len().checked_sub(1)?;
        let gain =
            |to: usize, period: usize| populations[to] as i64 - populations[to - period] as i64;
        let period = (1..=last / 5).find(|&period| {
            let span = (3 * period).max(evidence.try_into().unwrap_or(usize::MAX));
            span <= last - 2 * period
                && (last - span..=last)
                    .rev()
                    .all(|to| gain(to, period) == gain(to - period, period))
        })?;
        let gains: Vec<i64> = (last + 1 - period..=last).map(|to| gain(to, period)).collect();
        let sample = populations[last + 1 - 2 * period..].to_vec();
        (gains.iter().sum::<i64>() > 0).then_some(Self { period: period as u64, gains, sample })
    }

    /// The cells gained in a period, on average over its generations.
    pub fn gain(&self) -> f64 {
        self.gains.iter().sum::<i64>() as f64 / self.period as f64
    }

    /// Whether the gain depends on the generation from which the period is counted.
    pub fn varies(&self) -> bool {
        self.gains.iter().any(|&gain| gain != self.gains[0])
    }

    /// The population this many `periods` after the last that was seen.
    pub fn population_after(&self, periods: u64) -> i128 {
        let last = i128::from(self.sample[self.sample.len() - 1]);
        let gain = i128::from(self.gains[self.gains.len() - 1]);
        last + gain * i128::from(periods)
    }

    /// The cells gained in a generation, on average.
    pub fn rate(&self) -> f64 {
        self.gain() / self.period as f64
    }

    /// Catagolue's `yl` code. It gives the period, the period of the gains, the sum of the
    /// population's changes over that shorter period, and a hash of the sums of their squares and
    /// cubes.
    pub fn code(&self) -> String {
        const MAX_CODED_PERIOD: u64 = 4799;
        let period = self.gains.len();
        if self.period > MAX_CODED_PERIOD {
            return "zz_LINEAR".into();
        }
        let step = least_period(&self.gains) as usize;
        let changes =
            (0..period).map(|at| i128::from(self.sample[at + step]) - i128::from(self.sample[at]));
        let [sum, squares, cubes] = [1, 2, 3].map(|power| {
            changes.clone().map(|change| change.saturating_pow(power)).fold(0, i128::saturating_add)
        });
        format!("yl{period}_{step}_{sum}_{:x}", md5::compute(format!("{squares}#{cubes}")))
    }
}

/// The least period of the endless repetition of `values`.
pub(crate) fn least_period<T: PartialEq>(values: &[T]) -> u64 {
    let length = values.len();
    let is_a_period = |&period: &usize| {
        length.is_multiple_of(period) && values[period..] == values[..length - period]
    };
    (1..length).find(is_a_period).unwrap_or(length) as u64
}

/// Catagolue's `zz` code for irregular growth, or `None` if the population does not grow. It goes
/// by the slope of the cumulative population on a log-log plot, which is 1 for a steady population
/// and 2 for linear growth.
pub(crate) fn code_by_slope(populations: &[u64]) -> Option<&'static str> {
    let total = |length: usize| populations[..length].iter().sum::<u64>() as f64;
    let (whole, sixteenth) = (populations.len(), populations.len().div_ceil(16));
    match (total(whole) / total(sixteenth)).log(whole as f64 / sixteenth as f64) {
        1.25..1.65 => Some("zz_REPLICATOR"),
        1.65..2.1 => Some("zz_LINEAR"),
        2.1..2.9 => Some("zz_EXPLOSIVE"),
        2.9.. => Some("zz_QUADRATIC"),
        _ => None,
    }
}
