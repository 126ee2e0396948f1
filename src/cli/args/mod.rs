//! Groups of arguments that several commands share.
//!
//! A command includes a group with `#[command(flatten)]`. The group's methods check its flags
//! against each other and return the library's type: [`StartArgs`] gives a `Start`, [`EngineArgs`]
//! gives `Options`, and [`PictureArgs`] gives `PictureOptions`.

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
pub(super) use files::{PictureArgs, StyleArgs};
pub(super) use limits::LimitArgs;
pub(super) use play::PlayArgs;
pub(super) use reopening::ReopenedOutput;
pub(super) use rule::{RuleArgs, RuleFolderArgs, overridden_by};
pub(super) use start::{SoupParams, StartArgs, parse_offsets, parse_probability, read_pattern};
