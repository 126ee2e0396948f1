//! The arguments that several commands share, and how they become checked options.

mod engine;
mod files;
mod limits;
mod play;
mod start;

pub(super) use engine::EngineArgs;
pub(super) use files::{PictureArgs, check_distinct};
pub(super) use limits::LimitArgs;
pub(super) use play::PlayArgs;
pub(super) use start::{StartArgs, overridden_by, parse_offsets, read_pattern};
