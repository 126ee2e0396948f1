//! The population over time.

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sample {
    pub generation: u64,
    /// That is enough for any pattern that grows from a small one, in any generation that this counts.
    #[serde(with = "number_or_text")]
    pub population: u128,
}

/// A cell is born when it stops being dead, and dies when it becomes so.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct BirthsDeaths {
    pub births: u64,
    pub deaths: u64,
}

/// A checkpoint's JSON holds no number above 64 bits, so those are written as text.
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

/// Enough samples for a graph, however long the run. Checkpoints store this, so its fields keep
/// their names and meanings.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Series {
    samples: Vec<Sample>,
}

impl Series {
    const MOST_SAMPLES: usize = 8192;

    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    pub fn population_at(&self, generation: u64) -> Option<u128> {
        let index = self.samples.binary_search_by_key(&generation, |sample| sample.generation);
        Some(self.samples[index.ok()?].population)
    }

    /// Adds a sample, in place of any at or after its generation.
    pub fn push(&mut self, sample: Sample) {
        while self.samples.pop_if(|kept| kept.generation >= sample.generation).is_some() {}
        self.samples.push(sample);
        if self.samples.len() > Self::MOST_SAMPLES {
            self.thin(sample.generation);
        }
    }

    /// Adds a sample among the others, in place of any of its own generation.
    pub fn insert(&mut self, sample: Sample) {
        match self.samples.binary_search_by_key(&sample.generation, |kept| kept.generation) {
            Ok(index) => self.samples[index] = sample,
            Err(index) => self.samples.insert(index, sample),
        }
        if let Some(last) = self.samples.get(Self::MOST_SAMPLES) {
            self.thin(last.generation);
        }
    }

    pub fn forget_after(&mut self, generation: u64) {
        self.samples.retain(|kept| kept.generation <= generation);
    }

    /// Keeps the lowest and the highest of each stretch, so that no peak is lost.
    fn thin(&mut self, last: u64) {
        let (first, count) = (self.samples[0], self.samples.len());
        let stretch =
            (last.saturating_sub(first.generation) / (Self::MOST_SAMPLES as u64 / 4)).max(1);
        let mut kept = vec![first];
        for near in self.samples[1..count - 1]
            .chunk_by(|a, b| a.generation / stretch == b.generation / stretch)
        {
            kept.extend(near.iter().min_by_key(|sample| sample.population));
            kept.extend(near.iter().max_by_key(|sample| sample.population));
        }
        kept.push(self.samples[count - 1]);
        kept.sort_by_key(|sample| sample.generation);
        kept.dedup();
        self.samples = kept;
    }
}
