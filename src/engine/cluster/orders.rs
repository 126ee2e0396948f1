//! What the leader asks of a rank, and how a rank carries it out.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::shard::{Shard, Split};
use super::world::World;
use crate::engine::{EngineKind, Options, Workload};
use crate::error::{Error, Result};
use crate::format::checkpoint::as_text;
use crate::life::{Cells, Census, Digest, Rect, Rule, Soup, Tally, Universe};

/// Each `Rect` lies within the shard of the rank that gets it.
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Build(Plan),
    Advance(u64),
    Write(#[serde(with = "RectFields")] Rect),
    Read(#[serde(with = "RectFields")] Rect),
    Clear,
    Fill(#[serde(with = "RectFields")] Rect, Soup),
    Census(#[serde(with = "RectFields")] Rect, Tally),
    Leave,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Rect")]
struct RectFields {
    x: i64,
    y: i64,
    width: u64,
    height: u64,
}

#[derive(Serialize, Deserialize)]
struct Bbox(#[serde(with = "RectFields")] Rect);

/// A [`Workload`] and its [`Options`].
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Plan {
    #[serde(with = "as_text")]
    universe: Universe,
    #[serde(with = "as_text")]
    rule: Rule,
    active_cells: u64,
    #[serde(with = "as_text")]
    engine: EngineKind,
    adapter: Option<String>,
    threads: Option<NonZeroUsize>,
    max_memory: Option<u64>,
    expected_generations: Option<u64>,
    tuning: String,
}

impl Plan {
    pub fn new(Workload { universe, rule, active_cells, .. }: Workload, options: &Options) -> Self {
        let Options { engine, adapter, threads, max_memory, expected_generations, tuning } =
            options.clone();
        Self {
            universe,
            rule,
            active_cells,
            engine,
            adapter,
            threads,
            max_memory,
            expected_generations,
            tuning,
        }
    }

    fn build(self, world: &World) -> Result<Shard> {
        let Self {
            universe,
            rule,
            active_cells,
            engine,
            adapter,
            threads,
            max_memory,
            expected_generations,
            tuning,
        } = self;
        let split = Split::new(
            universe.finite.ok_or_else(|| Error::input("a cluster needs a finite grid"))?,
            world.size,
        );
        let options =
            Options { engine, adapter, threads, max_memory, expected_generations, tuning };
        Shard::new(
            world,
            split,
            Workload { universe, rule, active_cells, seat: world.seat },
            &options,
        )
    }
}

/// What any order gives back, besides cells. Whatever it did not ask for is empty.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Reply {
    pub updates: u128,
    population: u64,
    bbox: Option<Bbox>,
    digest: [u32; 4],
    failure: Option<Failure>,
}

#[derive(Serialize, Deserialize)]
struct Failure {
    message: String,
    /// Whether the job was refused before it began, which has its own exit status.
    is_refusal: bool,
}

impl Reply {
    pub fn census(&self) -> Census {
        Census {
            population: self.population,
            bbox: self.bbox.as_ref().map(|bbox| bbox.0),
            digest: Digest(self.digest),
        }
    }

    pub fn checked(self, rank: usize) -> Result<Self> {
        let Some(Failure { message, is_refusal }) = self.failure else { return Ok(self) };
        let message = format!("on rank {rank}, {message}");
        Err(if is_refusal { Error::TooLarge(message) } else { Error::Failed(message) })
    }
}

/// Carries out any order but `Leave`. It fails only if the ranks can no longer reply in turn.
pub(super) fn obey(
    world: &World,
    shard: &mut Option<Shard>,
    order: &Order,
    cells: &Cells,
) -> Result<(Reply, Cells)> {
    let (mut reply, mut found) = (Reply::default(), Cells::default());
    let done = match (order, shard.as_mut()) {
        (Order::Build(plan), _) => plan.clone().build(world).map(|built| *shard = Some(built)),
        (Order::Leave, _) | (_, None) => Ok(()),
        (&Order::Advance(generations), Some(shard)) => {
            // The shards are now at different generations, so nothing can be saved from them.
            reply.updates = shard.advance(world, generations).map_err(|error| {
                world.break_step();
                Error::Failed(format!("on rank {}, {error}", world.rank))
            })?;
            Ok(())
        }
        (&Order::Write(rect), Some(shard)) => shard.write(rect, cells),
        (&Order::Read(rect), Some(shard)) => shard.read(rect).map(|cells| found = cells),
        (Order::Clear, Some(shard)) => shard.main.engine.clear(),
        (Order::Fill(rect, soup), Some(shard)) => shard.fill(*rect, soup),
        (&Order::Census(rect, tally), Some(shard)) => shard.census(rect, tally).map(|census| {
            (reply.population, reply.bbox, reply.digest) =
                (census.population, census.bbox.map(Bbox), census.digest.0);
        }),
    };
    reply.failure = done.err().map(|error| Failure {
        message: error.to_string(),
        is_refusal: matches!(order, Order::Build(_)),
    });
    Ok((reply, found))
}

pub(super) fn follow(world: &World) -> Result<()> {
    let mut shard = None;
    loop {
        match world.receive(0)? {
            (Order::Leave, _) => return Ok(()),
            (order, cells) => {
                let (reply, found) = obey(world, &mut shard, &order, &cells)?;
                world.send(0, &reply, &found);
            }
        }
    }
}
