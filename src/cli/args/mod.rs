//! The arguments that several commands share, and how they become checked options.

mod amounts;
mod engine;
mod files;
mod limits;
mod play;
mod reopening;
mod rule;
mod start;

pub(super) use amounts::{parse_duration, parse_every};
pub(super) use engine::{EngineArgs, parse_threads};
pub(super) use files::{LookArgs, PictureArgs};
pub(super) use limits::LimitArgs;
pub(super) use play::PlayArgs;
pub(super) use reopening::Reopened;
pub(super) use rule::{RuleArgs, RuleFolderArgs, overridden_by, typed_rule};
pub(super) use start::{SoupRecipe, StartArgs, parse_offsets, parse_probability, read_pattern};
