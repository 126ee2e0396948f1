//! Obeys the LifeViewer commands in a pattern's comments, such as `[[ AUTOSTART ZOOM 8 LOOP 30 ]]`.
//!
//! - `parser` reads the commands into a `Script`: waypoints, colours, labels and so on.
//! - A `Playback` follows the waypoints. For each generation it gives a `Cue`, which says where
//!   the camera should be, how fast to play, and whether to stop or loop.
//! - The [`LifeViewerScriptRunner`] applies the cues to the document and the camera, and yields to the user.
//! - [`ScriptStatus`] has the labels and the other text, for the front end to draw.
//!
//! A script never changes the cells or the user's stored settings.

mod commands;
mod parser;
mod playback;
mod runner;
mod status;

pub(crate) use runner::LifeViewerScriptRunner;
pub(crate) use status::ScriptStatus;

/// Plays the script in `comments` with no document. Returns the camera's x, y and zoom at each cue.
#[cfg(feature = "faults")]
pub(crate) fn play_through(comments: &[String]) -> Vec<[f64; 3]> {
    let Some(script) = parser::parse(comments) else { return Vec::new() };
    let mut camera = playback::View { centre: [0.0; 2], zoom: 4.0 };
    let mut playback = playback::Playback::new(&script, camera);
    let generations = [0, 0, 1, 10, 10, 100, 5, 10_000, u64::MAX];
    let cameras = generations.map(|generation| {
        camera = playback.cue(&script, generation, Some(0.5), camera).view.unwrap_or(camera);
        [camera.centre[0], camera.centre[1], camera.zoom]
    });
    cameras.into()
}
