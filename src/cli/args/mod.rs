//! The arguments that several commands share, and how they become checked options.

mod amounts;
mod engine;
mod files;
mod limits;
mod play;
mod start;

pub(super) use amounts::parse_duration;
pub(super) use engine::EngineArgs;
pub(super) use files::PictureArgs;
pub(super) use limits::LimitArgs;
pub(super) use play::PlayArgs;
pub(super) use start::{StartArgs, overridden_by, parse_offsets, read_pattern};
