//! The report at the end of a run. It serialises as JSON, and displays as text.

use std::fmt;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::cli::args::SoupParams;
use crate::engine::{Cluster, Placement};
use crate::error::Result;
use crate::life::rule::{B0Mode, Randomness};
use crate::life::tree::Extent;
use crate::life::{Size, Universe};
use crate::numbers::{approximately, in_groups, metric, three_digits};
use crate::run::{Coverage, Summary};
use crate::simulation::{Fate, Outcome, Simulation};

/// The field names are the JSON keys that `docs/commands.md` documents, so they must not change.
#[derive(Serialize)]
pub(super) struct Report {
    generation: BigInteger,
    population: BigInteger,
    live: BigInteger,
    rule: String,
    topology: String,
    width: Option<u32>,
    height: Option<u32>,
    grid: Option<String>,
    bbox: Option<Bbox>,
    digest: Option<String>,
    engine: String,
    engines: Vec<String>,
    adapter: Option<String>,
    seconds: f64,
    updates_per_second: f64,
    #[serde(serialize_with = "outcome_as_json")]
    outcome: Option<Outcome>,
    interrupted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranks: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    placement: Vec<Placement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    verified: Option<Coverage>,
    density: Option<f64>,
    soup: Option<f64>,
    seed: Option<u64>,
    b0: Option<String>,
    synchrony: f64,
    noise: f64,
    mean_density: Option<f64>,
    #[serde(skip)]
    randomness: Option<Randomness>,
    #[serde(skip)]
    has_history_states: bool,
    #[serde(skip)]
    universe: Universe,
}

#[derive(Serialize)]
struct Bbox {
    x: BigInteger,
    y: BigInteger,
    width: BigInteger,
    height: BigInteger,
}

/// An integer of any size, serialised as a JSON number.
#[derive(Serialize)]
struct BigInteger(Box<RawValue>);

impl BigInteger {
    fn of(number: impl fmt::Display) -> Self {
        Self(RawValue::from_string(number.to_string()).unwrap_or_default())
    }
}

impl fmt::Display for BigInteger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Report {
    /// The digest of a huge HashLife pattern is slow, so it is left out unless `force_digest` is
    /// set.
    pub fn new(
        simulation: &mut Simulation,
        summary: &Summary,
        cluster: &Cluster,
        force_digest: bool,
        soup: Option<SoupParams>,
    ) -> Result<Self> {
        let (population, extent, digest) = if !force_digest && !simulation.is_worth_a_digest() {
            (simulation.exact_population()?, simulation.extent()?, None)
        } else {
            let census = simulation.census()?;
            let digest = census.digest.to_string();
            (census.population.into(), census.bbox.map(Extent::from), Some(digest))
        };
        let has_history_states = simulation.rule().has_history_states();
        let live = has_history_states.then(|| simulation.exact_live_population()).transpose()?;
        let (universe, work) = (simulation.universe(), simulation.work());
        let seconds = work.busy.as_secs_f64();
        let randomness = simulation.rule().randomness();
        Ok(Self {
            generation: BigInteger::of(simulation.exact_generation()),
            density: universe.size().map(|size| approximately(&population.0) / size.area() as f64),
            soup: soup.map(|soup| soup.probability),
            seed: soup.map(|soup| soup.seed).or(randomness.map(Randomness::seed)),
            synchrony: randomness.unwrap_or_default().synchrony(),
            noise: randomness.unwrap_or_default().noise(),
            randomness,
            mean_density: summary.mean_density,
            population: BigInteger::of(&population),
            live: BigInteger::of(live.unwrap_or(population)),
            has_history_states,
            rule: simulation.rule().to_string(),
            b0: simulation.b0().as_ref().map(B0Mode::to_string),
            topology: universe.topology().to_string(),
            width: universe.size().map(Size::width),
            height: universe.size().map(Size::height),
            grid: universe.unless_plane().map(|grid| grid.to_string()),
            bbox: extent.map(|Extent { x, y, width, height }| Bbox {
                x: BigInteger::of(x),
                y: BigInteger::of(y),
                width: BigInteger::of(width),
                height: BigInteger::of(height),
            }),
            digest,
            engine: simulation.engine().to_string(),
            engines: simulation.engines().iter().map(ToString::to_string).collect(),
            adapter: simulation.adapter().map(ToString::to_string),
            seconds,
            updates_per_second: if seconds > 0.0 { work.updates as f64 / seconds } else { 0.0 },
            outcome: summary.outcome,
            interrupted: summary.was_cancelled,
            ranks: cluster.ranks(),
            placement: cluster.placement(),
            verified: summary.verified,
            universe,
        })
    }
}

fn outcome_as_json<S: serde::Serializer>(
    outcome: &Option<Outcome>,
    out: S,
) -> Result<S::Ok, S::Error> {
    let Some(Outcome { fate, since, period, displacement }) = *outcome else {
        return serde_json::json!({ "kind": "running" }).serialize(out);
    };
    let period = Some(period).filter(|_| fate != Fate::PopulationLimit);
    let mut json =
        serde_json::json!({ "kind": fate.to_string(), "since": since, "period": period });
    if fate == Fate::Spaceship {
        (json["dx"], json["dy"]) = (displacement.x.into(), displacement.y.into());
    }
    json.serialize(out)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let density = self.density.map(|density| format!(" (density {})", three_digits(density)));
        writeln!(f, "generation  {}", in_groups(&self.generation))?;
        writeln!(f, "population  {}{}", in_groups(&self.population), density.unwrap_or_default())?;
        if self.has_history_states {
            writeln!(f, "live        {}", in_groups(&self.live))?;
        }
        if let Some(mean) = self.mean_density {
            writeln!(f, "average     density {mean:.6}")?;
        }
        if let Some(outcome) = self.outcome {
            writeln!(f, "outcome     {outcome}")?;
        }
        match &self.b0 {
            Some(mode) => writeln!(f, "rule        {} ({mode} B0)", self.rule)?,
            None => writeln!(f, "rule        {}", self.rule)?,
        }
        if let Some(randomness) = self.randomness {
            writeln!(f, "randomness  {}, seed {}", randomness.describe(), randomness.seed())?;
        }
        writeln!(f, "grid        {}", self.universe.describe())?;
        if let Some(Bbox { x, y, width, height }) = &self.bbox {
            writeln!(f, "bbox        {width}x{height} at ({x}, {y})")?;
        }
        let digest = self.digest.as_deref().unwrap_or("left out, for a pattern this vast");
        writeln!(f, "digest      {digest}")?;
        writeln!(f, "engine      {}", self.describe_engines())?;
        if let Some(ranks) = self.ranks {
            writeln!(f, "ranks       {ranks}")?;
        }
        // Consecutive ranks on the same host and adapter share a line.
        for group in self.placement.chunk_by(|a, b| (&a.host, &a.adapter) == (&b.host, &b.adapter))
        {
            let Placement { rank: first, host, engine, adapter } = &group[0];
            let last = first + group.len() - 1;
            let ranks = if last > *first { format!("{first}-{last}") } else { first.to_string() };
            let adapter = adapter.as_ref().map_or(String::new(), |name| format!(" ({name})"));
            writeln!(f, "            {ranks}: {engine} on {host}{adapter}")?;
        }
        let (seconds, rate) = (three_digits(self.seconds), metric(self.updates_per_second));
        write!(f, "time        {seconds} s, {rate} cell updates a second")?;
        if let Some(Coverage { complete, cell_share, generation_share, comparisons }) =
            self.verified
        {
            let [cells, generations] =
                [cell_share, generation_share].map(|share| three_digits(100.0 * share));
            write!(
                f,
                "\nverified    {cells}% of the cells through {generations}% of the generations match the reference"
            )?;
            if !complete {
                write!(f, ", in {comparisons} samples")?;
            }
        }
        Ok(())
    }
}

impl Report {
    /// The last engine, its adapter, and the engines that ran before it.
    fn describe_engines(&self) -> String {
        let mut text = self.engine.clone();
        if let Some(adapter) = &self.adapter {
            text += &format!(" on {adapter}");
        }
        let mut others = self.engines.clone();
        others.retain(|engine| *engine != self.engine);
        if !others.is_empty() {
            text += &format!(", after {}", others.join(" and "));
        } else if self.adapter.is_none() {
            text += " (no GPU was used)";
        }
        text
    }
}
