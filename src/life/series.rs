//! The population over time, in a bounded number of samples.

/// The population of one generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sample {
    pub generation: u64,
    /// 128 bits hold the population of any small pattern after 2^64 generations of growth.
    #[serde(with = "number_or_text")]
    pub population: u128,
}

/// The births and deaths of one step. A birth is a change from state 0, and a death is a change to
/// state 0.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct BirthsDeaths {
    pub births: u64,
    pub deaths: u64,
}

/// Serialises a `u128` as a number if it fits in 64 bits, and otherwise as a string, because a
/// checkpoint's JSON cannot hold a larger number.
mod number_or_text {
    use serde::{Deserialize, Deserializer, Serializer, de};
    use serde_json::Value;

    pub fn serialize<S: Serializer>(number: &u128, out: S) -> Result<S::Ok, S::Error> {
        match u64::try_from(*number) {
            Ok(small) => out.serialize_u64(small),
            Err(_) => out.collect_str(number),
        }
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<u128, D::Error> {
        match Value::deserialize(input)? {
            Value::String(text) => text.parse().map_err(de::Error::custom),
            number => u64::deserialize(number).map(u128::from).map_err(de::Error::custom),
        }
    }
}

/// Population samples in order of generation, for a graph. They are thinned out as the run grows
/// longer. Checkpoints store this type, so its fields must keep their names and meanings.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Series {
    samples: Vec<Sample>,
}

impl Series {
    const MAX_SAMPLES: usize = 8192;

    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    pub fn population_at(&self, generation: u64) -> Option<u128> {
        let index = self.samples.binary_search_by_key(&generation, |sample| sample.generation);
        Some(self.samples[index.ok()?].population)
    }

    /// Appends a sample, first dropping any from the same generation or a later one.
    pub fn push(&mut self, sample: Sample) {
        while self.samples.pop_if(|kept| kept.generation >= sample.generation).is_some() {}
        self.samples.push(sample);
        self.thin_if_full();
    }

    /// Inserts a sample in order, replacing any from the same generation.
    pub fn insert(&mut self, sample: Sample) {
        match self.samples.binary_search_by_key(&sample.generation, |kept| kept.generation) {
            Ok(index) => self.samples[index] = sample,
            Err(index) => self.samples.insert(index, sample),
        }
        self.thin_if_full();
    }

    pub fn forget_after(&mut self, generation: u64) {
        self.samples.retain(|kept| kept.generation <= generation);
    }

    /// Once the samples pass the limit, reduces them to about half of it. The generations are
    /// divided into intervals, and each keeps its lowest and highest sample, so that no peak is lost.
    /// The first intervals are shorter, since a logarithmic axis spreads them out.
    fn thin_if_full(&mut self) {
        if self.samples.len() <= Self::MAX_SAMPLES {
            return;
        }
        let [first, ref middle @ .., last] = self.samples[..] else { return };
        let span = last.generation.saturating_sub(first.generation);
        let interval = (span / (Self::MAX_SAMPLES as u64 / 4)).max(1);
        let mut kept = vec![first, last];
        let start_of_interval = |sample: &Sample| {
            let age = sample.generation.saturating_sub(first.generation);
            age - age % interval.min(1 << (age / 16).max(1).ilog2())
        };
        for near in middle.chunk_by(|a, b| start_of_interval(a) == start_of_interval(b)) {
            kept.extend(near.iter().min_by_key(|sample| sample.population));
            kept.extend(near.iter().max_by_key(|sample| sample.population));
        }
        kept.sort_by_key(|sample| sample.generation);
        kept.dedup();
        self.samples = kept;
    }
}
