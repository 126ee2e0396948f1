//! The leader's commands and the ranks' replies. They travel as JSON, and any cells follow
//! separately in binary.

use std::num::NonZeroUsize;

use serde::{Deserialize, Serialize};

use super::placement::Placement;
use crate::engine::{EngineKind, Options, Workload};
use crate::format::checkpoint::as_text;
use crate::hint::Message;
use crate::life::{
    BlockColours, Blocks, Census, CensusKind, Digest, Point, Rect, Rule, Soup, StateColours,
    Universe,
};

/// A command, and the engine that it is for.
#[derive(Serialize, Deserialize)]
pub(super) struct Request {
    /// A cluster can hold several engines, as when a second one looks for the start of a cycle.
    pub engine: u32,
    pub command: Command,
}

/// Mostly the calls of `Engine`. Each `Rect` is in the grid's coordinates, and lies within the rows
/// of the rank that receives it.
#[derive(Serialize, Deserialize)]
pub(super) enum Command {
    Build(#[serde(with = "WorkloadFields")] Workload, #[serde(with = "OptionsFields")] Options),
    Advance {
        generations: u64,
        /// The generations between two exchanges of rows.
        interval: u64,
        /// The generation that they begin at, modulo 2⁶⁴.
        first: u64,
    },
    Write(Rect),
    Read(Rect),
    Clear,
    Fill(Rect, Soup),
    Census(Rect, CensusKind, Point),
    Density {
        rect: Rect,
        level: u32,
        origin: Point,
        colours: Option<StateColours>,
    },
    Destroy,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Done,
    Built(ShardInfo),
    Advanced {
        updates: u128,
        notices: Vec<String>,
    },
    Census(#[serde(with = "CensusFields")] Census),
    Density(Blocks, Vec<u32>, Option<BlockColours>),
    /// The job could not be started or does not fit, which has an exit status of its own.
    Refused(Message),
    Failed(Message),
}

/// Describes the engine that a rank has built.
#[derive(Serialize, Deserialize)]
pub(super) struct ShardInfo {
    pub placement: Placement,
    pub is_software: bool,
    /// Why the rank is not using a GPU, if it wanted one.
    pub notice: Option<String>,
}

// Serde's "remote" definitions of some types from elsewhere. Deriving the traits on the public
// types themselves would make this format a part of the library's interface.

#[derive(Serialize, Deserialize)]
#[serde(remote = "Digest")]
struct DigestFields([u32; 4]);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Census")]
struct CensusFields {
    population: u64,
    bbox: Option<Rect>,
    #[serde(with = "DigestFields")]
    digest: Digest,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Workload")]
struct WorkloadFields {
    #[serde(with = "as_text")]
    universe: Universe,
    #[serde(with = "rule_with_settings")]
    rule: Rule,
    active_cells: u64,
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
    is_drawn: bool,
}

/// A rule's text says neither whether its B0 is relative, nor what its synchrony and noise are.
mod rule_with_settings {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::format::checkpoint::{as_text, stored_rule};
    use crate::life::Rule;
    use crate::life::rule::Randomness;

    #[derive(Serialize, Deserialize)]
    struct Sent {
        #[serde(with = "stored_rule")]
        rule: Rule,
        is_relative: bool,
        #[serde(with = "as_text")]
        randomness: Randomness,
    }

    pub fn serialize<S: Serializer>(rule: &Rule, out: S) -> Result<S::Ok, S::Error> {
        let randomness = rule.randomness().unwrap_or_default();
        Sent { rule: *rule, is_relative: rule.is_set_relative(), randomness }.serialize(out)
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(input: D) -> Result<Rule, D::Error> {
        let Sent { rule, is_relative, randomness } = Sent::deserialize(input)?;
        rule.set_relative(is_relative).with_randomness(randomness).map_err(serde::de::Error::custom)
    }
}
