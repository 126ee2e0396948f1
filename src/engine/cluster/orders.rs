//! What the leader asks of a rank, and what it gets back. Cells travel beside these messages.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::placement::Placement;
use crate::engine::{EngineKind, Options, Workload};
use crate::format::checkpoint::{as_text, stored_rule};
use crate::life::{Blocks, Census, Digest, Point, Rect, Rule, Soup, Tally, Universe};

#[derive(Serialize, Deserialize)]
pub(super) struct Addressed {
    /// A cluster holds a second engine while a cycle is searched for.
    pub engine: u32,
    pub order: Order,
}

/// Each `Rect` lies within the shard of the rank that gets it.
#[derive(Serialize, Deserialize)]
pub(super) enum Order {
    Build(#[serde(with = "WorkloadFields")] Workload, #[serde(with = "OptionsFields")] Options),
    Advance {
        generations: u64,
        between_trades: u64,
    },
    Write(#[serde(with = "RectFields")] Rect),
    Read(#[serde(with = "RectFields")] Rect),
    Clear,
    Fill(#[serde(with = "RectFields")] Rect, Soup),
    Census(#[serde(with = "RectFields")] Rect, Tally, #[serde(with = "PointFields")] Point),
    Density {
        #[serde(with = "RectFields")]
        rect: Rect,
        level: u32,
        #[serde(with = "PointFields")]
        origin: Point,
    },
    Dismantle,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Done,
    Built(Readiness),
    Advanced {
        updates: u128,
        notices: Vec<String>,
    },
    Census(#[serde(with = "CensusFields")] Census),
    Density(#[serde(with = "BlocksFields")] Blocks, Vec<u32>),
    /// The job cannot be begun, which has its own exit status.
    Refused(String),
    Failed(String),
}

/// The engine that a rank has made.
#[derive(Serialize, Deserialize)]
pub(super) struct Readiness {
    pub placement: Placement,
    pub is_software: bool,
    /// Why it wanted a GPU and went without.
    pub notice: Option<String>,
}

// Twins of the public types, which would otherwise promise these forms to every user.

#[derive(Serialize, Deserialize)]
#[serde(remote = "Point")]
struct PointFields {
    x: i64,
    y: i64,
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
#[serde(remote = "Blocks")]
struct BlocksFields {
    level: u32,
    #[serde(with = "RectFields")]
    rect: Rect,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Digest")]
struct DigestFields([u32; 4]);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Census")]
struct CensusFields {
    population: u64,
    #[serde(with = "optional_rect")]
    bbox: Option<Rect>,
    #[serde(with = "DigestFields")]
    digest: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Workload")]
struct WorkloadFields {
    #[serde(with = "as_text")]
    universe: Universe,
    #[serde(with = "stored_rule")]
    rule: Rule,
    active_cells: u64,
    cells_to_move: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Options")]
struct OptionsFields {
    #[serde(with = "as_text")]
    engine: EngineKind,
    adapter: Option<String>,
    threads: Option<NonZeroUsize>,
    max_memory: Option<u64>,
    expected_generations: Option<u64>,
    tuning: String,
    prefers_gpu: bool,
}

mod optional_rect {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Rect, RectFields};

    #[derive(Serialize, Deserialize)]
    struct Given(#[serde(with = "RectFields")] Rect);

    pub fn serialize<S: Serializer>(rect: &Option<Rect>, out: S) -> Result<S::Ok, S::Error> {
        rect.map(Given).serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Option<Rect>, D::Error> {
        Ok(Option::<Given>::deserialize(input)?.map(|given| given.0))
    }
}
