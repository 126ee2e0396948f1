//! Obeys the LifeViewer commands in a pattern's comments, such as `[[ AUTOSTART ZOOM 8 LOOP 30 ]]`.
//!
//! - `parser` reads the commands into a `Script`: waypoints, colours, labels and so on.
//! - A `Playback` follows the waypoints. For each generation it gives a `Cue`, which says where
//!   the camera should be, how fast to play, and whether to stop or loop.
//! - The [`ScriptRunner`] applies the cues to the document and the camera, and yields to the user.
//! - [`ScriptStatus`] has the labels and the other text, for the front end to draw.
//!
//! A script never changes the cells or the user's stored settings.

mod commands;
mod parser;
mod playback;
mod runner;
mod status;

pub(crate) use runner::ScriptRunner;
pub(crate) use status::ScriptStatus;
